// GitHub's Markdown, in which users' text makes no markup, link, mention or formula.
#pragma once

#include "report/summary/sentence.h"

const char *markdown_code(const char *text, bool in_table);
// A sentence, with its marked names as code, and so too any word that is not plainly a word or a
// number.
const char *markdown_sentence(const char *sentence);

// Each of these ends with an empty line, unless it has nothing to write.
void markdown_list(FILE *out, const text_list *sentences);
void markdown_block(FILE *out, const char *text);
// The cells are sentences, but those of the column `names` are names.
void markdown_table(FILE *out, const grid *table, size_t names);
