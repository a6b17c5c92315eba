// The method of ntt/cpu_quotient.c. Part of scalars.tmpl.cuh.

// Each side is still n times too large. The plain factor also takes h out of Montgomery form.
struct Combine {
    static constexpr int THREADS = 256, BLOCKS = 4;
    fe *a;
    const fe *b, *c;
    fe scale;

    SHARED void operator()(size_t i) const {
        fe h, plain_scale, one = {{1}};
        fe_mul(&plain_scale, &scale, &one);
        fe_mul(&h, &a[i], &b[i]);
        fe_mul(&h, &h, &scale);
        fe_sub(&h, &h, &c[i]);
        fe_mul(&a[i], &h, &plain_scale);
    }
};

class QuotientPlan {
  public:
    status open(unsigned log_n, const given_rows *rows, reason *why) {
        if (ntt_validate(log_n, true, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        log_n_ = log_n;
        size_ = size_t{1} << log_n;
        scale_ = fe_of(ntt_scale(&host_field, log_n));
        sides_ = device_.allocate<fe>((SIDES + 1) * size_ + divide_up(size_, 2));
        if (!sides_)
            return device_.finish(nullptr, why);
        twiddles_ = side(SIDES);
        inverse_twiddles_ = twiddles_ + size_;
        fill_twiddles(device_, twiddles_, size_, false);
        fill_twiddles(device_, inverse_twiddles_, divide_up(size_, 2), true);
        device_.reserve_ring(size_ * sizeof(fe));
        if (rows)
            rows_.open(device_, *rows);
        return device_.finish(nullptr, why);
    }

    status load(const row_values *values, readings *phases, reason *why) {
        CHECK(values->rows + values->input_count <= size_);
        device_.begin_phase("rows");
        for (size_t i = 0; i < SIDES; i++) {
            device_.upload(side(i), values->sides[i], values->rows * sizeof(fe));
            device_.zero(side(i) + values->rows, (size_ - values->rows) * sizeof(fe));
        }
        device_.upload(side(SIDE_A) + values->rows, values->inputs,
                       values->input_count * sizeof(fe));
        return device_.finish(phases, why);
    }

    status evaluate(const scalar *witness, readings *phases, reason *why) {
        device_.begin_phase("rows");
        rows_.evaluate(device_, sides_, size_, witness);
        return device_.finish(phases, why);
    }

    status run(const scalar **h, readings *phases, reason *why) {
        for (size_t i = 0; i < SIDES; i++) {
            device_.begin_phase("inverse");
            transform(device_, side(i), inverse_twiddles_, log_n_, TO_REVERSED);
            device_.begin_phase("coset");
            device_.run(size_, Multiply{side(i), side(i), twiddles_, {}});
            transform(device_, side(i), twiddles_, log_n_, TO_NATURAL);
        }
        device_.begin_phase("combine");
        device_.run(size_, Combine{side(SIDE_A), side(SIDE_B), side(SIDE_C), scale_});
        *h = reinterpret_cast<const scalar *>(side(SIDE_A));
        return device_.finish(phases, why);
    }

    status read(scalar *h, reason *why) {
        device_.copy(h, side(SIDE_A), size_ * sizeof(fe));
        return device_.finish(nullptr, why);
    }

  private:
    fe *side(size_t which) const { return sides_ + which * size_; }

    Device device_;
    unsigned log_n_ = 0;
    size_t size_ = 0;
    fe scale_ = {};
    fe *sides_ = nullptr, *twiddles_ = nullptr, *inverse_twiddles_ = nullptr;
    DeviceRows rows_;
};
