// A case's counts side by side, and the functions in which they differ.
#pragma once

#include "report/summary/sentence.h"

// It has no cells if there are no counts. A variant's column is headed by its name as `heading`
// writes it, or by its row if the name is too wide.
grid counts_table(const json_t *entry, int heading_width, text_writer *heading);
// What qualifies that table.
text_list counts_notes(const json_t *entry);

// Prints nothing if it has none.
void counts_print(FILE *out, const json_t *entry);
