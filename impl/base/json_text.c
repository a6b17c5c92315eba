#include "base/json_text.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "base/numbers.h"

// A cut within a word, number or character looks like a bad one, with nothing closed after it.
static bool is_cut(const json_error_t *error, const char *text, size_t size) {
    enum json_error_code code = json_error_code(error);
    char closing = *text == '{' ? '}' : ']';
    size_t before = min_size(max_size((size_t)error->position, 1), size) - 1;
    return code == json_error_premature_end_of_input ||
           (code != json_error_end_of_input_expected &&
            !memchr(text + before, closing, size - before));
}

status json_text_parse(json_t **parsed, const char *name, const char *what, const void *bytes,
                       size_t size, reason *why) {
    const char *text = bytes;
    *parsed = NULL;
    size_t mark = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0, first = mark;
    while (size > mark && text[size - 1] == '\0')
        size--;
    while (first < size && isspace((unsigned char)text[first]))
        first++;
    if (first == size)
        return FAIL(why, STATUS_BAD_INPUT, "%s is empty", name);
    json_error_t error;
    *parsed =
        json_loadb(text + mark, size - mark, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    if (*parsed)
        return STATUS_OK;
    if (text[first] != '{' && text[first] != '[')
        return FAIL(why, STATUS_BAD_INPUT, "%s is not %s: it is not JSON in UTF-8", name, what);
    error.position -= (int)min_size(first - mark, (size_t)error.position);
    if (is_cut(&error, text + first, size - first))
        return FAIL(why, STATUS_BAD_INPUT, "%s is cut short: it ends at line %d, within its JSON",
                    name, error.line);
    return FAIL(why, STATUS_BAD_INPUT, "%s is not valid JSON: line %d: %s%s", name, error.line,
                error.text,
                json_error_code(&error) == json_error_numeric_overflow ? "; put it in quotes" : "");
}
