// Whole transforms. Part of scalars.tmpl.cuh.

// out[i] = values[i] times factors[i], or times `factor` if there are none.
struct Multiply {
    static constexpr int THREADS = 256, BLOCKS = 4;
    fe *out;
    const fe *values, *factors;
    fe factor;

    SHARED void operator()(size_t i) const {
        fe by = factors ? factors[i] : factor;
        fe_mul(&out[i], &values[i], &by);
    }
};

// A table, and after it the first few again as Factors. Those serve every pass but the lowest.
struct Twiddles {
    fe *values;
    size_t count;

    Factor *factors() const { return reinterpret_cast<Factor *>(values + count); }
};
static_assert(TWIDDLES_A_FACTOR <= 1 << (TILE_BITS - 1), "the lowest pass has that many columns");

// Each root doubles what is known of a table of twiddles.
class TwiddleRoots {
  public:
    TwiddleRoots() = default;
    // `count` is a power of two.
    TwiddleRoots(size_t count, bool inverted, quotient_form form = QUOTIENT_VALUES)
        : doublings_(bit_length(count) - 1) {
        for (unsigned i = 0; i < doublings_; i++)
            roots_[i] = fe_of(quotient_root(&host_field, form, i + 2, inverted));
    }

    void fill(Device &device, const Twiddles &table) const {
        fe *values = table.values;
        device.copy(values, &host_field.one, sizeof(fe));
        for (unsigned i = 0; i < doublings_; i++)
            device.run(size_t{1} << i,
                       Multiply{values + (size_t{1} << i), values, nullptr, roots_[i]});
        device.run(table.count / TWIDDLES_A_FACTOR, MakeFactors{table.factors(), values});
    }

  private:
    unsigned doublings_ = 0;
    fe roots_[NTT_LOG_MAX] = {};
};

// The stages of the pass that ends at bit `top`. The lowest pass has no neighbours to fill its tile
// with, so it takes all that it can.
int stages_below(int top) {
    int early = top - TILE_BITS, early_passes = (early + TILE_BITS - 2) / (TILE_BITS - 1);
    return early <= 0 ? top : early == 1 ? 2 : (early + early_passes - 1) / early_passes;
}

// The passes below bit `top`: from there down, or if they are transposed, up to there.
template <bool TRANSPOSED>
void run_passes(Device &device, fe *values, const Twiddles &twiddles, int log_n, int top,
                bool on_coset) {
    if (top == 0)
        return;
    int stages = stages_below(top), low_bit = top - stages;
    int column_bits = low_bit > 0 ? TILE_BITS - stages : 0;
    if (TRANSPOSED)
        run_passes<TRANSPOSED>(device, values, twiddles, log_n, low_bit, on_coset);
    auto run = [&](const auto *table) {
        using Twiddle = std::decay_t<decltype(*table)>;
        device.run_blocks(size_t{1} << (log_n - stages - column_bits), sizeof(fe) << TILE_BITS,
                          Pass<TRANSPOSED, Twiddle>{values, table,
                                                    on_coset ? 1U << (log_n - top) : 0, low_bit,
                                                    stages, column_bits});
    };
    if (low_bit > 0)
        run(twiddles.factors());
    else
        run(twiddles.values);
    if (!TRANSPOSED)
        run_passes<TRANSPOSED>(device, values, twiddles, log_n, low_bit, on_coset);
}

void transform(Device &device, fe *values, const Twiddles &twiddles, unsigned log_n,
               transform_order order) {
    bool on_coset = order == TO_REVERSED_ON_COSET;
    auto bits = static_cast<int>(log_n);
    if (log_n == 1)
        device.run(1, PairPass{values, twiddles.values + on_coset});
    else if (order == TO_NATURAL)
        run_passes<true>(device, values, twiddles, bits, bits, false);
    else
        run_passes<false>(device, values, twiddles, bits, bits, on_coset);
}

class NttPlan {
  public:
    status open(unsigned log_n, ntt_kind kind, reason *why) {
        if (ntt_validate(log_n, kind == NTT_COSET, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        log_n_ = log_n;
        kind_ = kind;
        scale_ = fe_of(ntt_scale(&host_field, log_n));
        size_t count = ntt_twiddle_count(log_n, kind);
        values_ = device_.allocate<fe>(size_t{1} << log_n);
        twiddles_ = {device_.allocate<fe>(twiddle_room(count)), count};
        if (twiddles_.values)
            TwiddleRoots(count, kind == NTT_INVERSE).fill(device_, twiddles_);
        return device_.finish(nullptr, why);
    }

    status load(const scalar *input, reason *why) {
        device_.upload(values_, input, sizeof(fe) << log_n_);
        return device_.finish(nullptr, why);
    }

    status run(readings *phases, reason *why) {
        size_t size = size_t{1} << log_n_;
        device_.begin_phase("butterflies");
        transform(device_, values_, twiddles_, log_n_, ntt_order(kind_));
        if (kind_ == NTT_INVERSE) {
            device_.begin_phase("scale");
            device_.run(size, Multiply{values_, values_, nullptr, scale_});
        }
        return device_.finish(phases, why);
    }

    status read(scalar *output, reason *why) {
        device_.copy(output, values_, sizeof(fe) << log_n_);
        return device_.finish(nullptr, why);
    }

  private:
    Device device_;
    unsigned log_n_ = 0;
    ntt_kind kind_ = NTT_FORWARD;
    fe scale_ = {};
    fe *values_ = nullptr;
    Twiddles twiddles_ = {};
};
