#include "fuzzing/trace.h"

#include <stdio.h>
#include <string.h>

#include "elf/symbols.h"

enum { TRACE_LINES_SHOWN = 40 };

static bool begins_report(const char *line) {
    return strstr(line, "fault: ") || strstr(line, "broken invariant") ||
           strstr(line, "runtime error") || strstr(line, "Sanitizer");
}

static size_t steps_in(const text_list *lines) {
    size_t steps = 0;
    while (steps < lines->count && !begins_report(lines->items[steps]))
        steps++;
    return steps;
}

const char *trace_cause(const text_list *lines) {
    if (steps_in(lines) == lines->count)
        return "it does not fail on its own";
    const char *line = lines->items[steps_in(lines)];
    if (g_str_has_prefix(line, "fault: "))
        line += strlen("fault: ");
    else
        for (size_t i = lines->count; i-- > 0;)
            if (g_str_has_prefix(lines->items[i], "SUMMARY: ") && !strstr(lines->items[i], "ABRT"))
                line = lines->items[i] + strlen("SUMMARY: ");
    g_autoptr(GRegex) varying = g_regex_new("(?<![\\w:+])(0x[[:xdigit:]]+|\\d+)\\b", 0, 0, NULL);
    return arena_own(g_regex_replace_literal(varying, text_printable(line), -1, 0, "N", 0, NULL),
                     g_free);
}

// A thread's stop ends in ", at FILE+0xOFFSET". Inlined code from the system's headers is passed
// over.
static char *with_source_line(char *line) {
    const char *place = strstr(line, ", at "), *offset = g_strrstr(line, "+0x");
    if (!g_str_has_prefix(line, "thread ") || !place || !offset || offset < place)
        return line;
    const char *path = place + strlen(", at ");
    symbol_file *file = symbols_open(text_format("%.*s", (int)(offset - path), path));
    source_frame frames[INLINED_MAX], *own = frames;
    const size_t count = symbols_frames(frames, file, strtoull(offset + 1, NULL, 16));
    while (own + 1 < frames + count && (own->line == 0 || g_str_has_prefix(own->file, "/usr/")))
        own++;
    if (count > 0)
        line = text_format("%.*s%s:%d in %.60s", (int)(path - line), line, basename(own->file),
                           own->line, symbols_stable_name(own->symbol));
    symbols_close(file);
    return line;
}

text_list trace_print(const text_list *lines, bool whole) {
    size_t steps = steps_in(lines);
    text_list shown = {0};
    for (size_t i = 0; i < lines->count; i++) {
        if (!whole && i == TRACE_LINES_SHOWN / 4 && steps > TRACE_LINES_SHOWN) {
            text_list_add(&shown, text_format("... %zu more steps ...", steps - TRACE_LINES_SHOWN));
            i += steps - TRACE_LINES_SHOWN;
        }
        // After the model's verdict, ASan only adds where the target aborted.
        bool is_over = g_str_has_prefix(lines->items[i], "Shadow bytes") ||
                       (i > steps && g_str_has_prefix(lines->items[steps], "fault: ") &&
                        g_str_has_prefix(lines->items[i], "AddressSanitizer:DEADLYSIGNAL") &&
                        !strstr(lines->items[steps], "does not end"));
        if (!whole && is_over)
            break;
        if (whole || !g_str_has_prefix(lines->items[i], "warning: "))
            text_list_add(&shown, lines->items[i]);
    }
    for (size_t i = 0; i < shown.count; i++)
        printf("  %s\n", text_printable(shown.items[i] = with_source_line(shown.items[i])));
    return shown;
}
