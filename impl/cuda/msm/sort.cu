// A counting sort in two passes: digits are dealt into bins by their bucket's high bits, and each
// bin into its buckets. Order within a bucket does not matter, which is what lets this beat a
// general radix sort. Work is cut into equal tiles, so skewed scalars cost no more than uniform.
#include "cuda/msm/sort.cuh"

#include "msm/digits.h"

namespace {

using Item = Sorter::Item;
constexpr int SORT_THREADS = 512;

// A source hands each thread its share of a block's items. A block has `slots()` counters, which
// stand for the global ones from `first_slot(block)` on.
struct Digits {
    struct alignas(16) Words {
        uint32_t words[SCALAR_WORDS];
    };
    const Words *scalars;
    const uint32_t *points;
    Words order;
    uint32_t count, per_block, bins;
    unsigned window, first_window, windows, fine_bits; // `windows` are those of this pass
    uint32_t table_size;                               // 0 without tables

    SHARED uint32_t slots() const { return bins; }
    SHARED uint32_t first_slot(uint32_t /*block*/) const { return 0; }
    SHARED uint32_t slot(Item item) const { return item.bucket >> fine_bits; }

    template <class Visit>
    SHARED void for_each(Place place, const Visit &visit) const {
        uint32_t end = static_cast<uint32_t>(min_size(count, size_t{place.block + 1} * per_block));
        for (uint32_t i = place.block * per_block + place.thread; i < end; i += SORT_THREADS) {
            Words value = scalars[i];
            digit_reader reader = digits_open(value.words, order.words);
            uint32_t set_size = 1U << (window - 1), point = points ? points[i] : i;
            for (uint32_t w = 0; w < first_window; w++)
                digits_next(&reader, window);
            for (uint32_t w = 0; w < windows; w++) {
                int32_t digit = digits_next(&reader, window);
                auto magnitude = static_cast<uint32_t>(digit < 0 ? -digit : digit);
                if (digit != 0)
                    visit(Item{(table_size ? 0 : w * set_size) + (magnitude & (set_size - 1)),
                               (w * table_size + point) | (digit < 0 ? ENTRY_NEGATED : 0)});
            }
        }
    }
};

// Each bin starts on a tile's boundary, so a tile holds items of one bin.
struct Tiles {
    const Item *items;
    const uint32_t *tile_bins, *bin_ends;
    uint32_t tile;
    unsigned fine_bits;

    SHARED uint32_t slots() const { return 1U << fine_bits; }
    SHARED uint32_t first_slot(uint32_t block) const { return tile_bins[block] << fine_bits; }
    SHARED uint32_t slot(Item item) const { return item.bucket & (slots() - 1); }

    template <class Visit>
    SHARED void for_each(Place place, const Visit &visit) const {
        constexpr int IN_FLIGHT = 8;
        auto end = static_cast<uint32_t>(
            min_size(bin_ends[tile_bins[place.block]], size_t{place.block + 1} * tile));
        for (uint32_t i = place.block * tile + place.thread; i < end;
             i += IN_FLIGHT * SORT_THREADS) {
            Item batch[IN_FLIGHT] = {};
            UNROLLED
            for (uint32_t k = 0; k < IN_FLIGHT; k++)
                if (i + k * SORT_THREADS < end)
                    batch[k] = items[i + k * SORT_THREADS];
            UNROLLED
            for (uint32_t k = 0; k < IN_FLIGHT; k++)
                if (i + k * SORT_THREADS < end)
                    visit(batch[k]);
        }
    }
};

// Two phases that leave a block's count for each slot in `tally`, and one zero after them.
template <class Source>
SHARED void tally_slots(int phase, Place place, uint32_t *tally, const Source &source) {
    if (phase == 0)
        for (uint32_t s = place.thread; s <= source.slots(); s += SORT_THREADS)
            tally[s] = 0;
    else
        source.for_each(place, [&](Item item) { atomic_add(&tally[source.slot(item)], 1); });
}

template <class Source>
struct Count {
    static constexpr int THREADS = SORT_THREADS, BLOCKS = 3;
    Source source;
    uint32_t *counts;

