// Which of cachegrind's counts moved between two variants, and in which functions.
#pragma once

#include "report/summary/sentence.h"

// The first variant that has counts, or NULL.
const json_t *counts_baseline(const json_t *entry);

typedef struct {
    const char *caption; // a marked sentence, or NULL if there is nothing to show
    grid table;          // with no cells if no function differs
} function_changes;

// For the count whose change would cost the most time. Longer names are shortened.
function_changes functions_compare(const json_t *entry, const json_t *variant, int name_width);

// A marked clause such as "it runs 21% more instructions, mostly in f", if the counts moved enough
// to account for the variant's `slower` or `faster`. Otherwise NULL.
const char *counts_cause(const json_t *entry, const json_t *variant);
