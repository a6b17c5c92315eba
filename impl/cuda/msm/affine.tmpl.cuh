// One round of batched affine additions: sums[i] = source[2 i] + source[2 i + 1]. Part of
// group.tmpl.cuh.
//
// A thread shares one inversion among its pairs by Montgomery's trick, so an addition costs
// 5M + 1S against the 8M + 2S of XYZZ. The products on the way in wait in the sums' own memory.
//
// The way in waits on memory and the way back on the multiplier, so the blocks of a multiprocessor
// should be out of step. Those of the first wave therefore do unequal parts of their shares, and
// blocks at the end of the grid do the rest.
struct AffineRound {
    static constexpr int THREADS = 128, BLOCKS = AFFINE_BLOCKS, WARP = 32;
    Source source;
    PointList sums;
    uint32_t pairs, per_thread;
    uint32_t blocks, staggered, multiprocessors; // `blocks` have shares; `staggered` more follow

    static SHARED bool both_present(Pair entries, const fe &x1, const fe &x2) {
        return is_present(entries.left, x1) && is_present(entries.right, x2);
    }

    // One word nearly always tells.
    static SHARED bool is_vertical(const fe &x1, const fe &x2, const fe &run) {
        return UNLIKELY(top_word(x1) == top_word(x2) && fe_is_zero(&run));
    }

    // Past either end there is nothing to load.
    SHARED Pair entries_of(uint32_t pair, uint32_t end) const {
        return pair < end ? source.pair(pair) : Pair{ENTRY_PADDING, ENTRY_PADDING};
    }

    // Gives the product of what the slopes are divided by, and moves `pair` past the last. Loads
    // are issued a turn before they are needed, so that a product hides their wait.
    SHARED fe multiply_runs(uint32_t *pair, uint32_t end) const {
        Pair now = entries_of(*pair, end), next = entries_of(*pair + WARP, end);
        fe x1 = source.x(now.left), x2 = source.x(now.right), product;
        fe_set_one(&product);
        ROLLED
        for (; *pair < end; *pair += WARP) {
            fe run;
            fe_sub(&run, &x2, &x1);
            bool sloped = both_present(now, x1, x2);
            if (sloped && is_vertical(x1, x2, run)) {
                fe y1 = source.y(now.left), y2 = source.y(now.right);
                fe_add(&run, &y1, &y2);
                sloped = !fe_is_zero(&run);
            }
            now = next;
            x1 = source.x(now.left);
            x2 = source.x(now.right);
            next = entries_of(*pair + 2 * WARP, end);
            sums.ys[*pair] = product;
            if (sloped)
                fe_loose_mul(&product, &product, &run);
        }
        return fe_reduced(product);
    }

    // Takes `inverse`, which is loose, from that of the runs up to this pair to that of the runs
    // before it.
    SHARED void add_pair(uint32_t pair, Pair entries, fe *inverse) const {
        fe slope = sums.ys[pair], x1 = source.x(entries.left), x2 = source.x(entries.right);
        fe y1 = source.unsigned_y(entries.left), rise = source.unsigned_y(entries.right), run;
        // First, since it needs none of the scattered loads.
        fe_loose_mul(&slope, &slope, inverse);
        fe_negate_if(&y1, entries.left & ENTRY_NEGATED);
        fe_negate_if(&rise, entries.right & ENTRY_NEGATED);
        if (!both_present(entries, x1, x2)) {
            if (!is_present(entries.left, x1)) {
                x1 = is_present(entries.right, x2) ? x2 : absent();
                y1 = rise;
            }
            sums.xs[pair] = x1;
            sums.ys[pair] = y1;
            return;
        }
        fe_sub(&run, &x2, &x1);
        if (is_vertical(x1, x2, run)) {
            fe_add(&run, &y1, &rise);
            if (fe_is_zero(&run)) {
                sums.xs[pair] = absent();
                return;
            }
            fe squared;
            fe_sqr(&squared, &x1);
            fe_add(&rise, &squared, &squared);
            fe_add(&rise, &rise, &squared);
        } else {
            fe_sub(&rise, &rise, &y1);
        }
        fe_add(&x2, &x2, &x1);
        fe_loose_mul(inverse, inverse, &run);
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

    SHARED void operator()(size_t thread) const {
        auto block = static_cast<uint32_t>(thread / THREADS);
        uint32_t owner = block < blocks ? block : block - blocks, from = 0, to = per_thread;
        if (owner < staggered)
            (block < blocks ? to : from) =
                per_thread * (owner / multiprocessors + 1) / (BLOCKS + 1);
        size_t base = (size_t{owner} * THREADS + thread % THREADS / WARP * WARP) * per_thread;
        auto first = static_cast<uint32_t>(base + size_t{WARP} * from + thread % WARP);
        auto end = static_cast<uint32_t>(min_size(pairs, base + size_t{WARP} * to));

        uint32_t pair = first;
        fe inverse = multiply_runs(&pair, end);
        fe_invert(&inverse, &inverse);
        Pair next = entries_of(pair - WARP, end);
        ROLLED
        while (pair > first) {
            pair -= WARP;
            Pair now = next;
            next = entries_of(pair - WARP, end);
            add_pair(pair, now, &inverse);
        }
    }
};
