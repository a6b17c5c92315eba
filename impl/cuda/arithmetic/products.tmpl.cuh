// The chains of products of msm/rates.h, over `fe`. Part of scalars.tmpl.cuh and group.tmpl.cuh.

struct ProductChain {
    static constexpr int THREADS = 128, BLOCKS = 4;
    fe *out;
    const fe *values, *factors;

    SHARED void operator()(size_t i) const {
        fe value = values[i], factor = factors[i];
        ROLLED
        for (int turn = 0; turn < CHAIN_PRODUCTS; turn++)
            fe_mul(&value, &value, &factor);
        out[i] = value;
    }
};

class ProductsPlan {
  public:
    status open(const void *inputs, size_t count, bool /*affine*/, reason *why) {
        count_ = count;
        inputs_ = device_.hold(static_cast<const fe *>(inputs), 2 * count);
        outputs_ = device_.allocate<fe>(count);
        return device_.finish(nullptr, why);
    }

    status run(readings *phases, reason *why) {
        device_.begin_phase("chains");
        device_.run(count_, ProductChain{outputs_, inputs_, inputs_ + count_});
        return device_.finish(phases, why);
    }

    status read(void *outputs, reason *why) {
        device_.copy(outputs, outputs_, count_ * sizeof(fe));
        device_.zero(outputs_, count_ * sizeof(fe));
        return device_.finish(nullptr, why);
    }

  private:
    Device device_;
    size_t count_ = 0;
    const fe *inputs_ = nullptr;
    fe *outputs_ = nullptr;
};
