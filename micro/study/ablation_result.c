#include <math.h>

#include "study/ablation.h"

// A phase is named only if it accounts for this much of the change.
static const double PHASE_SHARE_MIN = 0.3;
// And a count only if it changed by this factor.
static const double COUNT_CHANGE_MIN = 1.1;

static json_t *movement(const char *name, double from, double to) {
    json_t *moved = json_pack("{sfsf}", "from", from, "to", to);
    set_text(moved, "name", name);
    return moved;
}

// In nanoseconds a unit.
static double change_of(const variant_result *one) {
    return get_number(one->fields, "ns_per_unit") * (1 - 1 / one->ratio.value);
}

static json_t *phase_that_moved(const variant_result *one) {
    json_t *ours = json_object_get(one->fields, "phases"),
           *theirs = json_object_get(one->fields, "baseline_phases"),
           *both = json_own(json_object());
    json_object_update(both, ours);
    json_object_update(both, theirs);
    double most = PHASE_SHARE_MIN;
    json_t *moved = NULL, *value;
    const char *name;
    json_object_foreach (both, name, value) {
        double before = json_number_value(json_object_get(theirs, name)),
               now = json_number_value(json_object_get(ours, name));
        if ((now - before) / change_of(one) > most) {
            most = (now - before) / change_of(one);
            json_decref(moved);
            moved = movement(name, before, now);
        }
    }
    return moved;
}

// Time itself explains nothing, and nor does an event too rare to have cost the difference.
static json_t *count_that_moved(const variant_result *one, const variant_result *baseline) {
    static const double EVENT_NS_MAX = 2000;
    double most = log(COUNT_CHANGE_MIN);
    text_list timelike = text_split("cycles ipc cpu_ns context_switches", ' ');
    json_t *moved = NULL, *value;
    const char *name;
    json_object_foreach (json_object_get(one->fields, "counts"), name, value) {
        double now = json_number_value(value),
               before = get_number(json_object_get(baseline->fields, "counts"), name);
        double size = fabs(log(now) - log(before));
        if (!text_list_has(&timelike, name) && size > most &&
            (now - before) * EVENT_NS_MAX / change_of(one) >= PHASE_SHARE_MIN) {
            most = size;
            json_decref(moved);
            moved = movement(name, before, now);
        }
    }
    return moved;
}

static json_t *judgement_of(const variant_result *one) {
    text_list keys =
        text_split("verdict ratio separate_build same_code too_few_runs settle_seconds", ' ');
    json_t *effect = json_object();
    for (size_t i = 0; i < keys.count && variant_is_judged(one); i++)
        json_object_set_new(effect, keys.items[i],
                            json_deep_copy(json_object_get(one->fields, keys.items[i])));
    return effect;
}

static json_t *effect_of(const variant_result *one, const variant_result *baseline) {
    if (!one)
        return NULL;
    json_t *effect = json_pack("{ss ss}", "variant", get_text(one->fields, "name"), "gate",
                               gate_name(one->gate));
    json_object_update_new(effect, judgement_of(one));
    if (baseline && variant_differs(one)) {
        json_object_set_new(effect, "phase", phase_that_moved(one));
        json_object_set_new(effect, "count", count_that_moved(one, baseline));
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

// The other raced against the best, and this is the best against the other.
static json_t *inverse_effect(const variant_result *other) {
    if (!variant_is_judged(other))
        return NULL;
    json_t *effect = judgement_of(other);
    json_object_update_new(json_object_get(effect, "ratio"),
                           interval_json(ratio_inverse(other->ratio)));
    if (variant_differs(other))
        set_text(effect, "verdict", other->verdict == VERDICT_FASTER ? "slower" : "faster");
    return effect;
}

static json_t *best_of(const ablation *study) {
    if (!study->confirmation)
        return NULL;
    text_list reverted = {0};
    for (size_t i = 0; i < study->count; i++)
        if (!(study->best >> i & 1))
            text_list_add(&reverted, study->switches[i].name);
    return json_pack("{sososbso*so*}", "variant",
                     text_or_null(get_text(case_variant(study->confirmation, 0), "name")),
                     "reverts", texts_of(&reverted), "confirmed", ablation_is_confirmed(study),
                     "over_before", inverse_effect(study->before_again), "over_after",
                     inverse_effect(study->after_again));
}

json_t *ablation_section(const ablation *study, const char *title) {
    return json_pack("{sososososo so*}", "case", text_or_null(title), "before",
                     effect_of(study->before, NULL), "after",
                     effect_of(study->after, study->before), "switches", switches_of(study),
                     "pairs", pairs_of(study), "best", best_of(study));
}
