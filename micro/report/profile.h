// A variant's profile, as every view shows it.
#pragma once

#include "report/format.h"

// The title and the notes are marked sentences.
typedef struct {
    const char *title; // NULL if there is nothing to show
    grid table;
    text_list notes;
} breakdown;

// The rows that account for most of its gap to the baseline, and more about the first few. For a
// variant that was timed alone, where its time goes.
breakdown profile_breakdown(const json_t *entry, const json_t *variant);

// The profiles of a case's variants, if they have any.
void profile_print(FILE *out, const json_t *entry);

// A time in a profile, which may be none, or below that.
const char *profile_time_text(double ns);
// One of a row's lines, by its number in the variant, or else in the baseline.
const char *profile_line_name(const json_t *line);
