// A plan as JSON. Variants are written as the user wrote them, with the hashes of their files.
#include <string.h>

#include "plan/plan.h"

enum { PLAN_VERSION = 1 };

// Each list of fields serves both directions.
#define OPTION_FIELDS(at, o)                                                                       \
    "kind", at(o)->kind, "program", at(o)->program, "line", at(o)->line, "seed", at(o)->seed,      \
        "cpus", at(o)->cpus, "clause", at(o)->clause, "count", at(o)->count, "seconds",            \
        at(o)->seconds, "timeout_seconds", at(o)->timeout_seconds, "margin", at(o)->margin,        \
        "counters", at(o)->counters, "cache", at(o)->cache, "folder", at(o)->folder
#define PROGRAM_FIELDS(at, p)                                                                      \
    "prepare", at(p)->prepare, "check", at(p)->check, "build", at(p)->build, "input",              \
        at(p)->input, "phase_unit", at(p)->phase_unit, "warm_ups", at(p)->warm_ups, "stream_mib",  \
        at(p)->stream_mib
#define CASE_FIELDS(at, c)                                                                         \
    "seconds", at(c)->seconds, "stage", at(c)->stage, "pairs", at(c)->pairs, "expected_of",        \
        at(c)->expected_of, "expected_digest", at(c)->expected_digest
#define VARIANT_FIELDS(at, v)                                                                      \
    "name", at(v)->name, "command", at(v)->command, "share", at(v)->planted.share, "lump_seconds", \
        at(v)->planted.lump_seconds
// NOLINTBEGIN(bugprone-macro-parentheses): the member follows
#define VALUE(holder) (holder)
#define ADDRESS(holder) &(holder)
// NOLINTEND(bugprone-macro-parentheses)

