// What a result's "ablation" says in words, for the terminal and the page alike.
#pragma once

#include "report/format.h"
#include "result/read.h"

// "direct_refill: 1 -> 0".
const char *ablation_switch_text(const json_t *row);
// What became of one combination: "1.31 [1.29, 1.33] slower", or that it failed its gate.
const char *ablation_effect_text(const json_t *effect);
// The phase and the count that moved most with the switch, or "".
const char *ablation_cause_text(const json_t *row);
// Its conclusions, a sentence each.
text_list ablation_findings(const json_t *study);

void ablation_print(FILE *out, const json_t *study);
