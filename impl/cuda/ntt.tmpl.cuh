// The transform of ntt/cpu.tmpl.h on the GPU. Define before including:
//   CURVE            the prefix of the table, CURVE_cuda_ntt
//   CURVE_CONSTANTS  the prefix of its generated constants
//
// A pass does up to 10 stages on tiles of 1024 elements in shared memory, two stages between
// barriers, so 2^24 elements cross device memory three times and the multiplier sets the pace.

#include <memory>

#include "cuda/columns.cuh"
#include "cuda/device.cuh"
#include "curves/constants.h"
#include "field/inverse.h"
#include "ntt/ntt.h"

namespace {

#define FIELD fe
#define CONSTANTS JOIN(CURVE_CONSTANTS, FR)
#define PRODUCT SHARED
#include "cuda/fp.tmpl.cuh"

// Doubles the table of twiddles from 2^bit entries, or starts it when `bit` is -1.
struct ExtendTwiddles {
    static constexpr int THREADS = 128, BLOCKS = 1;
    fe *twiddles;
    int bit;

    SHARED void operator()(size_t k) const {
        if (bit < 0) {
            fe_set_one(twiddles);
            return;
        }
        fe root = fe_from_limbs(JOIN(CURVE_CONSTANTS, FR_ROOT));
        ROLLED
        for (int order = JOIN(CURVE_CONSTANTS, FR_ROOT_LOG_ORDER); order > bit + 2; order--)
            fe_sqr(&root, &root);
        fe_mul(&twiddles[(size_t{1} << bit) + k], &twiddles[k], &root);
    }
};

SHARED void butterfly(fe *low, fe *high) {
    fe turned = *high;
    fe_sub(high, low, &turned);
    fe_add(low, low, &turned);
}

// Does the stages that pair indices by bits [low_bit, low_bit + stages), from the top. A tile's
// index has those bits above `column_bits` more, which count neighbouring elements.
struct Pass {
    static constexpr int THREADS = 256, BLOCKS = 4, TILE_BITS = 10;
    fe *values;
    const fe *twiddles;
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
    SHARED void two_stages(fe *x, uint32_t block, bool only_first) const {
        if (block != 0) {
            fe twiddle = twiddles[block];
            fe_mul(&x[2], &x[2], &twiddle);
            fe_mul(&x[3], &x[3], &twiddle);
        }
        butterfly(&x[0], &x[2]);
        butterfly(&x[1], &x[3]);
        if (only_first)
            return;
        const fe *pair = twiddles + size_t{2} * block;
        fe lower = pair[0];
        fe_mul(&x[3], &x[3], &pair[1]);
        if (block != 0)
            fe_mul(&x[1], &x[1], &lower);
        butterfly(&x[0], &x[1]);
        butterfly(&x[2], &x[3]);
    }

    // A thread takes the four elements that differ in two bits. With an odd number of stages the
    // first phase does only the upper of its two.
    SHARED void operator()(int phase, Place place, uint32_t *shared) const {
        if (place.thread >> (stages + column_bits - 2) != 0)
            return;
        bool only_first = stages % 2 != 0 && phase == 0;
        int stage = only_first ? stages - 2 : 2 * (phases() - 1 - phase), bit = column_bits + stage;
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
        two_stages(
            x, place.block >> (low_bit - column_bits) << (stages - stage - 2) | place.thread >> bit,
            only_first);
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

    SHARED void operator()(size_t /*thread*/) const { butterfly(&values[0], &values[1]); }
};

struct Plan {
    Device device;
    int log_n = 0;
    fe *values = nullptr, *twiddles = nullptr;
};

status ntt_open(void **opened, unsigned log_n, reason *why) {
    if (log_n > NTT_LOG_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "an NTT has at most 2^%d elements", NTT_LOG_MAX);
    auto plan = std::make_unique<Plan>();
    size_t size = size_t{1} << log_n;
    plan->log_n = static_cast<int>(log_n);
    plan->values = plan->device.allocate<fe>(size + divide_up(size, 2));
    if (plan->values)
        plan->twiddles = plan->values + size;
    for (int bit = -1; bit + 2 <= plan->log_n; bit++)
        plan->device.run(bit < 0 ? 1 : size_t{1} << bit, ExtendTwiddles{plan->twiddles, bit});
    status outcome = plan->device.finish(nullptr, why);
    if (outcome == STATUS_OK)
        *opened = plan.release();
    return outcome;
}

status ntt_load(void *opaque, const scalar *coefficients, reason *why) {
    Plan &plan = *static_cast<Plan *>(opaque);
    plan.device.upload(plan.values, coefficients, sizeof(fe) << plan.log_n);
    return plan.device.finish(nullptr, why);
}

status ntt_forward(void *opaque, readings *phases, reason *why) {
    Plan &plan = *static_cast<Plan *>(opaque);
    plan.device.begin_phase("butterflies");
    if (plan.log_n == 1)
        plan.device.run(1, PairPass{plan.values});
    for (int left = plan.log_n; left > 1;) {
        // The last pass has no neighbours to fill its tile with, so it takes all that it can.
        int early = left - Pass::TILE_BITS, early_passes = (early + 8) / 9;
        int stages = early <= 0 ? left : early == 1 ? 2 : (early + early_passes - 1) / early_passes;
        left -= stages;
        int column_bits = left > 0 ? Pass::TILE_BITS - stages : 0;
        plan.device.run_blocks(size_t{1} << (plan.log_n - stages - column_bits),
                               sizeof(fe) << Pass::TILE_BITS,
                               Pass{plan.values, plan.twiddles, left, stages, column_bits});
    }
    return plan.device.finish(phases, why);
}

status ntt_read(void *opaque, scalar *values, reason *why) {
    Plan &plan = *static_cast<Plan *>(opaque);
    plan.device.copy(values, plan.values, sizeof(fe) << plan.log_n);
    return plan.device.finish(nullptr, why);
}

void ntt_close(void *plan) {
    delete static_cast<Plan *>(plan);
}

} // namespace

extern const ntt_table JOIN(CURVE, cuda_ntt) = {ntt_open, ntt_load, ntt_forward, ntt_read,
                                                ntt_close};
