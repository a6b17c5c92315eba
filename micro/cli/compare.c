// `assay compare`, for CI.
#include "cli/commands.h"
#include "os/output_file.h"
#include "report/comparison.h"

static const double TIME_THRESHOLD = 0.05, COUNT_THRESHOLD = 0.01;

static bool holds_summary(const char *path) {
    return file_starts_with(path, COMPARISON_HEADING);
}

static const output_kind summary_kind = {"a summary from `assay compare`", holds_summary};

static const char *markdown_path(const arguments *given) {
    return given->markdown && !*given->markdown ? "-" : given->markdown;
}

static int compare(const arguments *given, const json_t *old, const json_t *new) {
    bool chosen = given->threshold >= 0;
    comparison found = {.time_threshold = chosen ? given->threshold : TIME_THRESHOLD,
                        .count_threshold = given->count_threshold >= 0 ? given->count_threshold
                                           : chosen                    ? given->threshold
                                                                       : COUNT_THRESHOLD};
    comparison_make(&found, old, new);
    if (found.count == 0)
        return complain(text_format("the files have no time or instruction count in common. %s",
                                    text_join(&found.notes, " ")));
    const char *markdown = markdown_path(given);
    if (!markdown || !output_is_stdout(markdown))
        comparison_print(stdout, &found);
    reason why;
    output_file summary = output_text(markdown, &summary_kind, comparison_markdown(&found));
    if (markdown && outputs_write(&summary, 1, &why) != STATUS_OK)
        return complain(why.text);
    return found.tally[CHANGE_BROKEN]       ? EXIT_FAILED
           : found.tally[CHANGE_REGRESSION] ? EXIT_SLOWER
                                            : EXIT_FINE;
}

int command_compare(const arguments *given) {
    char **paths = given->operands.items;
    json_t *old = NULL, *new = NULL;
    reason why;
    if (given->markdown && outputs_check(&(output_file){markdown_path(given), &summary_kind}, 1,
                                         &given->operands, &why) != STATUS_OK)
        return complain(why.text);
    bool loaded = results_load(&old, paths[0], &why) == STATUS_OK &&
                  results_load(&new, paths[1], &why) == STATUS_OK;
    int exit_status = loaded ? compare(given, old, new) : complain(why.text);
    json_decref(old);
    json_decref(new);
    return exit_status;
}
