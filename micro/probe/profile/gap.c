#include "probe/profile/gap.h"

#include <math.h>
#include <string.h>

#include "probe/profile/lines.h"
#include "result/profile.h"

enum { ROWS_MAX = 100, ROWS_DETAILED = 5, STACKS_BYTES_MAX = 1 << 20 };
// A caller is named if this much of a change comes through it, beyond the scatter of its samples.
static const double CALLER_SHARE_MIN = 0.6, CALLER_DEVIATIONS = 2, CALLER_SAMPLES_MIN = 4;
// A count has changed if it is this many standard deviations apart, and by this factor.
static const double COUNT_DEVIATIONS = 5, COUNT_FACTOR = 1.1;

// One member's generations, with what turns the figures of each into parts of a whole.
typedef struct {
    const member_profile *member;
    const json_t *generations;
    size_t count;
    double *scales;
    json_t *parts; // their means
} composition;

// Generations weigh alike, so that a slow spell of the machine weighs nothing, unless rare stalls
// are the very thing that was judged.
static composition compose(const member_profile *member, bool by_phases, const json_t *fields) {
    const json_t *generations = by_phases ? member->phases : member->functions;
    size_t count = json_array_size(generations);
    composition made = {member, generations, count, arena_alloc(count, sizeof(double)),
                        tally_new()};
    bool on_totals = has_text(json_object_get(fields, "ratio"), "basis", "total");
    double mean_ns = 0;
    for (size_t i = 0; i < count; i++)
        mean_ns += tally_sum(json_array_get(generations, i)) / (double)count;
    for (size_t i = 0; i < count; i++) {
        json_t *tally = json_array_get(generations, i);
        made.scales[i] = 1 / fmax(on_totals ? mean_ns : tally_sum(tally), 1);
        tally_merge(made.parts, tally, made.scales[i] / (double)count);
    }
    return made;
}

// The many samples without a stack say how long a function took, and the few with one say for whom.
void gap_write_stacks(json_t *fields, const member_profile *own) {
    json_t *parts = compose(own, false, fields).parts;
    text_list functions = tally_ranked(parts);
    size_t bytes = 0;
    for (size_t i = 0; i < functions.count && tally_get(parts, functions.items[i]) > 0; i++) {
        const char *function = functions.items[i],
                   *alone = text_format(
                       "%s%s", profile_is_state(function) ? "" : PROFILE_NO_CALLERS ";", function);
        json_t *sampled = json_object_get(own->all.stacks, function),
               *kept = tally_within(tally_within(fields, "stacks"), function);
        double ns = tally_get(parts, function) * get_number(fields, "ns_per_unit"),
               samples = tally_sum(sampled);
        text_list stacks = tally_ranked(sampled);
        if (stacks.count == 0)
            tally_add(kept, alone, ns);
        for (size_t j = 0; j < stacks.count; j++) {
            bytes += strlen(stacks.items[j]);
            tally_add(kept, bytes < STACKS_BYTES_MAX ? stacks.items[j] : alone,
                      ns * tally_get(sampled, stacks.items[j]) / samples);
        }
    }
}

typedef struct {
    composition ours, theirs;
    size_t generations;
    interval ratio; // from the timed race
    double baseline_ns;
    bool repeated; // the sampled race shows a gap in the same direction
} comparison;

static double part_in(const composition *whole, size_t generation, const char *name) {
    return tally_get(json_array_get(whole->generations, generation), name) *
           whole->scales[generation];
}

// The mean over generations of `factor` times our part, less theirs.
static interval difference_in(const comparison *both, const char *name, double factor,
                              double confidence) {
    double count = (double)both->generations, sum = 0, squares = 0;
    for (size_t i = 0; i < both->generations; i++) {
        double difference =
            factor * part_in(&both->ours, i, name) - part_in(&both->theirs, i, name);
        sum += difference;
        squares += difference * difference;
    }
    double mean = sum / count, reach = stats_student_t(confidence, both->generations - 1) *
                                       sqrt(fmax(squares - sum * mean, 0) / (count * (count - 1)));
    return (interval){mean, mean - reach, mean + reach};
}

