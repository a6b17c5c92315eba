// A logarithmic scale with round ticks. Charts place things by percentage, so they fit any width
// and their text keeps its size.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { TICKS_MAX = 5 };

// It starts zeroed, and then covers nothing.
typedef struct {
    double low, high;
    double ticks[TICKS_MAX];
    size_t tick_count;
} axis;

// Ignores a value that is not above 0 and finite.
void axis_cover(axis *scale, double value);
// Adds a little room at each end, and chooses the ticks.
void axis_finish(axis *scale);
// From 0 to 100. What lies outside goes to the nearer end.
double axis_place(const axis *scale, double value);
// With no more digits than a tick needs. `duration` takes it as nanoseconds.
const char *axis_label(double tick, bool duration);
