// `assay compare`, for CI.
#include "cli/commands.h"
#include "harness/files.h"
#include "report/comparison.h"
#include "report/save.h"

static const double TIME_THRESHOLD = 0.05, COUNT_THRESHOLD = 0.01;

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
    const char *markdown = given->markdown && !*given->markdown ? "-" : given->markdown;
    if (!markdown || !results_path_is_stdout(markdown))
        comparison_print(stdout, &found);
    reason why;
    if (markdown && text_save(comparison_markdown(&found), markdown, &why) != STATUS_OK)
        return complain(why.text);
    return found.tally[CHANGE_BROKEN]       ? EXIT_FAILED
           : found.tally[CHANGE_REGRESSION] ? EXIT_SLOWER
                                            : EXIT_FINE;
}

int command_compare(const arguments *given) {
    char **paths = given->operands.items;
    if (given->markdown &&
        (same_file(given->markdown, paths[0]) || same_file(given->markdown, paths[1])))
        return complain(
            text_format("--markdown would overwrite the results in %s", given->markdown));
    json_t *old = NULL, *new = NULL;
    reason why;
    bool loaded = results_load(&old, paths[0], &why) == STATUS_OK &&
                  results_load(&new, paths[1], &why) == STATUS_OK;
    int exit_status = loaded ? compare(given, old, new) : complain(why.text);
    json_decref(old);
    json_decref(new);
    return exit_status;
}
