// The chains of additions of msm/rates.h, as buckets for the MSM's own kernels. Part of
// group.tmpl.cuh.

constexpr uint32_t CHAIN_POINTS = CHAIN_ADDITIONS + 1;

struct ListChains {
    static constexpr int THREADS = 256, BLOCKS = 1;
    uint32_t *entries, *starts;
    uint32_t count;

    SHARED void operator()(size_t thread) const {
        auto chain = static_cast<uint32_t>(thread);
        starts[chain] = chain * CHAIN_POINTS;
        for (uint32_t turn = 0; turn < CHAIN_POINTS && chain < count; turn++)
            entries[starts[chain] + turn] = turn == 0 ? chain : count + turn - 1;
    }
};

class AdditionsPlan {
  public:
    status open(const void *inputs, size_t count, bool affine, reason *why) {
        CHECK(count <= INT32_MAX / CHAIN_POINTS);
        count_ = static_cast<uint32_t>(count);
        points_ = device_.hold(static_cast<const point_affine *>(inputs), count + CHAIN_ADDITIONS);
        device_.run(count + CHAIN_ADDITIONS, PreparePoints{points_});
        auto *entries = device_.allocate<uint32_t>(count * CHAIN_POINTS);
        auto *starts = device_.allocate<uint32_t>(count + 1);
        device_.run(count + 1, ListChains{entries, starts, count_});
        lists_ = {entries, starts, count_ * CHAIN_POINTS, CHAIN_POINTS,
                  affine ? unsigned{CHAIN_ROUNDS} : 0};
        summer_ = allocate_summer(&device_, lists_.total, lists_.rounds);
        sums_ = device_.allocate<point_xyzz>(count);
        return device_.finish(nullptr, why);
    }

    status run(readings *phases, reason *why) {
        summer_.sum(sums_, count_, points_, lists_, true);
        return device_.finish(phases, why);
    }

    status read(void *outputs, reason *why) {
        std::vector<point_xyzz> sums(count_);
        device_.copy(sums.data(), sums_, count_ * sizeof *sums_);
        device_.zero(sums_, count_ * sizeof *sums_);
        status outcome = device_.finish(nullptr, why);
        if (outcome == STATUS_OK)
            rates_normalise(&host_group, outputs, sums.data(), count_);
        return outcome;
    }

  private:
    Device device_;
    Summer summer_ = {&device_, {}};
    uint32_t count_ = 0;
    point_affine *points_ = nullptr;
    BucketLists lists_ = {};
    point_xyzz *sums_ = nullptr;
};
