#include "cli/session.h"
#include "os/progress.h"
#include "study/calibration.h"

#define USUAL_CASE "alloc/fixed"

static int64_t trials = 20;
static text_list names, kinds;

static status check_words(const text_list *chosen, const char *words, const char *noun,
                          reason *why) {
    text_list valid = text_split(words, '|');
    for (size_t i = 0; i < chosen->count; i++)
        if (!text_list_has(&valid, chosen->items[i]))
            return FAIL(why, STATUS_BAD_INPUT, "there is no %s '%s'; %s", noun, chosen->items[i],
                        text_suggest(chosen->items[i], &valid));
    return STATUS_OK;
}

static status choose_workloads(calibration *asked, reason *why) {
    request *own = &given.asked;
    bool has_own_case = own->pattern || own->variants.count > 0 || own->sets.count > 0;
    if (has_own_case && names.count > 0)
        return FAIL(why, STATUS_BAD_INPUT, "choose either a case or --workloads");
    text_list chosen = names.count ? names : text_split(WORKLOAD_WORDS, '|');
    workload *made = arena_alloc(chosen.count, sizeof *made);
    asked->workloads = made;
    if (has_own_case) {
        own->pattern = own->pattern ?: USUAL_CASE;
        asked->workload_count = 1;
        return workload_of_case(made, own, why);
    }
    for (size_t i = 0; i < chosen.count; i++) {
        status outcome =
            workload_of_name(&made[asked->workload_count], chosen.items[i], &own->options, why);
        if (outcome == STATUS_OK)
            asked->workload_count++;
        else if (outcome == STATUS_UNAVAILABLE && names.count == 0)
            notify(text_format("the workload '%s' is skipped: %s", chosen.items[i], why->text));
        else
            return STATUS_BAD_INPUT;
    }
    return STATUS_OK;
}

static int run(const text_list *operands) {
    (void)operands;
    reason why;
    calibration asked = {.kinds = kinds, .trials = (size_t)trials};
    given.asked.options.kind = RUN_TIME;
    if (check_words(&names, WORKLOAD_WORDS, "workload", &why) != STATUS_OK ||
        check_words(&kinds, TRIAL_KIND_WORDS, "kind of trial", &why) != STATUS_OK ||
        choose_workloads(&asked, &why) != STATUS_OK)
        return complain(why.text);
    session work;
    status outcome = session_open(&work, &asked.workloads->model, &why);
    if (outcome == STATUS_OK)
        outcome = calibration_run(&asked, work.shared, &work.listener, &why);
    return session_close(&work, outcome, &why);
}

const command calibrate_command = {
    .name = "calibrate",
    .usage = "[CASE]",
    .help = "how often verdicts are wrong on this machine",
    .example = "assay calibrate --trials 2\n"
               "assay calibrate lc/sha256 --variants vec --kinds identical,2% --time 10",
    .run = run,
    .operands_max = 1,
    .flags = MEASURES | TAKES_CASE,
    .options =
        (const option[]){
            {"--workloads", "A,B,...", "in place of a case: some of assay's own (all)",
             OPTION_COMMAS, &names, .words = WORKLOAD_WORDS},
            {"--kinds", "A,B,...", "of trial: identical, 2%, 1% or lumps (all that suit)",
             OPTION_COMMAS, &kinds, .words = TRIAL_KIND_WORDS},
            VARIANTS_OPTION("NAME", "to race against itself (the case's first)"),
            SET_OPTION("a parameter; repeats"),
            TIME_OPTION("for each trial (2, or 10 to find 2% in a large workload)"),
            {"--trials", "N", "of each planted kind, and thrice that of identical code (20)",
             OPTION_WHOLE, &trials, 1, 1000000},
            MARGIN_OPTION,
            LOAD_OPTION,
            RESULT_OPTIONS,
            {0}},
};
