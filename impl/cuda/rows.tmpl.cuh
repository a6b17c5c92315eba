// From a witness on the host to a and b on the device. Part of scalars.tmpl.cuh.

class WitnessPlan {
  public:
    status open(size_t count, void *room, reason *why) {
        count_ = count;
        values_ = room ? static_cast<fe *>(room) : device_.allocate<fe>(count);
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

// `value` is plain.
SHARED void add_term(fe *sum, const fe *coefficient, fe value) {
    fe one = {{1}};
    if (fe_is_zero(&value))
        return;
    fe term = *coefficient;
    if (!fe_equal(&value, &one)) {
        fe r_squared = fe_from_limbs(JOIN(CURVE_CONSTANTS, FR_R_SQUARED));
        fe_mul(&value, &value, &r_squared);
        fe_mul(&term, &term, &value);
    }
    fe_add(sum, sum, &term);
}

// Some rows of one matrix, and their terms. The first and last row may have more in other chunks.
struct Chunk {
    row_side side;
    uint32_t first_row, rows, first_term, terms;
};

// A chunk on the device. Its terms, and so its runs, count from its own first.
struct Terms {
    Chunk chunk;
    matrix at;
    const fe *coefficients, *witness;
    fe *run_sums;

    SHARED uint32_t start(size_t row) const {
        return static_cast<uint32_t>(
            min_size(max_size(at.starts[row], chunk.first_term) - chunk.first_term, chunk.terms));
    }

    SHARED void add(fe *sum, size_t i) const {
        matrix_term next = at.terms[i];
        add_term(sum, &coefficients[next.coefficient], witness[next.wire]);
    }
};

struct SumRuns {
    static constexpr int THREADS = 128, BLOCKS = 4;
    Terms terms;

    SHARED void operator()(size_t run) const {
        auto first = static_cast<uint32_t>(run * RUN_TERMS);
        uint32_t row =
            last_at_most(terms.at.starts, terms.chunk.rows, terms.chunk.first_term + first);
        if (terms.start(row + 1) < first + RUN_TERMS)
            return;
        fe sum = {};
        ROLLED
        for (size_t i = 0; i < RUN_TERMS; i++)
            terms.add(&sum, first + i);
        terms.run_sums[run] = sum;
    }
};

struct SumRows {
    static constexpr int THREADS = 128, BLOCKS = 4;
    Terms terms;
    fe *values; // from the chunk's first row

    SHARED void operator()(size_t row) const {
        fe sum = {};
        if (terms.at.starts[row] < terms.chunk.first_term)
            sum = values[row];
        size_t i = terms.start(row), end = terms.start(row + 1);
        ROLLED
        while (i < end) {
            bool whole_run = i % RUN_TERMS == 0 && i + RUN_TERMS <= end;
            if (whole_run)
                fe_add(&sum, &sum, &terms.run_sums[i / RUN_TERMS]);
            else
                terms.add(&sum, i);
            i += whole_run ? size_t{RUN_TERMS} : 1;
        }
        values[row] = sum;
    }
};

class DeviceRows {
  public:
    // If the rows are kept, `most` covers a whole matrix.
    status open(Device &device, const matrices &rows, bool streams, size_t most, reason *why) {
        host_ = &rows;
        coefficients_ = elements(device.hold(rows.coefficients, rows.size.coefficients));
        for (row_side side : {SIDE_A, SIDE_B}) {
            cut_up(side, most);
            if (!streams)
                kept_[side] = {device.hold(rows.of[side].starts, rows.size.rows + 1),
                               device.hold(rows.of[side].terms, rows.size.terms[side])};
        }
        if (!streams)
            return STATUS_OK;
        loader_.emplace();
        loader_->reserve_ring(most * sizeof(matrix_term));
        return loader_->finish(nullptr, why);
    }

    // Writes `size` values of a and of b.
    status evaluate(Device &device, const quotient_arrays &arrays, size_t size,
                    const scalar *witness, readings *phases, reason *why) {
        fe *const sides[] = {elements(arrays.a), elements(arrays.b)};
        for (fe *side : sides)
            device.zero(side + host_->size.rows, (size - host_->size.rows) * sizeof(fe));
        auto fetch = [&](size_t turn, reason *cause) {
            return loader_ ? upload(arrays.slots[turn % 2], chunks_[turn], cause) : STATUS_OK;
        };
        auto sum = [&](size_t turn, reason *cause) {
            const Chunk &chunk = chunks_[turn];
            Terms terms = {chunk, loader_ ? arrays.slots[turn % 2] : kept_[chunk.side],
                           coefficients_, reinterpret_cast<const fe *>(witness),
                           elements(arrays.run_sums)};
            device.begin_phase("rows");
            device.run(chunk.terms / RUN_TERMS, SumRuns{terms});
            device.run(chunk.rows, SumRows{terms, sides[chunk.side] + chunk.first_row});
            return device.finish(phases, cause);
        };
        return overlap(chunks_.size(), loader_.has_value(), fetch, sum, phases, why);
    }

  private:
    // Into chunks of at most `most` rows and as many terms.
    void cut_up(row_side side, size_t most) {
        const uint32_t *starts = host_->of[side].starts;
        for (uint32_t row = 0, term = 0; row < host_->size.rows;) {
            auto end_row = static_cast<uint32_t>(min_size(host_->size.rows, row + most));
            auto end_term = static_cast<uint32_t>(min_size(starts[end_row], term + most));
            if (end_term < starts[end_row])
                end_row = static_cast<uint32_t>(
                    std::lower_bound(starts + row, starts + end_row, end_term) - starts);
            chunks_.push_back({side, row, end_row - row, term, end_term - term});
            row = end_row - (starts[end_row] > end_term);
            term = end_term;
        }
    }

    status upload(const matrix &slot, const Chunk &chunk, reason *why) {
        const matrix &from = host_->of[chunk.side];
        loader_->upload(slot.starts, from.starts + chunk.first_row,
                        (chunk.rows + 1) * sizeof *slot.starts);
        loader_->upload(slot.terms, from.terms + chunk.first_term,
                        chunk.terms * sizeof *slot.terms);
        return loader_->finish(nullptr, why);
    }

    const matrices *host_ = nullptr;
    std::vector<Chunk> chunks_;
    const fe *coefficients_ = nullptr;
    matrix kept_[SIDE_C] = {};
    std::optional<Device> loader_; // if they are streamed
};
