// `assay report`: a result file in another format.
#include <string.h>

#include "cli/commands.h"
#include "report/read.h"
#include "report/save.h"

// The first is the default.
static const struct {
    const char *name, *ending;
    const result_format *format;
} formats[] = {
    {"html", ".html", &html_format},
    {"csv", ".csv", &csv_format},
    {"gbench", ".json", &gbench_format},
};

static const result_format *choose_format(const arguments *given) {
    const char *ending = strrchr(given->output, '.');
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (given->format ? strcmp(given->format, formats[i].name) == 0
                          : ending && strcasecmp(ending, formats[i].ending) == 0)
            return formats[i].format;
    return given->format ? NULL : formats[0].format;
}

// Google Benchmark's format has no place for a variant without a time.
static status check_timed(const json_t *results, const char *path, reason *why) {
    size_t timed = 0, untimed = 0;
    FOR_EACH (entry, results, "cases") {
        FOR_EACH (variant, entry, "variants")
            ++*(is_timed(variant) ? &timed : &untimed);
    }
    if (timed == 0)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s has no times, which are all that Google Benchmark's format holds", path);
    if (untimed > 0)
        complain(text_format("warning: variants with no time are left out: %zu", untimed));
    return STATUS_OK;
}

int command_report(const arguments *given) {
    const char *path = given->operands.items[0];
    if (!given->output)
        return complain("write it as: assay report RESULTS.json -o FILE.html (or .csv, or .json "
                        "for Google Benchmark's format)");
    const result_format *format = choose_format(given);
    if (!format)
        return complain(text_format("--format takes html, csv or gbench, not '%s'", given->format));
    json_t *results = NULL;
    reason why;
    bool done = outputs_check(&(output_file){given->output, &format->kind}, 1, &given->operands,
                              &why) == STATUS_OK &&
                results_load(&results, path, &why) == STATUS_OK &&
                (format != &gbench_format || check_timed(results, path, &why) == STATUS_OK) &&
                results_save(results, format, given->output, &why) == STATUS_OK;
    json_decref(results);
    return done ? EXIT_FINE : complain(why.text);
}
