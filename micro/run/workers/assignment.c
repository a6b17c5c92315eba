#include "run/workers/assignment.h"

#include <stdio.h>

#include "process/layouts.h"

void assignment_write(mailbox *box, const case_run *run, const variant_run *one) {
    const assay_variant *variant = one->planned->declared;
    snprintf(box->case_name, sizeof box->case_name, "%s", run->planned->declared->name);
    snprintf(box->variant, sizeof box->variant, "%s", variant ? variant->name : "");
    box->seed = run->whole->options.seed;
    box->params = run->planned->params;
    for (setting *param = box->params.items; param < box->params.items + box->params.count; param++)
        if (option_find(run->planned->declared->params, param->name)->kind == ASSAY_FILE)
            snprintf(param->value, sizeof param->value, "%s",
                     path_in_use(settings_get(&run->planned->params, param->name)));
    box->switches = one->planned->switches;
    if (one->planned->preload)
        snprintf(box->preload, sizeof box->preload, "%s", layout_path(one->planned->preload));
    if (one->planned->module || (variant && variant->module))
        snprintf(box->module, sizeof box->module, "%s",
                 one->planned->module ? layout_path(one->planned->module)
                                      : beside_executable(variant->module));
}

process_spec assignment_process(const case_run *run, const variant_run *one,
                                const text_list *under) {
    const char *host = variant_host(run, one);
    process_spec spec = {.program = under  ? under->items[0]
                                    : host ? host
                                           : catalog_worker_handle()};
    text_list_extend(&spec.environment, &one->planned->environment);
    if (under)
        text_list_extend(&spec.arguments, under);
    text_list words = catalog_worker_words(host, WORKER_SERVE);
    text_list_extend(&spec.arguments, &words);
    if (variant_library(run, one) && !host)
        text_list_add(&spec.arguments, layout_path(variant_library(run, one)));
    return spec;
}
