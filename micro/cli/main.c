#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/help.h"
#include "harness/build.h"
#include "harness/interrupt.h"
#include "harness/job.h"
#include "harness/preloads.h"
#include "harness/progress.h"
#include "harness/registry.h"
#include "os/obstacle.h"
#include "os/pause.h"

int complain(const char *message) {
    progress_clear();
    fprintf(stderr, "assay: %s\n", text_printable(message));
    return EXIT_USAGE;
}

// Builds of a library may be raced without naming one of them to --load too.
static status load_libraries(const arguments *given, reason *why) {
    text_list paths = given->libraries;
    const text_list *variants = &given->asked.variants;
    registered_case *matched;
    size_t count;
    if (given->asked.pattern &&
        plan_match(&matched, &count, given->asked.pattern, why) != STATUS_OK)
        for (size_t i = variants->count; i-- > 0 && paths.count == 0;) {
            const char *path = text_split(variants->items[i], ':').items[0];
            if (strchr(path, '/') && binary_mentions(path, "assay_register"))
                text_list_add(&paths, path);
        }
    for (size_t i = 0; i < paths.count; i++)
        if (registry_load(paths.items[i], why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    return registry_validate(why);
}

static int dispatch(const arguments *given) {
    reason why;
    if (given->version) {
        printf("assay %s%s (%s)\n", *this_build.commit ? this_build.commit : "of no known commit",
               this_build.dirty ? ", modified" : "", this_build.compiler);
        return EXIT_FINE;
    }
    if (given->help || given->command == COMMAND_NONE) {
        help_print(given->help ? stdout : stderr, given->command);
        return given->help ? EXIT_FINE : EXIT_USAGE;
    }
    if (load_libraries(given, &why) != STATUS_OK)
        return complain(why.text);
    if (given->command == COMMAND_LIST)
        return command_list(given);
    if (given->command == COMMAND_COMPARE)
        return command_compare(given);
    if (given->command == COMMAND_REPORT)
        return command_report(given);
    if (given->command == COMMAND_DOCTOR)
        return command_doctor();

    if (!given->allow_stale && build_check_fresh(&why) != STATUS_OK)
        return complain(why.text);
    if (given->command == COMMAND_PROVE)
        return command_prove(given);
    if (given->command == COMMAND_VERIFY)
        return command_verify(given);
    if (given->command == COMMAND_UNSAFE_SETUP)
        return command_unsafe_setup(given);
    if (preloads_check_own(&why) != STATUS_OK)
        return complain(why.text);
    interrupt_catch();
    pause_watch();
    obstacle_watch();
    if (given->command == COMMAND_SCOREBOARD)
        return command_scoreboard(given);
    if (given->command == COMMAND_ABLATE)
        return command_ablate(given);
    if (given->command == COMMAND_TRIAGE)
        return command_triage(given);
    if (given->command == COMMAND_CMD)
        return command_cmd(given);
    if (given->command == COMMAND_CALIBRATE)
        return command_calibrate(given);
    if (given->command == COMMAND_RECORD)
        return command_record(given);
    if (given->command == COMMAND_FUZZ)
        return command_fuzz(given);
    if (given->under)
        return command_alone(given);
    return command_measure(given, given->command == COMMAND_RUN     ? MEASURE_TIME
                                  : given->command == COMMAND_CHECK ? MEASURE_NOTHING
                                                                    : MEASURE_COUNTS);
}

int main(int count, char **words) {
    if (count > 1 && strcmp(words[1], WORKER_COMMAND) == 0)
        return job_serve(words);
    if (count > 1 && strcmp(words[1], "__complete") == 0)
        return command_complete(count - 2, words + 2);
    if (count > 1 && strcmp(words[1], "__manual") == 0)
        return help_print_manual(stdout);

    // If one of the standard descriptors is closed, a later file must not take its number.
    int spare;
    while ((spare = open("/dev/null", O_RDWR)) >= 0 && spare <= STDERR_FILENO) {
    }
    close(spare);

    arguments given;
    reason why;
    int exit_status = arguments_parse(&given, count, words, &why) == STATUS_OK ? dispatch(&given)
                                                                               : complain(why.text);
    if (fflush(stdout) != 0 && errno != EPIPE)
        exit_status = complain(text_format("cannot write the output: %s", strerror(errno)));
    interrupt_reraise();
    return exit_status;
}
