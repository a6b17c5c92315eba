// What a bisection found, in marked sentences for every view.
#pragma once

#include <stdio.h>

#include "result/read.h"

typedef struct {
    bool is_sure;
    const char *headline; // names the commit or the range
    text_list notes;
    const json_t *race; // the case that confirmed it, or NULL
    const char *repeat;
} bisection_finding;

typedef struct {
    const char *summary; // NULL if the result is not of a bisection
    bisection_finding *findings;
    size_t count;
    text_list notes;
} bisection_account;

bisection_account bisection_explain(const json_t *result);
const char *bisection_title(const bisection_finding *one);

// Does nothing if the result is not of a bisection.
void bisection_print(FILE *out, const json_t *result);
