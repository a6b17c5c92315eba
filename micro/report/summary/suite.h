// The allocators over all the real programs that were timed: geometric means of their ratios.
#pragma once

#include "report/summary/sentence.h"

typedef struct {
    const char *title; // a marked sentence with no full stop, on which leads
    grid table;        // whose first column holds names
    text_list notes;   // marked sentences
} suite_summary;

// There is one for each scale and node at which two programs or more were timed. The list ends at
// one with no title.
const suite_summary *suite_summaries(const json_t *results);
void suite_print(FILE *out, const json_t *results);
