// What a result from a cluster says of its nodes, for the terminal and the page alike.
#pragma once

#include "report/format.h"

// Cases against the nodes that they ran on.
typedef struct {
    text_list rows, nodes; // the node "" has the cases that none ran
    size_t *cells;         // row by row: 1 more than a case's place in the result, or 0
} matrix;

matrix matrix_of(const json_t *results);
const char *matrix_heading(const matrix *table, size_t node);
// One word for how a variant fared: its verdict, "not run", or else its gate.
const char *matrix_word(const json_t *entry, const json_t *variant);
// Its ratio, or the baseline's time, or "".
const char *matrix_figure(const json_t *variant);
void matrix_print(FILE *out, const json_t *results);

// These take a result's "fuzzing".
grid fuzzing_nodes(const json_t *fuzzing);
// Such as "found by n2; fails on n1, n2, n3".
const char *fuzzing_witnesses(const json_t *finding);
void fuzzing_print(FILE *out, const json_t *fuzzing);
