// Which switches an ablation varies, and the variant for each combination of them.
#include <string.h>

#include "process/shell.h"
#include "study/ablation_run.h"

// NULL for a library's variable that is not set.
static const char *value_in(const variant_plan *one, const char *name) {
    const char *given = settings_get(&one->switches, name);
    const assay_option *option = option_find(one->declared ? one->declared->switches : NULL, name);
    return given || !option ? given : option->fallback;
}

static bool same_value(const variant_plan *one, const char *name, const char *a, const char *b) {
    int64_t x, y;
    if (a && b && !variant_passes_on(one, name) && option_number(&x, a) && option_number(&y, b))
        return x == y;
    return a && b ? strcmp(a, b) == 0 : a == b;
}

status ablation_of_variants(ablation_subject *subject, const plan *model, reason *why) {
    const variant_plan *before = &model->cases->variants[0], *after = &model->cases->variants[1];
    *subject = (ablation_subject){model};
    subject->stem = text_split(before->name, ':').items[0];
    const char *other = text_split(after->name, ':').items[0];
    if (strcmp(subject->stem, other) != 0)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s and %s are different implementations, with no switches between them; "
                    "`assay run` compares those",
                    subject->stem, other);
    text_list names = {0};
    for (size_t i = 0; i < after->switches.count; i++)
        text_list_add_new(&names, after->switches.items[i].name);
    for (size_t i = 0; i < before->switches.count; i++)
        text_list_add_new(&names, before->switches.items[i].name);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *old = value_in(before, name),
                   *new = value_in(after, name);
        if (same_value(before, name, old, new))
            subject->stem = text_format("%s:%s=%s", subject->stem, name, old);
        else if (subject->found.count == ABLATED_MAX)
            return FAIL(why, STATUS_BAD_INPUT, "at most %d switches may differ", ABLATED_MAX);
        else
            subject->found.switches[subject->found.count++] = (ablated_switch){name, old, new};
    }
    if (subject->found.count == 0)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s and %s differ in no switch; `assay list %s` shows the defaults",
                    before->name, after->name, subject->model->cases->declared->name);
    return STATUS_OK;
}

static status add_variable(ablation *found, const char *name, const char *before, const char *after,
                           reason *why) {
    if (!shell_is_variable(name))
        return FAIL(why, STATUS_BAD_INPUT, "'%s' is not the name of an environment variable", name);
    if (strcmp(before, after) == 0)
        return FAIL(why, STATUS_BAD_INPUT, "%s is the same before and after", name);
    for (size_t i = 0; i < found->count; i++)
        if (strcmp(found->switches[i].name, name) == 0)
            return FAIL(why, STATUS_BAD_INPUT, "%s is ablated twice", name);
    if (found->count == ABLATED_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "at most %d variables can be ablated", ABLATED_MAX);
    found->switches[found->count++] =
        (ablated_switch){name, *before ? before : NULL, *after ? after : NULL};
    return STATUS_OK;
}

static status read_variables(ablation *found, const char *written, reason *why) {
    const char *equals = strchr(written, '=');
    text_list parts = text_split(equals ? equals + 1 : written, ',');
    if (equals && parts.count != 2)
        return FAIL(why, STATUS_BAD_INPUT, "--ablate takes NAME=BEFORE,AFTER, not '%s'", written);
    if (equals)
        return add_variable(found, text_split(written, '=').items[0], parts.items[0],
                            parts.items[1], why);
    for (size_t i = 0; i < parts.count; i++)
        if (add_variable(found, parts.items[i], "0", "1", why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    return STATUS_OK;
}

status ablation_of_variables(ablation_subject *subject, const plan *model, const text_list *written,
                             reason *why) {
    *subject = (ablation_subject){model, model->cases->variants->command};
    for (size_t i = 0; i < written->count; i++)
        if (read_variables(&subject->found, written->items[i], why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    return STATUS_OK;
}

status ablation_variant(variant_plan *made, const ablation_subject *subject, combination chosen,
                        reason *why) {
    text_list environment = {0}, shown = {0};
    const char *written = subject->stem;
    for (size_t i = 0; i < subject->found.count; i++) {
        const ablated_switch *part = &subject->found.switches[i];
        const char *value = chosen >> i & 1 ? part->after : part->before;
        const char *assignment = value ? text_format("%s=%s", part->name, value) : part->name;
        text_list_add(&environment, assignment);
        text_list_add(&shown,
                      text_format("%s=%s", part->name, value ? text_shell_word(value) : ""));
        written = value ? text_format("%s:%s", written, assignment) : written;
    }
    if (!plan_has_programs(subject->model))
        return variant_read(made, subject->model->cases->declared, written, why);
    *made = (variant_plan){text_join(&shown, " "), subject->stem, environment};
    return STATUS_OK;
}
