#include "cli/study.h"

#include <math.h>
#include <unistd.h>

#include "base/numbers.h"
#include "cli/session.h"
#include "harness/progress.h"
#include "os/pause.h"
#include "report/ablation.h"
#include "report/table.h"

static const double SECONDS_A_HEAT = 2;
// The best meets BEFORE, AFTER and the fastest that was measured.
enum { RIVALS_MAX = 3, STAGES_MAX = 5 };

typedef struct {
    study *work;
    session sitting;
    double seconds; // for all of it
    uint64_t start;
    size_t heats, heats_left;
    case_input input;
    trial stages[STAGES_MAX];
    size_t stage_count;
} campaign;

typedef struct {
    combination items[CONTENDERS_MAX];
    size_t count;
} line_up;

// Gives its place, which is an earlier one if it was there already.
static size_t line_up_add(line_up *entrants, combination chosen) {
    size_t place = 0;
    while (place < entrants->count && entrants->items[place] != chosen)
        place++;
    entrants->items[place] = chosen;
    entrants->count += place == entrants->count;
    return place;
}

// Each of the others races the first. Gives NULL if the ablation should end.
static trial *run_stage(campaign *all, const char *name, const line_up *entrants) {
    trial *run = &all->stages[all->stage_count++];
    *run = all->work->model;
    run->stage = name;
    run->in_heats = true;
    run->input = &all->input;
    run->contender_count = entrants->count;
    run->contenders = keep(entrants->count, sizeof *run->contenders);
    reason why;
    for (size_t i = 0; i < entrants->count; i++) {
        if (all->work->enter(all->work, &run->contenders[i], entrants->items[i], &why) !=
            STATUS_OK) {
            all->sitting.refused = true;
            complain(why.text);
            return NULL;
        }
    }
    size_t heats = max_size(entrants->count - 1, 1);
    double left = all->seconds - (double)(pause_clock_ns() - all->start) / 1e9;
    run->seconds = (double)heats * fmax(left / (double)max_size(all->heats_left, heats),
                                        all->seconds / (double)all->heats / 4);
    all->heats_left -= min_size(heats, all->heats_left);
    progress_next_trial(trial_title(run));
    if (!session_conduct(&all->sitting, run))
        return NULL;
    // --time is for the whole ablation, of which a heat gets only its share.
    for (size_t i = 0; i < run->contender_count; i++)
        run->contenders[i].settle_seconds *= (double)all->heats / (double)heats;
    session_record(&all->sitting, run);
    if (all->sitting.given->verbose)
        session_show(&all->sitting, run);
    else
        table_print_troubles(all->sitting.out, run);
    return run;
}

// False also if BEFORE has no time, since nothing can then be compared with it.
static bool add_each(campaign *all) {
    ablation *found = &all->work->found;
    line_up entrants = {{0}, 1};
    size_t after = line_up_add(&entrants, ablation_all(found)), places[ABLATED_MAX] = {0};
    for (size_t i = 0; i < found->count; i++)
        places[i] = line_up_add(&entrants, (combination)1 << i);
    const trial *run = run_stage(all, "added", &entrants);
    if (!run)
        return false;
    found->before = &run->contenders[0];
    found->after = &run->contenders[after];
    for (size_t i = 0; i < found->count; i++)
        found->switches[i].added = &run->contenders[places[i]];
    if (found->before->gate == GATE_PASS && !run->empty)
        return true;
    complain("BEFORE could not be timed, so there is nothing to compare the switches with");
    all->sitting.measured = false;
    return false;
}

static bool remove_each(campaign *all) {
    ablation *found = &all->work->found;
    if (found->count == 1)
        return true;
    line_up entrants = {{ablation_all(found)}, 1};
    for (size_t i = 0; i < found->count; i++)
        line_up_add(&entrants, ablation_all(found) ^ (combination)1 << i);
    const trial *run = run_stage(all, "removed", &entrants);
    if (!run)
        return false;
    found->after_as_baseline = &run->contenders[0];
    for (size_t i = 0; i < found->count; i++)
        found->switches[i].removed = &run->contenders[i + 1];
    return true;
}

static bool try_pairs(campaign *all) {
    ablation *found = &all->work->found;
    ablation_find_suspects(found);
    if (found->pair_count == 0)
        return true;
    line_up entrants = {{0}, 1};
    for (size_t i = 0; i < found->pair_count; i++)
        line_up_add(&entrants, pair_combination(&found->pairs[i]));
    all->heats_left += found->pair_count;
    const trial *run = run_stage(all, "pairs", &entrants);
    if (!run) {
        found->pair_count = 0;
        return false;
    }
    for (size_t i = 0; i < found->pair_count; i++)
        found->pairs[i].together = &run->contenders[i + 1];
    ablation_judge_pairs(found);
    return true;
}

// Gives the combination that should be tried in its place, which is itself if it held.
static combination confirm(campaign *all, const char *stage, combination best) {
    ablation *found = &all->work->found;
    line_up entrants = {{best}, 1};
    size_t before = line_up_add(&entrants, 0);
    size_t after =
        found->after->gate == GATE_PASS ? line_up_add(&entrants, ablation_all(found)) : 0;
    size_t fastest = line_up_add(&entrants, ablation_measured_best(found));
    const trial *run = run_stage(all, stage, &entrants);
    if (!run)
        return best;
    found->best = best;
    found->confirmation = run;
    found->before_again = before ? &run->contenders[before] : NULL;
    found->after_again = after ? &run->contenders[after] : NULL;
    if (run->contenders[0].gate != GATE_PASS)
        return entrants.items[fastest];
    double least = 1;
    for (size_t i = 1; i < run->contender_count; i++) {
        if (run->contenders[i].verdict == VERDICT_FASTER &&
            run->contenders[i].ratio.value < least) {
            least = run->contenders[i].ratio.value;
            best = entrants.items[i];
        }
    }
    return best;
}

static void conclude(campaign *all) {
    if (remove_each(all) && try_pairs(all)) {
        combination predicted = ablation_predict_best(&all->work->found);
        combination winner = confirm(all, "confirmation", predicted);
        if (winner != predicted)
            confirm(all, "second confirmation", winner);
    }
    const trial *model = &all->work->model;
    const char *title = model->commands ? all->work->stem : trial_title(model);
    json_t *summary = ablation_json(&all->work->found, title);
    json_object_set_new(all->sitting.results, "ablation", summary);
    ablation_print(all->sitting.out, summary);
}

int study_conduct(study *work, const arguments *given) {
    size_t count = work->found.count, singles = count > 1 ? 2 * count + 1 : 1;
    campaign *all = keep(1, sizeof *all);
    all->work = work;
    all->heats = all->heats_left = singles + min_size(count, RIVALS_MAX);
    all->seconds =
        given->asked.seconds > 0 ? given->asked.seconds : SECONDS_A_HEAT * (double)all->heats;
    work->model.comparisons = all->heats + min_size(count * (count - 1) / 2, PAIRS_MAX);
    work->found.margin = trial_standard(&work->model).margin;
    reason why;
    if (session_open(&all->sitting, given, MEASURE_TIME, (text_list){0}, &why) != STATUS_OK)
        return complain(why.text);
    size_t stages = count > 1 ? 3 : 2;
    progress_plan(stages, all->seconds / (double)stages);
    all->start = pause_clock_ns();
    if (add_each(all))
        conclude(all);
    if (all->input.descriptor)
        close(all->input.descriptor);
    // Combinations are expected to be slower; only AFTER's own verdict counts.
    all->sitting.slower = work->found.after && work->found.after->verdict == VERDICT_SLOWER;
    return session_close(&all->sitting);
}
