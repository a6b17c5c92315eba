#include "report/results.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/cgroup.h"
#include "base/threads.h"
#include "harness/build.h"
#include "harness/command.h"
#include "harness/noise.h"
#include "harness/processor.h"

const char *gate_name(gate_outcome outcome) {
    return (const char *const[]){"pass", "fail", "skipped"}[outcome];
}

static const char *utf8(const char *text) {
    return text_as_utf8(text, strlen(text));
}

void set_text(json_t *object, const char *key, const char *text) {
    if (text)
        json_object_set_new(object, key, json_string(utf8(text)));
}

json_t *text_or_null(const char *text) {
    return text && *text ? json_string(utf8(text)) : json_null();
}

json_t *texts_of(const text_list *list) {
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, json_string(utf8(list->items[i])));
    return array;
}

static void add_binary(json_t *list, const binary *file) {
    if (file)
        json_array_append_new(
            list, json_pack("{ssss}", "path", utf8(file->path), "sha256", file->sha256));
}

static const binary *own_binary(void) {
    const binary *running;
    reason ignored;
    if (binary_open(&running, "/proc/self/exe", &ignored) != STATUS_OK)
        return NULL;
    binary *named = keep(1, sizeof *named);
    *named = *running;
    named->path = executable_path();
    return named;
}

json_t *results_start(const request *asked, const char *command, const text_list *warnings) {
    struct utsname system;
    uname(&system);
    char started[32];
    time_t now = time(NULL);
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));

    json_t *context = json_object();
    json_object_set_new(context, "commit", text_or_null(this_build.commit));
    json_object_set_new(context, "dirty",
                        *this_build.commit ? json_boolean(this_build.dirty) : json_null());
    const char *cpu = processor_field("model name");
    set_text(context, "cpu", *cpu ? cpu : system.machine);
    json_object_set_new(context, "cores", json_integer((json_int_t)threads_available()));
    json_object_set_new(context, "gpu", json_null());
    set_text(context, "kernel", system.release);
    set_text(context, "huge_pages", noise_huge_page_mode(""));
    if (isfinite(cgroup_cpus("")))
        json_object_set_new(context, "cpu_quota", json_real(cgroup_cpus("")));
    set_text(context, "compiler", this_build.compiler);
    set_text(context, "flags", this_build.flags);
    json_object_set_new(context, "seed", json_integer((json_int_t)asked->seed));
    set_text(context, "started", started);
    set_text(context, "command", command);
    return json_pack("{sisbsososo}", "schema", RESULTS_SCHEMA, "complete", false, "context",
                     context, "warnings", texts_of(warnings), "cases", json_array());
}

// A case may fill in what is unknown, such as the GPU, but not overwrite the rest.
void results_add_context(json_t *results, const char *key, const char *text) {
    json_t *context = json_object_get(results, "context"),
           *known = json_object_get(context, utf8(key));
    if (!known || json_is_null(known))
        set_text(context, utf8(key), text);
}

static void set_figures(json_t *object, const char *key, const figures *list) {
    if (list->count == 0)
        return;
    json_t *named = json_object();
    for (size_t i = 0; i < list->count; i++)
        json_object_set_new(named, utf8(list->items[i].name), json_real(list->items[i].value));
    json_object_set_new(object, key, named);
}

static void set_counts(json_t *variant, const count_list *counts) {
    if (counts->count == 0)
        return;
    json_t *values = json_object(), *shares = json_object();
    for (const event_count *one = counts->items; one < counts->items + counts->count; one++) {
        json_object_set_new(values, utf8(one->name), json_real(one->value));
        if (one->share < 1)
            json_object_set_new(shares, utf8(one->name), json_real(one->share));
    }
    json_object_set_new(variant, "counts", values);
    set_text(variant, "counts_source", counts->source);
    if (json_object_size(shares) > 0)
        json_object_set(variant, "counts_scaled", shares);
    json_decref(shares);
    if (counts->missing.count > 0)
        json_object_set_new(variant, "counts_missing", texts_of(&counts->missing));
}

json_t *interval_json(interval ratio) {
    return json_pack("{sfsfsf}", "value", ratio.value, "low", ratio.low, "high", ratio.high);
}

void set_judgement(json_t *object, const contender *one) {
    set_text(object, "verdict", verdict_name(one->verdict));
    if (one->verdict == VERDICT_BASELINE)
        return;
    json_t *ratio = interval_json(one->ratio);
    json_object_set_new(ratio, "confidence", json_real(one->confidence));
    set_text(ratio, "basis", one->judged_on_totals ? "total" : "typical");
    json_object_set_new(object, "ratio", ratio);
    if (one->separate_build)
        json_object_set_new(object, "separate_build", json_true());
    if (one->too_few_runs)
        json_object_set_new(object, "too_few_runs", json_true());
    if (one->verdict == VERDICT_UNSURE && isfinite(one->settle_seconds))
        json_object_set_new(object, "settle_seconds", json_real(one->settle_seconds));
}

