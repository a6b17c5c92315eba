// Runs a netlist's steps, over the container and the gadgets that were included before.

static void read_bits(const builder *work, boolean *bits, const net_wire *operands, size_t count) {
    for (size_t i = 0; i < count; i++) {
        variable which = operands[i].which;
        bits[i] = which == VARIABLE_ONE
                      ? boolean_constant(operands[i].place == PLACE_TRUE)
                      : (boolean){which, false, !scalar_is_zero(&work->out.assignment[which])};
    }
}

static NOINLINE void compress_wires(builder *work, boolean *next_state, const net_wire *operands) {
    word state[STATE_WORDS], schedule[ROUNDS];
    for (size_t i = 0; i < STATE_WORDS + BLOCK_WORDS; i++)
        read_bits(work, (i < STATE_WORDS ? &state[i] : &schedule[i - STATE_WORDS])->bits,
                  operands + i * WORD_BITS, WORD_BITS);
    compress(work, state, schedule);
    memcpy(next_state, state, sizeof state);
}

// Gives the number of results. `value` is the step's first among the circuit's values.
static size_t apply_gadget(builder *work, variable *results, const gadget *applied,
                           const net_wire *operands, const scalar *value) {
    const size_t count = applied->operands;
    boolean bits[RESULTS_MAX];
    size_t new_bits = 0;
    switch (applied->kind) {
    case GADGET_GIVEN:
        for (size_t i = 0; i < applied->count; i++)
            results[i] = new_scalar(work, &value[i]);
        return applied->count;
    case GADGET_GIVEN_BITS:
        new_bits = applied->count;
        allocate_bits(work, bits, *value, applied->offset, new_bits);
        break;
    case GADGET_UNPACK:
    case GADGET_SPLIT:
        new_bits = work->field.bits;
        allocate_bits(work, bits, value_of(work, operands->which), 0, new_bits);
        if (applied->kind == GADGET_UNPACK)
            enforce_unpacked(work, bits, new_bits, operands->which);
        else
            enforce_bits_equal(work, bits, new_bits, operands->which);
        break;
    case GADGET_PACK:
        read_bits(work, bits, operands, count);
        *results = number_pack(work, bits, count);
        return 1;
    case GADGET_SUM:
        *results = number_sum(work, operands, count, applied->factor, applied->offset);
        return 1;
    case GADGET_PRODUCT:
        *results = number_product(work, operands[0].which, operands[1].which);
        return 1;
    case GADGET_PICK:
        read_bits(work, bits, operands, 1);
        *results = number_pick(work, bits[0], operands[1].which, operands[2].which);
        return 1;
    case GADGET_INSERT: {
        const insertion *plan = insertion_for(count);
        read_bits(work, bits, operands + plan->arity, plan->bits);
        number_insert(work, results, plan, operands, bits);
        return plan->arity;
    }
    case GADGET_POSEIDON:
        *results = number_hash(work, applied->hash, operands);
        return 1;
    case GADGET_COMPRESS:
        new_bits = COMPRESS_STATE_BITS;
        compress_wires(work, bits, operands);
        break;
    case GADGET_EQUAL:
        enforce_short(work, just(operands[0].which), just(VARIABLE_ONE), just(operands[1].which));
        break;
    case GADGET_BITS_EQUAL:
        read_bits(work, bits, operands, count - 1);
        enforce_bits_equal(work, bits, count - 1, operands[count - 1].which);
        break;
    }
    for (size_t i = 0; i < new_bits; i++)
        results[i] = bits[i].which;
    return new_bits;
}

static void synthesize_netlist(builder *work, const circuit *wanted) {
    const step_list *list = &wanted->steps;
    for (size_t i = 1; i < wanted->inputs; i++)
        new_scalar(work, &wanted->witness[i]);
    variable results[RESULTS_MAX];
    for (size_t i = 0; i < list->count && !work->failed; i++) {
        const netlist_step *step = &list->steps[i];
        apply_gadget(work, results, &list->gadgets[step->gadget], list->operands + step->operands,
                     wanted->witness + step->value);
    }
}
