#include "base/json_text.h"

#include <ctype.h>
#include <iconv.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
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

static status parse_utf8(json_t **parsed, const char *name, const char *what, const char *text,
                         size_t size, reason *why) {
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
        return FAIL(why, STATUS_BAD_INPUT, "%s is not %s: it is not JSON", name, what);
    error.position -= (int)min_size(first - mark, (size_t)error.position);
    if (is_cut(&error, text + first, size - first))
        return FAIL(why, STATUS_BAD_INPUT, "%s is cut short: it ends at line %d, within its JSON",
                    name, error.line);
    return FAIL(why, STATUS_BAD_INPUT, "%s is not valid JSON: line %d: %s%s", name, error.line,
                error.text,
                json_error_code(&error) == json_error_numeric_overflow ? "; put it in quotes" : "");
}

// As PowerShell's `>` writes it. What cannot be converted ends the text, which then reads as cut.
static status parse_utf16(json_t **parsed, const char *name, const char *what, const char *text,
                          size_t size, reason *why) {
    char *utf8;
    size_t room = 2 * size;
    if (memory_allocate((void **)&utf8, room, name, why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    char *from = (char *)text, *to = utf8;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    status outcome;
    if ((intptr_t)converter == -1) {
        outcome =
            FAIL(why, STATUS_BAD_INPUT, "%s is UTF-16, which this C library cannot convert", name);
    } else {
        iconv(converter, &from, &size, &to, &room);
        iconv_close(converter);
        outcome = parse_utf8(parsed, name, what, utf8, (size_t)(to - utf8), why);
    }
    free(utf8);
    return outcome;
}

status json_text_parse(json_t **parsed, const char *name, const char *what, const void *bytes,
                       size_t size, reason *why) {
    *parsed = NULL;
    bool wide =
        size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    return (wide ? parse_utf16 : parse_utf8)(parsed, name, what, bytes, size, why);
}
