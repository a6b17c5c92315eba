#include "report/cause.h"

#include <math.h>
#include <string.h>

#include "report/profile.h"
#include "report/summary/functions.h"
#include "result/profile.h"

// The shares of the gap at which one thing explains it, a few together do, and one is worth naming.
static const double MOST = 0.7, MUCH = 0.5, SOME = 0.15;
enum { NAMED_MAX = 3 };
// The plain figures are means and the gap is between medians, so they explain only a wide one.
static const double WIDE_RATIO = 1.1;
// What a page fault costs at least, and usually. A virtual machine's cost several times that.
static const double FAULT_NS_MIN = 100, FAULT_NS = 1000, FAULTS_FACTOR = 1.25;
// The kernel tells its own time from the program's by where its ticks fall.
static const double TICK_NS = 1e7, TICK_DEVIATIONS = 3;

#define TO_RUN "run: "

typedef struct {
    const json_t *entry, *variant, *baseline;
    const char *unit;
    bool is_slower;
    const json_t *slow, *fast; // the same two
    double gap_ns, factor;     // from the fast one to the slow one
} difference;

// Gives the sentence, or NULL if its kind of evidence does not support one.
typedef const char *explainer(const difference *seen);

static double rise_in(const difference *seen, const char *key) {
    return get_number(seen->slow, key) - get_number(seen->fast, key);
}

// "The extra time is" and so on, for what explains that share of the gap.
static const char *opening(const difference *seen, double share) {
    return text_format("%s %s is", share >= MOST ? "The" : "Much of the",
                       seen->is_slower ? "extra time" : "saving");
}

static const char *times_text(const difference *seen, double ours_ns, double theirs_ns) {
    return text_format("%s per %s against %s", profile_time_text(ours_ns), seen->unit,
                       profile_time_text(theirs_ns));
}

// Faults that come in a few batches would cost more than the whole gap between typical ones.
static const char *faults_text(const difference *seen) {
    static const char *const key = "page_faults_per_unit";
    double rise = rise_in(seen, key);
    if (!(rise * FAULT_NS >= SOME * fmin(seen->gap_ns, fabs(rise_in(seen, "cpu_ns_per_unit"))) &&
          rise * FAULT_NS_MIN <= seen->gap_ns &&
          get_number(seen->slow, key) >= FAULTS_FACTOR * get_number(seen->fast, key) &&
          rise * get_number(seen->slow, "units") >= get_number(seen->slow, "rounds")))
        return NULL;
    return text_format("%s page faults per %s against %s",
                       format_number(get_number(seen->variant, key)), seen->unit,
                       format_count(get_number(seen->baseline, key)));
}

static const char *with_faults(const difference *seen) {
    return faults_text(seen) ? text_format(", with %s", faults_text(seen)) : "";
}

static const char *by_sameness(const difference *seen) {
    if (get_flag(seen->variant, "same_code"))
        return "It has the baseline's code and data, so the cause is where the linker put them.";
    return has_text(seen->variant, "name", get_text(seen->baseline, "name")) &&
                   !get_flag(seen->variant, "separate_build")
               ? "It is the same as the baseline, so the difference is chance, or comes from state "
                 "that one run leaves for the next."
               : NULL;
}

static const char *place_of(const difference *seen, const json_t *row) {
    const char *name = get_text(row, "function");
    if (g_str_has_prefix(name, PROFILE_UNNAMED) && g_str_has_suffix(name, "]"))
        return text_format("in code of %.*s that has no symbols",
                           (int)(strlen(name) - strlen(PROFILE_UNNAMED "]")),
                           name + strlen(PROFILE_UNNAMED));
    return strcmp(name, PROFILE_KERNEL) == 0     ? "in the kernel"
           : strcmp(name, PROFILE_WAITING) == 0  ? "in waiting"
           : strcmp(name, PROFILE_NO_PHASE) == 0 ? "outside the phases"
           : has_text(seen->variant, "profile_source", "phases")
               ? text_format("in the phase %s", named(name))
               : text_format("in %s", named(name));
}

