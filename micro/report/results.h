// The result file, schema 1. docs/results-file.md describes it.
#pragma once

#include <jansson.h>

#include "harness/trial.h"

json_t *results_start(const request *asked, const char *command, const text_list *warnings);
void results_add_context(json_t *results, const char *key, const char *text);
void results_add_trial(json_t *results, const trial *run);
void results_complete(json_t *results);

const char *gate_name(gate_outcome outcome);
const char *verdict_name(verdict judged);