    size_t shared_bytes() const { return (source.slots() + 1) * sizeof(uint32_t); }
    static constexpr SHARED int phases() { return 3; }

    SHARED void operator()(int phase, Place place, uint32_t *tally) const {
        if (phase < 2) {
            tally_slots(phase, place, tally, source);
            return;
        }
        uint32_t *global = counts + source.first_slot(place.block);
        for (uint32_t s = place.thread; s < source.slots(); s += THREADS)
            if (tally[s] != 0)
                atomic_add(&global[s], tally[s]);
    }
};

SHARED void put(Item *to, Item item) {
    *to = item;
}

SHARED void put(uint32_t *to, Item item) {
    *to = item.entry;
}

// Appends items to their slots' lists. They are grouped in shared memory first, so that
// neighbouring threads write to neighbouring places.
template <class Source, class Output>
struct Deal {
    static constexpr int THREADS = SORT_THREADS, BLOCKS = 2;
    Source source;
    uint32_t *ends;
    Output *output;
    uint32_t tile;

    size_t shared_bytes() const {
        return tile * sizeof(Item) + (2 * source.slots() + 1) * sizeof(uint32_t);
    }
    static constexpr SHARED int phases() { return 5; }

    SHARED void operator()(int phase, Place place, uint32_t *shared) const {
        auto *staged = reinterpret_cast<Item *>(shared);
        uint32_t *shift = shared + size_t{2} * tile, *tally = shift + source.slots();
        uint32_t *total = tally + source.slots();
        if (phase < 2) {
            tally_slots(phase, place, tally, source);
        } else if (phase == 2) {
            reserve(place, tally, shift, total);
        } else if (phase == 3) {
            source.for_each(
                place, [&](Item item) { staged[atomic_add(&tally[source.slot(item)], 1)] = item; });
        } else {
            for (uint32_t i = place.thread; i < *total; i += THREADS)
                put(&output[i + shift[source.slot(staged[i])]], staged[i]);
        }
    }

    // Turns each tally into a place in shared memory, `shift` short of its place in the output.
    SHARED void reserve(Place place, uint32_t *tally, uint32_t *shift, uint32_t *total) const {
        uint32_t *global = ends + source.first_slot(place.block), mine = 0;
        for (uint32_t s = place.thread; s < source.slots(); s += THREADS)
            mine += tally[s];
        uint32_t next = atomic_add(total, mine);
        for (uint32_t s = place.thread; s < source.slots(); s += THREADS) {
            uint32_t count = tally[s];
            if (count != 0)
                shift[s] = atomic_add(&global[s], count) - next;
            tally[s] = next;
            next += count;
        }
    }
};

struct Small {
    [[maybe_unused]] static constexpr int THREADS = 256, BLOCKS = 1;
};

struct RoundUp : Small {
    uint32_t *rounded;
    const uint32_t *counts;
    uint32_t multiple;

    SHARED void operator()(size_t i) const {
        rounded[i] = static_cast<uint32_t>(align_up(counts[i], multiple));
    }
};

// Also sums the bins' sizes, into `digits`.
struct NameTiles : Small {
    uint32_t *tile_bins, *digits;
    const uint32_t *bin_starts, *bin_ends;
    uint32_t bins, tile;

    SHARED void operator()(size_t i) const {
        if (i < bins)
            atomic_add(digits, bin_ends[i] - bin_starts[i]);
        if (i * tile < bin_starts[bins])
            tile_bins[i] = last_at_most(bin_starts, bins, static_cast<uint32_t>(i * tile));
    }
};

// Also finds the longest list.
struct Pad : Small {
    uint32_t *entries, *longest;
    const uint32_t *starts, *ends;

    SHARED void operator()(size_t bucket) const {
        for (uint32_t i = ends[bucket]; i < starts[bucket + 1]; i++)
            entries[i] = ENTRY_PADDING;
        atomic_raise(longest, starts[bucket + 1] - starts[bucket]);
    }
};

} // namespace