static bool is_evidence(const json_t *row) {
    return get_flag(row, "confirmed") && !has_text(row, "function", PROFILE_UNSEEN) &&
           (get_number(row, "low") > 0 || get_number(row, "high") < 0);
}

static const char *caller_text(const char *caller) {
    return *caller ? text_format(", called from %s", named(caller)) : "";
}

static const char *one_row(const difference *seen, const json_t *row, const json_t *last) {
    const json_t *line = json_array_get(json_object_get(row, "lines"), 0);
    bool one_line = line && profile_change_ns(line) / profile_change_ns(row) >= MUCH,
         is_offset = is_evidence(last) && get_number(last, "share") <= -MUCH;
    return text_format(
        "%s %s%s%s: %s%s%s.", opening(seen, 1), place_of(seen, row),
        one_line ? text_format(" (%s%s)", *get_text(line, "line") ? "" : "the baseline's ",
                               named(profile_line_name(line)))
                 : "",
        caller_text(get_text(row, "caller")),
        times_text(seen, tally_get(row, "ns"), tally_get(row, "baseline_ns")),
        has_text(row, "function", PROFILE_KERNEL) ? with_faults(seen) : "",
        is_offset ? text_format(", partly offset by %s %s %s",
                                format_duration(fabs(profile_change_ns(last))),
                                seen->is_slower ? "less" : "more", place_of(seen, last))
                  : "");
}

static const char *by_profile(const difference *seen) {
    const json_t *rows = json_object_get(seen->variant, "profile");
    const char *caller = get_text(json_array_get(rows, 0), "caller"); // if they all have it
    text_list places = {0};
    double share = 0;
    FOR_EACH (row, seen->variant, "profile") {
        double own = get_number(row, "share");
        if (row_place == NAMED_MAX || !is_evidence(row) || own < SOME ||
            (share >= MOST && own < MUCH))
            break;
        share += own;
        caller = has_text(row, "caller", caller) ? caller : "";
        text_list_add(&places, text_format("%s (%.0f%%%s)", place_of(seen, row), 100 * own,
                                           row_place ? "" : " of the gap"));
    }
    // A lone phase row says only that the variants report no phases.
    if (places.count == 0 || share < MUCH ||
        (json_array_size(rows) == 1 && has_text(seen->variant, "profile_source", "phases")))
        return NULL;
    if (places.count == 1 && share >= MOST)
        return one_row(seen, json_array_get(rows, 0),
                       json_array_get(rows, json_array_size(rows) - 1));
    const char *last = places.items[--places.count];
    return text_format("%s %s%s%s%s.", opening(seen, share), text_join(&places, ", "),
                       places.count ? " and " : "", last, caller_text(caller));
}

static const char *by_kernel_time(const difference *seen) {
    static const char *const key = "kernel_ns_per_unit";
    double rise = rise_in(seen, key),
           scatter = sqrt(TICK_NS * (get_number(seen->slow, key) + get_number(seen->fast, key)) /
                          get_number(seen->slow, "units"));
    // The program's own time must not have risen as much.
    if (!(seen->factor >= WIDE_RATIO &&
          rise >= MOST * fmax(seen->gap_ns, rise_in(seen, "cpu_ns_per_unit")) &&
          rise > TICK_DEVIATIONS * scatter))
        return NULL;
    return text_format(
        "%s in the kernel: %s%s.", opening(seen, 1),
        times_text(seen, get_number(seen->variant, key), get_number(seen->baseline, key)),
        with_faults(seen));
}

static const char *by_page_faults(const difference *seen) {
    return seen->factor >= WIDE_RATIO && faults_text(seen) &&
                   rise_in(seen, "page_faults_per_unit") * FAULT_NS >= MUCH * seen->gap_ns
               ? text_format("Page faults are the likely cause: %s.", faults_text(seen))
               : NULL;
}

