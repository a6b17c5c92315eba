// `assay bisect`: the commits that made a program or a case slower, or wrong.
#include <unistd.h>

#include "cli/session.h"
#include "os/files.h"
#include "os/output_file.h"
#include "os/places.h"
#include "os/progress.h"
#include "study/bisect/bisection.h"

static const char *library;

// One word is a line for the shell, and several are a program and its arguments. NULL for none.
static const char *command_of(const text_list *operands) {
    text_list words = {0};
    for (size_t i = 2; i < operands->count; i++) {
        options_add_inputs(operands->items[i]);
        text_list_add(&words, operands->count == 3 ? operands->items[i]
                                                   : text_shell_word(operands->items[i]));
    }
    const char *line = g_strstrip(text_join(&words, " "));
    return *line ? line : NULL;
}

static const char *mistake_in(const text_list *operands, const char *line) {
    const program_options *programs = &given.programs;
    if (operands->count < 2 || !line == !library)
        return "write it as: assay bisect GOOD BAD --build COMMAND -- COMMAND, or with --library "
               "in place of the command";
    if (!library)
        return given.asked.pattern || given.asked.sets.count > 0
                   ? "--case and --set are for a --library"
                   : NULL;
    if (!programs->build || library[0] == '/')
        return "--library takes the relative path of what --build makes";
    return programs->input || programs->check || programs->prepare || programs->phases.count > 0
               ? "--input, --check, --prepare and --phase are for a command; a case has its own"
               : NULL;
}

// Where a search is kept until it ends, if the user wants no result file. NULL if there is no
// place.
static const char *own_result_file(const text_list *operands) {
    g_autofree char *here = g_get_current_dir();
    const char *folder = work_folder("bisect");
    const char *search =
        text_format("%s\n%s\n%s", here, text_join(operands, "\n"), library ? library : "");
    return make_folders(folder, &(reason){""}) == STATUS_OK
               ? text_format("%s/%.16s.json", folder, text_sha256(search))
               : NULL;
}

// In a log, the line with each race's outcome is enough.
static void keep_quiet(void *context, const char *title) {
    (void)context, (void)title;
}

static int run(const text_list *operands) {
    const char *line = command_of(operands);
    if (mistake_in(operands, line))
        return complain(mistake_in(operands, line));
    const char *own_file = given.json ? NULL : own_result_file(operands);
    given.json = own_file ? own_file : given.json;
    if (own_file && !given.resume) {
        unlink(own_file);
        unlink(text_format("%s" PARTIAL_ENDING, own_file));
    }
    given.asked.options.kind = RUN_TIME;
    revisions all;
    session work = {0};
    json_t *earlier = NULL;
    reason why;
    status outcome =
        revisions_open(&all, &(revision_subject){given.asked, given.programs, line, library}, &why);
    if (outcome == STATUS_OK)
        outcome = session_open(&work, &all.model, &why);
    if (outcome == STATUS_OK && given.resume)
        outcome = session_earlier(&work, &earlier, &(const char *){NULL}, &why);
    if (outcome == STATUS_OK && given.resume && !json_object_get(earlier, "bisection"))
        notify("there is no interrupted run to resume, so this one starts afresh");
    progress_plan(0, 0);
    if (!is_live_terminal(stderr))
        work.listener.starting = keep_quiet;
    if (outcome == STATUS_OK)
        outcome = bisection_run(&all, operands->items[0], operands->items[1], earlier, work.shared,
                                &work.listener, &why);
    int exit_status = session_close(&work, outcome, &why);
    revisions_close(&all);
    if (own_file && work.saved_at && (get_flag(work.result, "complete") || !work.has_parts))
        unlink(work.saved_at);
    return exit_status;
}

const command bisect_command = {
    .name = "bisect",
    .usage = "GOOD BAD --build COMMAND -- COMMAND",
    .help = "find the commits that made it slower or wrong",
    .example = "assay bisect v1.2 HEAD --build make -- ./prog input.txt\n"
               "assay bisect v1.2 HEAD --build make --library ./mine.so --case alloc/fixed",
    .run = run,
    .operands_max = SIZE_MAX,
    .flags = NEEDS_FRESH | RUNS_PROCESSES,
    .options =
        (const option[]){{"--build", "COMMAND", "builds a commit, in a checkout of its own",
                          OPTION_INPUT, &given.programs.build},
                         {"--library", "PATH",
                          "in place of a command: what --build makes for a case", OPTION_TEXT,
                          &library},
                         {"--case", "NAME", "the case to run it in (the library's only one)",
                          OPTION_TEXT, &given.asked.pattern},
                         SET_OPTION("a parameter of the case; repeats"),
                         TIME_OPTION("for the shortest race; an open one gets more (1)"),
                         {"--margin", "PERCENT", "the least slowdown to look for (1.2)",
                          OPTION_PERCENT, &given.asked.options.margin, .max = 50},
                         {"--resume", NULL, "go on from where the same command was stopped",
                          OPTION_FLAG, &given.resume},
                         {"--profile", NULL, "changes nothing: a guilty commit is always profiled",
                          OPTION_FLAG, &given.asked.options.profile},
                         INPUT_OPTION,
                         STREAM_OPTION,
                         PROGRAM_OPTIONS,
                         TIMEOUT_OPTION("when a run counts as hung (60, or 200 times GOOD's)"),
                         VERBOSE_OPTION,
                         REPORT_OPTIONS,
                         RESULT_OPTIONS,
                         {0}},
};