static double unit_time(const composition *whole, size_t generation) {
    return fmax(tally_sum(json_array_get(whole->generations, generation)), 1) /
           fmax(tally_sum(json_array_get(whole->member->units, generation)), 1);
}

static bool gap_is_repeated(const comparison *both) {
    double *logs = arena_alloc(both->generations, sizeof *logs);
    for (size_t i = 0; i < both->generations; i++)
        logs[i] = log(unit_time(&both->ours, i) / unit_time(&both->theirs, i));
    interval again = stats_centre(logs, both->generations, PROFILE_CONFIDENCE);
    return both->ratio.value > 1 ? again.low > 0 : again.high < 0;
}

static bool may_be_no_gap(interval ratio) {
    return ratio.low <= 1 && ratio.high >= 1;
}

// A share is part + moved / gap, where `moved` is how much larger a part the function is of our
// time than of theirs. The two races are independent, so their doubts add as squares.
static interval share_of(const comparison *both, const char *name, interval change) {
    double gap = both->ratio.value - 1, share = change.value / gap;
    if (may_be_no_gap(both->ratio))
        return (interval){share, fmin(share, -PROFILE_UNBOUNDED), fmax(share, PROFILE_UNBOUNDED)};
    double moved = tally_get(both->ours.parts, name) - tally_get(both->theirs.parts, name),
           reach = change.high - change.value,
           ends[2] = {both->ratio.low - 1, both->ratio.high - 1}, below = fabs(reach / gap),
           above = below;
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        double shift = moved / ends[i] - moved / gap, both_ways = hypot(shift, reach / ends[i]);
        *(shift < 0 ? &below : &above) = fmax(shift < 0 ? below : above, both_ways);
    }
    return (interval){share, share - below, share + above};
}

static json_t *lines_of(const composition *side, const char *function, double function_ns) {
    double sampled_ns = 0;
    for (size_t i = 0; i < side->count; i++)
        sampled_ns += tally_get(json_array_get(side->generations, i), function);
    json_t *lines = tally_new();
    tally_merge(lines, json_object_get(side->member->all.lines, function),
                function_ns / fmax(sampled_ns, 1));
    return lines;
}

static void set_lines(json_t *row, const comparison *both) {
    const char *function = get_text(row, "function");
    json_t *lines = json_own(lines_changed(
        lines_of(&both->ours, function, get_number(row, "ns")),
        lines_of(&both->theirs, function, get_number(row, "baseline_ns")), profile_change_ns(row)));
    if (json_array_size(lines) > 0)
        json_object_set(row, "lines", lines);
}

static void set_caller(json_t *row, const member_profile *ours, const member_profile *theirs) {
    const char *function = get_text(row, "function");
    const member_profile *sides[] = {ours, theirs};
    const double parts[] = {get_number(row, "ns") / profile_change_ns(row),
                            -get_number(row, "baseline_ns") / profile_change_ns(row)};
    json_t *shares = tally_new(), *variances = tally_new();
    double all_samples = 0;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        json_t *callers = json_object_get(sides[i]->all.callers, function), *hits;
        double samples = tally_sum(json_object_get(sides[i]->all.stacks, function));
        const char *name;
        all_samples += samples;
        json_object_foreach (callers, name, hits) {
            double rate = json_number_value(hits) / samples;
            tally_add(shares, name, parts[i] * rate);
            tally_add(variances, name, parts[i] * parts[i] * rate * fmax(1 - rate, 0) / samples);
        }
    }
    text_list ranked = tally_ranked(shares);
    if (ranked.count > 0 && all_samples >= CALLER_SAMPLES_MIN &&
        tally_get(shares, ranked.items[0]) -
                CALLER_DEVIATIONS * sqrt(tally_get(variances, ranked.items[0])) >=
            CALLER_SHARE_MIN)
        set_text(row, "caller", ranked.items[0]);
}

static double units_of(const member_profile *member) {
    double units = 0;
    for (size_t i = 0; i < json_array_size(member->units); i++)
        units += tally_sum(json_array_get(member->units, i));
    return units;
}

