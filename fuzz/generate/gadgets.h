// The Boolean and word gadgets against plain integers, with any mix of constants and negations.
// Their rows must hold, and must not once a variable has been given a false value.
#pragma once

#include "curves/curves.h"
#include "engine/target.h"

void fuzz_gadgets(choices input, curve_id curve);
