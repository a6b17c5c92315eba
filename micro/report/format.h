// Numbers and columns as people read them.
#pragma once

#include <stdio.h>

#include "result/read.h"

// Three significant digits and a unit, such as "2.41 ns".
char *format_duration(double nanoseconds);
// Three significant digits, or all of a larger number's. Only a tiny one gets an exponent.
char *format_number(double value);
char *format_ratio(double ratio);
// "0.708 [0.698, 0.718]".
char *format_interval(interval ratio);
// It is never rounded up to 100%.
const char *format_confidence(double confidence);
// A ratio as "+12.3%".
char *format_change(double ratio);
// A count that was measured as zero is "none", so that no 0 can pass for one that was not measured.
char *format_count(double value);
// With its change from `baseline` unless that is NAN, and a star if it is scaled. NAN is "not
// counted".
const char *format_count_cell(double value, double baseline, bool scaled);
// In MiB; "" unless it is above 0.
const char *format_peak(double bytes, bool is_a_bound);
// "x1.25", or "" for NAN.
const char *format_factor(double ratio);
// The same, of the variant's peak over the baseline's.
const char *format_peak_ratio(const json_t *entry, const json_t *variant);
// "ratio [99% interval]".
const char *ratio_heading(const json_t *entry);
// A whole number keeps all its digits.
char *format_fact(double value);
// What would settle an unsure verdict. `seconds` may be infinite.
char *format_settling(double seconds, bool separate_build);

// What qualifies a variant's verdict, a sentence each.
text_list verdict_notes(const json_t *variant);
// What it read from the environment, or NULL.
const char *environment_note(const json_t *variant);

text_list last_lines(const char *text, size_t most);

// Columns on a terminal, taking each character as one.
int text_width(const char *text);

typedef enum { PLAIN = 0, BOLD = 1, DIM = 2, RED = 31, GREEN = 32, YELLOW = 33 } style;

// Redirected output has no escape sequences.
const char *styled(FILE *out, style how, const char *text);

// A table whose first row is its heading. Cells come row by row.
typedef struct {
    const char *alignment; // a letter for each column, l or r
    text_list cells;
} grid;

PRINTF_LIKE(2) void grid_add(grid *table, const char *format, ...);
// Control characters in the cells are only shown. If the terminal is too narrow for the columns,
// each row becomes a paragraph.
void grid_print(FILE *out, const grid *table);

// Whether there is no terminal, or one with that many columns.
bool fits_terminal(FILE *out, int width);
// Breaks it into lines at spaces. Those after the first are indented further.
void print_wrapped(FILE *out, int indent, const char *text);
// Ends a line that has `used` columns. Only on a terminal is it broken, to go on from `indent`.
void print_continued(FILE *out, int used, int indent, const char *text);
// A name, and its text from `column`, or below it if there is no room.
void print_entry(FILE *out, int indent, int column, const char *name, const char *text);
