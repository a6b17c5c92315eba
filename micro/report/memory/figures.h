// A case's memory, as every view shows it.
#pragma once

#include "report/format.h"
#include "result/memory.h"

// Its verdict on that, or "".
const char *memory_verdict(const json_t *variant, const memory_measure *measure);

// Both are empty unless the case was measured after a rest. The first column has the variants.
grid memory_table(const json_t *entry);
// Sentences on what was live, and on what qualifies the figures.
text_list memory_notes(const json_t *entry);
