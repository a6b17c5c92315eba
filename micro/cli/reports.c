#include "cli/reports.h"

#include <string.h>

#include "cli/command.h"
#include "report/save.h"
#include "result/read.h"

typedef struct {
    const char *name, *ending;
    const result_format *format;
} format_row;

// The first is the default.
static const format_row formats[] = {
    {"html", ".html", &html_format},     {"markdown", ".md", &markdown_format},
    {"csv", ".csv", &csv_format},        {"folded", ".folded", &folded_format},
    {"gbench", ".json", &gbench_format},
};

// NULL if neither --format nor its ending names one.
static const result_format *named_format(const char *path) {
    const char *ending = strrchr(path, '.');
    for (const format_row *row = formats; row < formats + COUNT_OF(formats); row++)
        if (given.format ? strcmp(given.format, row->name) == 0
                         : ending && strcasecmp(ending, row->ending) == 0)
            return row->format;
    return NULL;
}

static const result_format *format_of(const char *path) {
    return named_format(path) ? named_format(path) : formats->format;
}

static text_list report_paths(void) {
    return given.format && given.reports.count == 0 ? text_split("-", ' ') : given.reports;
}

bool reports_use_stdout(void) {
    text_list paths = report_paths();
    bool any = false;
    for (size_t i = 0; i < paths.count; i++)
        any |= output_is_stdout(paths.items[i]);
    return any;
}

status reports_check(bool guesses, reason *why) {
    text_list paths = report_paths(), names = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        text_list_add(&names, formats[i].name);
    if (given.format && !text_list_has(&names, given.format))
        return FAIL(why, STATUS_BAD_INPUT, "--format takes one of %s, not '%s'",
                    text_join(&names, ", "), given.format);
    if (given.json && output_is_stdout(given.json) && reports_use_stdout())
        return FAIL(why, STATUS_BAD_INPUT, "only one of --json and the report can go to stdout");
    output_file *files = arena_alloc(paths.count + 1, sizeof *files);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        if (!guesses && !given.format &&
            (!named_format(path) || named_format(path) == &gbench_format))
            return FAIL(why, STATUS_BAD_INPUT,
                        "-o %s needs --format, or a name that ends in .md, .html or .csv; the "
                        "result file is written by --json",
                        path);
        files[i] = (output_file){path, &format_of(path)->kind};
    }
    files[paths.count] = (output_file){given.json, &results_format.kind};
    return outputs_check(files, paths.count + (paths.count > 0 && given.json), &given.inputs, why);
}

// Google Benchmark's format has no place for a variant without a time.
static status check_timed(const json_t *results, const char *source, reason *why) {
    size_t timed = 0, untimed = 0;
    FOR_EACH (entry, results, "cases") {
        FOR_EACH (variant, entry, "variants")
            ++*(is_timed(variant) ? &timed : &untimed);
    }
    if (timed == 0)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s has no times, which are all that Google Benchmark's format holds", source);
    if (untimed > 0)
        complain(text_format("warning: variants with no time are left out: %zu", untimed));
    return STATUS_OK;
}

static status check_profiled(const json_t *results, const char *source, reason *why) {
    FOR_EACH (entry, results, "cases") {
        FOR_EACH (variant, entry, "variants") {
            if (json_object_get(variant, "stacks"))
                return STATUS_OK;
        }
    }
    return FAIL(why, STATUS_BAD_INPUT, "%s has no stacks; they come from --profile", source);
}

status reports_write(const json_t *results, const char *source, reason *why) {
    text_list paths = report_paths();
    for (size_t i = 0; i < paths.count; i++) {
        const result_format *format = format_of(paths.items[i]);
        if ((format == &gbench_format && check_timed(results, source, why) != STATUS_OK) ||
            (format == &folded_format && check_profiled(results, source, why) != STATUS_OK) ||
            results_save(results, format, paths.items[i], why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    return STATUS_OK;
}
