// From the memory of a few processes to a verdict. docs/memory.md gives the reasoning.
#pragma once

// A difference counts if it is above both the share and the bytes.
#define FOOTPRINT_MARGIN 0.05
enum { FOOTPRINT_MARGIN_BYTES = 1 << 20, FOOTPRINT_PROCESSES_MIN = 3 };

// Of a variant's processes, in bytes.
typedef struct {
    double least, most;
} footprint;

typedef enum {
    FOOTPRINT_SMALLER,
    FOOTPRINT_LARGER,
    FOOTPRINT_SAME,
    FOOTPRINT_UNSURE,
} footprint_verdict;

const char *footprint_verdict_name(footprint_verdict judged);

// `unsure` unless every process of one, held against every process of the other, says the same.
footprint_verdict footprint_judge(footprint ours, footprint baseline, double margin);
