#include "report/format.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/check.h"
#include "os/progress.h"

enum { LINE_WIDTH = 100, TEXT_WIDTH_MIN = 30, NARROW_INDENT = 6 };

const char *styled(FILE *out, style how, const char *text) {
    const char *refusal = getenv("NO_COLOR");
    if (how == PLAIN || !is_live_terminal(out) || (refusal && *refusal))
        return text;
    return text_format("\033[%dm%s\033[0m", how, text);
}

int text_width(const char *text) {
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

char *format_number(double value) {
    // Rounded first, so that 9.996 becomes 10.0 and not 10.00.
    double rounded = fabs(strtod(text_format("%.2e", value), NULL));
    int decimals = !(rounded > 0 && rounded < 100) ? 0 : 2 - (int)floor(log10(rounded));
    return decimals > 5 ? text_format("%.0e", value) : text_format("%.*f", decimals, value);
}

char *format_duration(double nanoseconds) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; nanoseconds >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        nanoseconds /= 1000;
    return text_format("%s %s", format_number(nanoseconds), units[unit]);
}

char *format_ratio(double ratio) {
    return ratio >= 0.1 && ratio < 10 ? text_format("%.3f", ratio) : format_number(ratio);
}

char *format_interval(interval ratio) {
    // A few runs can give bounds of twenty digits.
    static const double WIDEST = 1e4;
    if (ratio.high > WIDEST * ratio.low)
        return text_format("%s [very wide]", format_ratio(ratio.value));
    return text_format("%s [%s, %s]", format_ratio(ratio.value), format_ratio(ratio.low),
                       format_ratio(ratio.high));
}

const char *format_confidence(double confidence) {
    const char *text = text_format("%.4g%%", 100 * confidence);
    return strcmp(text, "100%") == 0 ? "99.99%" : text;
}

char *format_change(double ratio) {
    return text_format("%+.1f%%", 100 * (ratio - 1));
}

char *format_count(double value) {
    return value == 0 ? text_format("none") : format_number(value);
}

const char *format_count_cell(double value, double baseline, bool scaled) {
    if (isnan(value))
        return "not counted";
    const char *change = "";
    if (value > 0 && baseline > 0)
        change = value >= 10 * baseline
                     ? text_format(" (x%s)", format_number(value / baseline))
                     : text_format(" (%+ld%%)", lround(100 * (value / baseline - 1)));
    return text_format("%s%s%s", format_count(value), scaled ? "*" : "", change);
}

const char *format_peak(double bytes, bool is_a_bound) {
    return bytes > 0 ? text_format("%s%s", is_a_bound ? "<=" : "", format_number(bytes / (1 << 20)))
                     : "";
}

const char *format_factor(double ratio) {
    return isnan(ratio) ? "" : text_format("x%.2f", ratio);
}

const char *format_peak_ratio(const json_t *entry, const json_t *variant) {
    return format_factor(peak_ratio(entry, variant));
}

const char *ratio_heading(const json_t *entry) {
    double confidence = case_confidence(entry);
    return confidence > 0 ? text_format("ratio [%s interval]", format_confidence(confidence))
                          : "ratio";
}

char *format_fact(double value) {
    return value == floor(value) ? text_format("%.0f", value) : format_number(value);
}

char *format_settling(double seconds, bool separate_build) {
    if (isinf(seconds))
        return text_format(
            "no --time is likely to settle it; try a wider --margin%s",
            separate_build
                ? text_format(" (link layout alone can move a build by %g%%)", 100 * LAYOUT_EFFECT)
                : "");
    // It is a rough figure, so it gets two digits.
    double rounded = strtod(text_format("%.1e", ceil(seconds)), NULL);
    return text_format("about %.0f s more --time would settle it", rounded);
}

static const char *layout_advice(const json_t *variant) {
    if (has_text(variant, "layout", "fixed"))
        return "; to rule that out, race .o files built with -ffunction-sections -r in place of "
               "-shared";
    if (!get_flag(variant, "unaligned_code"))
        return "";
    return strstr(get_text(variant, "compiler"), "rustc")
               ? "; to lessen that, build both with RUSTFLAGS=-Cllvm-args=-align-all-functions=6"
               : "; to lessen that, build both with -falign-functions=64";
}

text_list verdict_notes(const json_t *variant) {
    const json_t *ratio = json_object_get(variant, "ratio");
    double wait = get_number(variant, "settle_seconds");
    text_list notes = {0};
    if (get_flag(variant, "too_few_runs"))
        text_list_add(
            &notes,
            text_format("%.0f runs are too few for a verdict: they give only %.0f%% confidence",
                        get_number(variant, "rounds"),
                        floor(100 * get_number(ratio, "confidence"))));
    // Early files have no reference loop, and so no estimate of the time to settle.
    if (has_text(variant, "verdict", "unsure") && get_flag(variant, "same_code"))
        text_list_add(&notes, "it has the baseline's code and data, so only where they lie can "
                              "change its time");
    else if (has_text(variant, "verdict", "unsure") && json_object_get(variant, "yardstick_ns"))
        text_list_add(&notes, format_settling(wait > 0 ? wait : INFINITY,
                                              get_flag(variant, "separate_build")));
    if (has_text(ratio, "basis", "total"))
        text_list_add(&notes, "rare stalls matter here, so the ratio is of total time");
    if (has_difference(variant) && get_flag(variant, "separate_build") &&
        fabs(get_number(ratio, "value") - 1) <
            (get_flag(variant, "unaligned_code") ? UNALIGNED_LAYOUT_EFFECT : ALIGNED_LAYOUT_EFFECT))
        text_list_add(&notes, text_format("code that has only moved can differ this much%s",
                                          layout_advice(variant)));
    return notes;
}

