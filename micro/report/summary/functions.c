#include "report/summary/functions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/summary/outcome.h"

enum { FUNCTIONS_SHOWN = 8 };
// The part of a change in time that the counts must account for, to be called its cause.
static const double EXPLAINED_MIN = 0.3;

typedef struct {
    const char *key, *verb, *noun;
    double cost; // in instructions, by the usual rule of thumb
} count_kind;

static const count_kind kinds[] = {
    {"instructions", "runs", "instructions", 1},
    {"l1_instruction_misses", "has", "L1 instruction misses", 10},
    {"l1_data_misses", "has", "L1 data misses", 10},
    {"last_level_misses", "has", "last-level cache misses", 100},
    {"branch_misses", "has", "mispredicted branches", 10},
};

const json_t *counts_baseline(const json_t *entry) {
    FOR_EACH (variant, entry, "variants") {
        if (json_object_get(variant, "counts"))
            return variant;
    }
    return NULL;
}

static double total_of(const json_t *variant, const count_kind *kind) {
    return json_number_value(json_object_get(json_object_get(variant, "counts"), kind->key));
}

static json_t *functions_of(const json_t *variant, const count_kind *kind) {
    return kind == kinds ? json_object_get(variant, "functions")
                         : json_object_get(json_object_get(variant, "function_misses"), kind->key);
}

static double estimated_cost(const json_t *variant) {
    double cost = 0;
    for (const count_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
        cost += kind->cost * total_of(variant, kind);
    return cost;
}

// Of those that moved the way that the whole cost did. NULL if the two have no functions.
static const count_kind *most_moved(const json_t *variant, const json_t *baseline) {
    double direction = estimated_cost(variant) < estimated_cost(baseline) ? -1 : 1, most = 0;
    const count_kind *moved = NULL;
    for (const count_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        double cost = direction * kind->cost * (total_of(variant, kind) - total_of(baseline, kind));
        if (variant != baseline && json_is_object(functions_of(variant, kind)) &&
            json_is_object(functions_of(baseline, kind)) && (!moved || cost > most)) {
            moved = kind;
            most = cost;
        }
    }
    return moved;
}

typedef struct {
    const char *function;
    double before, after;
} change;

static double size_of(const change *row) {
    return fabs(row->after - row->before);
}

static int by_size(const void *left, const void *right) {
    const change *a = left, *b = right;
    double x = size_of(a), y = size_of(b);
    return x != y ? (x < y) - (x > y) : strcmp(a->function, b->function);
}

// The largest first, and then one with no name. Those that are slight beside the first, or beside
// the whole count, are left out.
static const change *changes_in(const count_kind *kind, const json_t *variant,
                                const json_t *baseline) {
    json_t *before = functions_of(baseline, kind), *after = functions_of(variant, kind);
    json_t *both = json_own(json_copy(after)), *ignored;
    json_object_update(both, before);
    change *rows = arena_alloc(json_object_size(both) + 1, sizeof *rows);
    size_t count = 0, kept = 0;
    const char *name;
    json_object_foreach (both, name, ignored)
        rows[count++] = (change){strcmp(name, "???") == 0 ? "(no symbol)" : name,
                                 json_number_value(json_object_get(before, name)),
                                 json_number_value(json_object_get(after, name))};
    qsort(rows, count, sizeof *rows, by_size);
    double slight = fmax(1e-3 * size_of(rows), 1e-4 * total_of(baseline, kind));
    while (kept < count && size_of(&rows[kept]) > slight)
        kept++;
    rows[kept].function = NULL;
    return rows;
}

// Both ends stay, since a generic function's name has its type at one and its own at the other.
static const char *shortened(const char *name, int width) {
    name = text_printable(name);
    int length = text_width(name), tail = width / 2;
    if (length <= width)
        return name;
    return text_format("%.*s...%s", (int)(g_utf8_offset_to_pointer(name, width - tail - 3) - name),
                       name, g_utf8_offset_to_pointer(name, length - tail));
}

function_changes functions_compare(const json_t *entry, const json_t *variant, int name_width) {
    const json_t *baseline = counts_baseline(entry);
    const count_kind *kind = most_moved(variant, baseline);
    if (!kind)
        return (function_changes){0};
    const change *rows = changes_in(kind, variant, baseline);
    function_changes found = {
        text_format("%s per %s, from %s to %s%s", kind->noun,
                    text_printable(get_text(entry, "unit")), variant_named(entry, baseline),
                    variant_named(entry, variant), rows->function ? "" : ": no function differs"),
        {"lrrr"}};
    if (!rows->function)
        return found;
    found.table.cells = text_split("function,before,after,change", ',');
    // The same for all, so that the points line up, and enough for three digits of the first.
    int decimals = (int)fmin(fmax(2 - floor(log10(size_of(rows))), 0), 9);
    for (const change *row = rows; row->function && row < rows + FUNCTIONS_SHOWN; row++) {
        if (size_of(row) < pow(10, -decimals) / 2)
            break;
        grid_add(&found.table, "%s", shortened(row->function, name_width));
        grid_add(&found.table, "%.*f", decimals, row->before);
        grid_add(&found.table, "%.*f", decimals, row->after);
        grid_add(&found.table, "%+.*f", decimals, row->after - row->before);
    }
    return found;
}

static const char *amount_of(const count_kind *kind, double before, double after,
                             const char *unit) {
    const double TOO_MANY_TIMES = 1000;
    if (after >= TOO_MANY_TIMES * before)
        return text_format("%s more %s per %s", format_number(after - before), kind->noun,
                           text_printable(unit));
    if (after >= 2 * before)
        return text_format("%s times as many %s", format_number(after / before), kind->noun);
    return text_format("%.1f%% %s %s", 100 * fabs(after / before - 1),
                       after > before ? "more" : "fewer", kind->noun);
}

const char *counts_cause(const json_t *entry, const json_t *variant) {
    enum { NAME_WIDTH = 100 };
    const json_t *baseline = case_baseline(entry);
    const count_kind *kind = most_moved(variant, baseline);
    interval ratio;
    if (!kind || !get_interval(&ratio, variant, "ratio") ||
        !(log(estimated_cost(variant) / estimated_cost(baseline)) / log(ratio.value) >=
          EXPLAINED_MIN))
        return NULL;
    double before = total_of(baseline, kind), after = total_of(variant, kind);
    // An old file has only the instructions of each function, which may not be what moved.
    size_t kind_count = COUNT_OF(kinds);
    if (kind->cost * (after - before) / (estimated_cost(variant) - estimated_cost(baseline)) <
        1 / (double)kind_count)
        return NULL;
    const change *row = changes_in(kind, variant, baseline);
    while (row->function && (row->after > row->before) != (after > before))
        row++;
    const char *clause = text_format("it %s %s", kind->verb,
                                     amount_of(kind, before, after, get_text(entry, "unit")));
    if (!row->function)
        return clause;
    // Far more than the whole means that work has moved here from another function.
    double share = size_of(row) / fabs(after - before);
    return text_format("%s, %s %s", clause,
                       share > 0.5 && share < 1.5 ? "mostly in"
                       : after > before           ? "with the largest rise in"
                                                  : "with the largest fall in",
                       named(shortened(row->function, NAME_WIDTH)));
}
