// Small, strict readers of what the report writes. They share no code with its writers, and abort
// on what a browser, a spreadsheet or a terminal would not take as plain text.
#pragma once

#include <stddef.h>

void check_terminal_text(const char *text);
// Only the report's own tags, properly nested, and no coordinate that is not a number.
void check_html(const char *page);
// RFC 4180, with rows of one length and no formula. Gives the number of rows.
size_t check_csv(const char *table);
// Each row of a table has as many cells as its heading.
void check_markdown(const char *text);
