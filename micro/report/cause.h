// Why a variant is slower or faster than its baseline, from its result alone.
#pragma once

#include "report/format.h"

// One plain sentence on the cause where the evidence supports one. Otherwise it ends with the
// command that would find it. NULL unless the verdict is `slower` or `faster`. It holds names from
// the result as they are, so a view must escape it.
const char *cause_sentence(const json_t *entry, const json_t *variant);
// The same with its names marked, for the views that set those off.
const char *cause_marked(const json_t *entry, const json_t *variant);

// Those of a case's variants. Several that have the same sentence share it.
void cause_print(FILE *out, const json_t *entry);
