#include "study/triage.h"

static const char *verdict_on(const triage_switch *one) {
    return one->passing.count ? "matters" : one->failing.count ? "innocent" : "untried";
}

static void set_switches(json_t *section, const triage *work) {
    json_t *verdicts = json_object(), *tried = json_array();
    for (const triage_switch *one = work->switches; one < work->switches + work->switch_count;
         one++) {
        json_t *values = json_object();
        set_text(verdicts, one->name, verdict_on(one));
        set_text(values, "name", one->name);
        set_text(values, "value", one->value);
        set_texts(values, "others", &one->others);
        set_texts(values, "passing", &one->passing);
        set_texts(values, "failing", &one->failing);
        json_array_append_new(tried, values);
    }
    json_object_set_new(section, "switches", verdicts);
    json_object_set_new(section, "tried", tried);
}

static void set_findings(json_t *section, const triage *work) {
    json_t *params = json_object();
    for (size_t i = 0; i < work->smallest.params.count; i++)
        set_text(params, work->smallest.params.items[i].name, work->smallest.params.items[i].value);
    json_object_update_new(
        section,
        json_pack("{so si si so sb sb sb}", "backtrace", texts_of(&work->backtrace), "runs",
                  (int)work->runs, "failures", (int)work->failures, "params", params, "cut_short",
                  work->cut_short, "passes_with_all_changed", work->passes_with_all_changed,
                  "can_shrink", work->number_count > 0 || work->smallest.count > 0));
    set_switches(section, work);
    set_text(section, "last_words", *work->failure.last_words ? work->failure.last_words : NULL);
    if (work->smallest.count > 0)
        set_integer(section, "count", (double)work->smallest.count);
    if (work->units_passed > 0 && !work->cut_short)
        set_integer(section, "units_passed", (double)work->units_passed);
    if (work->run_baseline)
        set_text(section, "baseline", gate_name(work->baseline.outcome));
    if (work->run_baseline && work->baseline.outcome != GATE_PASS)
        set_text(section, "baseline_reason", work->baseline.reason);
}

json_t *triage_section(const triage *work) {
    json_t *section = json_object();
    set_text(section, "gate", gate_name(work->failure.outcome));
    set_text(section, work->failure.outcome == GATE_PASS ? "searched" : "reason",
             work->failure.reason);
    if (work->failure.outcome == GATE_FAIL)
        set_findings(section, work);
    work->describe(work, section);
    return section;
}
