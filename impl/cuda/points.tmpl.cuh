// Points as the MSM's steps read them. Part of group.tmpl.cuh.

// In device memory an infinite point has an x that no field element can equal, so that x alone
// tells it apart.
SHARED bool is_absent(const fe &x) {
    return top_word(x) == UINT32_MAX;
}

SHARED fe absent() {
    fe x = {};
    top_word(x) = UINT32_MAX;
    return x;
}

// Coordinates in arrays of their own, since the first half of an affine round reads only `xs`.
struct PointList {
    fe *xs, *ys;
};

struct alignas(8) Pair {
    uint32_t left, right;
};

// A list as it stands, or the points that sorted entries name. One type serves both, since every
// kernel that is compiled twice costs a quarter of a minute for each kind of card.
struct Source {
    const char *xs, *ys;
    const uint32_t *entries; // NULL for a list
    uint32_t stride;

    static Source listed(PointList list) {
        return {reinterpret_cast<char *>(list.xs), reinterpret_cast<char *>(list.ys), nullptr,
                sizeof(fe)};
    }

    static Source gathered(const point_affine *points, const uint32_t *entries) {
        const auto *bytes = reinterpret_cast<const char *>(points);
        return {bytes, bytes + offsetof(point_affine, y), entries, sizeof(point_affine)};
    }

    SHARED uint32_t entry(size_t i) const {
        return entries ? entries[i] : static_cast<uint32_t>(i);
    }

    SHARED Pair pair(uint32_t i) const {
        return entries ? reinterpret_cast<const Pair *>(entries)[i] : Pair{2 * i, 2 * i + 1};
    }

    SHARED fe read(const char *coordinates, uint32_t entry) const {
        return *reinterpret_cast<const fe *>(coordinates + size_t{entry & ~ENTRY_NEGATED} * stride);
    }

    SHARED fe x(uint32_t entry) const {
        return entry == ENTRY_PADDING ? absent() : read(xs, entry);
    }

    SHARED fe y(uint32_t entry) const {
        fe y = {};
        if (entry != ENTRY_PADDING)
            y = read(ys, entry);
        if (entry & ENTRY_NEGATED)
            fe_neg(&y, &y);
        return y;
    }
};

// Marks infinite points. With tables it also writes 2^(window w) times point i at w count + i.
struct PreparePoints {
    static constexpr int THREADS = 128, BLOCKS = 2;
    point_affine *points;
    size_t count; // in each table
    unsigned window, tables;

    SHARED void operator()(size_t i) const {
        point_affine point = points[i];
        ROLLED
        for (unsigned table = 0; table < tables; table++) {
            if (table > 0) {
                point_xyzz multiple;
                point_from_affine(&multiple, &point);
                ROLLED
                for (unsigned bit = 0; bit < window; bit++)
                    point_double(&multiple);
                point_to_affine(&point, &multiple);
            }
            points[table * count + i] = {point_affine_is_infinite(&point) ? absent() : point.x,
                                         point.y};
        }
    }
};
