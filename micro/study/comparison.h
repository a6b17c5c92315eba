// Two result files side by side. docs/reports.md gives the reasoning.
#pragma once

#include "result/memory.h"
#include "result/read.h"

typedef enum {
    CHANGE_BROKEN, // it fails its gate in the new file, or gives another output there
    CHANGE_REGRESSION,
    CHANGE_IMPROVEMENT,
    CHANGE_UNSURE,
    CHANGE_WITHIN, // the threshold
    CHANGE_KINDS,
} change_kind;

// One measure of one variant.
typedef struct {
    const char *title, *variant;
    change_kind kind;
    const char *why_broken;
    bool is_time;
    const memory_measure *memory; // if it is of neither time nor this, it is of instructions
    double old_figure, new_figure;
    interval ratio;
    double drift; // of the machine itself, as a ratio; 1 if that is not known
    bool has_paired;
    interval paired; // how its ratio to the case's baseline changed
} change_row;

typedef struct {
    double time_threshold, count_threshold;
    bool seeds_differ;
    change_row *rows;
    size_t count, tally[CHANGE_KINDS];
    text_list notes; // how the runs differ, and what is in only one of them
} comparison;

// The thresholds are set beforehand.
void comparison_make(comparison *found, const json_t *old, const json_t *new);
