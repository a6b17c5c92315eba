// What became of one case, in marked sentences with no full stop.
#pragma once

#include "report/summary/sentence.h"

// Its label, marked.
const char *variant_named(const json_t *entry, const json_t *variant);
// "A is 20.3% slower than B", or "A is 1.91 times as fast as B". The names are marked already.
const char *change_sentence(const char *subject, double ratio, const char *baseline);
// The times, the interval and the memory behind a variant's verdict.
const char *change_figures(const json_t *entry, const json_t *variant);

// "1. A, 2. B, 3. C", or NULL if its variants are not ranked.
const char *ranking_order(const json_t *entry);
// Which won, or that none did. It needs a baseline.
const char *outcome_sentence(const json_t *entry);
