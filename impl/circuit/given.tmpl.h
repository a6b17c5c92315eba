// Circuits whose witness is given: rows from a file, and scripts.

static void allocate_witness(builder *work, const circuit *wanted) {
    for (size_t i = 1; i < wanted->variables; i++)
        new_scalar(work, &wanted->witness[i]);
}

static void add_given_terms(builder *work, lc *sum, const given_rows *rows, size_t list) {
    for (uint64_t i = rows->starts[list]; i < rows->starts[list + 1]; i++) {
        coefficient amount = coefficient_of(work, &rows->coefficients[i]);
        ADD_TERM(work, sum, rows->variables[i], &amount);
    }
}

static void synthesize_rows(builder *work, const circuit *wanted) {
    allocate_witness(work, wanted);
    for (size_t i = 0; i < wanted->rows.rows && !work->failed; i++) {
        row next;
        row_begin(work, &next);
        add_given_terms(work, &next.a, &wanted->rows, SIDES * i + SIDE_A);
        add_given_terms(work, &next.b, &wanted->rows, SIDES * i + SIDE_B);
        add_given_terms(work, &next.c, &wanted->rows, SIDES * i + SIDE_C);
        row_end(work, &next);
    }
}

static ALWAYS_INLINE coefficient step_amount(builder *work, const script_step *step) {
    coefficient amount = coefficient_of(work, &step->value);
    for (unsigned i = 0; i < step->doublings; i++)
        coefficient_double(work, &amount);
    return amount;
}

static ALWAYS_INLINE void add_register(builder *work, lc *target, const lc *source,
                                       const script_step *step) {
    if (step->kind == STEP_ADD_SCALED) {
        coefficient amount = step_amount(work, step);
        ADD_SCALED(work, target, source, &amount);
    } else {
        ADD_LIST(work, target, source, step->kind == STEP_ADD ? PLUS : MINUS);
    }
}

static void run_steps(builder *work, lc *registers, const script_step *step,
                      const script_step *end) {
    for (; step < end; step++) {
        lc *target = &registers[step->target];
        const lc *source = &registers[step->source % SCRIPT_REGISTERS];
        if (step->kind == STEP_ADD_TERM) {
            coefficient amount = step_amount(work, step);
            ADD_TERM(work, target, step->source, &amount);
#ifdef LC_UNALIASED
        } else if (step->kind <= STEP_ADD_SCALED && source == target) {
            lc copy;
            lc_clone(work, &copy, source);
            add_register(work, target, &copy, step);
            lc_drop(work, &copy);
#endif
        } else if (step->kind <= STEP_ADD_SCALED) {
            add_register(work, target, source, step);
        } else if (step->kind == STEP_ENFORCE) {
            enforce(work, target, &registers[(step->target + 1) % SCRIPT_REGISTERS],
                    &registers[(step->target + 2) % SCRIPT_REGISTERS]);
        } else if (step->kind == STEP_CLEAR) {
            lc_drop(work, target);
            lc_init(work, target);
        } else if (source != target) {
            lc_drop(work, target);
            lc_clone(work, target, source);
        }
    }
}

static void synthesize_script(builder *work, const circuit *wanted) {
    allocate_witness(work, wanted);
    if (work->failed)
        return;
    const step_script *plan = &wanted->script;
    lc registers[SCRIPT_REGISTERS];
    for (int i = 0; i < SCRIPT_REGISTERS; i++)
        lc_init(work, &registers[i]);
    run_steps(work, registers, plan->steps, plan->steps + plan->loop_start);
    for (size_t i = 0; i < plan->repeats; i++)
        run_steps(work, registers, plan->steps + plan->loop_start, plan->steps + plan->loop_end);
    run_steps(work, registers, plan->steps + plan->loop_end, plan->steps + plan->count);
    for (int i = 0; i < SCRIPT_REGISTERS; i++)
        lc_drop(work, &registers[i]);
}
