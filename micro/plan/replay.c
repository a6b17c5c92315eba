#include "plan/replay.h"

#include <inttypes.h>

char *replay_command(const plan *whole, const case_plan *one, run_kind kind, const char *variants) {
    static const char *const verbs[] = {
        [RUN_CHECK] = "check", [RUN_TIME] = "run", [RUN_PROBES] = "cachegrind"};
    const run_options *asked = &whole->options;
    bool timed = kind == RUN_TIME;
    char *command = text_format("%s %s %s --variants %s", text_shell_word(asked->program),
                                verbs[kind], one->declared->name, text_shell_word(variants));
    for (const setting *param = one->params.items; param < one->params.items + one->params.count;
         param++)
        command =
            text_format("%s --set %s=%s", command, param->name, text_shell_word(param->value));
    command = text_format("%s --seed %" PRIu64, command, asked->seed);
    if (asked->count > 0)
        command = text_format("%s --count %" PRIu64, command, asked->count);
    if ((kind == RUN_CHECK || (timed && one->declared->is_suite)) && asked->is_quick)
        command = text_format("%s --quick", command);
    if (timed && plan_extra_seconds(whole, one) == 0)
        command = text_format("%s --time %.3g", command, plan_seconds(whole, one));
    if (timed && asked->margin > 0)
        command = text_format("%s --margin %g", command, 100 * asked->margin);
    if (timed && asked->counters)
        command = text_format(
            "%s --counters%s", command,
            *asked->counters ? text_format("=%s", text_shell_word(asked->counters)) : "");
    if (timed && asked->profile)
        command = text_format("%s --profile", command);
    if (asked->timeout_seconds > 0)
        command = text_format("%s --timeout %g", command, asked->timeout_seconds);
    if (asked->cpus)
        command = text_format("%s --cpus %s", command, asked->cpus);
    if (one->library)
        command = text_format("%s --load %s", command,
                              text_shell_word(path_as_given(one->library->path)));
    if (timed && asked->cachegrind)
        command = text_format("%s --cachegrind", command);
    if (kind != RUN_CHECK && asked->cachegrind && asked->cache)
        command = text_format("%s --cache %s", command, asked->cache);
    return command;
}

const char *replay_of_case(const plan *whole, const case_plan *one) {
    text_list names = {0};
    for (size_t i = 0; i < one->variant_count; i++)
        text_list_add(&names, one->variants[i].name);
    return one->stage ? whole->options.line
                      : replay_command(whole, one, whole->options.kind, text_join(&names, ","));
}
