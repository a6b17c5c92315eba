// One round of batched affine additions: sums[i] = source[2 i] + source[2 i + 1]. Part of
// group.tmpl.cuh.
//
// A thread shares one inversion among its pairs by Montgomery's trick, so an addition costs
// 5M + 1S against the 8M + 2S of XYZZ. The products on the way in wait in the sums' own memory.
struct AffineRound {
    static constexpr int THREADS = 128, BLOCKS = AFFINE_BLOCKS, WARP = 32;
    Source source;
    PointList sums;
    uint32_t pairs, per_thread;

    // What to divide by for the slope, or one where the sum needs no slope.
    SHARED bool slope_run(fe *run, Pair entries, const fe &x1, const fe &x2) const {
        fe_sub(run, &x2, &x1);
        bool sloped = !is_absent(x1) && !is_absent(x2);
        if (UNLIKELY(sloped && fe_is_zero(run))) {
            fe y1 = source.y(entries.left), y2 = source.y(entries.right);
            fe_add(run, &y1, &y2);
            sloped = !fe_is_zero(run);
        }
        if (!sloped)
            fe_set_one(run);
        return sloped;
    }

    // Takes `inverse` from that of the runs up to this pair to that of the runs before it.
    SHARED void add_pair(size_t pair, Pair entries, fe *inverse) const {
        fe x1 = source.x(entries.left), x2 = source.x(entries.right);
        fe y1 = source.y(entries.left), rise = source.y(entries.right);
        fe slope = sums.ys[pair], run;
        if (!slope_run(&run, entries, x1, x2)) {
            sums.xs[pair] = is_absent(x1) ? x2 : is_absent(x2) ? x1 : absent();
            sums.ys[pair] = is_absent(x1) ? rise : y1;
            return;
        }
        fe_sub(&rise, &rise, &y1);
        if (UNLIKELY(fe_equal(&x1, &x2))) {
            fe squared;
            fe_sqr(&squared, &x1);
            fe_add(&rise, &squared, &squared);
            fe_add(&rise, &rise, &squared);
        }
        fe_add(&x2, &x2, &x1);
        fe_mul(&slope, &slope, inverse);
        fe_mul(inverse, inverse, &run);
        fe_mul(&slope, &slope, &rise);

        fe x, y;
        fe_sqr(&x, &slope);
        fe_sub(&x, &x, &x2);
        sums.xs[pair] = x;
        fe_sub(&y, &x1, &x);
        fe_mul(&y, &y, &slope);
        fe_sub(&y, &y, &y1);
        sums.ys[pair] = y;
    }

    // Past either end there is nothing to load.
    SHARED Pair entries_of(uint32_t pair, uint32_t end) const {
        return pair < end ? source.pair(pair) : Pair{ENTRY_PADDING, ENTRY_PADDING};
    }

    // Loads are issued a turn before they are needed, so that a product hides their wait.
    SHARED void operator()(size_t thread) const {
        auto first = static_cast<uint32_t>(thread / WARP * WARP * per_thread + thread % WARP);
        auto end =
            static_cast<uint32_t>(min_size(pairs, size_t{first} + size_t{WARP} * per_thread));
        uint32_t pair = first;
        Pair now = entries_of(pair, end), next = entries_of(pair + WARP, end);
        fe x1 = source.x(now.left), x2 = source.x(now.right), product;
        fe_set_one(&product);
        ROLLED
        for (; pair < end; pair += WARP) {
            fe run;
            slope_run(&run, now, x1, x2);
            now = next;
            x1 = source.x(now.left);
            x2 = source.x(now.right);
            next = entries_of(pair + 2 * WARP, end);
            sums.ys[pair] = product;
            fe_mul(&product, &product, &run);
        }
        fe_invert(&product, &product);
        next = entries_of(pair - WARP, end);
        ROLLED
        while (pair > first) {
            pair -= WARP;
            now = next;
            next = entries_of(pair - WARP, end);
            add_pair(pair, now, &product);
        }
    }
};
