// Pippenger's method on the GPU: split off the zeros and ones if asked, sort the digits, sum the
// buckets' lists, and fold the buckets. Part of group.tmpl.cuh.

constexpr unsigned SCALAR_BITS = JOIN(CURVE_CONSTANTS, FR_BITS);
constexpr size_t TERMS_MAX = SCALAR_BITS + MSM_WINDOW_MAX;

struct SplitCounts {
    uint32_t ones, wide;
};

// Lists the points whose scalar is one, and copies out the scalars that are neither that nor zero.
struct Split {
    static constexpr int THREADS = 256, BLOCKS = 4;
    struct alignas(16) Value {
        uint64_t limbs[4];
    };
    const Value *scalars;
    const uint32_t *wires;
    const point_affine *points;
    SplitCounts *counts;
    uint32_t *ones, *wide_points;
    Value *wide_scalars;

    SHARED void operator()(size_t i) const {
        Value value = scalars[wires ? wires[i] : i];
        if (value.limbs[0] >> 1 | value.limbs[1] | value.limbs[2] | value.limbs[3]) {
            if (is_absent(points[i].x))
                return;
            uint32_t at = atomic_add(&counts->wide, 1);
            wide_points[at] = static_cast<uint32_t>(i);
            wide_scalars[at] = value;
        } else if (value.limbs[0] == 1) {
            ones[atomic_add(&counts->ones, 1)] = static_cast<uint32_t>(i);
        }
    }
};

class MsmPlan {
  public:
    status open(const void *points, size_t count, const msm_options *options, reason *why) {
        size_t free_bytes = device_.free_bytes();
        status outcome = device_.finish(nullptr, why);
        if (outcome == STATUS_OK)
            outcome = msm_shape_choose(&shape_, count, sizeof(point_affine), SCALAR_BITS, options,
                                       free_bytes, why);
        if (outcome != STATUS_OK)
            return outcome;
        options_ = *options;
        host_points_ = static_cast<const point_affine *>(points);
        count_ = count;
        window_ = shape_.window;
        allocate();
        if (!shape_.streams) {
            upload_points(0, count, "tables");
            device_.release_ring();
        }
        return device_.finish(&opening_, why);
    }

    status load(const scalar *scalars, reason *why) {
        scalars_ = options_.resident ? scalars : own_scalars_;
        if (options_.resident)
            return STATUS_OK;
        device_.upload(own_scalars_, scalars, count_ * sizeof *scalars);
        return device_.finish(nullptr, why);
    }

    status run(void *sum, readings *phases, reason *why) {
        return sum_pieces(sum, nullptr, phases, why);
    }

    status sum_ones(void *sum, size_t *wide, readings *phases, reason *why) {
        CHECK(options_.split);
        *wide = 0;
        return sum_pieces(sum, wide, phases, why);
    }

    static void describe(const void *opaque, readings *facts) {
        const MsmPlan &plan = *static_cast<const MsmPlan *>(opaque);
        readings_add(facts, "window", plan.window_);
        readings_add(facts, "affine_rounds", plan.rounds_);
        if (plan.shape_.piece < plan.count_)
            readings_add(facts, "pieces",
                         static_cast<double>(divide_up(plan.count_, plan.shape_.piece)));
        if (plan.shape_.tables && plan.opening_.count > 0) {
            size_t bytes = plan.count_ * plan.tables() * sizeof(point_affine);
            readings_add(facts, "table_mib", static_cast<double>(bytes) / (1 << 20));
            readings_add(facts, "table_build_ms",
                         plan.opening_.items[plan.opening_.count - 1].value / 1e6);
        }
    }

  private:
    unsigned tables() const { return shape_.tables ? shape_.windows : 1; }

    void allocate() {
        sorter_ = std::make_unique<Sorter>(device_, shape_, host_group.scalars->modulus,
                                           options_.affine_rounds != MSM_AUTO);
        if (!options_.resident)
            own_scalars_ = device_.allocate<scalar>(count_);
        if (options_.wires)
            wires_ = device_.hold(options_.wires, count_);
        if (options_.split) {
            split_.counts = device_.allocate<SplitCounts>(1);
            split_.ones =
                device_.allocate<uint32_t>(align_up(shape_.piece, 1U << shape_.affine_rounds));
            split_.wide_points = device_.allocate<uint32_t>(shape_.piece);
            split_.wide_scalars = device_.allocate<Split::Value>(shape_.piece);
            ones_starts_ = device_.allocate<uint32_t>(2);
        }
        points_ = device_.allocate<point_affine>(shape_.streams ? shape_.piece : count_ * tables());
        summer_.open(&device_, shape_.entries, shape_.affine_rounds);
        buckets_ = device_.allocate<point_xyzz>(shape_.buckets);
        terms_ = device_.allocate<point_xyzz>(TERMS_MAX);
    }