const char *environment_note(const json_t *variant) {
    text_list variables = get_texts(variant, "environment");
    return variables.count ? text_format("from the environment: %s", text_join(&variables, " "))
                           : NULL;
}

text_list last_lines(const char *text, size_t most) {
    text_list lines = text_split(text, '\n');
    size_t end = lines.count - (lines.items[lines.count - 1][0] == '\0');
    size_t first = end > most ? end - most : 0;
    return (text_list){lines.items + first, end - first};
}

void grid_add(grid *table, const char *format, ...) {
    char *cell;
    va_list arguments;
    va_start(arguments, format);
    CHECK(vasprintf(&cell, format, arguments) >= 0);
    va_end(arguments);
    text_list_add(&table->cells, cell);
    free(cell);
}

bool fits_terminal(FILE *out, int width) {
    return terminal_columns(out) == 0 || width <= terminal_columns(out);
}

// Where the terminal leaves too little beside an indent, the indent gives way.
static void print_broken(FILE *out, int used, int indent, int limit, const char *text) {
    text_list words = text_split(text_printable(text), ' ');
    indent = indent + TEXT_WIDTH_MIN > limit ? NARROW_INDENT : indent;
    for (size_t i = 0; i < words.count; i++) {
        int width = text_width(words.items[i]), gap = i > 0;
        if (used + gap + width > limit && used > indent && width > 0) {
            fprintf(out, "\n%*s", used = indent, "");
            gap = 0;
        }
        fprintf(out, "%*s%s", gap, "", words.items[i]);
        used += gap + width;
    }
    fputc('\n', out);
}

void print_wrapped(FILE *out, int indent, const char *text) {
    int limit = fits_terminal(out, LINE_WIDTH) ? LINE_WIDTH : terminal_columns(out);
    indent = indent + TEXT_WIDTH_MIN > limit && indent > NARROW_INDENT ? NARROW_INDENT : indent;
    fprintf(out, "%*s", indent, "");
    print_broken(out, indent, indent + 2, limit, text);
}

void print_continued(FILE *out, int used, int indent, const char *text) {
    print_broken(out, used, indent, terminal_columns(out) ? terminal_columns(out) : INT_MAX, text);
}

void print_entry(FILE *out, int indent, int column, const char *name, const char *text) {
    int used = indent + text_width(text_printable(name));
    if (!fits_terminal(out, column + TEXT_WIDTH_MIN)) {
        fprintf(out, "%*s", indent, "");
        print_continued(out, indent, indent, name);
        print_wrapped(out, indent + 2, text);
        return;
    }
    if (used < column)
        fprintf(out, "%*s%s%*s", indent, "", text_printable(name), column - used, "");
    else
        fprintf(out, "%*s%s\n%*s", indent, "", text_printable(name), column, "");
    print_continued(out, column, column, text);
}

static void print_rows_as_paragraphs(FILE *out, const grid *table, size_t columns) {
    char *const *headings = table->cells.items;
    for (size_t first = columns; first < table->cells.count; first += columns) {
        text_list parts = {0};
        for (size_t i = 1; i < columns; i++)
            if (table->cells.items[first + i][0])
                text_list_add(&parts, text_format("%s%s%s", headings[i], *headings[i] ? ": " : "",
                                                  table->cells.items[first + i]));
        print_wrapped(out, 2, table->cells.items[first]);
        print_wrapped(out, 4, text_join(&parts, "; "));
    }
}

void grid_print(FILE *out, const grid *table) {
    size_t columns = strlen(table->alignment);
    int *widths = arena_alloc(columns, sizeof *widths);
    for (size_t i = 0; i < table->cells.count; i++) {
        int width = text_width(text_printable(table->cells.items[i]));
        widths[i % columns] = width > widths[i % columns] ? width : widths[i % columns];
    }
    int total = 0;
    for (size_t i = 0; i < columns; i++)
        total += 2 + widths[i];
    if (!fits_terminal(out, total)) {
        print_rows_as_paragraphs(out, table, columns);
        return;
    }
    for (size_t first = 0; first < table->cells.count; first += columns) {
        char *line = "";
        for (size_t i = 0; i < columns; i++) {
            const char *cell = text_printable(table->cells.items[first + i]);
            int spare = widths[i] - text_width(cell),
                before = table->alignment[i] == 'r' ? spare : 0;
            line = text_format("%s  %*s%s%*s", line, before, "", cell, spare - before, "");
        }
        for (char *end = strchr(line, '\0'); end > line && end[-1] == ' ';)
            *--end = '\0';
        fprintf(out, "%s\n", styled(out, first == 0 ? DIM : PLAIN, line));
    }
}
