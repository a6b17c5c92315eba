// From a witness on the host to a, b and c on the device. Part of scalars.tmpl.cuh.

class WitnessPlan {
  public:
    status open(size_t count, reason *why) {
        count_ = count;
        values_ = device_.allocate<fe>(count);
        device_.reserve_ring(count * sizeof(fe));
        return device_.finish(nullptr, why);
    }

    status load(const scalar **resident, const scalar *values, bool montgomery, reason *why) {
        device_.upload(values_, values, count_ * sizeof(fe));
        if (montgomery)
            device_.run(count_, Multiply{values_, values_, nullptr, {{1}}});
        *resident = reinterpret_cast<const scalar *>(values_);
        return device_.finish(nullptr, why);
    }

  private:
    Device device_;
    size_t count_ = 0;
    fe *values_ = nullptr;
};

// So that a long list does not hold up its thread, each aligned run of terms that lies within one
// list is summed beforehand by a thread of its own.
constexpr size_t RUN_TERMS = 32;

struct Terms {
    const variable *variables;
    const fe *coefficients, *witness;
    fe *run_sums;

    SHARED void add(fe *sum, size_t i) const {
        fe value = witness[variables[i]], one = {{1}};
        if (fe_is_zero(&value))
            return;
        fe term = coefficients[i];
        if (!fe_equal(&value, &one)) {
            fe r_squared = fe_from_limbs(JOIN(CURVE_CONSTANTS, FR_R_SQUARED));
            fe_mul(&value, &value, &r_squared);
            fe_mul(&term, &term, &value);
        }
        fe_add(sum, sum, &term);
    }
};

struct SumRuns {
    static constexpr int THREADS = 128, BLOCKS = 4;
    Terms terms;
    const uint32_t *runs;

    SHARED void operator()(size_t thread) const {
        fe sum = {};
        ROLLED
        for (size_t i = 0; i < RUN_TERMS; i++)
            terms.add(&sum, runs[thread] * RUN_TERMS + i);
        terms.run_sums[runs[thread]] = sum;
    }
};

struct SumRows {
    static constexpr int THREADS = 128, BLOCKS = 4;
    Terms terms;
    const uint64_t *starts;
    size_t rows;
    fe *a, *b, *c;

    SHARED fe sum_list(size_t row, row_side side) const {
        fe sum = {};
        if (row >= rows)
            return sum;
        size_t i = starts[SIDES * row + side], end = starts[SIDES * row + side + 1];
        ROLLED
        while (i < end) {
            bool whole_run = i % RUN_TERMS == 0 && i + RUN_TERMS <= end;
            if (whole_run)
                fe_add(&sum, &sum, &terms.run_sums[i / RUN_TERMS]);
            else
                terms.add(&sum, i);
            i += whole_run ? RUN_TERMS : 1;
        }
        return sum;
    }

    SHARED void operator()(size_t row) const {
        fe left = sum_list(row, SIDE_A), right = sum_list(row, SIDE_B);
        a[row] = left;
        b[row] = right;
        fe_mul(&c[row], &left, &right);
    }
};

class DeviceRows {
  public:
    void open(Device &device, const given_rows &rows) {
        size_t lists = SIDES * rows.rows, terms = rows.starts[lists];
        for (size_t list = 0; list < lists; list++)
            for (size_t run = divide_up(rows.starts[list], RUN_TERMS);
                 run < rows.starts[list + 1] / RUN_TERMS; run++)
                host_runs_.push_back(static_cast<uint32_t>(run));
        rows_ = rows.rows;
        runs_ = device.hold(host_runs_.data(), host_runs_.size());
        starts_ = device.hold(rows.starts, lists + 1);
        terms_ = {device.hold(rows.variables, terms),
                  reinterpret_cast<const fe *>(device.hold(rows.coefficients, terms)), nullptr,
                  device.allocate<fe>(terms / RUN_TERMS)};
    }

    // Writes `size` values of a, then of b, then of c.
    void evaluate(Device &device, fe *sides, size_t size, const scalar *witness) {
        terms_.witness = reinterpret_cast<const fe *>(witness);
        device.run(host_runs_.size(), SumRuns{terms_, runs_});
        device.run(size, SumRows{terms_, starts_, rows_, sides, sides + size, sides + 2 * size});
    }

  private:
    std::vector<uint32_t> host_runs_;
    const uint32_t *runs_ = nullptr;
    const uint64_t *starts_ = nullptr;
    size_t rows_ = 0;
    Terms terms_ = {};
};
