// `assay compare`, for CI.
#include "cli/command.h"
#include "os/output_file.h"
#include "report/studies/comparison.h"

static const double TIME_THRESHOLD = 0.05, COUNT_THRESHOLD = 0.01;

// A threshold is negative until it is given.
static double threshold = -1, count_threshold = -1;
static const char *markdown;

static bool holds_summary(const char *path) {
    return file_starts_with(path, COMPARISON_HEADING);
}

static const output_kind summary_kind = {"a summary from `assay compare`", holds_summary};

static int compare(const json_t *old, const json_t *new) {
    bool chosen = threshold >= 0;
    comparison found = {.time_threshold = chosen ? threshold : TIME_THRESHOLD,
                        .count_threshold = count_threshold >= 0 ? count_threshold
                                           : chosen             ? threshold
                                                                : COUNT_THRESHOLD};
    comparison_make(&found, old, new);
    if (found.count == 0)
        return complain(text_format("the files have no time or instruction count in common. %s",
                                    text_join(&found.notes, " ")));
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

static int run(const text_list *operands) {
    char **paths = operands->items;
    markdown = markdown && !*markdown ? "-" : markdown;
    json_t *old = NULL, *new = NULL;
    reason why;
    if (markdown &&
        outputs_check(&(output_file){markdown, &summary_kind}, 1, operands, &why) != STATUS_OK)
        return complain(why.text);
    bool loaded = results_load(&old, paths[0], &why) == STATUS_OK &&
                  results_load(&new, paths[1], &why) == STATUS_OK;
    int exit_status = loaded ? compare(old, new) : complain(why.text);
    json_decref(old);
    json_decref(new);
    return exit_status;
}

const command compare_command = {
    .name = "compare",
    .usage = "OLD.json NEW.json",
    .help = "two result files; status 3 on a regression",
    .example = "assay compare main.json branch.json --threshold 10 --markdown summary.md",
    .run = run,
    .operands_min = 2,
    .operands_max = 2,
    .flags = NEEDS_CATALOG,
    .options =
        (const option[]){{"--threshold", "PERCENT", "beyond which a loss is a regression (5)",
                          OPTION_PERCENT, &threshold},
                         {"--count-threshold", "PERCENT",
                          "the same for instructions (--threshold if given, or 1)", OPTION_PERCENT,
                          &count_threshold},
                         {"--markdown", "[FILE]",
                          "write a summary in Markdown; by default to stdout", OPTION_TEXT,
                          &markdown},
                         {0}},
};
