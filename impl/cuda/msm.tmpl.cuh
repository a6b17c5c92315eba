// Pippenger's method on the GPU: sort the digits, halve the buckets' lists with affine rounds, sum
// the rest in XYZZ, and fold the buckets. Define before including:
//   CURVE            with the group, the prefix of the table, such as CURVE_g1_cuda_msm
//   CURVE_CONSTANTS  the prefix of its generated constants
//   GROUP_NUMBER     1 or 2

#include <algorithm>
#include <memory>

#include "base/clock.h"
#include "cuda/columns.cuh"
#include "cuda/sort.cuh"
#include "curves/constants.h"
#include "curves/curves.h"
#include "field/inverse.h"

namespace {

#define CONSTANTS JOIN(CURVE_CONSTANTS, FP)
#if GROUP_NUMBER == 1
#define GROUP_NAME g1
#define FIELD fe
#define PRODUCT SHARED
#include "cuda/fp.tmpl.cuh"

template <class Element>
SHARED auto &top_word(Element &x) {
    return x.words[sizeof x.words / sizeof(uint32_t) - 1];
}
#else
#define GROUP_NAME g2
#define FIELD part
#define PRODUCT CALLED
#include "cuda/fp.tmpl.cuh"
#define FIELD fe
#define BASE part
#include "field/fp2.tmpl.h"

template <class Element>
SHARED auto &top_word(Element &x) {
    return x.c1.words[sizeof x.c1.words / sizeof(uint32_t) - 1];
}
#endif

#define GROUP point
#define FIELD fe
#include "ec/group.tmpl.h"

// Blocks of 128 threads on a multiprocessor: as many as the registers allow without spilling.
constexpr int XYZZ_BLOCKS = sizeof(fe) <= 32 ? 4 : sizeof(fe) <= 48 ? 3 : 2;
constexpr int AFFINE_BLOCKS = sizeof(fe) <= 48 ? 4 : 2;
// An inversion costs about 50 products, so beyond this many pairs a thread it is negligible.
constexpr size_t PAIRS_A_THREAD_MAX = 400;
// Warps of one wave finish unevenly, so there are several, as long as shares stay worth a tail.
constexpr size_t SHARE_WAVES_MAX = 4, SHARE_POINTS_MIN = 48;
constexpr unsigned SCALAR_BITS = JOIN(CURVE_CONSTANTS, FR_BITS);

#include "cuda/points.tmpl.cuh"

#include "cuda/affine.tmpl.cuh"
#include "cuda/buckets.tmpl.cuh"

class Plan {
  public:
    status open(const void *points, size_t count, const msm_options &options, reason *why) {
        size_t free_bytes = device_.free_bytes();
        if (options.memory_mib != MSM_AUTO)
            free_bytes = min_size(free_bytes, static_cast<size_t>(options.memory_mib) << 20);
        status outcome = device_.finish(nullptr, why);
        if (outcome == STATUS_OK)
            outcome = msm_shape_choose(&shape_, count, sizeof(point_affine), SCALAR_BITS, &options,
                                       free_bytes, why);
        if (outcome != STATUS_OK)
            return outcome;
        host_points_ = static_cast<const point_affine *>(points);
        count_ = count;
        allocate(options.affine_rounds != MSM_AUTO);
        if (!shape_.streams)
            upload_points(0, count, "tables");
        return device_.finish(&opening_, why);
    }

    status load(const scalar *scalars, reason *why) {
        device_.upload(scalars_, scalars, count_ * sizeof *scalars);
        return device_.finish(nullptr, why);
    }

    status run(void *sum, readings *phases, reason *why) {
        device_.zero(terms_, host_terms_.size() * sizeof *terms_);
        for (size_t first = 0; first < count_; first += shape_.piece) {
            size_t count = min_size(shape_.piece, count_ - first);
            if (shape_.streams)
                upload_points(first, count, "upload");
            BucketLists lists = {};
            status outcome = sorter_->sort(&lists, scalars_ + first, count, phases, why);
            if (outcome != STATUS_OK)
                return outcome;
            fill_buckets(shape_.streams ? points_ : points_ + first, lists);
            fold_buckets();
        }
        device_.copy(host_terms_.data(), terms_, host_terms_.size() * sizeof *terms_);
        status outcome = device_.finish(phases, why);
        if (outcome != STATUS_OK)
            return outcome;
        uint64_t start = clock_wall_ns();
        JOIN(CURVE, cpu).horner[GROUP_NUMBER - 1](sum, host_terms_.data(), host_terms_.size(), 1);
        readings_lap(phases, "host", &start);
        return STATUS_OK;
    }

    void describe(readings *facts) const {
        readings_add(facts, "window", shape_.window);
        readings_add(facts, "affine_rounds", rounds_);
        if (shape_.piece < count_)
            readings_add(facts, "pieces", static_cast<double>(divide_up(count_, shape_.piece)));
        if (shape_.tables && opening_.count > 0) {
            readings_add(facts, "table_mib",
                         static_cast<double>(count_ * tables() * sizeof(point_affine)) / (1 << 20));
            readings_add(facts, "table_build_ms", opening_.items[opening_.count - 1].value / 1e6);
        }
    }

  private:
    unsigned tables() const { return shape_.tables ? shape_.windows : 1; }
    size_t sets() const { return shape_.buckets >> (shape_.window - 1); }

