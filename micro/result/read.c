#include "result/read.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/check.h"
#include "base/json_text.h"
#include "result/memory.h"

enum { FILE_MIB_MAX = 256 };
// Figures beyond these are damage, and would overflow in what is made of them.
static const double FIGURE_MIN = 1e-30, FIGURE_MAX = 1e30;

const char *get_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double get_number(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool is_sane_figure(double figure) {
    return figure >= FIGURE_MIN && figure <= FIGURE_MAX;
}

bool get_interval(interval *found, const json_t *object, const char *key) {
    const json_t *held = json_object_get(object, key);
    *found =
        (interval){get_number(held, "value"), get_number(held, "low"), get_number(held, "high")};
    return is_sane_figure(found->value) && found->low >= 0 && found->low <= found->value &&
           found->high >= found->value;
}

bool get_flag(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

text_list get_texts(const json_t *object, const char *key) {
    text_list texts = {0};
    FOR_EACH (item, object, key)
        text_list_add(&texts, scalar_text(item));
    return texts;
}

bool has_text(const json_t *object, const char *key, const char *text) {
    return strcmp(get_text(object, key), text) == 0;
}

const char *scalar_text(const json_t *value) {
    return json_is_string(value)    ? json_string_value(value)
           : json_is_integer(value) ? text_format("%lld", json_integer_value(value))
           : json_is_real(value)    ? text_format("%.9g", json_real_value(value))
           : json_is_boolean(value) ? (json_is_true(value) ? "true" : "false")
                                    : "";
}

bool is_timed(const json_t *variant) {
    return has_text(variant, "gate", "pass") && get_number(variant, "ns_per_unit") > 0;
}

bool has_difference(const json_t *variant) {
    return has_text(variant, "verdict", "faster") || has_text(variant, "verdict", "slower");
}

double *get_samples(const json_t *variant) {
    double *samples =
        arena_alloc(json_array_size(json_object_get(variant, "samples")), sizeof *samples);
    FOR_EACH (sample, variant, "samples")
        samples[sample_place] = json_number_value(sample);
    return samples;
}

void add_figure_names(text_list *names, const json_t *entry, const char *key) {
    FOR_EACH (variant, entry, "variants") {
        const char *name;
        json_t *value;
        json_object_foreach (json_object_get(variant, key), name, value)
            text_list_add_new(names, name);
    }
}

const char *case_params(const json_t *entry, const char *except) {
    text_list parts = {0};
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(entry, "params"), name, value) {
        if (*scalar_text(value) && !(except && strcmp(name, except) == 0))
            text_list_add(&parts, text_format("%s=%s", name, scalar_text(value)));
    }
    return text_join(&parts, " ");
}

const char *case_subject(const json_t *entry) {
    const char *params = case_params(entry, NULL), *stage = get_text(entry, "stage");
    return text_format("%s%s%s%s", get_text(entry, "name"), *params ? " " : "", params,
                       *stage ? text_format(" (%s)", stage) : "");
}

const char *on_node(const json_t *holder) {
    return *get_text(holder, "node") ? text_format(" on %s", get_text(holder, "node")) : "";
}

const char *case_title(const json_t *entry) {
    return text_format("%s%s", case_subject(entry), on_node(entry));
}

const json_t *result_ablation(const json_t *result, size_t place) {
    const json_t *list = json_object_get(result, "ablations");
    return list         ? json_array_get(list, place)
           : place == 0 ? json_object_get(result, "ablation")
                        : NULL;
}

const char *variant_label(const json_t *entry, size_t place) {
    const json_t *variants = json_object_get(entry, "variants");
    const char *name = get_text(json_array_get(variants, place), "name");
    size_t earlier = 0;
    for (size_t i = 0; i < place; i++)
        earlier += has_text(json_array_get(variants, i), "name", name);
    return earlier ? text_format("%s #%zu", name, earlier + 1) : name;
}

const json_t *variant_labelled(const json_t *entry, const char *label) {
    FOR_EACH (variant, entry, "variants") {
        if (strcmp(variant_label(entry, variant_place), label) == 0)
            return variant;
    }
    return NULL;
}

const char *counts_source(const json_t *variant) {
    return *get_text(variant, "counts_source") ? get_text(variant, "counts_source") : "simulated";
}

bool case_has_failure(const json_t *entry) {
    bool failed = false;
    FOR_EACH (variant, entry, "variants")
        failed |= has_text(variant, "gate", "fail");
    return failed;
}

json_t *case_baseline(const json_t *entry) {
    FOR_EACH (variant, entry, "variants") {
        if (has_text(variant, "verdict", "baseline"))
            return variant;
    }
    return NULL;
}

double peak_ratio(const json_t *entry, const json_t *variant) {
    return memory_ratio(entry, variant, &memory_measures[MEMORY_PEAK]);
}

double case_confidence(const json_t *entry) {
    double least = NAN;
    FOR_EACH (variant, entry, "variants")
        least = fmin(least, get_number(json_object_get(variant, "ratio"), "confidence"));
    return least;
}

json_t *result_case(const json_t *result, size_t place) {
    return json_array_get(json_object_get(result, "cases"), place);
}

json_t *case_variant(const json_t *entry, size_t place) {
    return json_array_get(json_object_get(entry, "variants"), place);
}

const variant_result *variant_result_of(json_t *variant) {
    variant_result *read = arena_alloc(1, sizeof *read);
    read->fields = variant;
    while (read->gate < GATE_SKIPPED && !has_text(variant, "gate", gate_name(read->gate)))
        read->gate++;
    for (verdict judged = VERDICT_BASELINE; judged <= VERDICT_UNSURE; judged++)
        read->verdict = has_text(variant, "verdict", verdict_name(judged)) ? judged : read->verdict;
    get_interval(&read->ratio, variant, "ratio");
    return read;
}

static status read_bytes(char **bytes, size_t *size, const char *path, reason *why) {
    FILE *file = fopen(path, "re"), *memory = open_memstream(bytes, size);
    int error = file ? 0 : errno;
    CHECK(memory);
    char chunk[1 << 16];
    for (size_t got; file && ftell(memory) >> 20 < FILE_MIB_MAX &&
                     (got = fread(chunk, 1, sizeof chunk, file)) > 0;)
        fwrite(chunk, 1, got, memory);
    if (file) {
        error = ferror(file) ? errno : 0;
        fclose(file);
    }
    CHECK(fclose(memory) == 0);
    if (error)
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(error));
    if (*size >> 20 >= FILE_MIB_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "%s is not a result file: it is over %d MiB", path,
                    FILE_MIB_MAX);
    return STATUS_OK;
}

