#include "report/results.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/threads.h"
#include "harness/build.h"

enum { SCHEMA = 1 };

const char *gate_name(gate_outcome outcome) {
    return (const char *const[]){"pass", "fail", "skipped"}[outcome];
}

const char *verdict_name(verdict judged) {
    return (const char *const[]){"", "baseline", "faster", "slower", "same", "unsure"}[judged];
}

static const char *utf8(const char *text) {
    return text_as_utf8(text, strlen(text));
}

static void set_text(json_t *object, const char *key, const char *text) {
    if (text)
        json_object_set_new(object, key, json_string(utf8(text)));
}

static json_t *text_or_null(const char *text) {
    return text && *text ? json_string(utf8(text)) : json_null();
}

static json_t *texts_of(const text_list *list) {
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, json_string(utf8(list->items[i])));
    return array;
}

static const char *cpu_name(void) {
    FILE *info = fopen("/proc/cpuinfo", "re");
    char line[256], name[256] = "";
    while (info && fgets(line, sizeof line, info) &&
           sscanf(line, "model name : %255[^\n]", name) != 1) {
    }
    if (info)
        fclose(info);
    return text_format("%s", name);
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
    set_text(context, "cpu", *cpu_name() ? cpu_name() : system.machine);
    json_object_set_new(context, "cores", json_integer((json_int_t)threads_available()));
    json_object_set_new(context, "gpu", json_null());
    set_text(context, "kernel", system.release);
    set_text(context, "compiler", this_build.compiler);
    set_text(context, "flags", this_build.flags);
    json_object_set_new(context, "seed", json_integer((json_int_t)asked->seed));
    set_text(context, "started", started);
    set_text(context, "command", command);
    return json_pack("{sisbsososo}", "schema", SCHEMA, "complete", false, "context", context,
                     "warnings", texts_of(warnings), "cases", json_array());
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

static void set_timing(json_t *variant, const trial *run, const contender *one) {
    json_object_set_new(variant, "ns_per_unit", json_real(one->ns_per_unit));
    set_text(variant, "verdict", verdict_name(one->verdict));
    if (one->verdict != VERDICT_BASELINE)
        json_object_set_new(variant, "ratio",
                            json_pack("{sfsfsfsfss}", "value", one->ratio.value, "low",
                                      one->ratio.low, "high", one->ratio.high, "confidence",
                                      run->confidence, "basis",
                                      one->judged_on_totals ? "total" : "typical"));
    json_object_set_new(variant, "page_faults_per_unit", json_real(one->page_faults));
    if (one->peak_bytes > 0)
        json_object_set_new(variant, "peak_bytes", json_integer((json_int_t)one->peak_bytes));
    set_figures(variant, "phases", &one->phases);
    set_text(variant, "workers", contender_is_resident(one) ? "resident" : "fresh");
    json_t *samples = json_array();
    for (size_t i = 0; i < run->generations; i++)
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
    if (one->gate == GATE_PASS) {
        if (one->has_digest)
            set_text(variant, "digest", text_format("%016" PRIx64, one->digest));
        if (one->verdict != VERDICT_NONE)
            set_timing(variant, run, one);
        set_figures(variant, "counts", &one->counts);
        set_text(variant, "counts_file", one->raw_counts_path);
        set_figures(variant, "facts", &one->facts);
    }
    const binary *measured[] = {own_binary(), run->library, one->preload, one->malloc_provider,
                                one->module};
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

void results_add_trial(json_t *results, const trial *run) {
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
    json_array_append_new(json_object_get(results, "cases"),
                          json_pack("{sssosssiso}", "name", run->declared->name, "params", params,
                                    "unit", utf8(run->declared->unit), "cores", (int)run->cores,
                                    "variants", variants));
}

void results_complete(json_t *results) {
    json_object_set_new(results, "complete", json_true());
}
