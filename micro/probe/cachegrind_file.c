#include "probe/cachegrind_file.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/check.h"

#define EVENTS_LINE "events: Ir I1mr ILmr Dr D1mr DLmr Dw D1mw DLmw Bc Bcm Bi Bim"
enum { IR, I1MR, ILMR, DR, D1MR, DLMR, DW, D1MW, DLMW, BC, BCM, BI, BIM, EVENTS };

typedef struct {
    const char *function, *file;
    long number;
    int64_t events[EVENTS];
} source_line;

typedef struct {
    source_line *lines;
    size_t count, capacity;
    int64_t all_counts; // which bounds every sum of them
    text_list header;
} profile;

// False if its counts cannot be real.
static bool add_line(profile *all, source_line line, char *text, int sign) {
    line.number = strtol(text, &text, 10);
    for (size_t i = 0; i < EVENTS; i++) {
        int64_t count = strtoll(text, &text, 10);
        if (count < 0 || __builtin_add_overflow(all->all_counts, count, &all->all_counts))
            return false;
        line.events[i] = sign * count;
    }
    if (all->count == all->capacity) {
        all->capacity = 2 * all->capacity + 1024;
        all->lines = reallocarray(all->lines, all->capacity, sizeof line);
        CHECK(all->lines);
    }
    all->lines[all->count++] = line;
    return true;
}

// Cachegrind copies the command as it is, so one with line breaks is put back on one line.
static void add_to_header(text_list *header, const char *text) {
    char **last = header->count ? &header->items[header->count - 1] : NULL;
    if (last && g_str_has_prefix(*last, "cmd:") && !g_str_has_prefix(text, EVENTS_LINE))
        *last = text_format("%s %s", *last, text);
    else
        text_list_add(header, text);
}

static status read_profile(profile *all, const char *path, int sign, reason *why) {
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL(why, STATUS_FAULT, "cannot read %s: %s", path, strerror(errno));
    source_line place = {.function = "???", .file = "???"};
    bool past_header = false, whole = false, sound = true, first = all->header.count == 0;
    char *text = NULL;
    for (size_t size = 0; sound && getline(&text, &size, file) > 0;) {
        text[strcspn(text, "\n")] = '\0';
        if (!past_header) {
            if (first)
                add_to_header(&all->header, text);
            past_header = g_str_has_prefix(text, EVENTS_LINE);
        } else if (isdigit((uint8_t)text[0])) {
            sound = add_line(all, place, text, sign);
        } else if (g_str_has_prefix(text, "fn=")) {
            place.function = text_format("%s", text + 3);
        } else if (g_str_has_prefix(text, "fl=")) {
            place.file = text_format("%s", text + 3);
        } else {
            whole |= g_str_has_prefix(text, "summary:");
        }
    }
    free(text);
    fclose(file);
    if (!sound)
        return FAIL(why, STATUS_FAULT, "%s has a count that is negative or too large", path);
    if (!whole)
        return FAIL(why, STATUS_FAULT, "%s is cut short, or lacks the line " EVENTS_LINE, path);
    return STATUS_OK;
}

static int compare_lines(const void *left, const void *right) {
    const source_line *a = left, *b = right;
    int by_function = strcmp(a->function, b->function), by_file = strcmp(a->file, b->file);
    if (by_function || by_file)
        return by_function ? by_function : by_file;
    return (a->number > b->number) - (a->number < b->number);
}

// Leaves the lines that the extra batch ran, in order of function.
static void merge_lines(profile *all) {
    if (all->count == 0)
        return;
    qsort(all->lines, all->count, sizeof *all->lines, compare_lines);
    size_t kept = 0;
    for (size_t i = 0; i < all->count;) {
        source_line sum = all->lines[i];
        for (i++; i < all->count && compare_lines(&sum, &all->lines[i]) == 0; i++)
            for (size_t e = 0; e < EVENTS; e++)
                sum.events[e] += all->lines[i].events[e];
        // A miss can move from one line to another, and the format has no negative counts.
        for (size_t e = 0; e < EVENTS; e++)
            sum.events[e] = sum.events[e] < 0 ? 0 : sum.events[e];
        if (sum.events[IR] > 0)
            all->lines[kept++] = sum;
    }
    all->count = kept;
}

static void print_events(FILE *file, const int64_t *events) {
    for (size_t e = 0; e < EVENTS; e++)
        fprintf(file, " %" PRId64, events[e]);
    fputc('\n', file);
}

