// What a reader of a whole result must be told first, in marked sentences.
#pragma once

#include "report/summary/outcome.h"

// A variant, with its case.
typedef struct {
    const json_t *entry, *variant;
    size_t case_place;
} finding;

typedef struct {
    finding *items;
    size_t count;
} finding_list;

finding_list findings_failed(const json_t *results);
// The variants with that verdict, the largest change first. An ablation's combinations are not
// among them.
finding_list findings_judged(const json_t *results, const char *judged);
// "A fails its gate in CASE" or "A is 20.3% slower than B in CASE", with no full stop.
const char *finding_sentence(finding one);

// The worst news, or else the best, with no full stop.
const char *headline(const json_t *results);
// "Gate: 2 passed, 0 failed, 0 skipped".
const char *gate_tally(const json_t *results);
// What is missing from the run, and its warnings.
text_list run_caveats(const json_t *results);
// The commit and the compilers of the code that was measured, and the machine.
text_list run_origin(const json_t *results);
