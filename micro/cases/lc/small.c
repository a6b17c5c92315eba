// Cases that isolate one effect each. A unit is the work on one constraint's list of `terms`
// terms; the last list of a batch is enforced, for the model to judge.
#include "cases/lc/containers.h"
#include "ref/curve.h"
#include "ref/lc/script.h"

enum { TERMS_MAX = 1024, TARGET = 0, LEFT = 1, RIGHT = 2 };
typedef enum { ASCENDING, DESCENDING, RANDOM } term_order;

typedef struct {
    circuit wanted;
    builder_options options;
    synthesis_report report;
    scalar witness[2 * TERMS_MAX + 1];
    script_step steps[2 * TERMS_MAX + 8];
} small_state;

static void add_step(small_state *state, step_kind kind, uint8_t target, uint32_t source) {
    state->steps[state->wanted.script.count++] =
        (script_step){(uint8_t)kind, target, 0, source, state->wanted.field->one};
}

// Adds the variables first, first + stride and so on, in that order or another.
static void add_terms(assay_job *job, small_state *state, uint8_t target, uint32_t first,
                      uint32_t stride, term_order order) {
    uint32_t terms = (uint32_t)assay_number(job, "terms");
    script_step *added = &state->steps[state->wanted.script.count];
    rng generator = rng_stream(assay_seed(job), 1);
    for (uint32_t i = 0; i < terms; i++) {
        uint32_t place = order == RANDOM ? rng_below(&generator, i + 1) : i;
        add_step(state, STEP_ADD_TERM, target, added[place].source);
        added[place].source = first + stride * (order == DESCENDING ? terms - 1 - i : i);
    }
}

static small_state *begin(assay_job *job, size_t variables_a_term, bool wide) {
    small_state *state = assay_memory(job, sizeof *state);
    const scalar_field *field = &bls12_381_cpu.scalars;
    size_t variables = 1 + variables_a_term * (size_t)assay_number(job, "terms");
    rng generator = rng_stream(assay_seed(job), 0);
    for (size_t i = 0; i < variables; i++) {
        if (i > 0 && wide)
            ref_random_limbs(&ref_curve_of(CURVE_BLS12_381)->scalars, state->witness[i].limbs,
                             &generator);
        else if (i == 0 || rng_below(&generator, 2))
            state->witness[i] = field->one;
    }
    state->wanted = (circuit){.kind = CIRCUIT_SCRIPT,
                              .field = field,
                              .witness = state->witness,
                              .variables = variables,
                              .inputs = 1,
                              .script = {.steps = state->steps}};
    state->options = lc_options(job, variables, 0);
    return state;
}

// What was added since `loop_start` repeats, and the result is then enforced.
static void *finish(small_state *state) {
    state->wanted.script.loop_end = state->wanted.script.count;
    add_step(state, STEP_ENFORCE, TARGET, 0);
    return state;
}

static void *setup_ordered(assay_job *job, term_order order) {
    small_state *state = begin(job, 1, true);
    add_step(state, STEP_CLEAR, TARGET, 0);
    add_terms(job, state, TARGET, 1, 1, order);
    return finish(state);
}

static void *setup_build(assay_job *job) {
    return setup_ordered(job, ASCENDING);
}

static void *setup_insert(assay_job *job) {
    return setup_ordered(job, (term_order)assay_word(job, "order"));
}

static void *setup_merge(assay_job *job) {
    small_state *state = begin(job, 2, true);
    add_terms(job, state, LEFT, 1, 2, ASCENDING);
    add_terms(job, state, RIGHT, assay_word(job, "overlap") == 0 ? 2 : 1, 2, ASCENDING);
    state->wanted.script.loop_start = state->wanted.script.count;
    add_step(state, STEP_COPY, TARGET, LEFT);
    add_step(state, STEP_ADD, TARGET, RIGHT);
    return finish(state);
}

