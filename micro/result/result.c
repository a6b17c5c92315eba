#include "result/result.h"

#include <math.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/system/cgroup.h"
#include "base/threads.h"
#include "os/build.h"
#include "os/files.h"
#include "os/noise.h"

static void release(void *value) {
    json_decref(value);
}

json_t *json_own(json_t *value) {
    return arena_own(value, release);
}

const char *gate_name(gate_outcome outcome) {
    return (const char *const[]){"pass", "fail", "skipped"}[outcome];
}

static const char *utf8(const char *text) {
    return text_as_utf8(text, strlen(text));
}

void set_text(json_t *object, const char *key, const char *text) {
    if (text)
        json_object_set_new(object, utf8(key), json_string(utf8(text)));
}

void set_texts(json_t *object, const char *key, const text_list *list) {
    if (list->count > 0)
        json_object_set_new(object, key, texts_of(list));
}

void set_flag(json_t *object, const char *key, bool flag) {
    if (flag)
        json_object_set_new(object, key, json_true());
}

// Jansson takes no infinity, so such a number is left out too.
void set_number(json_t *object, const char *key, double number) {
    json_object_set_new(object, utf8(key), json_real(number));
}

void set_integer(json_t *object, const char *key, double number) {
    json_object_set_new(object, key, json_integer((json_int_t)number));
}

void set_readings(json_t *object, const char *key, const readings *list) {
    for (size_t i = 0; i < list->count; i++)
        set_number(json_member(object, key, json_object), list->items[i].name,
                   list->items[i].value);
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

json_t *interval_json(interval ratio) {
    return json_pack("{sfsfsf}", "value", ratio.value, "low", ratio.low, "high", ratio.high);
}

json_t *result_context(const run_options *options) {
    struct utsname system;
    uname(&system);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *started = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
    const char *cpu = read_field("/proc/cpuinfo", "model name");
    json_t *context = json_own(json_pack(
        "{so so so si sn so so ss ss sI ss so}", "commit", text_or_null(this_build.commit), "dirty",
        *this_build.commit ? json_boolean(this_build.dirty) : json_null(), "cpu",
        text_or_null(*cpu ? cpu : system.machine), "cores", (int)threads_available(), "gpu",
        "kernel", text_or_null(system.release), "huge_pages",
        text_or_null(noise_huge_page_mode("")), "compiler", this_build.compiler, "flags",
        this_build.flags, "seed", (json_int_t)options->seed, "started", started, "command",
        text_or_null(options->line)));
    set_number(context, "cpu_quota", cgroup_cpus(""));
    return context;
}

json_t *result_new(json_t *context, const text_list *warnings) {
    return json_own(json_pack("{si sb so so s[]}", "schema", RESULTS_SCHEMA, "complete", false,
                              "context", json_copy(context), "warnings", texts_of(warnings),
                              "cases"));
}

static void fill_in(json_t *context, const char *key, json_t *value) {
    json_t *known = json_object_get(context, key);
    if (!known || json_is_null(known))
        json_object_set(context, key, value);
}

void result_add_context(json_t *result, const char *key, const char *text) {
    fill_in(json_object_get(result, "context"), utf8(key), json_own(json_string(utf8(text))));
}

static void merge_parts(json_t *result, json_t *context, json_t *other) {
    const char *key;
    json_t *value, *warnings = json_object_get(result, "warnings");
    size_t place;
    json_array_extend(json_object_get(result, "cases"), json_object_get(other, "cases"));
    json_object_foreach (json_object_get(other, "context"), key, value)
        fill_in(context, key, value);
    json_array_foreach (json_object_get(other, "warnings"), place, value) {
        bool is_new = true;
        for (size_t i = 0; i < json_array_size(warnings); i++)
            is_new &= !json_equal(json_array_get(warnings, i), value);
        if (is_new)
            json_array_append(warnings, value);
    }
}

void result_merge(json_t *result, json_t *other) {
    const char *key;
    json_t *value;
    merge_parts(result, json_object_get(result, "context"), other);
    text_list merged = text_split("schema complete context warnings cases", ' ');
    json_object_foreach (other, key, value) {
        if (!text_list_has(&merged, key))
            json_object_set(result, key, value);
    }
}

json_t *json_member(json_t *object, const char *key, json_t *make(void)) {
    if (!json_object_get(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

void result_merge_node(json_t *result, json_t *other, const char *node) {
    json_t *entry, *ablation = json_object_get(other, "ablation");
    size_t place;
    json_array_foreach (json_object_get(other, "cases"), place, entry)
        set_text(entry, "node", node);
    merge_parts(result, json_member(json_member(result, "nodes", json_object), node, json_object),
                other);
    if (ablation) {
        set_text(ablation, "node", node);
        json_array_append(json_member(result, "ablations", json_array), ablation);
    }
}

json_t *case_entry(const case_plan *planned) {
    json_t *params = json_object();
    for (size_t i = 0; i < planned->params.count; i++) {
        const setting *param = &planned->params.items[i];
        int64_t number;
        bool verbatim = option_is_verbatim(option_find(planned->declared->params, param->name));
        json_object_set_new(params, param->name,
                            !verbatim && option_number(&number, param->value)
                                ? json_integer(number)
                                : json_string(utf8(param->value)));
    }
    json_t *entry = json_own(json_pack("{ss so ss}", "name", planned->declared->name, "params",
                                       params, "unit", utf8(planned->declared->unit)));
    set_text(entry, "stage", planned->stage);
    return entry;
}
