// Sums each bucket's list: halves the lists with affine rounds, and sums the rest in XYZZ. Part of
// group.tmpl.cuh.

// An inversion costs about 50 products, so beyond this many pairs a thread it is negligible.
constexpr size_t PAIRS_A_THREAD_MAX = 400;
// Warps of one wave finish unevenly, so there are several, as long as shares stay worth a tail.
constexpr size_t SHARE_WAVES_MAX = 4, SHARE_POINTS_MIN = 48;

class Summer {
  public:
    // For up to `entries`, in up to `rounds` affine rounds.
    void open(Device *device, size_t entries, unsigned rounds) {
        device_ = device;
        for (unsigned round = 0; round < min_size(rounds, 2); round++) {
            size_t pairs = entries >> (round + 1);
            sums_[round] = {device->allocate<fe>(pairs), device->allocate<fe>(pairs)};
        }
        tails_ = device->allocate<point_xyzz>(shares_for(entries));
    }

    // Its steps are phases of their own if they are `named`.
    void sum(point_xyzz *buckets, uint32_t bucket_count, const point_affine *points,
             const BucketLists &lists, bool named) {
        auto begin_phase = [&](const char *name) {
            if (named)
                device_->begin_phase(name);
        };
        Source source = Source::gathered(points, lists.entries);
        for (unsigned round = 0; round < lists.rounds && lists.total > 0; round++) {
            begin_phase(round == 0 ? "gather" : "affine");
            halve(source, sums_[round & 1], lists.total >> (round + 1));
            source = Source::listed(sums_[round & 1]);
        }

        begin_phase("accumulate");
        device_->zero(buckets, bucket_count * sizeof *buckets);
        uint32_t total = lists.total >> lists.rounds;
        if (total == 0)
            return;
        auto per_thread = static_cast<uint32_t>(divide_up(total, shares_for(total)));
        size_t threads = divide_up(total, per_thread);
        Shares shares = {lists.starts, lists.rounds, bucket_count, total,
                         per_thread,   buckets,      tails_};
        device_->run(threads, Accumulate{source, shares});
        begin_phase("reduce");
        for (uint32_t distance = 1; distance < threads; distance *= 2)
            device_->run(threads, AddPairs{{shares, distance}, {}, {}});
    }

  private:
    template <class Step>
    size_t resident_threads() const {
        return device_->multiprocessors() * Step::BLOCKS * Step::THREADS;
    }

    size_t shares_for(size_t points) const {
        size_t wave = resident_threads<Accumulate>();
        return min_size(points, wave * std::clamp<size_t>(points / (wave * SHARE_POINTS_MIN), 1,
                                                          SHARE_WAVES_MAX));
    }

    // In whole waves of threads.
    void halve(const Source &source, const PointList &sums, uint32_t pairs) {
        using Round = AffineRound;
        size_t wave = resident_threads<Round>(),
               waves = divide_up(pairs, wave * PAIRS_A_THREAD_MAX);
        auto per_thread = static_cast<uint32_t>(divide_up(pairs, waves * wave));
        device_->run(divide_up(pairs, size_t{Round::WARP} * per_thread) * Round::WARP,
                     Round{source, sums, pairs, per_thread});
    }

    Device *device_ = nullptr;
    PointList sums_[2] = {}; // rounds write to them in turn
    point_xyzz *tails_ = nullptr;
};
