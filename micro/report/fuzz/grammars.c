#include "report/fuzz/grammars.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/check.h"

void check_terminal_text(const char *text) {
    for (const char *at = text; *at; at++)
        CHECK((!iscntrl((uint8_t)*at) || *at == '\n' || *at == '\t') && "a control character");
    CHECK(!strstr(text, "\xe2\x80\xae") && "the text turns from right to left");
}

// `words` has a space before and after each.
static bool is_among(const char *words, const char *word, size_t length) {
    for (const char *at = words; (at = memmem(at, strlen(at), word, length)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

// Gives the tag's closing bracket.
static const char *check_attributes(const char *at) {
    static const char coordinates[] = " x y x1 x2 y1 y2 cx cy width height ";
    while (*(at += strspn(at, " /")) != '>') {
        const char *name = at;
        size_t length = strcspn(at, "= >");
        CHECK(length > 0 && strncmp(name, "on", 2) != 0);
        if (*(at += length) != '=')
            continue;
        bool quoted = *++at == '"';
        const char *value = at + quoted;
        at = value + strcspn(value, quoted ? "\"<" : " /><\"'");
        CHECK((quoted ? *at++ == '"' : *at && !strchr("<\"'", *at)) && "a value is not closed");
        CHECK(!is_among(coordinates, name, length) || isfinite(strtod(value, NULL)));
    }
    return at;
}

void check_html(const char *page) {
    static const char tags[] =
        " a b body circle code dd details div dl dt g h1 h2 h3 h4 head header "
        "html i li line main meta p path pre rect section small span style "
        "summary svg table td text th title tr ul ";
    enum { DEPTH_MAX = 32 };
    const char *open[DEPTH_MAX];
    size_t depth = 0;
    check_terminal_text(page);
    for (const char *at = strchr(page, '>'); (at = strchr(at, '<'));) {
        bool closes = *++at == '/';
        const char *name = at + closes;
        size_t length = strcspn(name, " />");
        CHECK(length > 0 && is_among(tags, name, length) && "text became markup");
        at = check_attributes(name + length);
        if (closes) {
            CHECK(depth > 0 && strncmp(open[--depth], name, length) == 0 && "tags cross");
        } else if (at[-1] != '/' && strncmp(name, "meta", length) != 0) {
            CHECK(depth < DEPTH_MAX);
            open[depth++] = name;
        }
    }
    CHECK(depth == 0 && "a tag is left open");
}

// Gives what follows it.
static const char *check_cell(const char *at) {
    if (*at != '"')
        return at + strcspn(at, ",\n\"");
    at += 1 + strspn(at + 1, " ");
    CHECK(!strchr("=+-@", *at) && "a cell starts like a formula");
    for (; *at != '"' || *++at == '"'; at++)
        CHECK(*at && "a quote is left open");
    return at;
}

size_t check_csv(const char *table) {
    size_t rows = 0, columns = 0;
    check_terminal_text(table);
    for (const char *at = table; *at; at++, rows++) {
        size_t cells = 1;
        for (; *(at = check_cell(at)) == ','; at++)
            cells++;
        columns = columns ? columns : cells;
        CHECK(*at == '\n' && cells == columns);
    }
    return rows;
}

void check_markdown(const char *text) {
    size_t columns = 0, fence = 0;
    check_terminal_text(text);
    for (const char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        size_t bars = 0, ticks = strspn(line, "`");
        if (ticks >= 3 && line + ticks == end && (fence == 0 || ticks >= fence))
            fence = fence ? 0 : ticks;
        if (fence)
            continue;
        for (const char *at = line; *line == '|' && at < end; at++)
            bars += *at == '|' && (at == line || at[-1] != '\\');
        CHECK(bars == 0 || columns == 0 || bars == columns);
        columns = bars;
    }
    CHECK(fence == 0 && "a block of code is left open");
}
