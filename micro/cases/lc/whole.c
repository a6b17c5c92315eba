#include "cases/lc/whole.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "cases/memory_limits.h"
#include "lc/cells.h"
#include "ref/curve.h"
#include "ref/lc/script.h"

static const double SECONDS_A_ROW = 1e-4;

// The arrays follow this in the input, and each worker points its own copy at them.
typedef struct {
    curve_id curve;
    circuit wanted;
    synthesis expected;
    size_t terms;
} whole_input;

typedef struct {
    _Alignas(64) synthesis_report report;
    status outcome;
    reason why;
} thread_result;

typedef struct {
    whole_input input;
    const lc_table *table;
    void *plan;
    double compile_ns;
    builder_options options;
    size_t threads;
    thread_result results[];
} whole_state;

// Points the input's arrays into `base`, copying them there first if `copy` is set. Gives the
// size of it all; with no base it does nothing else.
static size_t lay_out(whole_input *input, char *base, bool copy) {
    circuit *wanted = &input->wanted;
    synthesis *expected = &input->expected;
    size_t rows = expected->rows * sizeof(scalar),
           density = divide_up(expected->variables, 64) * sizeof(uint64_t);
    const struct {
        void *pointer;
        size_t bytes;
    } arrays[] = {
        {&wanted->message, wanted->message_bytes},
        {&wanted->witness, wanted->variables * sizeof(scalar)},
        {&wanted->rows.starts,
         wanted->rows.starts ? (SIDES * wanted->rows.rows + 1) * sizeof(uint64_t) : 0},
        {&wanted->rows.variables, input->terms * sizeof(variable)},
        {&wanted->rows.coefficients, input->terms * sizeof(scalar)},
        {&expected->assignment, expected->variables * sizeof(scalar)},
        {&expected->sides[SIDE_A], rows},
        {&expected->sides[SIDE_B], rows},
        {&expected->sides[SIDE_C], rows},
        {&expected->density[SIDE_A], density},
        {&expected->density[SIDE_B], density},
    };
    size_t used = sizeof *input;
    for (size_t i = 0; i < COUNT_OF(arrays); used += arrays[i++].bytes) {
        used = align_up(used, 64);
        if (!base || arrays[i].bytes == 0)
            continue;
        const char *from, *to = base + used;
        memcpy(&from, arrays[i].pointer, sizeof from);
        if (copy)
            memcpy(base + used, from, arrays[i].bytes);
        memcpy(arrays[i].pointer, &to, sizeof to);
    }
    return used;
}

synthesis model_synthesis(assay_job *job, const circuit *wanted, circuit_size size) {
    size_t outputs = (SIDES * size.rows + size.variables) * sizeof(scalar),
           given = wanted->kind == CIRCUIT_ROWS
                       ? rows_bytes(size.rows, size.terms) + size.variables * sizeof(scalar)
                       : 0,
           compiled = size.terms * sizeof(cell) + SIDES * size.rows * sizeof(uint32_t),
           each = outputs + size.variables * sizeof(variable_hint);
    // The input holds the model's outputs, and the gate makes one more set to count allocations.
    require_memory(job, given + outputs + compiled + each,
                   (size_t)assay_number(job, "threads") * each);
    assay_allow_seconds(job, SECONDS_A_ROW * (double)size.rows);
    synthesis expected;
    reason why;
    lc_require(job, ref_lc_expect(&expected, wanted, &why), &why);
    return expected;
}

void whole_input_create(assay_job *job, curve_id curve, const circuit *wanted,
                        synthesis *expected) {
    whole_input input = {curve, *wanted, *expected,
                         wanted->rows.starts ? wanted->rows.starts[SIDES * wanted->rows.rows] : 0};
    char *base = assay_input_create(job, lay_out(&input, NULL, false));
    lay_out(&input, base, true);
    memcpy(base, &input, sizeof input);
    synthesis_free(expected, &system_allocator);
}

// From a blank message or witness, so that nothing of the real one can be reused.
static void compile(assay_job *job, whole_state *state) {
    circuit shape = state->input.wanted;
    void *blank = calloc(max_size(shape.message_bytes, shape.variables * sizeof(scalar)) + 1, 1);
    if (!blank)
        assay_skip(job, "there is no memory for a blank witness");
    shape.message = blank;
    shape.witness = blank;
    reason why;
    uint64_t start = clock_wall_ns();
    lc_require(job, state->table->compile(&state->plan, &shape, &system_allocator, &why), &why);
    state->compile_ns = (double)(clock_wall_ns() - start);
    free(blank);
}

void *whole_setup(assay_job *job) {
    size_t threads = (size_t)assay_number(job, "threads");
    whole_state *state = assay_memory(job, sizeof *state + threads * sizeof(thread_result));
    state->input = *(const whole_input *)assay_input(job);
    lay_out(&state->input, (char *)assay_input(job), false);
    state->input.wanted.field = &cpu_curve_of(state->input.curve)->scalars;
    const synthesis *expected = &state->input.expected;
    assay_allow_seconds(job, SECONDS_A_ROW * (double)(threads * expected->rows));
    state->table = assay_table(job);
    state->threads = threads;
    state->options = lc_options(job, expected->variables, expected->rows);
    if (state->table->compile)
        compile(job, state);
    return state;
}

static void synthesize_one(void *opaque, size_t index, size_t thread) {
    whole_state *state = opaque;
    thread_result *result = &state->results[index];
    (void)thread;
    synthesis_free(&result->report.made, &system_allocator);
    result->outcome = state->table->synthesize(state->plan, &result->report, &state->input.wanted,
                                               &state->options, &result->why);
}

uint64_t whole_loop(assay_job *job, void *opaque, uint64_t iterations) {
    whole_state *state = opaque;
    for (uint64_t i = 0; i < iterations; i++) {
        threads_run(state->threads, synthesize_one, state, state->threads);
        for (size_t t = 0; t < state->threads; t++)
            lc_require(job, state->results[t].outcome, &state->results[t].why);
    }
    return iterations * state->threads * state->input.expected.rows;
}

void whole_check(assay_job *job, void *opaque) {
    const whole_state *state = opaque;
    reason why;
    for (size_t t = 0; t < state->threads; t++)
        require(job,
                ref_synthesis_compare(&state->results[t].report.made, &state->input.expected, &why),
                &why);
    if (!assay_gating(job))
        return;
    const synthesis *made = &state->results[0].report.made;
    assay_digest(job, ref_synthesis_digest(&ref_curve_of(state->input.curve)->scalars, made));
    if (made->rows > 0)
        lc_report_memory(job, state->plan, &state->input.wanted, made->rows);
    if (state->table->compile)
        assay_fact(job, "compile_ms", state->compile_ns / 1e6);
}
