// The method of ntt/cpu_quotient.c. Part of scalars.tmpl.cuh.

// Multiplies coefficients in bit-reversed order by the shift's powers. Those of the lower half are
// the twiddles, and each in the upper half has one more factor of the shift.
struct Shift {
    static constexpr int THREADS = 256, BLOCKS = 4;
    fe *low, *high;
    const fe *twiddles;
    fe shift;

    SHARED void operator()(size_t i) const {
        fe power = twiddles[i];
        fe_mul(&low[i], &low[i], &power);
        fe_mul(&power, &power, &shift);
        fe_mul(&high[i], &high[i], &power);
    }
};

// The scale undoes what the transforms leave in each side: n, or a guest's -1. The plain one also
// takes h out of Montgomery form.
struct Combine {
    static constexpr int THREADS = 256, BLOCKS = 4;
    const fe *a, *b;
    fe *c; // becomes h
    fe scale, plain_scale;

    SHARED void operator()(size_t i) const {
        fe h;
        fe_mul(&h, &a[i], &b[i]);
        fe_mul(&h, &h, &scale);
        fe_sub(&h, &h, &c[i]);
        fe_mul(&c[i], &h, &plain_scale);
    }
};

// As coefficient_factors says.
struct Subtract {
    static constexpr int THREADS = 256, BLOCKS = 4;
    fe *product; // becomes h, in bit-reversed order
    const fe *c, *inverse_twiddles;
    size_t half;
    fe undo_low, undo_high, plain_scale;

    SHARED void operator()(size_t i) const {
        fe h, undo = i < half ? undo_low : undo_high;
        fe_mul(&h, &product[i], &inverse_twiddles[i & (half - 1)]);
        fe_mul(&h, &h, &undo);
        fe_sub(&h, &c[i], &h);
        fe_mul(&product[i], &h, &plain_scale);
    }
};

struct Reverse {
    static constexpr int THREADS = 256, BLOCKS = 4;
    fe *to;
    const fe *from;
    unsigned log_n;

    SHARED void operator()(size_t i) const {
        to[i] = from[index_reversed(static_cast<uint32_t>(i), log_n)];
    }
};

