#include "generate/seeded/stages.h"

#include "engine/abridge.h"
#include "generate/seeded/values.h"
#include "inject/failing_malloc.h"
#include "ref/ntt.h"
#include "ref/quotient.h"
#include "ref/rates.h"

enum { VECTOR_LOG_MAX = 13, CHAINS_LOG_MAX = 8 };
// The emulator takes ten times as long.
enum { EMULATED_LOG_MAX = 10 };
enum { ABRIDGED_LOG_MAX = 7, ABRIDGED_CHAINS_MAX = 2 };

void fuzz_seeded_ntt(subject *on, rng *generator) {
    const ref_field *field = &on->oracle->scalars;
    unsigned log_n =
        (unsigned)abridged_to(choose(&on->input, VECTOR_LOG_MAX + 1), ABRIDGED_LOG_MAX);
    ntt_kind kind = (ntt_kind)choose(&on->input, NTT_KINDS);
    trace("an NTT of kind %d, over 2^%u values", kind, log_n);
    void *plan;
    CHECK(on->stages->ntt->open(&plan, NTT_LOG_MAX + (kind != NTT_COSET), kind, &on->why) ==
          STATUS_BAD_INPUT);
    if (!SURVIVES(on->stages->ntt->open(&plan, log_n, kind, &on->why), &on->why))
        return;
    on->stages->ntt->close(plan);
    scalar *vector = draw_edges(field, (size_t)1 << log_n, generator);
    expect(ref_ntt_check_table(field, on->stages->ntt, vector, log_n, kind, 1, &on->why), &on->why);
    free(vector);
}

void fuzz_seeded_quotient(subject *on, rng *generator) {
    const ref_field *field = &on->oracle->scalars;
    const quotient_table *table = on->stages->quotient;
    unsigned log_n = (unsigned)abridged_to(
        choose(&on->input, on->emulated ? EMULATED_LOG_MAX : VECTOR_LOG_MAX), ABRIDGED_LOG_MAX);
    size_t size = (size_t)1 << log_n, rows = size - choose(&on->input, size + 1),
           inputs = choose(&on->input, size - rows + 1);
    // No choice of its own, which would shift those of stored inputs.
    const quotient_options options = {.form = (quotient_form)((rows + inputs) % QUOTIENT_FORMS)};
    trace("a quotient of form %d over 2^%u, of %zu rows and %zu inputs", options.form, log_n, rows,
          inputs);
    void *plan;
    if (!SURVIVES(table->open(&plan, log_n, &options, &on->why), &on->why))
        return;
    scalar *a = draw_edges(field, rows + inputs, generator),
           *b = draw_edges(field, rows, generator), *c = zeroed(rows, sizeof *c),
           *h = zeroed(size, sizeof *h);
    ref_complete_rows(field, c, a, b, rows);
    expect(ref_quotient_check_plan(field, table, plan, h,
                                   &(row_values){{a, b, c}, rows, a + rows, inputs}, options.form,
                                   log_n, 1, &on->why),
           &on->why);
    table->close(plan);
    free(h);
    free(c);
    free(b);
    free(a);
}

void fuzz_seeded_additions(subject *on, rng *generator) {
    group_id id = (group_id)choose(&on->input, GROUP_COUNT);
    const ref_group *group = &on->oracle->groups[id];
    const rate_table *table = on->stages->additions[id];
    bool affine = choose(&on->input, 2);
    size_t count = abridged_to(
               choose_count(&on->input, on->emulated ? CHAINS_LOG_MAX - 2 : CHAINS_LOG_MAX),
               ABRIDGED_CHAINS_MAX),
           bytes = ref_point_bytes(group);
    trace("%zu chains of %s additions in G%d", count, affine ? "affine" : "XYZZ", id + 1);
    char *inputs = zeroed(count + CHAIN_ADDITIONS, bytes), *expected = zeroed(count, bytes),
         *got = zeroed(count, bytes);
    ref_additions_make(group, expected, inputs, count, rng_next(generator));
    void *plan;
    if (SURVIVES(table->open(&plan, inputs, count, affine, &on->why), &on->why)) {
        expect(table->run(plan, &(readings){0}, &on->why), &on->why);
        expect(table->read(plan, got, &on->why), &on->why);
        table->close(plan);
        expect_bytes(on, got, expected, count * bytes);
    }
    free(got);
    free(expected);
    free(inputs);
}