    template <class Step>
    size_t resident_threads() const {
        return device_.multiprocessors() * Step::BLOCKS * Step::THREADS;
    }

    size_t shares_for(size_t points) const {
        size_t wave = resident_threads<Accumulate>();
        return min_size(points, wave * std::clamp<size_t>(points / (wave * SHARE_POINTS_MIN), 1,
                                                          SHARE_WAVES_MAX));
    }

    void allocate(bool fixed_rounds) {
        sorter_ = std::make_unique<Sorter>(device_, shape_,
                                           scalar{JOIN(CURVE_CONSTANTS, FR_MODULUS)}, fixed_rounds);
        scalars_ = device_.allocate<scalar>(count_);
        points_ = device_.allocate<point_affine>(shape_.streams ? shape_.piece : count_ * tables());
        for (unsigned round = 0; round < min_size(shape_.affine_rounds, 2); round++) {
            size_t pairs = shape_.entries >> (round + 1);
            sums_[round] = {device_.allocate<fe>(pairs), device_.allocate<fe>(pairs)};
        }
        buckets_ = device_.allocate<point_xyzz>(shape_.buckets);
        tails_ = device_.allocate<point_xyzz>(shares_for(shape_.entries));
        host_terms_.resize(sets() * shape_.window);
        terms_ = device_.allocate<point_xyzz>(host_terms_.size());
    }

    void upload_points(size_t first, size_t count, const char *preparing) {
        device_.begin_phase("upload");
        device_.upload(points_, host_points_ + first, count * sizeof *points_);
        device_.begin_phase(preparing);
        device_.run(count, PreparePoints{points_, count, shape_.window, tables()});
    }

    // In whole waves of threads.
    void halve(const Source &source, const PointList &sums, uint32_t pairs) {
        using Round = AffineRound;
        size_t wave = resident_threads<Round>(),
               waves = divide_up(pairs, wave * PAIRS_A_THREAD_MAX);
        auto per_thread = static_cast<uint32_t>(divide_up(pairs, waves * wave));
        device_.run(divide_up(pairs, size_t{Round::WARP} * per_thread) * Round::WARP,
                    Round{source, sums, pairs, per_thread});
    }

    void fill_buckets(const point_affine *points, const BucketLists &lists) {
        rounds_ = lists.rounds;
        Source source = Source::gathered(points, lists.entries);
        for (unsigned round = 0; round < lists.rounds && lists.total > 0; round++) {
            device_.begin_phase(round == 0 ? "gather" : "affine");
            halve(source, sums_[round & 1], lists.total >> (round + 1));
            source = Source::listed(sums_[round & 1]);
        }

        device_.begin_phase("accumulate");
        device_.zero(buckets_, shape_.buckets * sizeof *buckets_);
        uint32_t total = lists.total >> lists.rounds;
        if (total == 0)
            return;
        auto per_thread = static_cast<uint32_t>(divide_up(total, shares_for(total)));
        size_t threads = divide_up(total, per_thread);
        Shares shares = {lists.starts, lists.rounds, shape_.buckets, total,
                         per_thread,   buckets_,     tails_};
        device_.run(threads, Accumulate{source, shares});
        device_.begin_phase("reduce");
        for (uint32_t distance = 1; distance < threads; distance *= 2)
            device_.run(threads, AddPairs{{shares, distance}, {}, {}});
    }

    void fold_buckets() {
        for (unsigned half_bits = shape_.window - 1; half_bits-- > 0;) {
            FoldPairs pairs = {buckets_, shape_.window - 1, half_bits};
            device_.run(pairs.threads(sets()), AddPairs{{}, pairs, {}});
        }
        device_.run(host_terms_.size(), AddPairs{{}, {}, {terms_, buckets_, shape_.window}});
    }

    Device device_;
    msm_shape shape_ = {};
    std::unique_ptr<Sorter> sorter_;
    const point_affine *host_points_ = nullptr;
    size_t count_ = 0;
    scalar *scalars_ = nullptr;
    point_affine *points_ = nullptr;
    PointList sums_[2] = {}; // rounds write to them in turn
    point_xyzz *buckets_ = nullptr, *tails_ = nullptr, *terms_ = nullptr;
    std::vector<point_xyzz> host_terms_;
    readings opening_ = {};
    unsigned rounds_ = 0; // in the last run
};

status msm_open(void **opened, const void *points, size_t count, const msm_options *options,
                reason *why) {
    auto plan = std::make_unique<Plan>();
    status outcome = plan->open(points, count, *options, why);
    if (outcome == STATUS_OK)
        *opened = plan.release();
    return outcome;
}

status msm_load(void *plan, const scalar *scalars, reason *why) {
    return static_cast<Plan *>(plan)->load(scalars, why);
}

status msm_run(void *plan, void *sum, readings *phases, reason *why) {
    return static_cast<Plan *>(plan)->run(sum, phases, why);
}

void msm_describe(const void *plan, readings *facts) {
    static_cast<const Plan *>(plan)->describe(facts);
}

void msm_close(void *plan) {
    delete static_cast<Plan *>(plan);
}

} // namespace

extern const msm_table JOIN(JOIN(CURVE, GROUP_NAME), cuda_msm) = {msm_open, msm_load, msm_run,
                                                                  msm_describe, msm_close};
