// Inside a worker. Nothing here calls malloc, which may be the thing under test.
#pragma once

#include "harness/mailbox.h"

struct assay_job {
    mailbox *box;
    const assay_case *declared;
    const assay_variant *variant; // NULL for a library
    const void *table, *input;
    void *state;
    counter_set counting;
};

// The worker's main: obeys orders until told to quit. `library` holds its case, or is NULL.
int job_serve(const char *library);