// On a busy machine any work takes longer than its CPU time, but in proportion to it.
static const char *by_waiting(const difference *seen) {
    static const char *const key = "cpu_ns_per_unit";
    double cpu_factor = get_number(seen->slow, key) / get_number(seen->fast, key);
    bool in_parallel = get_number(seen->entry, "cores") > 1 &&
                       get_number(seen->fast, key) > 1.2 * get_number(seen->fast, "ns_per_unit");
    if (!(seen->factor >= WIDE_RATIO && rise_in(seen, key) < (1 - MOST) * seen->gap_ns &&
          cpu_factor - 1 < (1 - MOST) * (seen->factor - 1)) ||
        !(in_parallel || rise_in(seen, "waits_per_unit") * get_number(seen->slow, "units") >=
                             MUCH * get_number(seen->slow, "rounds")) ||
        has_text(seen->slow, "workers", "resident") || has_text(seen->fast, "workers", "resident"))
        return NULL;
    return text_format(
        "It %s, since its CPU time does not explain the gap: %s.",
        in_parallel ? (seen->is_slower ? "keeps fewer cores busy" : "keeps more cores busy")
                    : (seen->is_slower ? "waits longer" : "waits less"),
        times_text(seen, get_number(seen->variant, key), get_number(seen->baseline, key)));
}

static const char *by_phases(const difference *seen) {
    json_t *ours = json_object_get(seen->variant, "phases"),
           *theirs = json_object_get(seen->variant, "baseline_phases"), *shares = tally_new();
    theirs = theirs ? theirs : json_object_get(seen->baseline, "phases");
    double gap_ns = seen->is_slower ? seen->gap_ns : -seen->gap_ns;
    tally_merge(shares, ours, 1 / gap_ns);
    tally_merge(shares, theirs, -1 / gap_ns);
    if (seen->factor < WIDE_RATIO || json_object_size(shares) < 2)
        return NULL;
    const char *phase = tally_ranked(shares).items[0];
    double share = tally_get(shares, phase);
    if (share < MUCH || share > 1 / MUCH || !json_object_get(ours, phase) ||
        !json_object_get(theirs, phase))
        return NULL;
    return text_format("%s in the phase %s: %s.", opening(seen, share), named(phase),
                       times_text(seen, tally_get(ours, phase), tally_get(theirs, phase)));
}

static const char *by_counts(const difference *seen) {
    const char *clause = counts_cause(seen->entry, seen->variant);
    return clause ? text_format("In simulation %s.", clause) : NULL;
}

// The command that repeats the case may end with a comment about its input.
static const char *repeated_with(const difference *seen, const char *options) {
    const char *repeat = get_text(seen->entry, "repeat"), *comment = g_strrstr(repeat, "  # with");
    comment = comment ? comment : strchr(repeat, '\0');
    g_autoptr(GString) words = g_string_new_len(repeat, comment - repeat);
    // It has shown nothing, and does not go with --counters.
    g_string_replace(words, " --cachegrind", "", 1);
    return named(text_format("%s %s%s", words->str, options, comment));
}

static const char *advice(const difference *seen) {
    const json_t *first = json_array_get(json_object_get(seen->variant, "profile"), 0);
    if (!*get_text(seen->entry, "repeat"))
        return "To find the cause, run it again with --profile.";
    if (*get_text(seen->variant, "profile_refused"))
        return text_format("To find the cause without sampling, " TO_RUN "%s",
                           repeated_with(seen, "--cachegrind"));
    if (!first)
        return text_format("To find the cause, " TO_RUN "%s", repeated_with(seen, "--profile"));
    if (has_text(first, "function", PROFILE_UNSEEN))
        return "The profile cannot see into a program that is setuid, or that may not be read.";
    if (is_evidence(first) && get_number(first, "high") < MUCH)
        return text_format("%s spread out, and its largest part, %.0f%%, is %s.", opening(seen, 1),
                           100 * get_number(first, "share"), place_of(seen, first));
    double seconds = 0;
    FOR_EACH (one, seen->entry, "variants")
        seconds += fmax(get_number(one, "ns_per_unit") * get_number(one, "units") / 1e9, 0);
    return text_format(
        "The profile does not show the cause; for a longer one, " TO_RUN "%s",
        repeated_with(seen, text_format("--time %.0f", 10 * ceil(seconds / 2 + 0.1))));
}

