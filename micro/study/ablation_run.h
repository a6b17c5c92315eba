// The stages of an ablation, for a case or a whole program alike.
#pragma once

#include "run/run.h"
#include "study/ablation.h"

// What is to be ablated.
typedef struct {
    const plan *model; // whose one case has all but the variants
    const char *stem;  // what all combinations have in common: a variant, or a command
    ablation found;    // of which only the switches are set beforehand
} ablation_subject;

// From a plan of one case with BEFORE and AFTER as its variants.
status ablation_of_variants(ablation_subject *subject, const plan *model, reason *why);
// From a plan of one command. Each of `written` is NAME=BEFORE,AFTER, or a list of names that go
// from 0 to 1.
status ablation_of_variables(ablation_subject *subject, const plan *model, const text_list *written,
                             reason *why);

// The variant for a combination.
status ablation_variant(variant_plan *made, const ablation_subject *subject, combination chosen,
                        reason *why);

// The listener gets each stage, and then a part with the "ablation". Gives STATUS_UNAVAILABLE if
// BEFORE could not be timed.
status ablation_run(ablation_subject *subject, workspace *shared, const run_listener *listener,
                    reason *why);
