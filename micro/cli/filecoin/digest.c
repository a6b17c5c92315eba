#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "cli/filecoin/shared.h"
#include "filecoin/circuits.h"
#include "os/activity.h"
#include "ref/curve.h"
#include "ref/lc/netlist.h"

static int64_t partition;

static void print_digests(const char *name, const uint64_t *digests, size_t count) {
    printf("%s", name);
    for (size_t i = 0; i < count; i++)
        printf(" %016" PRIx64, digests[i]);
    printf("\n");
}

static status print_circuit(const netlist *shape, const vanilla *input, reason *why) {
    const netlist_size *size = &shape->size;
    scalar *values;
    status outcome = memory_allocate((void **)&values,
                                     size->values * sizeof *values + packed_witness_bytes(shape),
                                     "the witness", why);
    if (outcome != STATUS_OK)
        return outcome;
    activity_begin(text_format("checking %zu rows", size->rows));
    vanilla_values(input, (size_t)partition, values);
    const packed_witness witness =
        packed_witness_compute(values + size->values, shape, values, threads_available());
    fingerprint found;
    outcome =
        ref_netlist_survey(&found, &ref_curve_of(CURVE_BLS12_381)->scalars, shape, &witness, why);
    if (outcome == STATUS_OK)
        outcome = ref_netlist_matrices(&found, shape, why);
    activity_end();
    free(values);
    if (outcome != STATUS_OK)
        return outcome;
    printf("inputs %zu\nvariables %zu\nrows %zu\n", size->inputs, size->variables, size->rows);
    print_digests("matrices", found.matrices, COUNT_OF(found.matrices));
    print_digests("density", found.density, COUNT_OF(found.density));
    print_digests("witness", &found.witness, 1);
    print_digests("values", found.values, COUNT_OF(found.values));
    return STATUS_OK;
}

static int run(const text_list *operands) {
    vanilla *input = NULL;
    netlist *shape = NULL;
    reason why;
    status outcome = filecoin_read_input(&input, operands->items[0], operands->items[1], &why);
    if (outcome == STATUS_OK)
        outcome = filecoin_check_partition(input, operands->items[1], (size_t)partition, &why);
    if (outcome == STATUS_OK) {
        activity_begin(text_format("checking %s", operands->items[1]));
        outcome = vanilla_check(input, &why);
        activity_end();
    }
    if (outcome == STATUS_OK)
        outcome = filecoin_netlist(&shape, vanilla_shape(input), &why);
    if (outcome == STATUS_OK)
        outcome = print_circuit(shape, input, &why);
    netlist_close(shape);
    vanilla_close(input);
    return exit_status_of(outcome, &why);
}

const command filecoin_digest_command = {
    .name = "filecoin digest",
    .usage = "KIND INPUT",
    .help = "check that an input satisfies its circuit, and print digests of the rows and witness",
    .example = "assay filecoin digest porep c1.json --partition 9",
    .run = run,
    .operands_min = 2,
    .operands_max = 2,
    .flags = NEEDS_FRESH,
    .options = (const option[]){{"--partition", "N", "counting from 0 (0)", OPTION_WHOLE,
                                 &partition, 0, INT32_MAX},
                                CONTEXT_OPTIONS,
                                STALE_OPTION,
                                {0}},
    .list_operands = filecoin_kinds,
};
