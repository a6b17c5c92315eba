// --under, for the commands that run cases.
#include "harness/alone.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>

#include "cli/commands.h"
#include "harness/process.h"

int attached_status(int wait_status) {
    enum { NOT_RUNNABLE = 126, NOT_FOUND = 127 };
    if (wait_status == 0)
        return EXIT_FINE;
    complain(text_format("it %s", process_describe_end(wait_status)));
    int code = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 0;
    return code == NOT_RUNNABLE || code == NOT_FOUND ? EXIT_USAGE : EXIT_FAILED;
}

int run_attached(process_spec spec, const arguments *given) {
    if (given->input && strcmp(given->input, "-") != 0 && !freopen(given->input, "r", stdin))
        return complain(text_format("cannot read %s: %s", given->input, strerror(errno)));
    return attached_status(process_run_attached(spec, given->under));
}

int command_alone(const arguments *given) {
    plan made;
    reason why;
    if (given->json)
        return complain("--under measures nothing, so it has no --json");
    if (plan_make(&made, &given->asked, &why) != STATUS_OK)
        return complain(why.text);
    trial *run = made.trials;
    if (made.count > 1 || run->contender_count > 1)
        return complain("--under runs one worker: name one case, one variant, and one value for "
                        "each parameter");
    contender *one = run->contenders;
    int wait_status = worker_run_alone(run, one, given->under,
                                       given->command == COMMAND_RUN ? trial_seconds(run) : 0);
    if (one->gate == GATE_PASS)
        return attached_status(wait_status);
    complain(one->reason);
    return one->gate == GATE_FAIL && !run->refused ? EXIT_FAILED : EXIT_USAGE;
}