static void set_timing(json_t *variant, const contender *one) {
    json_object_set_new(variant, "ns_per_unit", json_real(one->ns_per_unit));
    json_object_set_new(variant, "median_ns_per_unit", json_real(one->median_ns));
    set_judgement(variant, one);
    json_object_set_new(variant, "cpu_ns_per_unit", json_real(one->cpu_ns));
    json_object_set_new(variant, "yardstick_ns", json_real(one->yardstick_ns));
    json_object_set_new(variant, "rounds", json_integer((json_int_t)one->rounds));
    json_object_set_new(variant, "units", json_integer((json_int_t)one->units));
    json_object_set_new(variant, "page_faults_per_unit", json_real(one->page_faults));
    if (one->peak_bytes > 0)
        json_object_set_new(variant, "peak_bytes", json_integer((json_int_t)one->peak_bytes));
    if (one->peak_is_a_bound)
        json_object_set_new(variant, "peak_is_a_bound", json_true());
    set_figures(variant, "phases", &one->phases);
    set_text(variant, "workers", contender_is_resident(one) ? "resident" : "fresh");
    json_t *samples = json_array();
    for (size_t i = 0; i < one->generations; i++)
        json_array_append_new(samples, json_real(one->generation_ns[i]));
    json_object_set_new(variant, "samples", samples);
}

static json_t *variant_of(const trial *run, const contender *one) {
    json_t *variant = json_object(), *binaries = json_array();
    set_text(variant, "name", one->name);
    set_text(variant, "gate", gate_name(one->gate));
    set_text(variant, "reason", one->reason);
    set_text(variant, "replay", one->replay);
    if (one->warnings.count > 0)
        json_object_set_new(variant, "warnings", texts_of(&one->warnings));
    if (one->inherited.count > 0)
        json_object_set_new(variant, "environment", texts_of(&one->inherited));
    if (one->gate == GATE_PASS) {
        if (one->has_digest)
            set_text(variant, "digest", text_format("%016" PRIx64, one->digest));
        if (one->verdict != VERDICT_NONE)
            set_timing(variant, one);
        set_counts(variant, &one->counts);
        set_text(variant, "counts_file", one->raw_counts_path);
        set_figures(variant, "facts", &one->facts);
    }
    const binary *measured[] = {own_binary(), contender_library(run, one),
                                one->preload, one->malloc_provider,
                                one->module,  one->program};
    for (size_t i = 0; i < COUNT_OF(measured); i++)
        add_binary(binaries, measured[i]);
    json_object_set_new(variant, "binaries", binaries);
    if (one->output)
        set_text(variant, "output", text_as_utf8(one->output->bytes, one->output->length));
    if (one->output && one->output->dropped)
        json_object_set_new(variant, "output_dropped",
                            json_integer((json_int_t)one->output->dropped));
    return variant;
}

void results_add_trial(json_t *results, const trial *run, const char *repeat) {
    json_t *params = json_object(), *variants = json_array();
    for (const setting *param = run->params.items; param < run->params.items + run->params.count;
         param++) {
        int64_t number;
        bool is_file = option_find(run->declared->params, param->name)->kind == ASSAY_FILE;
        json_object_set_new(params, param->name,
                            !is_file && option_number(&number, param->value)
                                ? json_integer(number)
                                : json_string(utf8(param->value)));
    }
    for (size_t i = 0; i < run->contender_count; i++)
        json_array_append_new(variants, variant_of(run, &run->contenders[i]));
    for (size_t i = 0; i + 1 < run->context.count; i += 2)
        results_add_context(results, run->context.items[i], run->context.items[i + 1]);
    json_t *entry = json_pack("{sssosssi}", "name", run->declared->name, "params", params, "unit",
                              utf8(run->declared->unit), "cores", (int)run->cores);
    if (run->cores_wanted > run->cores)
        json_object_set_new(entry, "cores_wanted", json_integer((json_int_t)run->cores_wanted));
    if (run->declared->flags & ASSAY_OUTPUTS_MAY_DIFFER)
        json_object_set_new(entry, "outputs_may_differ", json_true());
    if (run->commands && run->commands->input.file)
        set_text(entry, "input_sha256", run->commands->input.file->sha256);
    set_text(entry, "stage", run->stage);
    set_text(entry, "repeat", repeat);
    const contender *baseline = trial_baseline(run);
    if (baseline && baseline->verdict != VERDICT_NONE)
        json_object_set_new(entry, "margin", json_real(trial_standard(run).margin));
    json_object_set_new(entry, "variants", variants);
    json_array_append_new(json_object_get(results, "cases"), entry);
}

void results_complete(json_t *results) {
    json_object_set_new(results, "complete", json_true());
}