static json_t *write_texts(const text_list *list) {
    json_t *array = json_array();
    for (size_t i = 0; i < list->count; i++) {
        if (json_array_append_new(array, json_string(list->items[i])) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

static text_list read_texts(const json_t *array) {
    text_list list = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            text_list_add(&list, json_string_value(json_array_get(array, i)));
    return list;
}

const char *plan_hashes(const case_plan *owner, const variant_plan *one) {
    const binary *files[] = {owner->library, one->preload, one->module, one->build};
    text_list hashes = {0};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        text_list_add(&hashes, files[i] ? files[i]->sha256 : "");
    return text_join(&hashes, ",");
}

static json_t *write_case(const case_plan *one) {
    text_list params = {0};
    for (size_t i = 0; i < one->params.count; i++)
        text_list_add(&params,
                      text_format("%s=%s", one->params.items[i].name, one->params.items[i].value));
    json_t *variants = json_array();
    bool whole = true;
    for (const variant_plan *own = one->variants; own < one->variants + one->variant_count; own++)
        whole &= json_array_append_new(variants, json_pack("{ss ss* sf sf ss* so ss}",
                                                           VARIANT_FIELDS(VALUE, own), "missing",
                                                           own->missing, "environment",
                                                           write_texts(&own->environment), "hashes",
                                                           plan_hashes(one, own))) == 0;
    return json_pack("{sf ss* sI ss* ss* ss so so}", CASE_FIELDS(VALUE, one), "name",
                     whole ? one->declared->name : NULL, "params", write_texts(&params), "variants",
                     variants);
}

json_t *plan_to_json(const plan *whole) {
    json_t *cases = json_array();
    for (size_t i = 0; i < whole->case_count; i++) {
        if (json_array_append_new(cases, write_case(&whole->cases[i])) != 0) {
            json_decref(cases);
            return NULL;
        }
    }
    return json_pack(
        "{si so s{si ss ss sI ss* ss* sI sf sf sf ss* ss* ss* sb sb sb sb}"
        " s{ss* ss* ss* ss* ss* sI sI so sb} sI so so}",
        "plan", PLAN_VERSION, "libraries", write_texts(catalog_libraries()), "options",
        OPTION_FIELDS(VALUE, &whole->options), "cachegrind", whole->options.cachegrind,
        "needs_verdict", whole->options.needs_verdict, "profile", whole->options.profile, "quick",
        whole->options.is_quick, "programs", PROGRAM_FIELDS(VALUE, &whole->programs), "phases",
        write_texts(&whole->programs.phases), "judges_ending_alone",
        whole->programs.judges_ending_alone, "comparisons", (json_int_t)whole->comparisons,
        "warnings", write_texts(&whole->warnings), "cases", cases);
}

static status damaged(const json_error_t *error, reason *why) {
    return FAIL(why, STATUS_BAD_INPUT, "the plan is damaged: %s", error->text);
}

static status read_variant(variant_plan *made, const case_plan *owner, json_t *written,
                           reason *why) {
    json_error_t error;
    json_t *environment;
    const char *hashes, *missing = NULL;
    if (json_unpack_ex(written, &error, 0, "{ss s?s sF sF s?s so ss}",
                       VARIANT_FIELDS(ADDRESS, made), "missing", &missing, "environment",
                       &environment, "hashes", &hashes) != 0)
        return damaged(&error, why);
    slowdown planted = made->planted;
    made->environment = read_texts(environment);
    if (owner->declared == &program_case && made->command)
        return STATUS_OK;
    if (owner->declared == &program_case || variant_fits(owner->declared, made->name) == FITS_NOT)
        return FAIL(why, STATUS_BAD_INPUT, "%s has no variant '%s' here", owner->declared->name,
                    made->name);
    if (variant_read(made, owner->declared, made->name, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    made->planted = planted;
    // Whatever this machine has of that name is not what was planned.
    made->missing = missing ? missing : made->missing;
    return made->missing || strcmp(hashes, plan_hashes(owner, made)) == 0
               ? STATUS_OK
               : FAIL(why, STATUS_BAD_INPUT, "a file of '%s' has changed since the plan was made",
                      made->name);
}

static status read_case(case_plan *made, json_t *written, reason *why) {
    json_error_t error;
    json_t *params, *list;
    const char *name;
    if (json_unpack_ex(written, &error, 0, "{sF s?s sI s?s s?s ss so so}",
                       CASE_FIELDS(ADDRESS, made), "name", &name, "params", &params, "variants",
                       &list) != 0)
        return damaged(&error, why);
    made->declared = strcmp(name, program_case.name) == 0 ? &program_case : catalog_find(name);
    made->variant_count = json_array_size(list);
    if (!made->declared || made->variant_count - 1 >= VARIANTS_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "there is no case %s with %zu variants here", name,
                    made->variant_count);
    const char *library = made->declared->library;
    status outcome = library ? binary_open(&made->library, library, why) : STATUS_OK;
    text_list sets = read_texts(params);
    for (size_t i = 0; i < sets.count && outcome == STATUS_OK; i++) {
        char *key;
        const char *value;
        if (split_assignment(&key, &value, sets.items[i], why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        const assay_option *param = option_find(made->declared->params, key);
        outcome = param ? option_validate(param, value, why)
                        : FAIL(why, STATUS_BAD_INPUT, "%s has no parameter '%s' here", name, key);
        if (outcome == STATUS_OK)
            outcome = settings_put(&made->params, key, value, why);
    }
    variant_plan *variants = arena_alloc(made->variant_count, sizeof *variants);
    made->variants = variants;
    for (size_t i = 0; i < made->variant_count && outcome == STATUS_OK; i++)
        outcome = read_variant(&variants[i], made, json_array_get(list, i), why);
    return outcome;
}

// The plan's text stays in `written`, which must outlive it.
status plan_from_json(plan *made, json_t *written, reason *why) {
    if (json_integer_value(json_object_get(written, "plan")) != PLAN_VERSION)
        return FAIL(why, STATUS_BAD_INPUT, "this is not a plan of version %d", PLAN_VERSION);
    *made = (plan){0};
    json_error_t error;
    json_t *phases, *warnings, *list;
    int cachegrind, needs_verdict, ending_alone, profile, quick;
    if (json_unpack_ex(written, &error, 0,
                       "{s{si ss ss sI s?s s?s sI sF sF sF s?s s?s s?s sb sb sb sb}"
                       " s{s?s s?s s?s s?s s?s sI sI so sb} sI so so}",
                       "options", OPTION_FIELDS(ADDRESS, &made->options), "cachegrind", &cachegrind,
                       "needs_verdict", &needs_verdict, "profile", &profile, "quick", &quick,
                       "programs", PROGRAM_FIELDS(ADDRESS, &made->programs), "phases", &phases,
                       "judges_ending_alone", &ending_alone, "comparisons", &made->comparisons,
                       "warnings", &warnings, "cases", &list) != 0)
        return damaged(&error, why);
    made->options.cachegrind = cachegrind;
    made->options.profile = profile;
    made->options.is_quick = quick;
    made->options.needs_verdict = needs_verdict;
    made->programs.judges_ending_alone = ending_alone;
    made->programs.phases = read_texts(phases);
    made->warnings = read_texts(warnings);
    made->case_count = json_array_size(list);
    if (made->case_count - 1 >= CASES_MAX || made->options.kind > RUN_PROBES)
        return FAIL(why, STATUS_BAD_INPUT, "the plan is damaged: it has nothing to run");
    case_plan *cases = arena_alloc(made->case_count, sizeof *cases);
    made->cases = cases;
    for (size_t i = 0; i < made->case_count; i++)
        if (read_case(&cases[i], json_array_get(list, i), why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    return STATUS_OK;
}
