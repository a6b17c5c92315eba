// The page's sections. Each is left out if the results have nothing for it.
#pragma once

#include "report/html/markup.h"

// What failed, what is slower and what won; or what a bisection found.
void section_summary(FILE *out, const json_t *results);
// Of a cluster: cases against nodes, and each node's machine.
void section_nodes(FILE *out, const json_t *results);
void section_fuzzing(FILE *out, const json_t *results);
void section_ablation(FILE *out, const json_t *results);
void section_cases(FILE *out, const json_t *results);

// Cachegrind's functions, against those of the first variant that has counts.
void put_functions(FILE *out, const json_t *entry, const json_t *variant);
