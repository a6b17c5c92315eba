#include <math.h>
#include <string.h>

#include "report/export.h"
#include "result/read.h"

// A spreadsheet runs a cell that starts like a formula, quoted or not.
static const char *text_cell(const char *text) {
    const char *shown = text_replace(text_printable(text), '\t', "\\x09");
    char first = shown[strspn(shown, " ")];
    return *shown ? text_format("\"%s%s\"", first && strchr("=+-@", first) ? "'" : "",
                                text_replace(shown, '"', "\"\""))
                  : "";
}

static const char *number_cell(double value) {
    return isfinite(value) ? text_format("%.12g", value) : "";
}

static const struct {
    const char *heading, *object, *key;
} numbers[] = {
    {"ns_per_unit", NULL, "ns_per_unit"},  {"ratio", "ratio", "value"},
    {"ratio_low", "ratio", "low"},         {"ratio_high", "ratio", "high"},
    {"confidence", "ratio", "confidence"}, {"cpu_ns_per_unit", NULL, "cpu_ns_per_unit"},
    {"peak_bytes", NULL, "peak_bytes"},    {"page_faults_per_unit", NULL, "page_faults_per_unit"},
};

// Each name in one of these gets a column.
static const char *const groups[] = {"phases", "counts", "counts_scaled", "facts"};

// Those of these that any variant has get a column, after the groups'.
static text_list memory_columns(const json_t *results) {
    text_list all = text_split("peak_ratio peak_verdict resident_bytes resident_ratio "
                               "resident_verdict peak_live_bytes live_bytes lazy_bytes",
                               ' '),
              present = {0};
    for (size_t i = 0; i < all.count; i++) {
        FOR_EACH (entry, results, "cases") {
            FOR_EACH (variant, entry, "variants") {
                if (json_object_get(variant, all.items[i]))
                    text_list_add_new(&present, all.items[i]);
            }
        }
    }
    return present;
}

static void write_row(FILE *out, const json_t *entry, size_t place, const text_list *names,
                      const text_list *memory, bool has_nodes) {
    const json_t *variant = json_array_get(json_object_get(entry, "variants"), place);
    const char *texts[] = {get_text(entry, "name"),     case_params(entry, NULL),
                           get_text(entry, "stage"),    get_text(entry, "unit"),
                           get_text(variant, "name"),   get_text(variant, "gate"),
                           get_text(variant, "reason"), get_text(variant, "verdict")};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        fprintf(out, "%s%s", i ? "," : "", text_cell(texts[i]));
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const json_t *holder =
            numbers[i].object ? json_object_get(variant, numbers[i].object) : variant;
        fprintf(out, ",%s", number_cell(get_number(holder, numbers[i].key)));
    }
    for (size_t g = 0; g < COUNT_OF(groups); g++)
        for (size_t i = 0; i < names[g].count; i++)
            fprintf(
                out, ",%s",
                number_cell(get_number(json_object_get(variant, groups[g]), names[g].items[i])));
    for (size_t i = 0; i < memory->count; i++)
        fprintf(out, ",%s%s", text_cell(get_text(variant, memory->items[i])),
                number_cell(get_number(variant, memory->items[i])));
    fprintf(out, "%s%s\n", has_nodes ? "," : "",
            has_nodes ? text_cell(get_text(entry, "node")) : "");
}

void write_csv(FILE *out, const json_t *results) {
    text_list names[COUNT_OF(groups)] = {0};
    fputs(CSV_START, out);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        fprintf(out, ",%s", numbers[i].heading);
    for (size_t g = 0; g < COUNT_OF(groups); g++) {
        FOR_EACH (entry, results, "cases")
            add_figure_names(&names[g], entry, groups[g]);
        for (size_t i = 0; i < names[g].count; i++)
            fprintf(out, ",%s", text_cell(text_format("%s.%s", groups[g], names[g].items[i])));
    }
    text_list memory = memory_columns(results);
    for (size_t i = 0; i < memory.count; i++)
        fprintf(out, ",%s", memory.items[i]);
    bool has_nodes = json_object_get(results, "nodes");
    fputs(has_nodes ? ",node\n" : "\n", out);
    FOR_EACH (entry, results, "cases") {
        FOR_EACH (variant, entry, "variants")
            write_row(out, entry, variant_place, names, &memory, has_nodes);
    }
}
