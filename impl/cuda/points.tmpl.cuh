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

SHARED bool is_present(uint32_t entry, const fe &x) {
    return entry != ENTRY_PADDING && !is_absent(x);
}

// Memory is read in bursts of 64 bytes. A prepared point that starts in the middle of one has y
// first, so that its x, which is read twice, takes only one.
SHARED size_t offset_of(bool y, const void *point) {
    bool turned = sizeof(point_affine) % 64 != 0 && reinterpret_cast<uintptr_t>(point) & 32;
    return y != turned ? sizeof(fe) : 0;
}

SHARED const fe &prepared_coordinate(bool y, const point_affine *point) {
    return *reinterpret_cast<const fe *>(reinterpret_cast<const char *>(point) +
                                         offset_of(y, point));
}

// Coordinates in arrays of their own, since the first half of an affine round reads only `xs`.
struct PointList {
    fe *xs, *ys;
};

struct alignas(8) Pair {
    uint32_t left, right;
};

// A list as it stands, or the prepared points that sorted entries name. One type serves both, since
// every kernel that is compiled twice costs a quarter of a minute for each kind of card.
struct Source {
    PointList list;
    const point_affine *points;
    const uint32_t *entries; // NULL for a list

    static Source listed(PointList list) { return {list}; }

    static Source gathered(const point_affine *points, const uint32_t *entries) {
        return {{}, points, entries};
    }

    SHARED uint32_t entry(size_t i) const {
        return entries ? entries[i] : static_cast<uint32_t>(i);
    }

    SHARED Pair pair(uint32_t i) const {
        return entries ? reinterpret_cast<const Pair *>(entries)[i] : Pair{2 * i, 2 * i + 1};
    }

    // Padding reads the first point, which is quicker than a branch.
    SHARED fe read(bool y, uint32_t entry) const {
        uint32_t index = entry == ENTRY_PADDING ? 0 : entry & ~ENTRY_NEGATED;
        const fe *at =
            entries ? &prepared_coordinate(y, points + index) : (y ? list.ys : list.xs) + index;
        return *at;
    }

    // These mean nothing unless the entry is_present.
    SHARED fe x(uint32_t entry) const { return read(false, entry); }
    SHARED fe unsigned_y(uint32_t entry) const { return read(true, entry); }

    // In a group of odd order, no point's y is zero.
    SHARED fe y(uint32_t entry) const {
        fe y = unsigned_y(entry);
        fe_negate_if(&y, entry & ENTRY_NEGATED);
        return y;
    }
};

// Marks infinite points, and orders the coordinates. With tables it also writes 2^(window w) times
// point i at w count + i.
struct PreparePoints {
    static constexpr int THREADS = 128, BLOCKS = 2;
    point_affine *points;
    size_t count = 0; // in each table
    unsigned window = 0, tables = 1;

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
            point_affine *to = &points[table * count + i];
            fe x = point_affine_is_infinite(&point) ? absent() : point.x;
            *to = offset_of(false, to) == 0 ? point_affine{x, point.y} : point_affine{point.y, x};
        }
    }
};
