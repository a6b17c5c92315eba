// Races a variant against itself, with and without planted slowdowns, and counts the verdicts.
#include <math.h>

#include "cli/session.h"
#include "harness/progress.h"
#include "report/results.h"
#include "report/table.h"

#define USUAL_CASE "alloc/fixed"
enum { USUAL_TRIALS = 100 };
static const double RATE_CONFIDENCE = 0.95;

typedef enum { IDENTICAL, TWO_PERCENT, ONE_PERCENT, LUMPS, KINDS } kind;

static const struct {
    const char *name;
    handicap planted;
    double seconds;
} kinds[KINDS] = {
    [IDENTICAL] = {"identical", {0}, 2},
    [TWO_PERCENT] = {"2%", {0.02}, 2},
    [ONE_PERCENT] = {"1%", {0.01}, 5},
    [LUMPS] = {"lumps", {0.1, 1e-3}, 2},
};

// The kinds take turns, so that each meets the machine in every mood.
static const kind cycle[] = {IDENTICAL, TWO_PERCENT, IDENTICAL, ONE_PERCENT, IDENTICAL, LUMPS};

static const struct {
    const char *text;
    kind of;
    unsigned verdicts; // as bits
    double target;
    bool at_most;
} rates[] = {
    {"identical code called faster or slower", IDENTICAL, 1 << VERDICT_FASTER | 1 << VERDICT_SLOWER,
     0.01, true},
    {"identical code called same", IDENTICAL, 1 << VERDICT_SAME, 0.75},
    {"a planted 2% found", TWO_PERCENT, 1 << VERDICT_SLOWER, 0.95},
    {"a planted 1% found", ONE_PERCENT, 1 << VERDICT_SLOWER, 0.9},
    {"10% more work in rare lumps found", LUMPS, 1 << VERDICT_SLOWER, 0.95},
};

typedef struct {
    size_t trials, verdicts[VERDICT_UNSURE + 1];
} outcomes;

static double seconds_of(const request *asked, kind which) {
    return asked->seconds > 0 ? asked->seconds : kinds[which].seconds;
}

static size_t hits_of(const outcomes *seen, unsigned verdicts) {
    size_t hits = 0;
    for (verdict judged = VERDICT_FASTER; judged <= VERDICT_UNSURE; judged++)
        hits += verdicts >> judged & 1 ? seen->verdicts[judged] : 0;
    return hits;
}

static void print_rates(FILE *out, const request *asked, const outcomes *seen) {
    grid table = {"lrrlll", text_split("outcome,within,trials,rate [95% interval],target,", ',')};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        const outcomes *own = &seen[rates[i].of];
        if (own->trials == 0)
            continue;
        size_t hits = hits_of(own, rates[i].verdicts);
        interval rate = stats_rate(hits, own->trials, RATE_CONFIDENCE);
        bool met = rates[i].at_most ? rate.value <= rates[i].target : rate.value >= rates[i].target;
        grid_add(&table, "%s", rates[i].text);
        grid_add(&table, "%g s", seconds_of(asked, rates[i].of));
        grid_add(&table, "%zu of %zu", hits, own->trials);
        grid_add(&table, "%.1f%% [%.1f, %.1f]", 100 * rate.value, 100 * rate.low, 100 * rate.high);
        grid_add(&table, "at %s %g%%", rates[i].at_most ? "most" : "least", 100 * rates[i].target);
        grid_add(&table, "%s", met ? "met" : "missed");
    }
    grid_print(out, &table);
}

static void record(session *sitting, const trial *model, const outcomes *seen) {
    json_t *rows = json_array();
    for (kind which = 0; which < KINDS; which++) {
        json_t *row =
            json_pack("{sssfsI}", "planted", kinds[which].name, "seconds",
                      seconds_of(model->asked, which), "trials", (json_int_t)seen[which].trials);
        for (verdict judged = VERDICT_FASTER; judged <= VERDICT_UNSURE; judged++)
            json_object_set_new(row, verdict_name(judged),
                                json_integer((json_int_t)seen[which].verdicts[judged]));
        json_array_append_new(rows, row);
    }
    json_t *calibration = json_pack("{so}", "kinds", rows);
    set_text(calibration, "case", trial_title(model));
    set_text(calibration, "variant", model->contenders[0].name);
    json_object_set_new(sitting->results, "calibration", calibration);
    session_save(sitting);
}

static status plan_model(plan *made, request *asked, reason *why) {
    asked->pattern = asked->pattern ? asked->pattern : USUAL_CASE;
    if (plan_make(made, asked, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (made->count > 1 || asked->variants.count > 1)
        return FAIL(why, STATUS_BAD_INPUT,
                    "calibrate takes one case, one value for each parameter and one variant");
    if (made->trials->declared->reset)
        return FAIL(
            why, STATUS_BAD_INPUT,
            "%s runs one iteration a batch, so no work can be planted in it; try " USUAL_CASE,
            made->trials->declared->name);
    return STATUS_OK;
}

// False if the session should end.
static bool try_once(session *sitting, const trial *model, kind which, outcomes *seen) {
    contender twins[] = {model->contenders[0], model->contenders[0]};
    twins[1].planted = kinds[which].planted;
    trial run = *model;
    run.contenders = twins;
    run.contender_count = COUNT_OF(twins);
    run.seconds = seconds_of(model->asked, which);
    progress_next_trial(kinds[which].name);
    if (!session_conduct(sitting, &run))
        return false;
    if (twins[0].verdict != VERDICT_BASELINE || twins[1].gate != GATE_PASS) {
        session_record(sitting, &run);
        session_show(sitting, &run);
        return false;
    }
    sitting->measured = true;
    seen->trials++;
    seen->verdicts[twins[1].verdict]++;
    return true;
}

int command_calibrate(const arguments *given) {
    request asked = given->asked;
    plan made;
    session sitting;
    reason why;
    if (plan_model(&made, &asked, &why) != STATUS_OK ||
        session_open(&sitting, given, MEASURE_TIME, made.warnings, &why) != STATUS_OK)
        return complain(why.text);
    size_t length = COUNT_OF(cycle),
           count = length * (given->trials ? given->trials : USUAL_TRIALS);
    double each = 0;
    for (size_t i = 0; i < length; i++)
        each += seconds_of(&asked, cycle[i]) / (double)length;
    fprintf(stderr, "%zu trials take about %.0f min. Ctrl-C gives the rates so far.\n", count,
            ceil(each * (double)count / 60));
    progress_plan(count, each);
    outcomes seen[KINDS] = {0};
    for (size_t i = 0; i < count; i++) {
        kind which = cycle[i % length];
        if (!try_once(&sitting, made.trials, which, &seen[which]))
            break;
        record(&sitting, made.trials, seen);
    }
    if (seen[IDENTICAL].trials > 0) {
        fprintf(sitting.out, "%s, %s against itself\n", trial_title(made.trials),
                text_printable(made.trials->contenders[0].name));
        print_rates(sitting.out, &asked, seen);
    }
    return session_close(&sitting);
}
