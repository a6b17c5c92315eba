// Turns the status of a call into the gate's outcome.
#pragma once

#include "assay.h"
#include "base/readings.h"
#include "base/status.h"

// Returns only for STATUS_OK.
static inline void require(assay_job *job, status outcome, const reason *why) {
    if (outcome == STATUS_BAD_INPUT)
        assay_refuse(job, "%s", why->text);
    if (outcome == STATUS_UNAVAILABLE || outcome == STATUS_NO_MEMORY)
        assay_skip(job, "%s", why->text);
    if (outcome != STATUS_OK)
        assay_fail(job, "%s", why->text);
}

// `to` is assay_phase or assay_fact.
static inline void forward_readings(assay_job *job, void to(assay_job *, const char *, double),
                                    const readings *list) {
    for (size_t i = 0; i < list->count; i++)
        to(job, list->items[i].name, list->items[i].value);
}
