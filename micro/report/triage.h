// What a triage found, for the terminal and for the result file.
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "harness/triage.h"

// What only the caller can name. Any but the title may be NULL.
typedef struct {
    const char *title, *baseline;
    const char *unit;    // of an attempt's units
    const char *counted; // what the count counts
    bool count_is_parameter;
    const char *command, *replay; // of the smallest run
} triage_words;

void triage_print(FILE *out, const triage *work, const triage_words *words);
json_t *triage_json(const triage *work, const triage_words *words);
