// From a packed witness on the host to a and b on the device. Part of scalars.tmpl.cuh.

// A thread finds its step by bisection. Its neighbours take the same path, so that is cached.
struct Unpack {
    static constexpr int THREADS = 256, BLOCKS = 4;
    card_netlist at;
    const fe *scalars;
    const uint64_t *bits;
    fe *witness;

    SHARED void operator()(size_t which) const {
        const auto wanted = static_cast<uint32_t>(which);
        uint32_t index =
            last_at_most(at.first_variables, static_cast<uint32_t>(at.step_count), wanted);
        const card_step step = at.steps[index];
        const uint32_t own = wanted - at.first_variables[index];
        fe value = {{1}};
        if (own >= step.own_bits)
            fe_mul(&value, &value, &scalars[step.scalar + own - step.own_bits]);
        else if (!(bits[step.bit_word + own / 64] >> own % 64 & 1))
            value = {};
        witness[which] = value;
    }
};

struct SumBlockRows {
    static constexpr int THREADS = 128, BLOCKS = 4;
    card_netlist at;
    row_side side;
    const fe *witness;
    fe *values;

    SHARED void operator()(size_t row) const {
        const auto wanted = static_cast<uint32_t>(row);
        uint32_t index = last_at_most(at.first_rows, static_cast<uint32_t>(at.step_count), wanted);
        const card_step step = at.steps[index];
        const uint32_t own_offset = at.first_variables[index] - step.first_own;
        const matrix &rows = at.blocks.of[side];
        const uint32_t *start = rows.starts + step.block_row + (wanted - at.first_rows[index]);
        const auto *coefficients = reinterpret_cast<const fe *>(at.blocks.coefficients);
        fe sum = {};
        ROLLED
        for (uint32_t i = start[0], end = start[1]; i < end; i++) {
            const matrix_term next = rows.terms[i];
            const variable which = next.wire >= step.first_own ? own_offset + next.wire
                                   : next.wire > 0 ? at.operands[step.operands + next.wire - 1]
                                                   : 0;
            add_term(&sum, &coefficients[next.coefficient], witness[which]);
        }
        values[row] = sum;
    }
};

class NetlistPlan {
  public:
    status open(const card_netlist *shape, void *room, void *staging, reason *why) {
        at_ = *shape;
        witness_ = room ? static_cast<fe *>(room) : device_.allocate<fe>(shape->variables);
        staging_ = staging ? staging : device_.allocate<char>(shape->packed_bytes);
        device_.reserve_ring(shape->packed_bytes);
        at_.first_rows = device_.hold(shape->first_rows, shape->step_count);
        at_.first_variables = device_.hold(shape->first_variables, shape->step_count);
        at_.steps = device_.hold(shape->steps, shape->step_count);
        at_.operands = device_.hold(shape->operands, shape->operand_count);
        const matrices &blocks = shape->blocks;
        at_.blocks.coefficients = device_.hold(blocks.coefficients, blocks.size.coefficients);
        for (row_side side : {SIDE_A, SIDE_B})
            at_.blocks.of[side] = {device_.hold(blocks.of[side].starts, blocks.size.rows + 1),
                                   device_.hold(blocks.of[side].terms, blocks.size.terms[side])};
        return device_.finish(nullptr, why);
    }

    status load(const scalar **resident, const void *packed, reason *why) {
        const auto *scalars =
            reinterpret_cast<const fe *>(reused(staging_, at_.packed_bytes).start);
        device_.upload(staging_, packed, at_.packed_bytes);
        device_.run(at_.variables,
                    Unpack{at_, scalars,
                           reinterpret_cast<const uint64_t *>(scalars + at_.packed_scalars),
                           witness_});
        *resident = reinterpret_cast<const scalar *>(witness_);
        return device_.finish(nullptr, why);
    }

    // Queues `size` values of a and of b.
    void evaluate(Device &device, const quotient_arrays &arrays, size_t size) const {
        device.begin_phase("rows");
        for (row_side side : {SIDE_A, SIDE_B}) {
            fe *values = elements(side == SIDE_A ? arrays.a : arrays.b);
            device.zero(values + at_.rows, (size - at_.rows) * sizeof(fe));
            device.run(at_.rows, SumBlockRows{at_, side, witness_, values});
        }
    }

  private:
    Device device_;
    card_netlist at_ = {}; // with its arrays on the device
    fe *witness_ = nullptr;
    void *staging_ = nullptr;
};
