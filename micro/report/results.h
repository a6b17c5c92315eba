// Builds the result file. docs/result-file.md describes it.
#pragma once

#include <jansson.h>

#include "harness/trial.h"

enum { RESULTS_SCHEMA = 1 };

json_t *results_start(const request *asked, const char *command, const text_list *warnings);
void results_add_context(json_t *results, const char *key, const char *text);
// `repeat` is the command that runs it again.
void results_add_trial(json_t *results, const trial *run, const char *repeat);
void results_complete(json_t *results);

const char *gate_name(gate_outcome outcome);

// For those who add to it. Text that is not UTF-8 is escaped.

// Does nothing if `text` is NULL.
void set_text(json_t *object, const char *key, const char *text);
json_t *text_or_null(const char *text);
json_t *texts_of(const text_list *list);
json_t *interval_json(interval ratio);
// The verdict of one that has it, with the ratio and what qualifies it.
void set_judgement(json_t *object, const contender *one);
