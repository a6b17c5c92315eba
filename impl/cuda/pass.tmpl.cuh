// The transform of ntt/pass.h on the GPU. Part of scalars.tmpl.cuh.
//
// A pass does up to 9 stages on tiles of 512 elements in shared memory, two stages between
// barriers, so 2^24 elements cross device memory three times and the multiplier sets the pace.

constexpr int TILE_BITS = 9;

SHARED void butterfly(fe *low, fe *high) {
    fe turned = *high;
    fe_sub(high, low, &turned);
    fe_add(low, low, &turned);
}

// Does the stages that pair indices by bits [low_bit, low_bit + stages). A tile's
// index has those bits above `column_bits` more, which count neighbouring elements.
template <bool TRANSPOSED, class Twiddle>
struct Pass {
    static constexpr int THREADS = 1 << (TILE_BITS - 2), BLOCKS = 1024 / THREADS;
    fe *values;
    const Twiddle *twiddles;
    uint32_t first_block; // of the topmost of these stages
    int low_bit, stages, column_bits;

    struct alignas(16) Half {
        uint32_t words[4];
    };

    SHARED int phases() const { return (stages + 1) / 2; }

    // Halves lie apart, and slots are shuffled, so that a warp's accesses spread over the banks.
    // The shuffle is linear, so slot(a ^ b) is slot(a) ^ slot(b).
    static SHARED uint32_t slot(uint32_t local) {
        return (local ^ (local >> 3 & 1) * 5 ^ (local >> 4 & 1) * 6) * uint32_t{sizeof(Half)};
    }

    static SHARED Half *half_at(uint32_t *shared, uint32_t slot, size_t half) {
        return reinterpret_cast<Half *>(reinterpret_cast<char *>(shared) + slot) +
               (half << TILE_BITS);
    }

    static SHARED fe load(uint32_t *shared, uint32_t slot) {
        Half low = *half_at(shared, slot, 0), high = *half_at(shared, slot, 1);
        return {{low.words[0], low.words[1], low.words[2], low.words[3], high.words[0],
                 high.words[1], high.words[2], high.words[3]}};
    }

    static SHARED void store(uint32_t *shared, uint32_t slot, const fe &value) {
        const uint32_t *words = value.words;
        *half_at(shared, slot, 0) = {{words[0], words[1], words[2], words[3]}};
        *half_at(shared, slot, 1) = {{words[4], words[5], words[6], words[7]}};
    }

    SHARED fe *home(uint32_t block, uint32_t local) const {
        int gap = low_bit - column_bits;
        uint32_t above = block >> gap << stages | local >> column_bits;
        uint32_t below = (block & ((1U << gap) - 1)) << column_bits;
        return values + (above << low_bit | below | (local & ((1U << column_bits) - 1)));
    }

    // Block 0's twiddle is one.
    SHARED void upper_stage(fe *x, uint32_t block) const {
        if (TRANSPOSED) {
            butterfly(&x[0], &x[2]);
            butterfly(&x[1], &x[3]);
        }
        if (block != 0) {
            Twiddle twiddle = twiddles[block];
            fe_mul(&x[2], &x[2], &twiddle);
            fe_mul(&x[3], &x[3], &twiddle);
        }
        if (!TRANSPOSED) {
            butterfly(&x[0], &x[2]);
            butterfly(&x[1], &x[3]);
        }
    }

    SHARED void lower_stage(fe *x, uint32_t block) const {
        const Twiddle *pair = twiddles + size_t{2} * block;
        Twiddle lower = pair[0];
        if (TRANSPOSED) {
            butterfly(&x[0], &x[1]);
            butterfly(&x[2], &x[3]);
        }
        fe_mul(&x[3], &x[3], &pair[1]);
        if (block != 0)
            fe_mul(&x[1], &x[1], &lower);
        if (!TRANSPOSED) {
            butterfly(&x[0], &x[1]);
            butterfly(&x[2], &x[3]);
        }
    }

    // A thread takes the four elements that differ in two bits. With an odd number of stages the
    // topmost phase does only the upper of its two.
    SHARED void operator()(int phase, Place place, uint32_t *shared) const {
        if (place.thread >> (stages + column_bits - 2) != 0)
            return;
        int height = TRANSPOSED ? phase : phases() - 1 - phase;
        bool only_upper = 2 * height + 1 == stages;
        int stage = only_upper ? stages - 2 : 2 * height, bit = column_bits + stage;
        uint32_t first = place.thread + 3 * (place.thread >> bit << bit);
        uint32_t own = slot(first), near = slot(1U << bit), far = slot(2U << bit);
        const uint32_t slots[4] = {own, own ^ near, own ^ far, own ^ near ^ far};
        size_t stride = size_t{1} << (low_bit + stage);
        fe x[4];
        if (phase == 0) {
            const fe *from = home(place.block, first);
            UNROLLED
            for (size_t i = 0; i < 4; i++)
                x[i] = from[i * stride];
        } else {
            UNROLLED
            for (size_t i = 0; i < 4; i++)
                x[i] = load(shared, slots[i]);
        }
        uint32_t top_block = first_block + (place.block >> (low_bit - column_bits));
        uint32_t block = top_block << (stages - stage - 2) | place.thread >> bit;
        if (TRANSPOSED && !only_upper)
            lower_stage(x, block);
        upper_stage(x, block);
        if (!TRANSPOSED && !only_upper)
            lower_stage(x, block);
        if (phase + 1 == phases()) {
            fe *to = home(place.block, first);
            UNROLLED
            for (size_t i = 0; i < 4; i++)
                to[i * stride] = x[i];
        } else {
            UNROLLED
            for (size_t i = 0; i < 4; i++)
                store(shared, slots[i], x[i]);
        }
    }
};

// The whole transform of two elements, which is too short for a Pass.
struct PairPass {
    static constexpr int THREADS = 32, BLOCKS = 1;
    fe *values;
    const fe *twiddle;

    SHARED void operator()(size_t /*thread*/) const {
        fe_mul(&values[1], &values[1], twiddle);
        butterfly(&values[0], &values[1]);
    }
};
