// When each piece of work happened: a row for each job, on one scale for all of a case's variants.
#include "result/timeline.h"

#include <math.h>
#include <string.h>

#include "report/html/charts.h"

enum { NAMES_MAX = 6, TICKS = 4 };

static size_t place_of(const text_list *names, const char *name) {
    size_t place = 0;
    while (place < names->count && strcmp(names->items[place], name) != 0)
        place++;
    return place;
}

// A span that begins before the one before it has ended goes below that one.
static void put_rows(FILE *out, const json_t *variant, const text_list *names, double longest) {
    span one, last = {.row = -1};
    bool lower = false;
    FOR_EACH (written, variant, "timeline") {
        if (!span_read(&one, written))
            continue;
        if (one.row != last.row)
            fprintf(out, "%s<div class=job>", last.row < 0 ? "" : "</div>");
        lower = one.row == last.row && one.start_ns < last.end_ns && !lower;
        fprintf(out,
                "<i class=\"part p%zu%s\" style=\"left:%.2f%%;width:%.2f%%\" title=\"%.0f, %s: "
                "%s\"></i>",
                place_of(names, one.name) % NAMES_MAX, lower ? " lower" : "",
                100 * one.start_ns / longest, 100 * (one.end_ns - one.start_ns) / longest,
                one.row + 1, escaped(one.name), format_duration(one.end_ns - one.start_ns));
        last = one;
    }
    fputs(last.row < 0 ? "" : "</div>\n", out);
}

static void put_scale(FILE *out, double longest) {
    fputs("<div class=scale>", out);
    for (int i = 0; i <= TICKS; i++)
        fprintf(out, "<span>%s</span>", i ? format_duration(longest * i / TICKS) : "0");
    fputs("</div>\n", out);
}

void chart_timeline(FILE *out, const json_t *entry) {
    text_list names = {0};
    double longest = 0;
    span one;
    FOR_EACH (variant, entry, "variants") {
        FOR_EACH (written, variant, "timeline") {
            if (!span_read(&one, written))
                continue;
            longest = fmax(longest, one.end_ns);
            if (names.count < NAMES_MAX)
                text_list_add_new(&names, one.name);
        }
    }
    if (longest < 1)
        return;
    fprintf(out,
            "<h4>Timeline <small>of the gate's run, with a row for each %s</small></h4><p "
            "class=legend>",
            escaped(get_text(entry, "unit")));
    for (size_t i = 0; i < names.count; i++)
        fprintf(out, "<span><i class=\"part p%zu\"></i> %s</span> ", i, escaped(names.items[i]));
    fputs("</p><div class=\"chart timeline\">\n", out);
    FOR_EACH (variant, entry, "variants") {
        if (!json_object_get(variant, "timeline"))
            continue;
        fprintf(out, "<div class=name>%s</div>\n", escaped(variant_label(entry, variant_place)));
        put_rows(out, variant, &names, longest);
    }
    put_scale(out, longest);
    fputs("</div>\n", out);
}
