// Sums each bucket's list: halves the lists with affine rounds, and sums the rest in XYZZ. Part of
// group.tmpl.cuh.

// An inversion costs about 50 products, so beyond this many pairs a thread it is negligible.
constexpr size_t PAIRS_A_THREAD_MAX = GROUP_NUMBER == 1 ? 400 : 800;
// Staggering costs a wave of inversions, which fewer pairs a thread do not repay. Nor does G2,
// whose products hide its loads.
constexpr size_t STAGGERED_PAIRS_MIN = 96;
// Warps of one wave finish unevenly, so there are several, as long as shares stay worth a tail.
constexpr size_t SHARE_WAVES_MAX = 4, SHARE_POINTS_MIN = 48;

class Summer {
  public:
    Summer(Device *device, const summer_arrays &arrays) : device_(device), arrays_(arrays) {}

    // Gives the sums of each 2^rounds neighbours among `total` gathered points.
    Source halve(Source source, uint32_t total, unsigned rounds, bool named) {
        for (unsigned round = 0; round < rounds && total > 0; round++) {
            if (named)
                device_->begin_phase(round == 0 ? "gather" : "affine");
            PointList sums = {static_cast<fe *>(arrays_.xs[round & 1]),
                              static_cast<fe *>(arrays_.ys[round & 1])};
            run_round(source, sums, total >> (round + 1));
            source = Source::listed(sums);
        }
        return source;
    }

    // Its steps are phases of their own if they are `named`.
    void sum(point_xyzz *buckets, uint32_t bucket_count, const point_affine *points,
             const BucketLists &lists, bool named) {
        auto begin_phase = [&](const char *name) {
            if (named)
                device_->begin_phase(name);
        };
        Source source =
            halve(Source::gathered(points, lists.entries), lists.total, lists.rounds, named);
        begin_phase("accumulate");
        device_->zero(buckets, bucket_count * sizeof *buckets);
        uint32_t total = lists.total >> lists.rounds;
        if (total == 0)
            return;
        auto per_thread = static_cast<uint32_t>(divide_up(total, shares_for(total)));
        size_t threads = divide_up(total, per_thread);
        Shares shares = {lists.starts,
                         lists.rounds,
                         bucket_count,
                         total,
                         per_thread,
                         buckets,
                         static_cast<point_xyzz *>(arrays_.tails)};
        device_->run(threads, Accumulate{source, shares});
        begin_phase("reduce");
        size_t tails = min_size((lists.longest >> lists.rounds) / per_thread + 1, threads - 1);
        for (uint32_t distance = 1; distance <= tails; distance *= 2)
            device_->run(threads, AddPairs{{shares, distance}, {}, {}});
    }

  private:
    template <class Step>
    size_t resident_threads() const {
        return device_->multiprocessors() * Step::BLOCKS * Step::THREADS;
    }

    size_t shares_for(size_t points) const {
        size_t wave = resident_threads<Accumulate>();
        return min_size(
            min_size(points, arrays_.tail_count),
            wave * std::clamp<size_t>(points / (wave * SHARE_POINTS_MIN), 1, SHARE_WAVES_MAX));
    }

    // In whole waves of threads.
    void run_round(const Source &source, const PointList &sums, uint32_t pairs) {
        using Round = AffineRound;
        size_t wave = resident_threads<Round>(),
               waves = divide_up(pairs, wave * PAIRS_A_THREAD_MAX);
        auto per_thread = static_cast<uint32_t>(divide_up(pairs, waves * wave));
        auto blocks = static_cast<uint32_t>(divide_up(pairs, size_t{Round::THREADS} * per_thread));
        auto staggered =
            static_cast<uint32_t>(GROUP_NUMBER == 1 && per_thread >= STAGGERED_PAIRS_MIN
                                      ? min_size(blocks, wave / Round::THREADS)
                                      : 0);
        device_->run(size_t{blocks + staggered} * Round::THREADS,
                     Round{source, sums, pairs, per_thread, blocks, staggered,
                           static_cast<uint32_t>(device_->multiprocessors())});
    }

    Device *device_;
    summer_arrays arrays_;
};

// With arrays of its own.
Summer allocate_summer(Device *device, size_t entries, unsigned rounds) {
    memory_block scratch = {};
    summer_lay_out(&scratch, entries, rounds, sizeof(point_affine));
    scratch = {device->allocate<char>(scratch.used)};
    return {device, summer_lay_out(&scratch, entries, rounds, sizeof(point_affine))};
}