class QuotientPlan {
  public:
    status open(unsigned log_n, const quotient_options *options, reason *why) {
        if (ntt_validate(log_n, true, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        if (options)
            options_ = *options;
        log_n_ = log_n;
        size_ = size_t{1} << log_n;
        scale_ =
            fe_of(has_guest() ? ntt_root(&host_field, 1, false) : ntt_scale(&host_field, log_n));
        shift_ = fe_of(quotient_root(&host_field, options_.form, log_n + 1, has_guest()));
        factors_ = coefficient_factors_of(&host_field, log_n);
        memory_block sizing = {};
        lay_out(&sizing);
        scratch_bytes_ = sizing.used;
        scratch_ = borrows() ? options_.scratch : device_.allocate<char>(scratch_bytes_);
        c_ = borrows() ? static_cast<fe *>(options_.front) : device_.allocate<fe>(size_);
        status outcome = device_.finish(nullptr, why);
        if (outcome != STATUS_OK)
            return outcome;
        take_scratch();
        for (bool inverted : {false, true}) {
            roots_[inverted] = TwiddleRoots(divide_up(size_, 2), inverted, options_.form);
            if (!borrows())
                roots_[inverted].fill(device_, twiddles(inverted));
        }
        device_.reserve_ring(size_ * sizeof(fe));
        if (options_.rows)
            outcome =
                rows_.open(device_, *options_.rows, options_.streams_rows, arrays_.chunk, why);
        return outcome == STATUS_OK ? device_.finish(nullptr, why) : outcome;
    }

    status load(const row_values *values, readings *phases, reason *why) {
        CHECK(values->rows + values->input_count <= size_);
        take_scratch();
        device_.begin_phase("rows");
        for (size_t i = 0; i < SIDES; i++) {
            device_.upload(side(i), values->sides[i], values->rows * sizeof(fe));
            device_.zero(side(i) + values->rows, (size_ - values->rows) * sizeof(fe));
        }
        device_.upload(side(SIDE_A) + values->rows, values->inputs,
                       values->input_count * sizeof(fe));
        return device_.finish(phases, why);
    }

    // The witness is last read before c is written, so they may share a vector.
    status evaluate(const scalar *witness, readings *phases, reason *why) {
        take_scratch();
        status outcome = STATUS_OK;
        if (options_.netlist_plan)
            static_cast<const NetlistPlan *>(options_.netlist_plan)
                ->evaluate(device_, arrays_, size_);
        else
            outcome = rows_.evaluate(device_, arrays_, size_, witness, phases, why);
        if (outcome != STATUS_OK)
            return outcome;
        device_.begin_phase("rows");
        device_.run(size_, Multiply{c_, side(SIDE_A), side(SIDE_B), {}});
        return device_.finish(phases, why);
    }

    status run(const scalar **h, readings *phases, reason *why) {
        device_.begin_phase("inverse");
        if (borrows())
            roots_[true].fill(device_, twiddles(true));
        status outcome = STATUS_OK;
        for (size_t i = 0; i < SIDES && has_guest() && outcome == STATUS_OK; i++)
            outcome = guest_to_coset(side(i), phases, why);
        if (outcome != STATUS_OK)
            return outcome;
        if (!has_guest())
            to_coset();
        device_.begin_phase("combine");
        if (options_.form == QUOTIENT_COEFFICIENTS)
            find_coefficients();
        else
            find_values();
        *h = reinterpret_cast<const scalar *>(c_);
        return device_.finish(phases, why);
    }

    status read(scalar *h, reason *why) {
        device_.copy(h, c_, size_ * sizeof(fe));
        return device_.finish(nullptr, why);
    }

  private:
    bool has_guest() const { return options_.guest.table; }

    void shift(fe *values, bool inverted) {
        device_.run(size_ / 2,
                    Shift{values, values + size_ / 2, twiddles(inverted).values, shift_});
    }

    void to_coset() {
        for (size_t i = 0; i < SIDES; i++)
            transform(device_, side(i), twiddles(true), log_n_, TO_REVERSED);
        device_.begin_phase("coset");
        if (borrows())
            roots_[false].fill(device_, twiddles(false));
        for (size_t i = 0; i < (options_.form == QUOTIENT_COEFFICIENTS ? SIDE_C : SIDES); i++) {
            shift(side(i), false);
            transform(device_, side(i), twiddles(false), log_n_, TO_NATURAL);
        }
    }

    // A guest has streams of its own, so ours is drained first.
    status guest_run(ntt_kind kind, fe *values, readings *phases, reason *why) {
        status outcome = device_.finish(phases, why);
        return outcome == STATUS_OK ? guest_ntt_run(&options_.guest, kind,
                                                    reinterpret_cast<scalar *>(values), phases, why)
                                    : outcome;
    }

    status guest_to_coset(fe *values, readings *phases, reason *why) {
        status outcome = guest_run(NTT_FORWARD, values, phases, why);
        if (outcome != STATUS_OK)
            return outcome;
        device_.begin_phase("coset");
        shift(values, true);
        device_.run(1, Multiply{values, values, nullptr, scale_});
        return guest_run(NTT_INVERSE, values, phases, why);
    }

    void find_values() {
        fe plain_scale, one = {{1}};
        fe_mul(&plain_scale, &scale_, &one);
        device_.run(size_, Combine{side(SIDE_A), side(SIDE_B), c_, scale_, plain_scale});
    }

    void find_coefficients() {
        fe *product = side(SIDE_A);
        device_.run(size_, Multiply{product, product, side(SIDE_B), {}});
        if (borrows())
            roots_[true].fill(device_, twiddles(true));
        transform(device_, product, twiddles(true), log_n_, TO_REVERSED);
        device_.run(size_, Subtract{product, c_, twiddles(true).values, divide_up(size_, 2),
                                    fe_of(factors_.undo[0]), fe_of(factors_.undo[1]),
                                    fe_of(factors_.plain_scale)});
        device_.run(size_, Reverse{c_, product, log_n_});
    }

    // Nothing in borrowed scratch space lasts from one proof to the next, the twiddles included.
    bool borrows() const { return options_.scratch; }

    void lay_out(memory_block *scratch) {
        const matrices_size none = {};
        arrays_ = quotient_lay_out(scratch, log_n_, options_.rows ? &options_.rows->size : &none,
                                   options_.streams_rows, borrows());
    }

    void take_scratch() {
        memory_block scratch = reused(scratch_, scratch_bytes_);
        lay_out(&scratch);
    }

    fe *side(size_t which) const {
        return which == SIDE_C ? c_ : elements(which == SIDE_A ? arrays_.a : arrays_.b);
    }

    Twiddles twiddles(bool inverted) const {
        return {elements(inverted ? arrays_.inverse_twiddles : arrays_.twiddles),
                divide_up(size_, 2)};
    }

    Device device_;
    quotient_options options_ = {};
    unsigned log_n_ = 0;
    size_t size_ = 0, scratch_bytes_ = 0;
    fe scale_ = {}, shift_ = {};
    coefficient_factors factors_ = {};
    TwiddleRoots roots_[2]; // by whether they are inverted
    void *scratch_ = nullptr;
    quotient_arrays arrays_ = {};
    fe *c_ = nullptr;
    DeviceRows rows_;
};
