// Drives AFL++ on one of the targets that stand beside the program, in fuzz/.
#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "cli/afl.h"
#include "cli/commands.h"
#include "harness/files.h"
#include "harness/interrupt.h"
#include "harness/progress.h"

static const double SECONDS_FALLBACK = 60, PLAIN_PROGRESS_SECONDS = 20, MINIMISING_SECONDS = 20;
enum { POLL_MS = 200, TRACE_LINES_SHOWN = 40 };

static status find_target(afl_session *session, const arguments *given, reason *why) {
    text_list built = matching_paths(beside_executable("fuzz"), "*.replay"), names = {0};
    const char *wanted = given->asked.pattern ? given->asked.pattern : "";
    for (size_t i = 0; i < built.count; i++) {
        const char *file = strrchr(built.items[i], '/') + 1;
        text_list_add(&names, text_split(file, '.').items[0]);
        if (strcmp(names.items[i], wanted) == 0) {
            session->target = beside_executable(text_format("fuzz/%s", wanted));
            session->corpus = beside_executable(text_format("../corpus/%s", wanted));
            session->work = text_format(
                "%s/%s", given->folder ? given->folder : beside_executable("fuzz/work"), wanted);
            return STATUS_OK;
        }
    }
    if (built.count == 0)
        return FAIL(why, STATUS_BAD_INPUT,
                    "the fuzz targets are not built; `scripts/fuzz TARGET` builds and runs one");
    return FAIL(why, STATUS_BAD_INPUT, "there is no fuzz target '%s'; %s", wanted,
                text_suggest(wanted, &names));
}

static void print_trace(const char *path, bool whole) {
    text_list lines = read_lines(path);
    // The steps come first, and the report of the fault starts at the first line that is no step.
    size_t steps = 0;
    while (steps < lines.count && !strstr(lines.items[steps], "fault: ") &&
           !strstr(lines.items[steps], "broken invariant") &&
           !strstr(lines.items[steps], "runtime error") && !strstr(lines.items[steps], "Sanitizer"))
        steps++;
    for (size_t i = 0; i < lines.count; i++) {
        if (!whole && i == TRACE_LINES_SHOWN / 4 && steps > TRACE_LINES_SHOWN) {
            printf("  ... %zu more steps ...\n", steps - TRACE_LINES_SHOWN);
            i += steps - TRACE_LINES_SHOWN;
        }
        if (!whole && strncmp(lines.items[i], "Shadow bytes", strlen("Shadow bytes")) == 0)
            break;
        printf("  %s\n", text_printable(lines.items[i]));
    }
}

static int report_finding(const afl_session *session, const arguments *given, const char *input) {
    progress_clear();
    fputs("Found a fault; minimising it\n", stderr);
    const char *kept = afl_keep_finding(session, input, MINIMISING_SECONDS), *log;
    bool repeats = !afl_replay(session, kept, &log);
    print_trace(log, false);
    printf("FAIL %s%s\nreplay: %s fuzz %s --replay %s\n", given->asked.pattern,
           repeats ? "" : " (the input does not fail on its own; it depends on those before it)",
           text_shell_word(given->asked.program), given->asked.pattern,
           text_printable(text_shell_word(kept)));
    return EXIT_FAILED;
}

static char *describe(afl_progress now, double seconds) {
    return text_format(
        "%.0f s, %.0f runs (%.0f a second), %.0f inputs, %.0f edges, stability %.1f%%", seconds,
        now.runs, now.runs / seconds, now.inputs, now.edges, now.stability);
}

static int fuzz(afl_session *session, const arguments *given) {
    double limit = given->asked.seconds > 0 ? given->asked.seconds : SECONDS_FALLBACK, seconds = 0,
           shown = 0;
    // AFL++ passes over a starting input that crashes, so those are tried first.
    const char *failing = afl_first_failing_input(session);
    if (failing)
        return report_finding(session, given, failing);
    reason why;
    if (!interrupted() && afl_start(session, given->jobs, &why) != STATUS_OK)
        return complain(why.text);

    uint64_t start = clock_wall_ns();
    bool running = true;
    while (seconds < limit && !interrupted() && !(failing = afl_finding(session)) &&
           (running = afl_is_running(session))) {
        poll(NULL, 0, POLL_MS);
        seconds = (double)(clock_wall_ns() - start) / 1e9;
        bool live = is_live_terminal(stderr);
        if (seconds - shown < (live ? 1 : PLAIN_PROGRESS_SECONDS))
            continue;
        shown = seconds;
        afl_progress now = afl_read_progress(session);
        char *line = text_format("[%.0f s left] %s: %.0f inputs, %.0f edges",
                                 limit > seconds ? limit - seconds : 0, given->asked.pattern,
                                 now.inputs, now.edges);
        live ? progress_draw(line) : (void)fprintf(stderr, "%s\n", line);
    }
    afl_stop(session);
    progress_clear();
    if (failing || (failing = afl_finding(session)))
        return report_finding(session, given, failing);
    afl_progress last = afl_read_progress(session);
    if (!running || last.runs <= 0)
        return interrupted()
                   ? EXIT_FINE
                   : complain(text_format("AFL++ %s; see %s/1.log",
                                          running ? "had no time to start" : "stopped early",
                                          session->work));
    printf("%s: no fault in %s\n", given->asked.pattern, describe(last, seconds));
    return EXIT_FINE;
}

int command_fuzz(const arguments *given) {
    afl_session session = {0};
    reason why;
    const binary *input;
    if (find_target(&session, given, &why) != STATUS_OK ||
        make_folders(session.work, &why) != STATUS_OK ||
        (given->replay && binary_open(&input, given->replay, &why) != STATUS_OK))
        return complain(why.text);
    if (!given->replay)
        return fuzz(&session, given);
    const char *log;
    bool passed = afl_replay(&session, given->replay, &log);
    print_trace(log, true);
    return passed ? EXIT_FINE : EXIT_FAILED;
}
