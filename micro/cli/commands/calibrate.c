#include "cli/session.h"
#include "study/calibration.h"

#define USUAL_CASE "alloc/fixed"

static int64_t trials = 100;

static int run(const text_list *operands) {
    plan model;
    reason why;
    given.asked.pattern = operands->count ? operands->items[0] : USUAL_CASE;
    given.asked.options.kind = RUN_TIME;
    if (plan_make(&model, &given.asked, &why) != STATUS_OK)
        return complain(why.text);
    if (model.case_count > 1 || given.asked.variants.count > 1)
        return complain("calibrate takes one case, one value for each parameter and one variant");
    if (model.cases->declared->has_reset)
        return complain(text_format(
            "%s runs one iteration a batch, so no work can be planted in it; try " USUAL_CASE,
            model.cases->declared->name));
    session work;
    status outcome = session_open(&work, &model, &why);
    if (outcome == STATUS_OK)
        outcome = calibration_run(&model, (size_t)trials, work.shared, &work.listener, &why);
    return session_close(&work, outcome, &why);
}

const command calibrate_command = {
    .name = "calibrate",
    .usage = "[CASE]",
    .help = "how often verdicts are wrong on this machine",
    .example = "assay calibrate --trials 10",
    .run = run,
    .operands_max = 1,
    .flags = MEASURES | TAKES_CASE,
    .options =
        (const option[]){VARIANTS_OPTION("NAME", "to race against itself (the case's first)"),
                         SET_OPTION("a parameter; repeats"),
                         TIME_OPTION("for each trial (2, and 5 for the planted 1%)"),
                         {"--trials", "N",
                          "of each planted kind, and thrice that of identical code (100)",
                          OPTION_WHOLE, &trials, 1, 1000000},
                         MARGIN_OPTION,
                         LOAD_OPTION,
                         RESULT_OPTIONS,
                         {0}},
};
