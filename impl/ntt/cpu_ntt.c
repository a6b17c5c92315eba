#include "base/memory.h"
#include "base/numbers.h"
#include "ntt/transform.h"

typedef struct {
    memory_block memory;
    transformer work;
    ntt_kind kind;
    scalar scale;
    scalar *values, *twiddles;
} ntt_plan;

static ntt_plan *lay_out(ntt_plan *plan) {
    plan->values = memory_take(&plan->memory, (size_t)1 << plan->work.log_n, sizeof(scalar));
    plan->twiddles =
        memory_take(&plan->memory, ntt_twiddle_count(plan->work.log_n, plan->kind), sizeof(scalar));
    return memory_take_copy(&plan->memory, plan, sizeof *plan);
}

status cpu_ntt_open(void **opened, transformer work, ntt_kind kind, reason *why) {
    if (ntt_validate(work.log_n, kind == NTT_COSET, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    ntt_plan plan = {.work = work, .kind = kind, .scale = ntt_scale(work.field, work.log_n)};
    lay_out(&plan);
    if (memory_open(&plan.memory, "this NTT", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    *opened = lay_out(&plan);
    transform_fill_twiddles(&work, plan.twiddles, ntt_twiddle_count(work.log_n, kind),
                            kind == NTT_INVERSE);
    return STATUS_OK;
}

status cpu_ntt_load(void *opaque, const scalar *input, reason *why) {
    const ntt_plan *plan = opaque;
    (void)why;
    memcpy(plan->values, input, sizeof *input << plan->work.log_n);
    return STATUS_OK;
}

status cpu_ntt_run(void *opaque, readings *phases, reason *why) {
    const ntt_plan *plan = opaque;
    (void)why;
    uint64_t mark = clock_wall_ns();
    transform(&plan->work, plan->values, plan->twiddles, ntt_order(plan->kind));
    readings_lap(phases, "butterflies", &mark);
    if (plan->kind == NTT_INVERSE) {
        transform_multiply(&plan->work, plan->values, plan->values, &plan->scale, 0,
                           (size_t)1 << plan->work.log_n);
        readings_lap(phases, "scale", &mark);
    }
    return STATUS_OK;
}

status cpu_ntt_read(void *opaque, scalar *output, reason *why) {
    const ntt_plan *plan = opaque;
    (void)why;
    memcpy(output, plan->values, sizeof *output << plan->work.log_n);
    return STATUS_OK;
}

void cpu_ntt_close(void *plan) {
    memory_close(((ntt_plan *)plan)->memory);
}
