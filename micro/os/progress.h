// What assay is doing, on stderr: one line that a terminal redraws, or plain lines elsewhere.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/compiler.h"

// A terminal that can move its cursor.
bool is_live_terminal(FILE *stream);
// From $COLUMNS, or else the terminal. 0 if there is neither.
int terminal_columns(FILE *stream);

// `seconds_each` is the least that a trial will take.
void progress_plan(size_t trials, double seconds_each);
void progress_next(const char *title);
PRINTF_LIKE(1) void progress_step(const char *format, ...);
// The current trial has about this long to go.
void progress_expect(double seconds);
// Redraws now and then, for the time left.
void progress_tick(void);

// Draws any line in its place, on a live terminal only.
void progress_draw(const char *line);
// Call before printing anything else.
void progress_clear(void);
// Prints "assay: ..." on stderr.
void notify(const char *message);
