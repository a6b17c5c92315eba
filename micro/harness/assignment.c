#include "harness/assignment.h"

#include <ctype.h>
#include <stdio.h>

#include "harness/contender.h"

void assignment_write(mailbox *box, const trial *run, const contender *one) {
    const assay_variant *variant = one->declared;
    snprintf(box->case_name, sizeof box->case_name, "%s", run->declared->name);
    snprintf(box->variant, sizeof box->variant, "%s", variant ? variant->name : "");
    box->seed = run->asked->seed;
    box->params = run->params;
    box->switches = one->switches;
    if (one->preload)
        snprintf(box->preload, sizeof box->preload, "%s", one->preload->path);
    if (one->module || (variant && variant->module))
        snprintf(box->module, sizeof box->module, "%s",
                 one->module ? one->module->path : beside_executable(variant->module));
}

text_list assignment_environment(const contender *one) {
    text_list changes = {0};
    for (const setting *given = one->switches.items;
         given < one->switches.items + one->switches.count; given++)
        if (contender_passes_on(one, given->name))
            text_list_add(&changes, text_format("%s=%s", given->name, given->value));
    // Every declared switch is set, so that none is inherited unseen.
    const char *prefix = one->declared ? one->declared->env_prefix : NULL;
    for (const assay_option *option = prefix ? one->declared->switches : NULL;
         option && option->name; option++) {
        const char *given = settings_get(&one->switches, option->name);
        char *name = text_format("%s_%s", prefix, option->name);
        for (char *letter = name; *letter; letter++)
            *letter = (char)toupper((uint8_t)*letter);
        text_list_add(&changes, text_format("%s=%s", name, given ? given : option->fallback));
    }
    return changes;
}

process_spec assignment_process(const trial *run, const contender *one, const text_list *under) {
    // Through /proc a worker is this very program, even if the file has since been rebuilt.
    process_spec spec = {.program = under ? under->items[0] : "/proc/self/exe",
                         .environment = assignment_environment(one)};
    if (under)
        text_list_extend(&spec.arguments, under);
    text_list_add(&spec.arguments, executable_path());
    text_list_add(&spec.arguments, WORKER_COMMAND);
    if (contender_library(run, one))
        text_list_add(&spec.arguments, contender_library(run, one)->path);
    return spec;
}
