// A comparison of two results, on the terminal and in Markdown.
#pragma once

#include "study/comparison.h"

void comparison_print(FILE *out, const comparison *found);

#define COMPARISON_HEADING "## assay compare\n"
char *comparison_markdown(const comparison *found);
