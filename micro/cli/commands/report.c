// `assay report`: a result file in another format.
#include <string.h>

#include "cli/command.h"
#include "report/save.h"
#include "result/read.h"

static const char *output, *format_name;

// The first is the default.
static const struct {
    const char *name, *ending;
    const result_format *format;
} formats[] = {
    {"html", ".html", &html_format},
    {"csv", ".csv", &csv_format},
    {"gbench", ".json", &gbench_format},
    {"folded", ".folded", &folded_format},
};

static const result_format *choose_format(void) {
    const char *ending = strrchr(output, '.');
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (format_name ? strcmp(format_name, formats[i].name) == 0
                        : ending && strcasecmp(ending, formats[i].ending) == 0)
            return formats[i].format;
    return format_name ? NULL : formats[0].format;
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

static status check_profiled(const json_t *results, const char *path, reason *why) {
    FOR_EACH (entry, results, "cases") {
        FOR_EACH (variant, entry, "variants") {
            if (json_object_get(variant, "stacks"))
                return STATUS_OK;
        }
    }
    return FAIL(why, STATUS_BAD_INPUT, "%s has no stacks; they come from --profile", path);
}

static int run(const text_list *operands) {
    const char *path = operands->items[0];
    if (!output)
        return complain("write it as: assay report RESULTS.json -o FILE.html (or .csv, or .json "
                        "for Google Benchmark's format)");
    const result_format *format = choose_format();
    if (!format)
        return complain(
            text_format("--format takes html, csv, folded or gbench, not '%s'", format_name));
    json_t *results = NULL;
    reason why;
    bool done =
        outputs_check(&(output_file){output, &format->kind}, 1, operands, &why) == STATUS_OK &&
        results_load(&results, path, &why) == STATUS_OK &&
        (format != &gbench_format || check_timed(results, path, &why) == STATUS_OK) &&
        (format != &folded_format || check_profiled(results, path, &why) == STATUS_OK) &&
        results_save(results, format, output, &why) == STATUS_OK;
    json_decref(results);
    return done ? EXIT_FINE : complain(why.text);
}

const command report_command = {
    .name = "report",
    .usage = "RESULTS.json -o FILE",
    .help = "as HTML, CSV or Google Benchmark's JSON",
    .example = "assay report build/results.json -o report.html",
    .run = run,
    .operands_min = 1,
    .operands_max = 1,
    .options =
        (const option[]){{"-o", "FILE", "where to write it; - for stdout", OPTION_TEXT, &output},
                         {"--format", "NAME", "html, csv, folded or gbench (by the file's ending)",
                          OPTION_TEXT, &format_name},
                         {0}},
};