static bool all_within(json_t *named, double least) {
    const char *name;
    json_t *value;
    bool fine = !named || json_is_object(named);
    json_object_foreach (named, name, value) {
        fine &= json_is_number(value) && json_number_value(value) >= least &&
                json_number_value(value) <= FIGURE_MAX;
    }
    return fine;
}

// The first field that is not as it should be, or NULL.
static const char *damage_in(const json_t *variant) {
    if (!json_is_string(json_object_get(variant, "name")))
        return "name";
    if (!has_text(variant, "gate", "pass") && !has_text(variant, "gate", "fail") &&
        !has_text(variant, "gate", "skipped"))
        return "gate";
    if (json_object_get(variant, "ns_per_unit") &&
        !is_sane_figure(get_number(variant, "ns_per_unit")))
        return "ns_per_unit";
    interval ratio;
    if (json_object_get(variant, "ratio") && !get_interval(&ratio, variant, "ratio"))
        return "ratio";
    FOR_EACH (sample, variant, "samples") {
        if (!is_sane_figure(json_number_value(sample)))
            return "samples";
    }
    FOR_EACH (row, variant, "profile") {
        static const char *const figures[] = {"share", "low", "high"};
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            if (!(fabs(get_number(row, figures[i])) <= FIGURE_MAX))
                return "profile";
    }
    const char *function;
    json_t *stacks;
    json_object_foreach (json_object_get(variant, "stacks"), function, stacks) {
        if (!all_within(stacks, 0))
            return "stacks";
    }
    if (!all_within(json_object_get(variant, "counts"), 0))
        return "counts";
    const char *count;
    json_t *functions;
    json_object_foreach (json_object_get(variant, "function_misses"), count, functions) {
        if (!all_within(functions, 0))
            return "function_misses";
    }
    if (!all_within(json_object_get(variant, "functions"), -FIGURE_MAX))
        return "functions";
    return all_within(json_object_get(variant, "phases"), -FIGURE_MAX) ? NULL : "phases";
}

static status check_shape(const json_t *results, const char *path, reason *why) {
    double schema = get_number(results, "schema");
    if (schema > RESULTS_SCHEMA)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s is of schema %g, from a newer assay; this one reads schema %d", path,
                    schema, RESULTS_SCHEMA);
    if (json_object_get(results, "benchmarks"))
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s is not a result file: it is in Google Benchmark's format", path);
    if (schema != RESULTS_SCHEMA || !json_is_array(json_object_get(results, "cases")))
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s is not a result file: it lacks \"schema\": %d and a list of \"cases\"",
                    path, RESULTS_SCHEMA);
    FOR_EACH (entry, results, "cases") {
        if (!*get_text(entry, "name") || !json_is_array(json_object_get(entry, "variants")))
            return FAIL(why, STATUS_BAD_INPUT, "%s is damaged: case %zu lacks a name or variants",
                        path, entry_place + 1);
        FOR_EACH (variant, entry, "variants") {
            if (damage_in(variant))
                return FAIL(why, STATUS_BAD_INPUT,
                            "%s is damaged: variant %zu of %s has a bad \"%s\"", path,
                            variant_place + 1, case_title(entry), damage_in(variant));
        }
    }
    return STATUS_OK;
}

status results_load(json_t **results, const char *path, reason *why) {
    char *bytes = NULL;
    size_t size = 0;
    *results = NULL;
    status outcome = read_bytes(&bytes, &size, path, why);
    if (outcome == STATUS_OK)
        outcome = json_text_parse(results, path, "a result file", bytes, size, why);
    free(bytes);
    if (outcome == STATUS_OK)
        outcome = check_shape(*results, path, why);
    if (outcome != STATUS_OK) {
        json_decref(*results);
        *results = NULL;
    }
    return outcome;
}
