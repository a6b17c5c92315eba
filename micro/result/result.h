// A result is what happened, as the JSON that docs/result-file.md describes. Results can be merged,
// and every view is made from them alone.
#pragma once

#include <jansson.h>

#include "plan/plan.h"
#include "stats/verdict.h"
#include "worker/mailbox.h"

enum { RESULTS_SCHEMA = 1 };

// Hands the value to the arena, and gives it back.
json_t *json_own(json_t *value);

// The member of that name, which is made if it is absent.
json_t *json_member(json_t *object, const char *key, json_t *make(void));

// The machine, the build and the command.
json_t *result_context(const run_options *options);
// With no cases, and not complete. The context is copied, and the arena owns the result.
json_t *result_new(json_t *context, const text_list *warnings);
// Appends the other's cases and new warnings, fills in what the context did not know, and takes its
// other sections. `complete` stays as it is.
void result_merge(json_t *result, json_t *other);
// The same for a part that ran on a node, whose context goes under "nodes". Its ablation joins the
// list "ablations".
void result_merge_node(json_t *result, json_t *other, const char *node);
// A case may fill in what is unknown, such as the GPU, but not overwrite the rest.
void result_add_context(json_t *result, const char *key, const char *text);

// What names the case: its name, parameters, unit and stage. The arena owns it.
json_t *case_entry(const case_plan *planned);

const char *gate_name(gate_outcome outcome);

// Keys and text that are not UTF-8 are escaped. What is NULL, false or empty is left out.
void set_text(json_t *object, const char *key, const char *text);
void set_texts(json_t *object, const char *key, const text_list *list);
void set_flag(json_t *object, const char *key, bool flag);
void set_readings(json_t *object, const char *key, const readings *list);
void set_number(json_t *object, const char *key, double number);
void set_integer(json_t *object, const char *key, double number);

json_t *text_or_null(const char *text);
json_t *texts_of(const text_list *list);
json_t *interval_json(interval ratio);