// Not a cause, but the place to look for one.
static const char *changed_code(const difference *seen) {
    text_list functions = get_texts(seen->variant, "changed_functions"), names = {0};
    if (functions.count == 0 || functions.count > NAMED_MAX)
        return "";
    for (size_t i = 0; i < functions.count; i++)
        text_list_add(&names, named(functions.items[i]));
    return text_format("Of the builds' functions, only %s differ%s. ", sentence_list(&names),
                       functions.count == 1 ? "s" : "");
}

const char *cause_marked(const json_t *entry, const json_t *variant) {
    // The most direct evidence first.
    static explainer *const explainers[] = {by_sameness, by_profile, by_kernel_time, by_page_faults,
                                            by_waiting,  by_counts,  by_phases};
    const json_t *baseline = case_baseline(entry);
    if (!has_difference(variant) || !is_timed(variant) || !is_timed(baseline))
        return NULL;
    bool is_slower = has_text(variant, "verdict", "slower");
    difference seen = {entry,
                       variant,
                       baseline,
                       text_printable(get_text(entry, "unit")),
                       is_slower,
                       is_slower ? variant : baseline,
                       is_slower ? baseline : variant};
    seen.gap_ns = rise_in(&seen, "ns_per_unit");
    seen.factor = get_number(seen.slow, "ns_per_unit") / get_number(seen.fast, "ns_per_unit");
    for (size_t i = 0; i < COUNT_OF(explainers) && seen.gap_ns > 0; i++) {
        const char *sentence = explainers[i](&seen);
        if (sentence)
            return sentence;
    }
    return text_format("%s%s", changed_code(&seen), advice(&seen));
}

const char *cause_sentence(const json_t *entry, const json_t *variant) {
    const char *marked = cause_marked(entry, variant);
    return marked ? sentence_plain(marked) : NULL;
}

// `sentences` has one for each variant, which is empty where there is no cause.
static const char *verdicts_with(const json_t *entry, const text_list *sentences,
                                 const char *sentence) {
    text_list verdicts = {0};
    FOR_EACH (variant, entry, "variants") {
        if (strcmp(sentences->items[variant_place], sentence) == 0)
            text_list_add(&verdicts, text_format("%s is %s", variant_label(entry, variant_place),
                                                 get_text(variant, "verdict")));
    }
    return text_join(&verdicts, ", ");
}

void cause_print(FILE *out, const json_t *entry) {
    text_list sentences = {0}, shown = {0};
    FOR_EACH (variant, entry, "variants") {
        const char *sentence = cause_sentence(entry, variant);
        text_list_add(&sentences, sentence ? sentence : "");
    }
    for (size_t i = 0; i < sentences.count; i++) {
        const char *sentence = sentences.items[i];
        if (!*sentence || !text_list_add_new(&shown, sentence))
            continue;
        // A command stays on one line, so that it can be copied.
        const char *command = strstr(sentence, ", " TO_RUN);
        int length = command ? (int)(command - sentence) + (int)strlen(", " TO_RUN) - 1
                             : (int)strlen(sentence);
        print_wrapped(
            out, 2,
            text_format("%s. %.*s", verdicts_with(entry, &sentences, sentence), length, sentence));
        if (command)
            fprintf(out, "    %s\n", text_printable(sentence + length + 1));
    }
    fputs(shown.count ? "\n" : "", out);
}
