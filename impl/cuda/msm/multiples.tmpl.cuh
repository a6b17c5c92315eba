// Many multiples of the generator, for a key. A table has every magnitude of a digit in every
// window, and a factor has a power of two of windows, so affine rounds alone sum its entries to an
// affine point. Part of group.tmpl.cuh.

constexpr unsigned FACTOR_BITS = 32 * SCALAR_WORDS;

struct ListDigits {
    static constexpr int THREADS = 256, BLOCKS = 4;
    struct alignas(16) Words {
        uint32_t words[SCALAR_WORDS];
    };
    const Words *factors;
    Words order;
    uint32_t *entries;
    unsigned window;

    SHARED void operator()(size_t i) const {
        Words factor = factors[i];
        digit_reader reader = digits_open(factor.words, order.words);
        uint32_t windows = FACTOR_BITS / window;
        for (uint32_t w = 0; w < windows; w++) {
            int32_t digit = digits_next(&reader, window);
            uint32_t entry =
                (w << (window - 1)) + static_cast<uint32_t>(digit < 0 ? -digit : digit) - 1;
            entries[i * windows + w] =
                digit == 0 ? ENTRY_PADDING : entry | (digit < 0 ? ENTRY_NEGATED : 0);
        }
    }
};

// Into the host's form.
struct ExportPoints {
    static constexpr int THREADS = 256, BLOCKS = 2;
    Source source;
    point_affine *points;

    SHARED void operator()(size_t i) const {
        auto entry = static_cast<uint32_t>(i);
        point_affine point = {source.x(entry), source.y(entry)};
        points[i] = is_present(entry, point.x) ? point : point_affine{};
    }
};

// Calls `task(first, end)` for ranges of [0, count), on all cores.
template <class Task>
void on_all_cores(size_t count, Task task) {
    constexpr size_t SHARE = 1 << 14;
    threads_share(
        threads_available(),
        [](void *opaque, size_t first, size_t end) { (*static_cast<Task *>(opaque))(first, end); },
        &task, count, SHARE);
}

class Multiplier {
  public:
    static status write(void *points, const factor_list *factors, reason *why) {
        if (factors->count == 0)
            return STATUS_OK;
        Multiplier job(*factors);
        status outcome = job.open(why);
        auto multiply = [&](size_t turn, reason *cause) { return job.multiply(turn, cause); };
        auto deliver = [&](size_t turn, reason * /*cause*/) {
            char *to = static_cast<char *>(points) + turn * job.piece_ * sizeof(point_affine);
            on_all_cores(job.count_in(turn), [&](size_t first, size_t end) {
                memcpy(to + first * sizeof(point_affine), job.staged_points_[turn % 2] + first,
                       (end - first) * sizeof(point_affine));
            });
            return STATUS_OK;
        };
        return outcome == STATUS_OK ? overlap(divide_up(factors->count, job.piece_), true, multiply,
                                              deliver, nullptr, why)
                                    : outcome;
    }

  private:
    static constexpr size_t PIECE_MAX = 1 << 20, PIECES_MIN = 3;

    explicit Multiplier(const factor_list &factors)
        : factors_(factors), piece_(min_size(divide_up(factors.count, PIECES_MIN), PIECE_MAX)),
          window_(factors.count >= 1 << 18  ? 16
                  : factors.count >= 1 << 7 ? 8
                                            : 4),
          windows_(FACTOR_BITS / window_) {}

    ~Multiplier() {
        reason ignored;
        if (pinned_)
            Device::unpin(staging_.start, &ignored);
        memory_close(staging_);
    }

    size_t count_in(size_t turn) const { return min_size(piece_, factors_.count - turn * piece_); }
    size_t table_size() const { return size_t{windows_} << (window_ - 1); }
    unsigned rounds() const { return bit_length(windows_) - 1; }

    void lay_out() {
        size_t room = max_size(piece_, table_size());
        staged_factors_ = static_cast<scalar *>(memory_take(&staging_, room, sizeof(scalar)));
        for (point_affine *&points : staged_points_)
            points = static_cast<point_affine *>(memory_take(&staging_, room, sizeof *points));
    }

    // The table's factors are plain numbers read as if in Montgomery form, which divides them by R.
    // So the digits of a factor's Montgomery form give its own multiple. No digit reaches those
    // that are beyond the modulus.
    status fill_table(reason *why) {
        for (size_t i = 0; i < table_size(); i++) {
            size_t bit = (i >> (window_ - 1)) * window_;
            scalar factor = {};
            factor.limbs[bit / 64] = (i % (size_t{1} << (window_ - 1)) + 1) << bit % 64;
            if (factor.limbs[3] < host_group.scalars->modulus.limbs[3])
                staged_factors_[i] = factor;
        }
        factor_list factors = {staged_factors_, nullptr, table_size()};
        return multiples_write(&host_group, staged_points_[0], &factors, why);
    }

    status open(reason *why) {
        lay_out();
        if (memory_open(&staging_, "making a key's points", why) != STATUS_OK)
            return STATUS_NO_MEMORY;
        lay_out();
        status outcome = fill_table(why);
        if (outcome == STATUS_OK)
            outcome = Device::pin(staging_.start, staging_.bytes, why);
        if (outcome != STATUS_OK)
            return outcome;
        pinned_ = true;
        table_ = device_.hold(staged_points_[0], table_size());
        device_.run(table_size(), PreparePoints{table_});
        digits_ = {device_factors_ = device_.allocate<ListDigits::Words>(piece_),
                   {},
                   device_.allocate<uint32_t>(piece_ * windows_),
                   window_};
        memcpy(&digits_.order, &host_group.scalars->modulus, sizeof digits_.order);
        summer_ = allocate_summer(&device_, piece_ * windows_, rounds());
        points_ = device_.allocate<point_affine>(piece_);
        return device_.finish(nullptr, why);
    }

    status multiply(size_t turn, reason *why) {
        size_t count = count_in(turn);
        on_all_cores(count, [&](size_t first, size_t end) {
            for (size_t i = first; i < end; i++)
                staged_factors_[i] = *factor_at(&factors_, turn * piece_ + i);
        });
        device_.copy(device_factors_, staged_factors_, count * sizeof(scalar));
        device_.run(count, digits_);
        Source sums = summer_.halve(Source::gathered(table_, digits_.entries),
                                    static_cast<uint32_t>(count * windows_), rounds(), false);
        device_.run(count, ExportPoints{sums, points_});
        device_.copy(staged_points_[turn % 2], points_, count * sizeof *points_);
        return device_.finish(nullptr, why);
    }

    factor_list factors_;
    size_t piece_;
    unsigned window_, windows_;

    memory_block staging_ = {};
    bool pinned_ = false;
    scalar *staged_factors_ = nullptr;
    point_affine *staged_points_[2] = {}; // one is filled while the other is delivered

    Device device_;
    point_affine *table_ = nullptr;
    ListDigits::Words *device_factors_ = nullptr;
    ListDigits digits_ = {};
    Summer summer_ = {&device_, {}};
    point_affine *points_ = nullptr;
};
