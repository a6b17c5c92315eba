#include "study/ablation_run.h"

#include <math.h>

#include "base/numbers.h"
#include "os/progress.h"
#include "process/pause.h"

static const double SECONDS_A_PAIR = 2;
// The best meets BEFORE, AFTER and the fastest that was measured.
enum { CONFIRMING_PAIRS_MAX = 3 };

typedef struct {
    ablation_subject *subject;
    workspace *shared;
    const run_listener *listener;
    double seconds; // for all of it
    uint64_t start;
    size_t pairs, pairs_left, comparisons;
    const json_t *reference; // BEFORE, whose digest every combination must have
    status outcome;
    reason *why;
} ablating;

typedef struct {
    combination items[VARIANTS_MAX];
    size_t count;
} combination_list;

// Gives its place, which is an earlier one if it was there already.
static size_t list_add(combination_list *list, combination chosen) {
    size_t place = 0;
    while (place < list->count && list->items[place] != chosen)
        place++;
    list->items[place] = chosen;
    list->count += place == list->count;
    return place;
}

// Each of the others races the first. Gives the case, or NULL if the ablation should end.
static const json_t *run_stage(ablating *all, const char *name, const combination_list *list) {
    variant_plan *variants = arena_alloc(list->count, sizeof *variants);
    for (size_t i = 0; i < list->count && all->outcome == STATUS_OK; i++)
        all->outcome = ablation_variant(&variants[i], all->subject, list->items[i], all->why);
    size_t pairs = max_size(list->count - 1, 1);
    double left = all->seconds - pause_seconds_since(all->start);
    plan stage;
    case_plan *only = plan_derive(&stage, all->subject->model, variants, list->count);
    stage.comparisons = all->comparisons;
    only->stage = name;
    only->pairs = all->pairs;
    only->seconds = (double)pairs * fmax(left / (double)max_size(all->pairs_left, pairs),
                                         all->seconds / (double)all->pairs / 4);
    // Only the first stage is profiled, on time of its own.
    stage.options.profile &= !all->reference;
    all->seconds += stage.options.profile ? only->seconds : 0;
    if (*get_text(all->reference, "digest")) {
        only->expected_of = get_text(all->reference, "name");
        only->expected_digest = get_text(all->reference, "digest");
    }
    all->pairs_left -= min_size(pairs, all->pairs_left);
    json_t *result = NULL;
    if (all->outcome == STATUS_OK)
        all->outcome = run_plan(&result, &stage, all->shared, all->listener, all->why);
    return result_case(result, 0);
}

static const variant_result *variant_in(const json_t *entry, size_t place) {
    return variant_result_of(case_variant(entry, place));
}

// False also if BEFORE has no time, since nothing can then be compared with it.
static bool add_each(ablating *all) {
    ablation *found = &all->subject->found;
    combination_list list = {{0}, 1};
    size_t after = list_add(&list, ablation_all(found)), places[ABLATED_MAX] = {0};
    for (size_t i = 0; i < found->count; i++)
        places[i] = list_add(&list, (combination)1 << i);
    const json_t *entry = run_stage(all, "added", &list);
    if (!entry)
        return false;
    all->reference = case_variant(entry, 0);
    found->before = variant_in(entry, 0);
    found->after = variant_in(entry, after);
    for (size_t i = 0; i < found->count; i++)
        found->switches[i].added = variant_in(entry, places[i]);
    if (found->before->gate != GATE_PASS || get_flag(entry, "empty"))
        all->outcome =
            FAIL(all->why, STATUS_UNAVAILABLE,
                 "BEFORE could not be timed, so there is nothing to compare the switches with");
    return all->outcome == STATUS_OK;
}

static bool remove_each(ablating *all) {
    ablation *found = &all->subject->found;
    if (found->count == 1)
        return true;
    combination_list list = {{ablation_all(found)}, 1};
    for (size_t i = 0; i < found->count; i++)
        list_add(&list, ablation_all(found) ^ (combination)1 << i);
    const json_t *entry = run_stage(all, "removed", &list);
    if (!entry)
        return false;
    found->after_as_baseline = variant_in(entry, 0);
    for (size_t i = 0; i < found->count; i++)
        found->switches[i].removed = variant_in(entry, i + 1);
    return true;
}

static bool try_pairs(ablating *all) {
    ablation *found = &all->subject->found;
    ablation_find_suspects(found);
    if (found->pair_count == 0)
        return true;
    combination_list list = {{0}, 1};
    for (size_t i = 0; i < found->pair_count; i++)
        list_add(&list, pair_combination(&found->pairs[i]));
    all->pairs_left += found->pair_count;
    const json_t *entry = run_stage(all, "pairs", &list);
    if (!entry) {
        found->pair_count = 0;
        return false;
    }
    for (size_t i = 0; i < found->pair_count; i++)
        found->pairs[i].together = variant_in(entry, i + 1);
    ablation_judge_pairs(found);
    return true;
}

// Gives the combination that should be tried in its place, which is itself if it held.
static combination confirm(ablating *all, const char *stage, combination best) {
    ablation *found = &all->subject->found;
    combination_list list = {{best}, 1};
    size_t before = list_add(&list, 0);
    size_t after = found->after->gate == GATE_PASS ? list_add(&list, ablation_all(found)) : 0;
    size_t fastest = list_add(&list, ablation_measured_best(found));
    const json_t *entry = run_stage(all, stage, &list);
    if (!entry)
        return best;
    found->best = best;
    found->confirmation = entry;
    found->before_again = before ? variant_in(entry, before) : NULL;
    found->after_again = after ? variant_in(entry, after) : NULL;
    if (variant_in(entry, 0)->gate != GATE_PASS)
        return list.items[fastest];
    double least = 1;
    for (size_t i = 1; i < list.count; i++) {
        const variant_result *other = variant_in(entry, i);
        if (other->verdict == VERDICT_FASTER && other->ratio.value < least) {
            least = other->ratio.value;
            best = list.items[i];
        }
    }
    return best;
}

status ablation_run(ablation_subject *subject, workspace *shared, const run_listener *listener,
                    reason *why) {
    const plan *model = subject->model;
    ablation *found = &subject->found;
    size_t count = found->count, stages = count > 1 ? 3 : 2;
    size_t pairs = (count > 1 ? 2 * count + 1 : 1) + min_size(count, CONFIRMING_PAIRS_MAX);
    double seconds = model->options.seconds;
    ablating all = {
        subject,          shared, listener, seconds > 0 ? seconds : SECONDS_A_PAIR * (double)pairs,
        pause_clock_ns(), pairs,  pairs,    pairs + min_size(count * (count - 1) / 2, PAIRS_MAX),
        .why = why};
    found->margin = standard_for(all.comparisons, model->options.margin).margin;
    progress_plan(stages, all.seconds / (double)stages);
    if (!add_each(&all))
        return all.outcome;
    if (remove_each(&all) && try_pairs(&all)) {
        combination predicted = ablation_predict_best(found);
        combination winner = confirm(&all, "confirmation", predicted);
        if (winner != predicted)
            confirm(&all, "second confirmation", winner);
    }
    const char *title =
        plan_has_programs(model) ? subject->stem : case_title(case_entry(model->cases));
    run_tell(listener, shared, "ablation", ablation_section(found, title));
    return all.outcome;
}
