// Pippenger's method on the GPU: split off the zeros and ones if asked, sort the digits, sum the
// buckets' lists, and fold the buckets. Part of group.tmpl.cuh.

constexpr unsigned SCALAR_BITS = JOIN(CURVE_CONSTANTS, FR_BITS);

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
            if (is_absent(prepared_coordinate(false, points + i)))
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
        problem_ = {count, sizeof(point_affine), SCALAR_BITS, *options};
        size_t usable_bytes = gpu_usable_bytes(device_.free_bytes());
        status outcome = device_.finish(nullptr, why);
        if (outcome == STATUS_OK)
            outcome = msm_shape_choose(&shape_, &problem_, usable_bytes, why);
        if (outcome != STATUS_OK)
            return outcome;
        host_points_ = static_cast<const char *>(points);
        last_ = shape_;
        if (!options->resident)
            own_scalars_ = device_.allocate<scalar>(count);
        scratch_ = options->room.scratch ? options->room.scratch
                                         : device_.allocate<char>(shape_.scratch_bytes);
        kept_ = {0, shape_.kept, device_.allocate<point_affine>(shape_.kept * tables()),
                 options->wires ? device_.allocate<uint32_t>(shape_.kept) : nullptr};
        upload(device_, kept_);
        device_.release_ring();
        outcome = device_.finish(&opening_, why);
        if (outcome != STATUS_OK || shape_.kept == count)
            return outcome;
        loader_.emplace();
        loader_->reserve_ring(shape_.piece * sizeof(point_affine));
        return loader_->finish(nullptr, why);
    }

    status load(const scalar *scalars, reason *why) {
        scalars_ = options().resident ? scalars : own_scalars_;
        if (options().resident)
            return STATUS_OK;
        device_.upload(own_scalars_, scalars, problem_.count * sizeof *scalars);
        return device_.finish(nullptr, why);
    }

    status run(void *sum, readings *phases, reason *why) {
        return sum_pieces(sum, nullptr, phases, why);
    }

    status sum_ones(void *sum, size_t *wide, readings *phases, reason *why) {
        CHECK(options().split);
        *wide = 0;
        return sum_pieces(sum, wide, phases, why);
    }

    static void describe(const void *opaque, readings *facts) {
        const MsmPlan &plan = *static_cast<const MsmPlan *>(opaque);
        const msm_shape &shape = plan.shape_;
        size_t count = plan.problem_.count;
        readings_add(facts, "window", plan.last_.window);
        readings_add(facts, "affine_rounds", plan.last_.affine_rounds);
        if (msm_shape_pieces(&shape, count) > 1)
            readings_add(facts, "pieces", static_cast<double>(msm_shape_pieces(&shape, count)));
        if (msm_shape_passes(&plan.last_) > 1)
            readings_add(facts, "passes", static_cast<double>(msm_shape_passes(&plan.last_)));
        if (shape.kept < count)
            readings_add(facts, "streamed_points", static_cast<double>(count - shape.kept));
        if (shape.tables && plan.opening_.count > 0) {
            size_t bytes = count * plan.tables() * sizeof(point_affine);
            readings_add(facts, "table_mib", static_cast<double>(bytes) / (1 << 20));
            readings_add(facts, "table_build_ms",
                         plan.opening_.items[plan.opening_.count - 1].value / 1e6);
        }
    }

  private:
    // Some of the points, from number `first` on, and where they are on the device.
    struct Piece {
        size_t first, count;
        point_affine *points;
        uint32_t *wires; // or NULL
    };

    const msm_options &options() const { return problem_.options; }
    unsigned tables() const { return shape_.tables ? shape_.windows : 1; }
    point_xyzz *terms() const { return static_cast<point_xyzz *>(arrays_.terms); }

    pass_arrays pass_for(const msm_shape &shape) const {
        memory_block scratch = reused(arrays_.pass.start, arrays_.pass.bytes);
        pass_arrays arrays = pass_lay_out(&scratch, &shape, sizeof(point_affine));
        CHECK(scratch.used <= scratch.bytes);
        return arrays;
    }

    // The kept ones come first, so that they hide the first upload.
    Piece piece_at(size_t turn) const {
        size_t kept_pieces = divide_up(shape_.kept, shape_.piece), first = turn * shape_.piece;
        if (turn < kept_pieces)
            return {first, min_size(shape_.piece, shape_.kept - first), kept_.points + first,
                    kept_.wires ? kept_.wires + first : nullptr};
        first = shape_.kept + (turn - kept_pieces) * shape_.piece;
        const auto &slot = arrays_.slots[turn % 2];
        return {first, min_size(shape_.piece, problem_.count - first),
                static_cast<point_affine *>(slot.points), options().wires ? slot.wires : nullptr};
    }

    void upload(Device &device, const Piece &piece) const {
        device.begin_phase("upload");
        device.upload(piece.points, host_points_ + piece.first * sizeof(point_affine),
                      piece.count * sizeof(point_affine));
        if (piece.wires)
            device.upload(piece.wires, options().wires + piece.first,
                          piece.count * sizeof(uint32_t));
        if (options().encoded)
            device.run(piece.count, DecodePoints{piece.points});
        device.begin_phase("tables");
        device.run(piece.count, PreparePoints{piece.points, piece.count, shape_.window, tables()});
    }

    // If `wide` is given, the wide scalars are only counted.
    status sum_pieces(void *sum, size_t *wide, readings *phases, reason *why) {
        memory_block scratch = reused(scratch_, shape_.scratch_bytes);
        arrays_ = msm_lay_out(&scratch, &shape_, &problem_);
        device_.zero(terms(), sizeof host_terms_);
        auto fetch = [&](size_t turn, reason *cause) {
            Piece piece = piece_at(turn);
            if (piece.first < shape_.kept)
                return STATUS_OK;
            upload(*loader_, piece);
            return loader_->finish(nullptr, cause);
        };
        auto add = [&](size_t turn, reason *cause) {
            return sum_piece(piece_at(turn), wide, phases, cause);
        };
        status outcome = overlap(msm_shape_pieces(&shape_, problem_.count), loader_.has_value(),
                                 fetch, add, phases, why);
        device_.copy(host_terms_, terms(), sizeof host_terms_);
        if (outcome != STATUS_OK || (outcome = device_.finish(phases, why)) != STATUS_OK)
            return outcome;
        uint64_t start = clock_wall_ns();
        host_group.horner(sum, host_terms_, MSM_TERMS_MAX);
        readings_lap(phases, "host", &start);
        return STATUS_OK;
    }

    // Done on return, so that its slot may be filled again.
    status sum_piece(const Piece &piece, size_t *wide, readings *phases, reason *why) {
        SortInput input = {piece.wires ? scalars_ : scalars_ + piece.first, nullptr, piece.count,
                           0};
        status outcome = options().split ? split_piece(&input, piece, phases, why) : STATUS_OK;
        if (wide)
            *wide += input.count;
        else if (outcome == STATUS_OK && input.count > 0)
            outcome = sum_digits(input, piece.points, phases, why);
        return outcome == STATUS_OK ? device_.finish(phases, why) : outcome;
    }

    // Adds the ones' points to the lowest term, and leaves the wide scalars in `input`.
    status split_piece(SortInput *input, const Piece &piece, readings *phases, reason *why) {
        SplitCounts counts = {};
        device_.begin_phase("split");
        device_.zero(arrays_.counts, sizeof counts);
        device_.run(input->count,
                    Split{reinterpret_cast<const Split::Value *>(input->scalars), piece.wires,
                          piece.points, reinterpret_cast<SplitCounts *>(arrays_.counts),
                          arrays_.ones, arrays_.wide_points,
                          reinterpret_cast<Split::Value *>(arrays_.wide_scalars)});
        device_.copy(&counts, arrays_.counts, sizeof counts);
        status outcome = device_.finish(phases, why);
        *input = {arrays_.wide_scalars, arrays_.wide_points, counts.wide, 0};

        unsigned rounds = shape_.affine_rounds;
        if (options().affine_rounds == MSM_AUTO)
            rounds = std::min(rounds, msm_affine_rounds(counts.ones, 1));
        uint32_t total = host_ones_starts_[1] =
            static_cast<uint32_t>(align_up(counts.ones, 1U << rounds));
        static_assert(ENTRY_PADDING == UINT32_MAX, "padding is written by bytes");
        device_.begin_phase("ones");
        device_.fill(arrays_.ones + counts.ones, UINT8_MAX,
                     (total - counts.ones) * sizeof(uint32_t));
        device_.copy(arrays_.ones_starts, host_ones_starts_, sizeof host_ones_starts_);
        pass_arrays pass = pass_for(shape_);
        auto *bucket = static_cast<point_xyzz *>(pass.buckets);
        Summer(&device_, pass.summer)
            .sum(bucket, 1, piece.points, {arrays_.ones, arrays_.ones_starts, total, total, rounds},
                 false);
        device_.run(1, AddPairs{{}, {}, {terms(), bucket, 1}});
        return outcome;
    }

    status sum_digits(SortInput input, const point_affine *points, readings *phases, reason *why) {
        const msm_shape shape = last_ =
            options().split ? msm_shape_narrow(&shape_, &problem_, input.count) : shape_;
        pass_arrays pass = pass_for(shape);
        auto *buckets = static_cast<point_xyzz *>(pass.buckets);
        Sorter sorter(device_, pass.sorter, host_group.scalars->modulus,
                      options().affine_rounds != MSM_AUTO);
        for (; input.first_window < shape.windows; input.first_window += shape.pass_windows) {
            BucketLists lists = {};
            status outcome = sorter.sort(&lists, input, shape, phases, why);
            if (outcome != STATUS_OK)
                return outcome;
            last_.affine_rounds = lists.rounds;
            Summer(&device_, pass.summer).sum(buckets, shape.buckets, points, lists, true);
            size_t sets =
                shape.tables ? 1 : min_size(shape.pass_windows, shape.windows - input.first_window);
            for (unsigned half_bits = shape.window - 1; half_bits-- > 0;) {
                FoldPairs pairs = {buckets, shape.window - 1, half_bits};
                device_.run(pairs.threads(sets), AddPairs{{}, pairs, {}});
            }
            point_xyzz *own_terms = terms() + size_t{input.first_window} * shape.window;
            device_.run(sets * shape.window, AddPairs{{}, {}, {own_terms, buckets, shape.window}});
        }
        return STATUS_OK;
    }

    Device device_;
    std::optional<Device> loader_; // for streamed pieces
    msm_problem problem_ = {};
    msm_shape shape_ = {}, last_ = {}; // at most, and in the last run
    const char *host_points_ = nullptr;
    Piece kept_ = {};
    void *scratch_ = nullptr;
    msm_arrays arrays_ = {};
    const scalar *scalars_ = nullptr;
    scalar *own_scalars_ = nullptr;
    uint32_t host_ones_starts_[2] = {};
    point_xyzz host_terms_[MSM_TERMS_MAX] = {};
    readings opening_ = {};
};
