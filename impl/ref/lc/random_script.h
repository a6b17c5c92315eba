// Seeded scripts that lean toward what has broken containers: lengths around every capacity,
// repeats that cancel, operands that alias the result, copies of spilled lists, edge coefficients.
#pragma once

#include "circuit/circuit.h"
#include "ref/field.h"

enum { RANDOM_STEPS_MAX = 160, RANDOM_VARIABLES_MAX = 96 };

typedef struct {
    script_step steps[RANDOM_STEPS_MAX];
    scalar witness[RANDOM_VARIABLES_MAX];
} script_room;

// Of kind CIRCUIT_SCRIPT, and pointing into `room`. `arithmetic` is the same field, for the code
// under test.
circuit ref_random_script(script_room *room, const ref_field *field, const scalar_field *arithmetic,
                          rng *generator);
