#include "harness/replay.h"

#include <inttypes.h>

char *replay_command(const trial *run, const char *verb, const char *variants, bool timed) {
    const request *asked = run->asked;
    char *command = text_format("%s %s %s --variants %s", text_shell_word(asked->program), verb,
                                run->declared->name, text_shell_word(variants));
    for (const setting *param = run->params.items; param < run->params.items + run->params.count;
         param++)
        command =
            text_format("%s --set %s=%s", command, param->name, text_shell_word(param->value));
    command = text_format("%s --seed %" PRIu64, command, asked->seed);
    if (asked->count > 0)
        command = text_format("%s --count %" PRIu64, command, asked->count);
    if (timed)
        command = text_format("%s --time %.3g", command, trial_seconds(run));
    if (timed && asked->margin > 0)
        command = text_format("%s --margin %g", command, 100 * asked->margin);
    if (timed && asked->counters)
        command = text_format(
            "%s --counters%s", command,
            *asked->counters ? text_format("=%s", text_shell_word(asked->counters)) : "");
    if (asked->timeout_seconds > 0)
        command = text_format("%s --timeout %g", command, asked->timeout_seconds);
    if (asked->cpus)
        command = text_format("%s --cpus %s", command, asked->cpus);
    if (run->library)
        command = text_format("%s --load %s", command, text_shell_word(run->library->path));
    return command;
}
