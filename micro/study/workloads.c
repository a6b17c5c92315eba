#include "study/workloads.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "worker/mailbox.h"

enum { BUILDS = 4 };

static const struct {
    const char *name, *pattern, *variant, *set;
} own_cases[] = {
    {"loop", "alloc/fixed", "system"},
    // Every batch faults its outputs in anew.
    {"memory", "lc/sha256", "arena", "blocks=4"},
    {"threads", "prover/ntt", "cpu"},
};

status workload_of_case(workload *made, const request *asked, reason *why) {
    *made = (workload){.is_small_loop = true};
    if (plan_make(&made->model, asked, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (made->model.case_count > 1 || asked->variants.count > 1)
        return FAIL(why, STATUS_BAD_INPUT,
                    "calibrate takes one case, one value for each parameter and one variant");
    plan all = made->model;
    plan_derive(&made->model, &all, all.cases->variants, 1);
    return STATUS_OK;
}

static status plan_builds(plan *made, const char *name, request *asked, reason *why) {
    bool are_objects = strcmp(name, "objects") == 0;
    if (are_objects && !getenv("CC") && !find_program("cc"))
        return FAIL(why, STATUS_UNAVAILABLE, "there is no cc to link them with");
    for (int i = 0; i < BUILDS; i++)
        text_list_add(&asked->variants,
                      beside_executable(
                          text_format("calibration/%s%d.%s", name, i, are_objects ? "o" : "so")));
    text_list library = {0};
    text_list_add(&library, asked->variants.items[0]);
    asked->pattern = "calibration/words";
    if (access(library.items[0], R_OK) != 0)
        return FAIL(why, STATUS_UNAVAILABLE, "there is no %s", library.items[0]);
    if (!catalog_find(asked->pattern) &&
        catalog_load(beside_executable(WORKER_PROGRAM), &library, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    return plan_make(made, asked, why);
}

static plan plan_program(const run_options *options) {
    text_list command = {0};
    text_list_add(&command, "gzip -n");
    const program_options programs = {.input = beside_executable("libslab.so"),
                                      .warm_ups = -1,
                                      .stream_mib = STREAM_MIB_FALLBACK};
    return plan_of_programs(options, &programs, &command);
}

status workload_of_name(workload *made, const char *name, const run_options *options, reason *why) {
    *made = (workload){name, .is_small_loop = strcmp(name, "loop") == 0};
    request asked = {*options};
    for (size_t i = 0; i < COUNT_OF(own_cases); i++) {
        if (strcmp(name, own_cases[i].name) != 0)
            continue;
        asked.pattern = own_cases[i].pattern;
        text_list_add(&asked.variants, own_cases[i].variant);
        if (own_cases[i].set)
            text_list_add(&asked.sets, own_cases[i].set);
        return plan_make(&made->model, &asked, why);
    }
    if (strcmp(name, "program") != 0)
        return plan_builds(&made->model, name, &asked, why);
    made->model = plan_program(options);
    return STATUS_OK;
}