static status write_profile(const profile *all, const int64_t *totals, const char *path,
                            reason *why) {
    FILE *file = fopen(path, "we");
    if (!file)
        return FAIL(why, STATUS_FAULT, "cannot write %s: %s", path, strerror(errno));
    fprintf(file, "%s\n", text_join(&all->header, "\n"));
    for (size_t i = 0; i < all->count; i++) {
        const source_line *line = &all->lines[i];
        if (i == 0 || strcmp(line->function, line[-1].function) != 0 ||
            strcmp(line->file, line[-1].file) != 0)
            fprintf(file, "fl=%s\nfn=%s\n", line->file, line->function);
        fprintf(file, "%ld", line->number);
        print_events(file, line->events);
    }
    fputs("summary:", file);
    print_events(file, totals);
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        return FAIL(why, STATUS_FAULT, "cannot write %s: %s", path, strerror(errno));
    return STATUS_OK;
}

typedef struct {
    const char *name;
    unsigned events; // that add up to it, a bit each
} count_kind;

static const count_kind kinds[] = {
    {"instructions", 1 << IR},
    {"reads", 1 << DR},
    {"writes", 1 << DW},
    {"l1_instruction_misses", 1 << I1MR},
    {"l1_data_misses", 1 << D1MR | 1 << D1MW},
    {"last_level_misses", 1 << ILMR | 1 << DLMR | 1 << DLMW},
    {"branches", 1 << BC | 1 << BI},
    {"branch_misses", 1 << BCM | 1 << BIM},
};

static double count_in(const int64_t *events, const count_kind *kind) {
    int64_t count = 0;
    for (size_t e = 0; e < EVENTS; e++)
        count += kind->events >> e & 1 ? events[e] : 0;
    return (double)count;
}

// The compiler's copies of a function, such as f.constprop.0, count as that function. The dots in a
// name of C++ or Rust stay.
static const char *original_of(const char *function) {
    static GRegex *copy;
    if (!copy)
        copy = g_regex_new("(\\.[a-z_]+(\\.[0-9]+)*| \\[clone [^\\]]*\\])+$", 0, 0, NULL);
    return arena_own(g_regex_replace_literal(copy, text_printable(function), -1, 0, "", 0, NULL),
                     g_free);
}

static void summarise(json_t *fields, const profile *all, const int64_t *totals, double units) {
    count_list list = {.source = "simulated"};
    json_t *misses = json_object(), *by_function[COUNT_OF(kinds)] = {json_object()};
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        counts_add(&list, kinds[k].name, count_in(totals, &kinds[k]) / units, 1);
        if (g_str_has_suffix(kinds[k].name, "_misses"))
            by_function[k] = json_member(misses, kinds[k].name, json_object);
    }
    counts_write(fields, &list);
    const char *name = NULL;
    for (size_t i = 0; i < all->count; i++) {
        const source_line *line = &all->lines[i];
        if (i == 0 || strcmp(line->function, line[-1].function) != 0)
            name = original_of(line->function);
        for (size_t k = 0; k < COUNT_OF(kinds); k++)
            if (by_function[k] && count_in(line->events, &kinds[k]) > 0)
                set_number(by_function[k], name,
                           json_real_value(json_object_get(by_function[k], name)) +
                               count_in(line->events, &kinds[k]) / units);
    }
    json_object_set_new(fields, "functions", by_function[0]);
    json_object_set_new(fields, "function_misses", misses);
}

status cachegrind_sum(json_t *fields, const text_list *paths, const char *without, uint64_t units,
                      const char *sum_path, reason *why) {
    profile all = {0};
    status outcome = STATUS_OK;
    for (size_t i = 0; i < paths->count && outcome == STATUS_OK; i++)
        outcome = read_profile(&all, paths->items[i], 1, why);
    if (without && outcome == STATUS_OK)
        outcome = read_profile(&all, without, -1, why);
    if (outcome == STATUS_OK) {
        merge_lines(&all);
        int64_t totals[EVENTS] = {0};
        for (size_t i = 0; i < all.count; i++)
            for (size_t e = 0; e < EVENTS; e++)
                totals[e] += all.lines[i].events[e];
        summarise(fields, &all, totals, (double)units);
        outcome = write_profile(&all, totals, sum_path, why);
    }
    free(all.lines);
    return outcome;
}
