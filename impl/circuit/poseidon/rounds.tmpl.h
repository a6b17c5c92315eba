// The permutation, for one hash or for several side by side. Define before including:
//   element                             a field element of each hash, in Montgomery form
//   wire_list                           where their wires go
//   add, multiply(field, out, a, b)     `out` may be an operand
//   constant(field, value)              the scalar as an element
//   dot(field, weights, values, count)  where the weights are scalars
//   emit(field, wires, value)           writes the next wire

// Emits x^2, x^4 and x^5 + key, and leaves the last in x.
static void s_box(const scalar_field *field, wire_list *wires, element *x, const scalar *key) {
    const element addend = constant(field, key);
    element power;
    multiply(field, &power, x, x);
    emit(field, wires, &power);
    multiply(field, &power, &power, &power);
    emit(field, wires, &power);
    multiply(field, x, x, &power);
    add(field, x, x, &addend);
    emit(field, wires, x);
}

static void partial_rounds(const poseidon *spec, wire_list *wires, element *state) {
    const scalar_field *field = &spec->field;
    for (unsigned round = 0; round < spec->partial_rounds; round++) {
        const sparse_mix *mix = &spec->partial_mixes[round];
        emit(field, wires, &state[0]);
        s_box(field, wires, &state[0], &spec->partial_keys[round]);
        const element first = dot(field, mix->row.of, state, spec->width);
        for (unsigned i = 1; i < spec->width; i++) {
            element product = constant(field, &mix->column.of[i]);
            multiply(field, &product, &product, &state[0]);
            add(field, &state[i], &state[i], &product);
        }
        state[0] = first;
    }
}

// The values are in `state`, from its second element on.
static void permute(const poseidon *spec, wire_list *wires, element state[POSEIDON_WIDTH_MAX]) {
    const scalar_field *field = &spec->field;
    state[0] = constant(field, &spec->tag_output);
    for (unsigned i = 1; i < spec->width; i++) {
        const element key = constant(field, &spec->first_keys.of[i]);
        add(field, &state[i], &state[i], &key);
        s_box(field, wires, &state[i], &spec->full_keys[0].of[i]);
    }
    for (unsigned round = 1; round < POSEIDON_FULL_ROUNDS; round++) {
        const poseidon_state *mix = poseidon_mix_after(spec, round - 1);
        element before[POSEIDON_WIDTH_MAX];
        memcpy(before, state, spec->width * sizeof *state);
        for (unsigned i = 0; i < spec->width; i++)
            state[i] = dot(field, mix[i].of, before, spec->width);
        if (round == POSEIDON_FULL_ROUNDS / 2)
            partial_rounds(spec, wires, state);
        for (unsigned i = 0; i < spec->width; i++) {
            emit(field, wires, &state[i]);
            s_box(field, wires, &state[i], &spec->full_keys[round].of[i]);
        }
    }
    const element hash = dot(field, spec->mix[1].of, state, spec->width);
    emit(field, wires, &hash);
}
