// The Boolean and word gadgets against plain integers, with any mix of constants and negations.
#pragma once

#include "curves/curves.h"
#include "support/target.h"

void fuzz_gadgets(choices input, curve_id curve);
