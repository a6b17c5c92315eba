// `assay ablate`: the switches in which two variants of a case differ.
#include <string.h>

#include "cli/study.h"
#include "harness/contender.h"

#define FORM "write it as: assay ablate CASE --variants NAME:SWITCH=OLD,NAME:SWITCH=NEW"

static status enter_variant(const study *work, contender *one, combination chosen, reason *why) {
    const char *written = work->stem;
    for (size_t i = 0; i < work->found.count; i++) {
        const ablated_switch *part = &work->found.switches[i];
        const char *value = chosen >> i & 1 ? part->after : part->before;
        if (value)
            written = text_format("%s:%s=%s", written, part->name, value);
    }
    return contender_read(one, work->model.declared, written, why);
}

// NULL for a library's variable that is not set.
static const char *value_in(const contender *one, const char *name) {
    const char *given = settings_get(&one->switches, name);
    const assay_option *option = option_find(one->declared ? one->declared->switches : NULL, name);
    return given || !option ? given : option->fallback;
}

static bool same_value(const contender *one, const char *name, const char *a, const char *b) {
    int64_t x, y;
    if (a && b && !contender_passes_on(one, name) && option_number(&x, a) && option_number(&y, b))
        return x == y;
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static status find_switches(study *work, const contender *before, const contender *after,
                            reason *why) {
    work->stem = text_split(before->name, ':').items[0];
    const char *other = text_split(after->name, ':').items[0];
    if (strcmp(work->stem, other) != 0)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s and %s are different implementations, with no switches between them; "
                    "`assay run` compares those",
                    work->stem, other);
    text_list names = {0};
    for (size_t i = 0; i < after->switches.count; i++)
        text_list_add_new(&names, after->switches.items[i].name);
    for (size_t i = 0; i < before->switches.count; i++)
        text_list_add_new(&names, before->switches.items[i].name);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *old = value_in(before, name),
                   *new = value_in(after, name);
        if (same_value(before, name, old, new))
            work->stem = text_format("%s:%s=%s", work->stem, name, old);
        else if (work->found.count == ABLATED_MAX)
            return FAIL(why, STATUS_BAD_INPUT, "at most %d switches may differ", ABLATED_MAX);
        else
            work->found.switches[work->found.count++] = (ablated_switch){name, old, new};
    }
    if (work->found.count == 0)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s and %s differ in no switch; `assay list %s` shows the defaults",
                    before->name, after->name, work->model.declared->name);
    return STATUS_OK;
}

int command_ablate(const arguments *given) {
    if (!given->asked.pattern || given->asked.variants.count != 2)
        return complain("ablate takes one case and two variants; " FORM);
    plan made;
    reason why;
    if (plan_make(&made, &given->asked, &why) != STATUS_OK)
        return complain(why.text);
    if (made.count > 1 || made.trials->contender_count != 2)
        return complain("ablate takes one case that has both variants, and one value for each "
                        "parameter");
    study work = {.model = *made.trials, .enter = enter_variant};
    if (find_switches(&work, &made.trials->contenders[0], &made.trials->contenders[1], &why) !=
        STATUS_OK)
        return complain(why.text);
    return study_conduct(&work, given);
}
