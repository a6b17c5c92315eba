// The page's charts. Each tells things apart by shape, pattern or label, and only then by colour.
#pragma once

#include "report/html/markup.h"

// One line of a chart of ratios.
typedef struct {
    const char *label, *detail;
    const json_t *judged; // whatever has a gate, and perhaps a ratio and a verdict
} ratio_row;

// `margin` is drawn as a band around 1, unless it is NAN.
void chart_ratios(FILE *out, const ratio_row *rows, size_t count, double margin);

// These take a case, and draw nothing if it lacks their figures.
void chart_distributions(FILE *out, const json_t *entry);
void chart_memory(FILE *out, const json_t *entry);
void chart_phases(FILE *out, const json_t *entry);
void chart_profiles(FILE *out, const json_t *entry);
void chart_timeline(FILE *out, const json_t *entry);

// For each parameter that was swept, at each choice of the others: time, or throughput by threads,
// and memory if that was measured after a rest.
void chart_sweeps(FILE *out, const json_t *results);
