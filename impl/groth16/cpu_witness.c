#include "base/memory.h"
#include "groth16/stages.h"

typedef struct {
    memory_block memory;
    transformer work;
    size_t count;
    scalar *plain; // untouched unless a witness comes in Montgomery form
} witness_plan;

static witness_plan *lay_out(witness_plan *plan) {
    plan->plain = memory_take(&plan->memory, plan->count, sizeof(scalar));
    return memory_take_copy(&plan->memory, plan, sizeof *plan);
}

status cpu_witness_open(void **opened, transformer work, size_t count, reason *why) {
    witness_plan plan = {.work = work, .count = count};
    lay_out(&plan);
    if (memory_open(&plan.memory, "the witness", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    *opened = lay_out(&plan);
    return STATUS_OK;
}

status cpu_witness_load(void *opaque, const scalar **resident, const scalar *values,
                        bool montgomery, reason *why) {
    const witness_plan *plan = opaque;
    (void)why;
    if (montgomery)
        transform_multiply(&plan->work, plan->plain, values, &(const scalar){{1}}, 0, plan->count);
    *resident = montgomery ? plan->plain : values;
    return STATUS_OK;
}

void cpu_witness_close(void *plan) {
    memory_close(((witness_plan *)plan)->memory);
}