// Every run of a program may meet an event's samples in the same places, so that one sample a turn
// is no evidence.
static void set_counts(json_t *row, const member_profile *ours, const member_profile *theirs) {
    const member_profile *sides[] = {ours, theirs};
    json_t *periods = json_own(json_copy(ours->all.periods)), *period;
    json_object_update(periods, theirs->all.periods);
    const char *name;
    json_object_foreach (periods, name, period) {
        double counts[2], variance = 0, rounding = 0;
        for (size_t i = 0; i < COUNT_OF(sides); i++) {
            double each = json_number_value(period) / units_of(sides[i]);
            counts[i] =
                each *
                tally_get(json_object_get(sides[i]->all.events, get_text(row, "function")), name);
            variance += counts[i] * each;
            rounding += sides[i]->turns * each;
        }
        double least = fmin(counts[0], counts[1]), most = fmax(counts[0], counts[1]);
        if (most - least > fmax(COUNT_DEVIATIONS * sqrt(variance), rounding) &&
            most > COUNT_FACTOR * least) {
            tally_add(tally_within(row, "counts"), name, counts[0]);
            tally_add(tally_within(row, "baseline_counts"), name, counts[1]);
        }
    }
}

// `rows` is how many there are to choose from.
static json_t *row_of(const comparison *both, const char *name, size_t rows) {
    interval change = difference_in(both, name, both->ratio.value, PROFILE_CONFIDENCE),
             moved = difference_in(both, name, 1, 1 - (1 - PROFILE_CONFIDENCE) / (double)rows),
             share = share_of(both, name, change);
    double part = tally_get(both->ours.parts, name),
           doubt =
               hypot(change.high - change.value, part * (both->ratio.high - both->ratio.low) / 2);
    json_t *row =
        json_pack("{ss sf sf sf sf sf sf}", "function", name, "share", share.value, "low",
                  share.low, "high", share.high, "ns", both->baseline_ns * both->ratio.value * part,
                  "baseline_ns", both->baseline_ns * tally_get(both->theirs.parts, name),
                  "doubt_ns", both->baseline_ns * doubt);
    // A verdict that is a fluke would otherwise be laid on the largest function.
    set_flag(row, "confirmed",
             fabs(change.value) > doubt &&
                 (both->repeated || (change.value > 0 ? moved.low > 0 : moved.high < 0)));
    return row;
}

void gap_write_rows(json_t *fields, const member_profile *ours, const member_profile *theirs,
                    bool by_phases) {
    comparison both = {compose(ours, by_phases, fields), compose(theirs, by_phases, fields)};
    both.generations = MIN(both.ours.count, both.theirs.count);
    if (both.generations < 2 || !get_interval(&both.ratio, fields, "ratio") ||
        both.ratio.value == 1)
        return;
    both.baseline_ns = get_number(fields, "ns_per_unit") / both.ratio.value;
    both.repeated = gap_is_repeated(&both);
    json_t *shares = tally_new(), *rows = json_array();
    tally_merge(shares, both.ours.parts, both.ratio.value / (both.ratio.value - 1));
    tally_merge(shares, both.theirs.parts, -1 / (both.ratio.value - 1));
    text_list largest = tally_ranked(tally_sizes(shares));
    largest.count = MIN(largest.count, ROWS_MAX);
    // If there may be no gap, its very sign is in doubt.
    text_list ranked = may_be_no_gap(both.ratio) ? largest : tally_ranked(shares);
    for (size_t i = 0; i < ranked.count; i++) {
        if (!text_list_has(&largest, ranked.items[i]))
            continue;
        json_t *row = row_of(&both, ranked.items[i], largest.count);
        json_array_append_new(rows, row);
        if (!by_phases)
            set_counts(row, ours, theirs);
        if (!by_phases && i < ROWS_DETAILED && get_flag(row, "confirmed")) {
            set_lines(row, &both);
            set_caller(row, ours, theirs);
        }
    }
    json_object_set_new(fields, "profile", rows);
    set_text(fields, "profile_source", by_phases ? "phases" : "samples");
}
