// Poseidon with the rows that Filecoin's keys were made for: each S-box names its input, squares it
// twice and multiplies. Between the S-boxes the state is a linear combination for each element.

typedef struct {
    const poseidon *spec;
    const scalar *next_wire; // the values of the variables still to come
    lc state[POSEIDON_WIDTH_MAX];
    variable outputs[POSEIDON_WIDTH_MAX]; // of the S-boxes
} permutation;

static variable s_box(builder *work, permutation *hash, short_sum x, const scalar *key) {
    variable square = new_scalar(work, hash->next_wire++);
    enforce_short(work, x, x, just(square));
    variable fourth = new_scalar(work, hash->next_wire++);
    enforce_short(work, just(square), just(square), just(fourth));
    variable keyed = new_scalar(work, hash->next_wire++);
    scalar minus_key;
    scalar_neg(&work->field, &minus_key, key);
    enforce_short(work, x, just(fourth), shifted(keyed, &minus_key));
    return keyed;
}

// Drops that element of the state.
static variable s_box_of_state(builder *work, permutation *hash, unsigned element,
                               const scalar *key) {
    return s_box(work, hash, just(name_sum(work, &hash->state[element], hash->next_wire++)), key);
}

// Starts an element of the state from the outputs of a full round.
static void mix_outputs(builder *work, permutation *hash, unsigned element, unsigned round) {
    const poseidon_state *weights = &poseidon_mix_after(hash->spec, round)[element];
    scalar first = weights->of[0];
    if (round == 0)
        scalar_mul(&work->field, &first, &first, &hash->spec->tag_output);
    lc_init(work, &hash->state[element]);
    for (unsigned i = 0; i < hash->spec->width; i++)
        add_multiple(work, &hash->state[element], hash->outputs[i], i ? &weights->of[i] : &first);
}

static void partial_round(builder *work, permutation *hash, unsigned round) {
    const sparse_mix *mix = &hash->spec->partial_mixes[round];
    variable output = s_box_of_state(work, hash, 0, &hash->spec->partial_keys[round]);
    lc_init(work, &hash->state[0]);
    for (unsigned i = 1; i < hash->spec->width; i++) {
        coefficient weight = coefficient_of(work, &mix->row.of[i]);
        ADD_SCALED(work, &hash->state[0], &hash->state[i], &weight);
        add_multiple(work, &hash->state[i], output, &mix->column.of[i]);
    }
    add_multiple(work, &hash->state[0], output, &mix->row.of[0]);
}

static NOINLINE variable number_hash(builder *work, const poseidon *spec,
                                     const net_wire *operands) {
    scalar values[POSEIDON_ARITY_MAX], wires[POSEIDON_WIRES_MAX];
    for (unsigned i = 1; i < spec->width; i++)
        values[i - 1] = value_of(work, operands[i - 1].which);
    spec->wires(spec, wires, values);

    permutation hash;
    hash.spec = spec;
    hash.next_wire = wires;
    hash.outputs[0] = VARIABLE_ONE;
    for (unsigned i = 1; i < spec->width; i++)
        hash.outputs[i] =
            s_box(work, &hash, shifted(operands[i - 1].which, &spec->first_keys.of[i]),
                  &spec->full_keys[0].of[i]);
    for (unsigned round = 1; round < POSEIDON_FULL_ROUNDS; round++) {
        for (unsigned i = 0; i < spec->width; i++)
            mix_outputs(work, &hash, i, round - 1);
        for (unsigned i = 0; i < spec->partial_rounds && round == POSEIDON_FULL_ROUNDS / 2; i++)
            partial_round(work, &hash, i);
        for (unsigned i = 0; i < spec->width; i++)
            hash.outputs[i] = s_box_of_state(work, &hash, i, &spec->full_keys[round].of[i]);
    }
    mix_outputs(work, &hash, 1, POSEIDON_FULL_ROUNDS - 1);
    return name_sum(work, &hash.state[1], hash.next_wire);
}
