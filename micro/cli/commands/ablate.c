#include "cli/cluster.h"
#include "cli/session.h"
#include "study/ablation_run.h"

static int run(const text_list *operands) {
    if (operands->count == 0 || given.asked.variants.count != 2)
        return complain("ablate takes one case and two variants; write it as: assay ablate CASE "
                        "--variants NAME:SWITCH=OLD,NAME:SWITCH=NEW");
    plan model;
    ablation_subject subject;
    reason why;
    given.asked.options.kind = RUN_TIME;
    if (plan_make(&model, &given.asked, &why) != STATUS_OK)
        return complain(why.text);
    // A cluster ablates at each choice of parameters.
    if ((model.case_count > 1 && !given.on) ||
        model.cases->declared != model.cases[model.case_count - 1].declared ||
        model.cases->variant_count != 2)
        return complain("ablate takes one case that has both variants, and one value for each "
                        "parameter");
    if (ablation_of_variants(&subject, &model, &why) != STATUS_OK)
        return complain(why.text);
    if (given.on)
        return cluster_run_plan(&model, true);
    session work;
    status outcome = session_open(&work, &model, &why);
    if (outcome == STATUS_OK)
        outcome = ablation_run(&subject, work.shared, &work.listener, &why);
    return session_close(&work, outcome, &why);
}

const command ablate_command = {
    .name = "ablate",
    .usage = "CASE --variants A,B",
    .help = "which switch made the difference",
    .example = "assay ablate alloc/random_mixed --variants slab,slab:cache=4:direct_refill=0",
    .run = run,
    .operands_max = 1,
    .flags = MEASURES | TAKES_CASE,
    .options =
        (const option[]){VARIANTS_OPTION("BEFORE,AFTER", "one NAME, with different switches"),
                         SET_OPTION("a parameter; repeats"),
                         TIME_OPTION("for all of it (about 2 a comparison)"),
                         MARGIN_OPTION,
                         PROFILE_OPTION,
                         COUNTERS_OPTION,
                         LOAD_OPTION,
                         STEP_TIMEOUT_OPTION,
                         VERBOSE_OPTION,
                         REPORT_OPTIONS,
                         RESULT_OPTIONS,
                         CLUSTER_OPTIONS,
                         RUN_FOLDER_OPTION,
                         {0}},
};
