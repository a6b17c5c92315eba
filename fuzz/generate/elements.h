// Field elements from an input's bytes.
#pragma once

#include "engine/choices.h"
#include "ref/field.h"

// Writes one coefficient's limbs, below the modulus. A byte or two reach 0, 1, Montgomery's 1, any
// power of two, their neighbours and negatives; any other value can be spelt out.
void choose_limbs(choices *input, const ref_field *field, uint64_t *limbs);

// For the trace. It lasts until the next call.
const char *limbs_text(const uint64_t *limbs, size_t count);
