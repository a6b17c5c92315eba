// The pieces that the page is made of. Whatever comes from the result file goes through `escaped`.
#pragma once

#include "report/summary/sentence.h"

extern const char page_style[];

// Markup and control characters become text.
const char *escaped(const char *text);
// The same for a sentence, whose marked names become code.
const char *escaped_sentence(const char *sentence);

// A word with a sign before it, so that it needs no colour. It may be a gate's too.
void put_verdict(FILE *out, const char *word);
// Does nothing if the text is empty.
void put_preformatted(FILE *out, const char *label, const char *text);
void put_list(FILE *out, const text_list *items);
void put_sentences(FILE *out, const text_list *sentences);
// A wide one scrolls within its own box.
void put_table(FILE *out, const grid *table);
