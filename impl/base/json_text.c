#include "base/json_text.h"

#include <iconv.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static status parse_utf8(json_t **parsed, const char *name, const char *text, size_t size,
                         reason *why) {
    size_t mark = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (size > mark && text[size - 1] == '\0')
        size--;
    if (size == mark)
        return FAIL(why, STATUS_BAD_INPUT, "%s is empty", name);
    json_error_t error;
    *parsed =
        json_loadb(text + mark, size - mark, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    if (*parsed)
        return STATUS_OK;
    if (json_error_code(&error) == json_error_premature_end_of_input)
        return FAIL(why, STATUS_BAD_INPUT, "%s is cut short: its JSON stops at line %d", name,
                    error.line);
    return FAIL(why, STATUS_BAD_INPUT, "%s is not JSON that can be read: line %d: %s%s", name,
                error.line, error.text,
                json_error_code(&error) == json_error_numeric_overflow ? "; put it in quotes" : "");
}

// As PowerShell's `>` writes it.
static status parse_utf16(json_t **parsed, const char *name, const char *text, size_t size,
                          reason *why) {
    char *utf8;
    size_t room = 2 * size;
    if (memory_allocate((void **)&utf8, room, name, why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    char *from = (char *)text, *to = utf8;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool opened = converter != (iconv_t)-1;
    status outcome =
        opened && iconv(converter, &from, &size, &to, &room) != (size_t)-1
            ? parse_utf8(parsed, name, utf8, (size_t)(to - utf8), why)
            : FAIL(why, STATUS_BAD_INPUT, "%s starts as UTF-16, but cannot be read so", name);
    if (opened)
        iconv_close(converter);
    free(utf8);
    return outcome;
}

status json_text_parse(json_t **parsed, const char *name, const void *bytes, size_t size,
                       reason *why) {
    *parsed = NULL;
    bool wide =
        size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    return (wide ? parse_utf16 : parse_utf8)(parsed, name, bytes, size, why);
}
