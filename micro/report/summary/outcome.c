#include "report/summary/outcome.h"

#include <math.h>

const char *variant_named(const json_t *entry, const json_t *variant) {
    FOR_EACH (other, entry, "variants") {
        if (other == variant)
            return named(variant_label(entry, other_place));
    }
    return "the baseline";
}

static const char *times_as_fast(double ratio) {
    return text_format("%s times as fast as",
                       ratio > 0.99 ? format_ratio(1 / ratio) : format_number(1 / ratio));
}

const char *change_sentence(const char *subject, double ratio, const char *baseline) {
    if (ratio < 1)
        return text_format("%s is %s %s", subject, times_as_fast(ratio), baseline);
    if (ratio < 2)
        return text_format("%s is %.1f%% slower than %s", subject, 100 * (ratio - 1), baseline);
    return text_format("%s takes %s times as long as %s", subject, format_number(ratio), baseline);
}

const char *change_figures(const json_t *entry, const json_t *variant) {
    const double MEMORY_CHANGE_MIN = 0.1;
    const json_t *baseline = case_baseline(entry);
    double confidence = get_number(json_object_get(variant, "ratio"), "confidence"),
           memory = peak_ratio(entry, variant);
    interval ratio;
    get_interval(&ratio, variant, "ratio");
    return text_format(
        "The time per %s goes from %s to %s, a change of %s to %s%s%s",
        text_printable(get_text(entry, "unit")),
        format_duration(get_number(baseline, "ns_per_unit")),
        format_duration(get_number(variant, "ns_per_unit")), format_change(ratio.low),
        format_change(ratio.high),
        confidence > 0 ? text_format(" with %s confidence", format_confidence(confidence)) : "",
        fabs(memory - 1) >= MEMORY_CHANGE_MIN
            ? text_format(". Peak memory goes from %s to %s MiB",
                          format_peak(get_number(baseline, "peak_bytes"), false),
                          format_peak(get_number(variant, "peak_bytes"), false))
            : "");
}

static const json_t *variant_ranked(const json_t *entry, size_t rank) {
    FOR_EACH (variant, entry, "variants") {
        if (get_number(variant, "rank") == (double)rank)
            return variant;
    }
    return NULL;
}

const char *ranking_order(const json_t *entry) {
    text_list places = {0};
    for (size_t rank = 1; variant_ranked(entry, rank); rank++)
        text_list_add(&places, text_format("%zu. %s", rank,
                                           variant_named(entry, variant_ranked(entry, rank))));
    return places.count ? text_join(&places, ", ") : NULL;
}

static const char *ranked_outcome(const json_t *entry, const json_t *first) {
    const json_t *lead = json_object_get(first, "over_runner_up");
    const char *leader = variant_named(entry, first),
               *second = variant_named(entry, variant_ranked(entry, 2));
    interval ratio, gain;
    if (get_flag(first, "winner") && get_interval(&ratio, lead, "ratio")) {
        bool beats_a_third =
            get_interval(&gain, first, "ratio") && variant_ranked(entry, 2) != case_baseline(entry);
        return text_format("%s wins: it is %s the runner-up, %s%s", leader,
                           times_as_fast(ratio.value), second,
                           beats_a_third ? text_format(", and %s %s", times_as_fast(gain.value),
                                                       variant_named(entry, case_baseline(entry)))
                                         : "");
    }
    text_list rivals = {0};
    FOR_EACH (variant, entry, "variants") {
        if (get_flag(variant, "unbeaten"))
            text_list_add(&rivals, variant_named(entry, variant));
    }
    if (rivals.count == 1 && has_text(lead, "verdict", "same"))
        return text_format("No winner: %s and %s are the same", leader, second);
    return text_format("No winner: %s leads, but was not shown to be faster than %s", leader,
                       sentence_list(&rivals));
}

const char *outcome_sentence(const json_t *entry) {
    if (variant_ranked(entry, 1))
        return ranked_outcome(entry, variant_ranked(entry, 1));
    const char *baseline = variant_named(entry, case_baseline(entry));
    text_list compared = {0}, gains = {0};
    size_t slower = 0, same = 0;
    FOR_EACH (variant, entry, "variants") {
        interval ratio;
        if (!get_interval(&ratio, variant, "ratio"))
            continue;
        text_list_add(&compared, variant_named(entry, variant));
        slower += has_text(variant, "verdict", "slower");
        same += has_text(variant, "verdict", "same");
        if (has_text(variant, "verdict", "faster"))
            text_list_add(&gains,
                          change_sentence(variant_named(entry, variant), ratio.value, baseline));
    }
    if (gains.count > 0)
        return text_join(&gains, "; ");
    if (compared.count == 0)
        return text_format("Only %s was timed", baseline);
    if (slower == compared.count)
        return text_format("%s, the baseline, beat %s", baseline, sentence_list(&compared));
    if (compared.count == 1)
        return text_format(same ? "%s is the same as %s"
                                : "It is unsure whether %s differs from %s",
                           compared.items[0], baseline);
    return text_format("Nothing %s faster than %s",
                       slower + same == compared.count ? "is" : "was shown to be", baseline);
}