static void *setup_evaluate(assay_job *job) {
    small_state *state = begin(job, 1, assay_word(job, "values") == 1);
    add_terms(job, state, TARGET, 1, 1, ASCENDING);
    state->wanted.script.loop_start = state->wanted.script.count;
    add_step(state, STEP_ENFORCE, TARGET, 0);
    return finish(state);
}

static uint64_t loop(assay_job *job, void *opaque, uint64_t iterations) {
    small_state *state = opaque;
    const lc_table *table = assay_table(job);
    reason why;
    synthesis_free(&state->report.made, &system_allocator);
    state->wanted.script.repeats = iterations;
    lc_require(job, table->synthesize(NULL, &state->report, &state->wanted, &state->options, &why),
               &why);
    return iterations;
}

static void check(assay_job *job, void *opaque) {
    enum { COUNTED_REPEATS = 4096 };
    small_state *state = opaque;
    reason why;
    // Where repeats add no rows, two of them end where any number does.
    circuit brief = state->wanted;
    if (brief.script.repeats > 2 &&
        brief.script.steps[brief.script.loop_start].kind != STEP_ENFORCE)
        brief.script.repeats = 2;
    synthesis expected;
    lc_require(job, ref_lc_expect(&expected, &brief, &why), &why);
    require(job, ref_synthesis_compare(&state->report.made, &expected, &why), &why);
    synthesis_free(&expected, &system_allocator);
    if (!assay_gating(job))
        return;
    assay_digest(
        job, ref_synthesis_digest(&ref_curve_of(CURVE_BLS12_381)->scalars, &state->report.made));
    brief.script.repeats = COUNTED_REPEATS / (size_t)assay_number(job, "terms") + 64;
    lc_report_memory(job, NULL, &brief, brief.script.repeats);
}

#define TERMS_PARAM(usual)                                                                         \
    { .name = "terms", .fallback = (usual), .help = "in the list", .min = 1, .max = TERMS_MAX }

// A batch is one synthesis, so it is long enough for the variables' allocation not to count.
#define SMALL_CASE                                                                                 \
    .unit = "constraint", .variants = list_variants, .loop = loop, .check = check,                 \
    .clauses = container_clauses, .flags = ASSAY_ON_REQUEST, .batch_seconds = 1e-3

static const assay_case build_case = {
    .name = "lc/build",
    .help = "builds a list in ascending order and drops it",
    .params = (const assay_option[]){TERMS_PARAM("2"), {0}},
    .setup = setup_build,
    SMALL_CASE,
};
ASSAY_REGISTER(build_case)

static const assay_case insert_case = {
    .name = "lc/insert",
    .help = "builds a list in a chosen order and drops it",
    .params = (const assay_option[]){TERMS_PARAM("64"),
                                     {.name = "order",
                                      .fallback = "random",
                                      .help = "of the variables",
                                      .words = "ascending|descending|random"},
                                     {0}},
    .setup = setup_insert,
    SMALL_CASE,
};
ASSAY_REGISTER(insert_case)

static const assay_case merge_case = {
    .name = "lc/merge",
    .help = "copies a list and adds another to it",
    .params = (const assay_option[]){TERMS_PARAM("32"),
                                     {.name = "overlap",
                                      .fallback = "none",
                                      .help = "of their variables, which otherwise alternate",
                                      .words = "none|all"},
                                     {0}},
    .setup = setup_merge,
    SMALL_CASE,
};
ASSAY_REGISTER(merge_case)

static const assay_case evaluate_case = {
    .name = "lc/evaluate",
    .help = "evaluates a finished list as a row's A",
    .params =
        (const assay_option[]){
            TERMS_PARAM("4"),
            {.name = "values", .fallback = "bits", .help = "of the witness", .words = "bits|wide"},
            {0}},
    .setup = setup_evaluate,
    SMALL_CASE,
};
ASSAY_REGISTER(evaluate_case)
