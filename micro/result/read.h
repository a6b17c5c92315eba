// Reads a result file back. What it gives has the shape that docs/result-file.md describes.
#pragma once

#include "result/result.h"

// The caller releases it.
status results_load(json_t **results, const char *path, reason *why);

// These take NULL, and values of any other kind, as absent.

// "" if it is absent.
const char *get_text(const json_t *object, const char *key);
// NAN if it is absent.
double get_number(const json_t *object, const char *key);
bool get_interval(interval *found, const json_t *object, const char *key);
bool get_flag(const json_t *object, const char *key);
text_list get_texts(const json_t *object, const char *key);
bool has_text(const json_t *object, const char *key, const char *text);
// A string, number or boolean as people write it; "" for anything else.
const char *scalar_text(const json_t *value);

// Above 0, and neither so small nor so large that sums and ratios of such figures overflow.
bool is_sane_figure(double figure);
bool is_timed(const json_t *variant);
// Its verdict is `faster` or `slower`.
bool has_difference(const json_t *variant);
// A copy of the variant's samples, which may be sorted.
double *get_samples(const json_t *variant);
// Adds the names that the case's variants have under `key`, such as "phases", unless they are
// there.
void add_figure_names(text_list *names, const json_t *entry, const char *key);

// "size=16 min=1", leaving out the parameter `except` unless that is NULL.
const char *case_params(const json_t *entry, const char *except);
// Its name, parameters and stage.
const char *case_subject(const json_t *entry);
// " on NODE" for whatever has a node, and otherwise "".
const char *on_node(const json_t *holder);
// Its subject and its node.
const char *case_title(const json_t *entry);
// The name of a case's variant, with "#2" and so on if others before it have that name.
const char *variant_label(const json_t *entry, size_t place);
// NULL if there is none.
const json_t *variant_labelled(const json_t *entry, const char *label);
// Counts that do not say are simulated.
const char *counts_source(const json_t *variant);
bool case_has_failure(const json_t *entry);
// The variant whose verdict is `baseline`, or NULL.
json_t *case_baseline(const json_t *entry);

// Its peak memory over the baseline's. NAN for the baseline, or if either is unknown or a bound.
double peak_ratio(const json_t *entry, const json_t *variant);

// The least of its intervals' confidences, or NAN.
double case_confidence(const json_t *entry);

// A cluster may have run several. NULL after the last.
const json_t *result_ablation(const json_t *result, size_t place);
// The case and the variant at those places, or NULL.
json_t *result_case(const json_t *result, size_t place);
json_t *case_variant(const json_t *entry, size_t place);

// How a variant fared, for those who reason about it.
typedef struct {
    json_t *fields;
    gate_outcome gate;
    verdict verdict;
    interval ratio; // if it has one
} variant_result;

const variant_result *variant_result_of(json_t *variant);

// Over the array at `key`. The index is ITEM_place.
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared
#define FOR_EACH(item, object, key)                                                                \
    for (size_t item##_place = 0; item##_place < json_array_size(json_object_get(object, key));    \
         item##_place++)                                                                           \
        for (json_t *item = json_array_get(json_object_get(object, key), item##_place); item;      \
             item = NULL)
// NOLINTEND(bugprone-macro-parentheses)
