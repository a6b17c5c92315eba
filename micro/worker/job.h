// Inside a worker. Nothing here calls malloc, which may be the thing under test.
#pragma once

#include "worker/mailbox.h"

struct assay_job {
    mailbox *box;
    const assay_case *declared;
    const assay_variant *variant; // NULL for a malloc library
    const void *table, *input;
    void *state;
    counter_set counting;
    bool under_memory_limit; // from its start
};

// Call first thing when the worker fails or crashes, while errno still tells why.
void job_note_failure(const assay_job *job);