// Gives each list room for its count, rounded up, and leaves `counts` at the lists' starts.
void Sorter::lay_out(uint32_t *starts, uint32_t *counts, uint32_t count, uint32_t multiple) {
    device_.run(count + 1, RoundUp{{}, starts, counts, multiple});
    device_.exclusive_sum(starts, count + 1, arrays_.scan, arrays_.scan_bytes);
    device_.copy(counts, starts, count * sizeof *counts);
}

status Sorter::sort(BucketLists *lists, const SortInput &input, const msm_shape &shape,
                    readings *phases, reason *why) {
    size_t count = input.count;
    auto *items = static_cast<Item *>(arrays_.items);
    auto run = [&](size_t blocks, const auto &step) {
        device_.run_blocks(blocks, step.shared_bytes(), step);
    };
    Digits digits = {
        reinterpret_cast<const Digits::Words *>(input.scalars),
        input.points,
        {},
        static_cast<uint32_t>(count),
        8 * SORT_THREADS,
        shape.bins,
        shape.window,
        input.first_window,
        static_cast<unsigned>(min_size(shape.pass_windows, shape.windows - input.first_window)),
        shape.fine_bits,
        shape.tables ? static_cast<uint32_t>(shape.piece) : 0};
    memcpy(&digits.order, &order_, sizeof order_);

    device_.begin_phase("sort");
    device_.zero(arrays_.bin_ends, (shape.bins + 1) * sizeof(uint32_t));
    device_.zero(arrays_.bin_starts, (shape.bins + 2) * sizeof(uint32_t));
    device_.zero(arrays_.ends, (shape.buckets + 1) * sizeof(uint32_t));
    run(divide_up(count, digits.per_block), Count<Digits>{digits, arrays_.bin_ends});
    lay_out(arrays_.bin_starts, arrays_.bin_ends, shape.bins, shape.tile);
    digits.per_block = shape.tile / digits.windows;
    if (digits.per_block > SORT_THREADS)
        digits.per_block -= digits.per_block % SORT_THREADS;
    run(divide_up(count, digits.per_block),
        Deal<Digits, Item>{digits, arrays_.bin_ends, items, shape.tile});

    struct {
        uint32_t tiled, digits;
    } totals = {};
    device_.run(max_size(msm_shape_tiles(&shape), shape.bins),
                NameTiles{{},
                          arrays_.tile_bins,
                          arrays_.bin_starts + shape.bins + 1,
                          arrays_.bin_starts,
                          arrays_.bin_ends,
                          shape.bins,
                          shape.tile});
    device_.copy(&totals, arrays_.bin_starts + shape.bins, sizeof totals);
    status outcome = device_.finish(phases, why);
    if (outcome != STATUS_OK)
        return outcome;

    *lists = {arrays_.entries, arrays_.starts, 0, 0, shape.affine_rounds};
    if (!fixed_rounds_)
        lists->rounds = static_cast<unsigned>(
            min_size(lists->rounds, msm_affine_rounds(totals.digits, shape.buckets)));
    Tiles tiles = {items, arrays_.tile_bins, arrays_.bin_ends, shape.tile, shape.fine_bits};
    device_.begin_phase("sort");
    run(totals.tiled / shape.tile, Count<Tiles>{tiles, arrays_.ends});
    lay_out(arrays_.starts, arrays_.ends, shape.buckets, 1U << lists->rounds);
    run(totals.tiled / shape.tile,
        Deal<Tiles, uint32_t>{tiles, arrays_.ends, arrays_.entries, shape.tile});
    uint32_t *longest = arrays_.ends + shape.buckets; // still zero
    device_.run(shape.buckets, Pad{{}, arrays_.entries, longest, arrays_.starts, arrays_.ends});
    device_.copy(&lists->longest, longest, sizeof lists->longest);
    device_.copy(&lists->total, arrays_.starts + shape.buckets, sizeof lists->total);
    return device_.finish(phases, why);
}
