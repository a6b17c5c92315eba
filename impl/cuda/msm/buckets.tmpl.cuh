// From the buckets' lists to one sum for each bit of the scalars. Part of group.tmpl.cuh.

// Threads take equal shares of all the lists, wherever the buckets' boundaries fall, so skewed
// scalars cost no more than uniform ones. The thread in whose share a list starts writes its
// bucket. One that starts in the middle of a list leaves that part as its `tail`.
struct Shares {
    const uint32_t *starts; // in entries, of which a listed point stands for 2^rounds
    unsigned rounds;
    uint32_t bucket_count, total, per_thread;
    point_xyzz *buckets, *tails;

    SHARED uint32_t start(uint32_t bucket) const { return starts[bucket] >> rounds; }
    SHARED uint32_t bucket_at(uint32_t i) const {
        return last_at_most(starts, bucket_count, i << rounds);
    }
};

struct Accumulate {
    static constexpr int THREADS = 128, BLOCKS = XYZZ_BLOCKS;
    Source source;
    Shares shares;

    SHARED void operator()(size_t thread) const {
        auto i = static_cast<uint32_t>(thread * shares.per_thread);
        auto end = static_cast<uint32_t>(min_size(shares.total, size_t{i} + shares.per_thread));
        uint32_t bucket = shares.bucket_at(i), bucket_end = shares.start(bucket + 1);
        point_xyzz sum,
            *home = shares.start(bucket) < i ? &shares.tails[thread] : &shares.buckets[bucket];
        point_set_infinite(&sum);
        ROLLED
        for (; i < end; i++) {
            if (i == bucket_end) {
                *home = sum;
                fe_set_zero(&sum.zz);
                bucket = shares.start(bucket + 2) > i ? bucket + 1 : shares.bucket_at(i);
                bucket_end = shares.start(bucket + 1);
                home = &shares.buckets[bucket];
            }
            uint32_t entry = source.entry(i);
            point_affine point = {source.x(entry), source.y(entry)};
            if (is_present(entry, point.x))
                point_add_affine(&sum, &point);
        }
        *home = sum;
    }
};

// The remaining steps each add one XYZZ point to another. These say which, if any.

// A bucket and its tails, ranked 0, 1, 2 and so on, are summed as a tree: in each step the odd
// multiples of `distance` go to the even ones before them.
struct TailPairs {
    Shares shares;
    uint32_t distance;

    SHARED bool operator()(point_xyzz **to, const point_xyzz **from, size_t thread) const {
        uint32_t bucket = shares.bucket_at(static_cast<uint32_t>(thread * shares.per_thread));
        uint32_t rank = static_cast<uint32_t>(thread) - shares.start(bucket) / shares.per_thread;
        if ((rank & (2 * distance - 1)) != distance)
            return false;
        *to = rank == distance ? &shares.buckets[bucket] : &shares.tails[thread - distance];
        *from = &shares.tails[thread];
        return true;
    }
};

// Weighs a set's buckets with two additions each and no serial chain. Folding the upper half of
// the set onto the lower leaves the upper half as the terms of the top bit's sum, and the lower as
// a smaller set. Each step folds the set, and all the bits' terms so far, to 2^half_bits. At the
// end bucket 2^k holds the sum of those with bit k set, and bucket 0 is as it was.
struct FoldPairs {
    point_xyzz *buckets;
    unsigned set_bits, half_bits;

    SHARED size_t threads(size_t sets) const { return sets * (set_bits - half_bits) << half_bits; }

    SHARED bool operator()(point_xyzz **to, const point_xyzz **from, size_t thread) const {
        auto run = static_cast<uint32_t>(thread >> half_bits);
        uint32_t runs = set_bits - half_bits, set = run / runs, bit = run % runs;
        size_t place =
            (bit == 0 ? 0 : size_t{1} << (half_bits + bit)) + (thread & ((1U << half_bits) - 1));
        *to = &buckets[(size_t{set} << set_bits) + place];
        *from = *to + (size_t{1} << half_bits);
        return place != 0;
    }
};

// Adds each folded set's sums to `terms`, where term k has weight 2^k.
struct TermPairs {
    point_xyzz *terms;
    const point_xyzz *buckets;
    unsigned window;

    SHARED bool operator()(point_xyzz **to, const point_xyzz **from, size_t k) const {
        size_t set_size = size_t{1} << (window - 1);
        *to = &terms[k];
        *from = &buckets[k / window * set_size + (size_t{1} << k % window) % set_size];
        return true;
    }
};

// Takes whichever kind of pairs is set, so that the addition is compiled once.
struct AddPairs {
    static constexpr int THREADS = 128, BLOCKS = XYZZ_BLOCKS;
    TailPairs tails;
    FoldPairs folds;
    TermPairs terms;

    SHARED void operator()(size_t thread) const {
        point_xyzz *to = nullptr;
        const point_xyzz *from = nullptr;
        if (!(tails.distance  ? tails(&to, &from, thread)
              : folds.buckets ? folds(&to, &from, thread)
                              : terms(&to, &from, thread)))
            return;
        point_xyzz sum = *to, addend = *from;
        point_add(&sum, &addend);
        *to = sum;
    }
};
