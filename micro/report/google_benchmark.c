#include <math.h>

#include "report/export.h"
#include "result/read.h"

// Such as "alloc/fixed/size:256/slab". Its readers want one row for each name.
static const char *unique_name(GHashTable *taken, const json_t *entry, size_t place) {
    text_list parts = {0};
    text_list_add(&parts, get_text(entry, "name"));
    const char *param;
    json_t *value;
    json_object_foreach (json_object_get(entry, "params"), param, value) {
        if (*scalar_text(value))
            text_list_add(&parts, text_format("%s:%s", param, scalar_text(value)));
    }
    if (*get_text(entry, "stage"))
        text_list_add(&parts, get_text(entry, "stage"));
    if (*get_text(entry, "node"))
        text_list_add(&parts, text_format("node:%s", get_text(entry, "node")));
    text_list_add(&parts, variant_label(entry, place));
    char *stem = text_printable(text_join(&parts, "/")), *name = stem;
    for (size_t copy = 2; !g_hash_table_add(taken, name); copy++)
        name = text_format("%s #%zu", stem, copy);
    return name;
}

static json_t *benchmark_of(const char *name, const json_t *variant) {
    double real_ns = get_number(variant, "ns_per_unit"),
           cpu_ns = get_number(variant, "cpu_ns_per_unit");
    double units = get_number(variant, "units");
    // The format requires both, and early result files have neither.
    json_t *row =
        json_pack("{ss ss ss si si si sI sf sf ss ss*}", "name", name, "run_name", name, "run_type",
                  "iteration", "repetitions", 1, "repetition_index", 0, "threads", 1, "iterations",
                  (json_int_t)fmin(fmax(units, 1), 1e18), "real_time", real_ns, "cpu_time",
                  cpu_ns > 0 ? cpu_ns : real_ns, "time_unit", "ns", "label",
                  cpu_ns > 0 ? NULL : "cpu_time and iterations were not recorded");
    json_object_update_missing(row, json_object_get(variant, "counts"));
    return row;
}

void write_google_benchmark(FILE *out, const json_t *results) {
    json_t *rows = json_array();
    GHashTable *taken = text_table();
    FOR_EACH (entry, results, "cases") {
        FOR_EACH (variant, entry, "variants") {
            if (is_timed(variant))
                json_array_append_new(
                    rows, benchmark_of(unique_name(taken, entry, variant_place), variant));
        }
    }
    json_t *context = json_object_get(results, "context");
    json_t *file =
        json_pack("{s{ss ss sO* s[]} so}", "context", "date", get_text(context, "started"),
                  "executable", get_text(context, "command"), "num_cpus",
                  json_object_get(context, "cores"), "caches", "benchmarks", rows);
    write_json(out, file);
    json_decref(file);
}
