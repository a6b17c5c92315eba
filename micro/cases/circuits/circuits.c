#include "cases/circuits/circuits.h"

#include <string.h>

#define CIRCUIT_ENTRY(own) &own##_circuit,
static const case_circuit *const all[] = {FOR_EACH_CIRCUIT(CIRCUIT_ENTRY)};

const case_circuit *job_circuit(assay_job *job) {
    const case_circuit *chosen = all[assay_word(job, "circuit")];
    for (size_t i = 0; i < COUNT_OF(all); i++)
        for (const assay_option *param = all[i]->params; param->name; param++)
            if (all[i]->params != chosen->params &&
                strcmp(assay_text(job, param->name), param->fallback) != 0)
                assay_refuse(
                    job,
                    "the circuit %s has no parameter %s; choose another with --set circuit=NAME",
                    assay_text(job, "circuit"), param->name);
    return chosen;
}
