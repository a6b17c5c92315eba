// Sentences that every view can show. The names in them are marked, so that each view can set them
// off in its own way, and none can take them for markup.
#pragma once

#include "report/format.h"

// A variant, case, function or command, as a part of a sentence.
const char *named(const char *name);

typedef const char *text_writer(const char *text);
const char *sentence_render(const char *sentence, text_writer *words, text_writer *name);
// For a terminal.
const char *sentence_plain(const char *sentence);
// "a", "a and b", or "a, b and c".
const char *sentence_list(const text_list *items);
