// One stage at a size that no input could spell out, with its values from a seed.
#pragma once

#include "generate/processors.h"

void fuzz_seeded_msm(subject *on, rng *generator);
void fuzz_seeded_ntt(subject *on, rng *generator);
void fuzz_seeded_quotient(subject *on, rng *generator);
void fuzz_seeded_additions(subject *on, rng *generator);
