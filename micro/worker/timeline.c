#include <stdio.h>
#include <string.h>

#include "worker/job.h"

void assay_span(assay_job *job, uint32_t row, const char *name, double start_ns, double end_ns) {
    timeline *all = &job->box->spans;
    if (all->count >= SPANS_MAX || strlen(name) >= SPAN_NAME_SIZE ||
        !(start_ns >= 0 && start_ns <= end_ns && end_ns < 0x1p62))
        assay_fail(job,
                   "the span '%s' runs backwards, or its name is too long, or it is one too many",
                   name);
    __auto_type span = &all->spans[all->count++];
    snprintf(span->name, sizeof span->name, "%s", name);
    span->row = row;
    span->start_ns = start_ns;
    span->end_ns = end_ns;
}
