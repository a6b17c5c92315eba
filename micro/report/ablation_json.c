#include <math.h>

#include "report/ablation.h"
#include "report/results.h"

// A phase is named only if it accounts for this much of the change.
static const double PHASE_SHARE_MIN = 0.3;
// And a count only if it changed by this factor.
static const double COUNT_CHANGE_MIN = 1.1;

static json_t *movement(const char *name, double from, double to) {
    json_t *moved = json_pack("{sfsf}", "from", from, "to", to);
    set_text(moved, "name", name);
    return moved;
}

static json_t *phase_that_moved(const contender *one) {
    figures ours = one->phases, theirs = one->rival_phases;
    for (size_t i = 0; i < theirs.count; i++)
        figures_at(&ours, theirs.items[i].name);
    double change = (one->ratio.value - 1) * one->rival_ns, most = PHASE_SHARE_MIN;
    json_t *moved = NULL;
    for (size_t i = 0; i < ours.count; i++) {
        const double *before = figures_at(&theirs, ours.items[i].name);
        if (before && (ours.items[i].value - *before) / change > most) {
            most = (ours.items[i].value - *before) / change;
            json_decref(moved);
            moved = movement(ours.items[i].name, *before, ours.items[i].value);
        }
    }
    return moved;
}

// Time itself explains nothing, and nor does an event too rare to have cost the difference.
static json_t *count_that_moved(const contender *one, const contender *rival) {
    static const double EVENT_NS_MAX = 2000;
    double change = (one->ratio.value - 1) * one->rival_ns, most = log(COUNT_CHANGE_MIN);
    text_list timelike = text_split("cycles ipc cpu_ns context_switches", ' ');
    json_t *moved = NULL;
    for (const event_count *now = one->counts.items; now < one->counts.items + one->counts.count;
         now++) {
        const event_count *before = counts_find(&rival->counts, now->name);
        if (!before || text_list_has(&timelike, now->name) ||
            (now->value - before->value) * EVENT_NS_MAX / change < PHASE_SHARE_MIN)
            continue;
        double size = fabs(log(now->value) - log(before->value));
        if (size > most) {
            most = size;
            json_decref(moved);
            moved = movement(now->name, before->value, now->value);
        }
    }
    return moved;
}

static json_t *effect_of(const contender *one, const contender *rival) {
    if (!one)
        return NULL;
    json_t *effect = json_object();
    set_text(effect, "variant", one->name);
    set_text(effect, "gate", gate_name(one->gate));
    if (contender_is_judged(one))
        set_judgement(effect, one);
    if (rival && contender_differs(one)) {
        json_object_set_new(effect, "phase", phase_that_moved(one));
        json_object_set_new(effect, "count", count_that_moved(one, rival));
    }
    return effect;
}

static json_t *switches_of(const ablation *study) {
    size_t places[ABLATED_MAX];
    ablation_rank(study, places);
    json_t *rows = json_array();
    for (size_t i = 0; i < study->count; i++) {
        const ablated_switch *one = &study->switches[places[i]];
        json_array_append_new(rows, json_pack("{sososososo*sb}", "name", text_or_null(one->name),
                                              "before", text_or_null(one->before), "after",
                                              text_or_null(one->after), "added",
                                              effect_of(one->added, study->before), "removed",
                                              effect_of(one->removed, study->after_as_baseline),
                                              "interacts", one->interacts));
    }
    return rows;
}

static json_t *pairs_of(const ablation *study) {
    json_t *rows = json_array();
    for (const switch_pair *pair = study->pairs; pair < study->pairs + study->pair_count; pair++)
        json_array_append_new(rows, json_pack("{s[oo]sososb}", "switches",
                                              text_or_null(study->switches[pair->first].name),
                                              text_or_null(study->switches[pair->second].name),
                                              "together", effect_of(pair->together, study->before),
                                              "expected", interval_json(pair->expected),
                                              "interacts", pair->interacts));
    return rows;
}

// The rival raced against the best, and this is the best against the rival.
static json_t *inverse_effect(const contender *rival) {
    if (!contender_is_judged(rival))
        return NULL;
    contender best = *rival;
    best.ratio = ratio_inverse(rival->ratio);
    best.verdict = rival->verdict == VERDICT_FASTER   ? VERDICT_SLOWER
                   : rival->verdict == VERDICT_SLOWER ? VERDICT_FASTER
                                                      : rival->verdict;
    json_t *effect = json_object();
    set_judgement(effect, &best);
    return effect;
}

static json_t *best_of(const ablation *study) {
    if (!study->confirmation)
        return NULL;
    text_list reverted = {0};
    for (size_t i = 0; i < study->count; i++)
        if (!(study->best >> i & 1))
            text_list_add(&reverted, study->switches[i].name);
    return json_pack(
        "{sososbso*so*}", "variant", text_or_null(study->confirmation->contenders[0].name),
        "reverts", texts_of(&reverted), "confirmed", ablation_is_confirmed(study), "over_before",
        inverse_effect(study->before_again), "over_after", inverse_effect(study->after_again));
}

json_t *ablation_json(const ablation *study, const char *title) {
    return json_pack("{sososososo so*}", "case", text_or_null(title), "before",
                     effect_of(study->before, NULL), "after",
                     effect_of(study->after, study->before), "switches", switches_of(study),
                     "pairs", pairs_of(study), "best", best_of(study));
}