    void upload_points(size_t first, size_t count, const char *preparing) {
        device_.begin_phase("upload");
        device_.upload(points_, host_points_ + first, count * sizeof *points_);
        device_.begin_phase(preparing);
        device_.run(count, PreparePoints{points_, count, shape_.window, tables()});
    }

    // If `wide` is given, the wide scalars are only counted.
    status sum_pieces(void *sum, size_t *wide, readings *phases, reason *why) {
        device_.zero(terms_, sizeof host_terms_);
        status outcome = STATUS_OK;
        for (size_t first = 0; first < count_ && outcome == STATUS_OK; first += shape_.piece) {
            SortInput input = {wires_ ? scalars_ : scalars_ + first, nullptr,
                               min_size(shape_.piece, count_ - first)};
            if (shape_.streams)
                upload_points(first, input.count, "upload");
            const point_affine *points = shape_.streams ? points_ : points_ + first;
            if (options_.split)
                outcome = split_piece(&input, points, first, phases, why);
            if (wide)
                *wide += input.count;
            else if (outcome == STATUS_OK && input.count > 0)
                outcome = sum_digits(input, points, phases, why);
        }
        device_.copy(host_terms_, terms_, sizeof host_terms_);
        if (outcome != STATUS_OK || (outcome = device_.finish(phases, why)) != STATUS_OK)
            return outcome;
        uint64_t start = clock_wall_ns();
        host_group.horner(sum, host_terms_, TERMS_MAX);
        readings_lap(phases, "host", &start);
        return STATUS_OK;
    }

    // Adds the ones' points to the lowest term, and leaves the wide scalars in `input`.
    status split_piece(SortInput *input, const point_affine *points, size_t first, readings *phases,
                       reason *why) {
        SplitCounts counts = {};
        split_.scalars = reinterpret_cast<const Split::Value *>(input->scalars);
        split_.wires = wires_ ? wires_ + first : nullptr;
        split_.points = points;
        device_.begin_phase("split");
        device_.zero(split_.counts, sizeof counts);
        device_.run(input->count, split_);
        device_.copy(&counts, split_.counts, sizeof counts);
        status outcome = device_.finish(phases, why);
        *input = {reinterpret_cast<const scalar *>(split_.wide_scalars), split_.wide_points,
                  counts.wide};

        unsigned rounds = shape_.affine_rounds;
        if (options_.affine_rounds == MSM_AUTO)
            rounds = std::min(rounds, msm_affine_rounds(counts.ones, 1));
        uint32_t total = host_ones_starts_[1] =
            static_cast<uint32_t>(align_up(counts.ones, 1U << rounds));
        static_assert(ENTRY_PADDING == UINT32_MAX, "padding is written by bytes");
        device_.begin_phase("ones");
        device_.fill(split_.ones + counts.ones, UINT8_MAX,
                     (total - counts.ones) * sizeof(uint32_t));
        device_.copy(ones_starts_, host_ones_starts_, sizeof host_ones_starts_);
        summer_.sum(buckets_, 1, points, {split_.ones, ones_starts_, total, rounds}, false);
        device_.run(1, AddPairs{{}, {}, {terms_, buckets_, 1}});
        return outcome;
    }

    status sum_digits(const SortInput &input, const point_affine *points, readings *phases,
                      reason *why) {
        const msm_shape shape = options_.split
                                    ? msm_shape_narrow(&shape_, input.count, sizeof(point_affine),
                                                       SCALAR_BITS, &options_)
                                    : shape_;
        BucketLists lists = {};
        status outcome = sorter_->sort(&lists, input, shape, phases, why);
        if (outcome != STATUS_OK)
            return outcome;
        window_ = shape.window;
        rounds_ = lists.rounds;
        summer_.sum(buckets_, shape.buckets, points, lists, true);
        size_t sets = shape.buckets >> (shape.window - 1);
        for (unsigned half_bits = shape.window - 1; half_bits-- > 0;) {
            FoldPairs pairs = {buckets_, shape.window - 1, half_bits};
            device_.run(pairs.threads(sets), AddPairs{{}, pairs, {}});
        }
        device_.run(sets * shape.window, AddPairs{{}, {}, {terms_, buckets_, shape.window}});
        return STATUS_OK;
    }

    Device device_;
    msm_options options_ = {};
    msm_shape shape_ = {};
    std::unique_ptr<Sorter> sorter_;
    Summer summer_;
    Split split_ = {};
    const point_affine *host_points_ = nullptr;
    size_t count_ = 0;
    const scalar *scalars_ = nullptr;
    scalar *own_scalars_ = nullptr;
    const uint32_t *wires_ = nullptr;
    uint32_t *ones_starts_ = nullptr, host_ones_starts_[2] = {};
    point_affine *points_ = nullptr;
    point_xyzz *buckets_ = nullptr, *terms_ = nullptr, host_terms_[TERMS_MAX] = {};
    readings opening_ = {};
    unsigned window_ = 0, rounds_ = 0; // in the last run
};
