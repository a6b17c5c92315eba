// What the scenes that prove have in common.
#pragma once

#include "ref/groth16.h"
#include "targets/failures/scenes.h"

enum { STATEMENT_WIRES_MAX = 12 };

// A small circuit that holds, and a key's trapdoor.
typedef struct {
    const cpu_curve *curve;
    circuit system;
    synthesis model;
    scalar plain[STATEMENT_WIRES_MAX]; // the witness
    trapdoor secret;
    cursor zkey;
} statement;

statement statement_choose(subject *on, rng *generator);
void statement_free(statement *claim);

// A fault unless the reading is there, above zero, exactly when it is wanted. Gives it, or 0.
double expect_reading(const readings *list, const char *name, bool wanted);
// The same for the phases that every proof has. `most_ns` bounds each.
void expect_proving_phases(const readings *phases, bool with_g2, double most_ns);
