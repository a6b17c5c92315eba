#include "harness/plan.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "harness/contender.h"

typedef struct {
    registered_case *items;
    size_t count;
} case_list;

static char *subject_of(const assay_case *declared) {
    return text_split(declared->name, '/').items[0];
}

status plan_match(registered_case **matched, size_t *count, const char *pattern, reason *why) {
    size_t known;
    const registered_case *all = registry_cases(&known);
    text_list valid = {0};
    *matched = keep(known, sizeof **matched);
    *count = 0;
    for (size_t i = 0; i < known; i++) {
        const assay_case *declared = all[i].declared;
        char *subject = subject_of(declared);
        text_list_add(&valid, subject);
        text_list_add(&valid, declared->name);
        if (pattern ? fnmatch(pattern, declared->name, 0) == 0 || strcmp(pattern, subject) == 0 ||
                          strcmp(pattern, text_format("%s/", subject)) == 0
                    : !(declared->flags & ASSAY_ON_REQUEST))
            (*matched)[(*count)++] = all[i];
    }
    if (*count > 0)
        return STATUS_OK;
    pattern = pattern ? pattern : "";
    return FAIL(why, STATUS_BAD_INPUT, "no case matches '%s'; %s", pattern,
                text_suggest(pattern, &valid));
}

static const char *owner(const case_list *cases) {
    return cases->count == 1 ? text_format("%s has no", cases->items[0].declared->name)
                             : "none of these cases has a";
}

static status refuse_variant(const case_list *cases, const char *written, reason *why) {
    const char *name = text_split(written, ':').items[0];
    const binary *file;
    if (strchr(name, '/') && binary_open(&file, name, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    const assay_variant *taken = cases->count == 1 ? library_variant(cases->items->declared) : NULL;
    if (strchr(name, '/') && taken)
        return FAIL(why, STATUS_BAD_INPUT, "%s does not export %s, which %s needs: %s", name,
                    taken->name, cases->items->declared->name, taken->help ? taken->help : "");
    if (strchr(name, '/'))
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s place for the library %s; `assay list` shows which take one", owner(cases),
                    name);
    if (strstr(name, ".so"))
        return FAIL(why, STATUS_BAD_INPUT, "a library's path needs a slash: write ./%s", name);
    text_list valid = {0};
    for (size_t i = 0; i < cases->count; i++) {
        text_list names = variant_names(cases->items[i].declared);
        text_list_extend(&valid, &names);
    }
    return FAIL(why, STATUS_BAD_INPUT, "%s variant '%s'; %s", owner(cases), name,
                text_suggest(name, &valid));
}

// Whether the variant fits this case as well as it does any of them.
static bool belongs(const case_list *cases, const assay_case *declared, const char *written) {
    contender_fit fit = contender_fits(declared, written);
    for (size_t i = 0; i < cases->count && fit == FITS_AS_MALLOC; i++)
        if (contender_fits(cases->items[i].declared, written) == FITS)
            return false;
    return fit != FITS_NOT;
}

// Each variant must belong to some case, and a case with none of them drops out.
static status narrow_to_variants(case_list *cases, const text_list *variants, reason *why) {
    if (variants->count > CONTENDERS_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "at most %d variants can race at once", CONTENDERS_MAX);
    bool *wanted = keep(cases->count, sizeof *wanted);
    for (size_t v = 0; v < variants->count; v++) {
        bool found = false;
        for (size_t i = 0; i < cases->count; i++)
            if (belongs(cases, cases->items[i].declared, variants->items[v]))
                found = wanted[i] = true;
        if (!found)
            return refuse_variant(cases, variants->items[v], why);
    }
    size_t kept = 0;
    for (size_t i = 0; i < cases->count; i++)
        if (wanted[i] || variants->count == 0)
            cases->items[kept++] = cases->items[i];
    cases->count = kept;
    return STATUS_OK;
}

static status narrow_to_clause(case_list *cases, const char *wanted, reason *why) {
    text_list valid = {0};
    size_t kept = 0;
    const char *whose = owner(cases);
    for (size_t i = 0; wanted && i < cases->count; i++) {
        for (const assay_clause *clause = cases->items[i].declared->clauses; clause && clause->name;
             clause++) {
            text_list_add(&valid, clause->name);
            if (strcmp(clause->name, wanted) == 0) {
                cases->items[kept++] = cases->items[i];
                break;
            }
        }
    }
    if (wanted && kept == 0)
        return FAIL(why, STATUS_BAD_INPUT, "%s clause '%s'; %s", whose, wanted,
                    text_suggest(wanted, &valid));
    cases->count = wanted ? kept : cases->count;
    return STATUS_OK;
}

// Each parameter must belong to some case.
static status read_sets(settings *sweeps, const case_list *cases, const text_list *sets,
                        reason *why) {
    for (size_t s = 0; s < sets->count; s++) {
        char *name;
        const char *values;
        if (split_assignment(&name, &values, sets->items[s], why) != STATUS_OK ||
            settings_put(sweeps, name, values, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        text_list valid = {0};
        const char *switch_of = NULL;
        bool found = false;
        for (size_t i = 0; i < cases->count; i++) {
            const assay_case *declared = cases->items[i].declared;
            found |= option_find(declared->params, name) != NULL;
            for (const assay_option *param = declared->params; param && param->name; param++)
                text_list_add(&valid, param->name);
            for (const assay_variant *variant = declared->variants; variant->name; variant++)
                if (option_find(variant->switches, name))
                    switch_of = variant->name;
        }
        if (!found && switch_of)
            return FAIL(why, STATUS_BAD_INPUT,
                        "%s is a switch, not a parameter: write --variants %s:%s", name, switch_of,
                        sets->items[s]);
        if (!found)
            return FAIL(why, STATUS_BAD_INPUT, "%s parameter '%s'; %s", owner(cases), name,
                        text_suggest(name, &valid));
    }
    return STATUS_OK;
}

static status enter_contenders(trial *run, const case_list *cases, reason *why) {
    text_list names = run->asked->variants;
    if (names.count == 0)
        for (const assay_variant *variant = run->declared->variants; variant->name; variant++)
            if (!(variant->flags & (ASSAY_ON_REQUEST | ASSAY_LIBRARY)))
                text_list_add(&names, variant->name);
    if (names.count == 0 || names.count > CONTENDERS_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "choose 1 to %d variants of %s with --variants",
                    CONTENDERS_MAX, run->declared->name);
    run->contenders = keep(names.count, sizeof *run->contenders);
    for (size_t i = 0; i < names.count; i++)
        if (belongs(cases, run->declared, names.items[i]) &&
            contender_read(&run->contenders[run->contender_count++], run->declared, names.items[i],
                           why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    return STATUS_OK;
}

// Adds a trial for every combination of the values of `param` and of those after it.
static status add_trials(plan *made, trial *run, const assay_option *param, const settings *sweeps,
                         reason *why) {
    if (!param || !param->name) {
        if (made->count == TRIALS_MAX)
            return FAIL(why, STATUS_BAD_INPUT, "that is more than %d combinations", TRIALS_MAX);
        made->trials[made->count] = *run;
        made->count++;
        return STATUS_OK;
    }
    const char *given = settings_get(sweeps, param->name);
    text_list values =
        text_split(given ? given : param->fallback, param->kind == ASSAY_FILE ? '\0' : ',');
    for (size_t i = 0; i < values.count; i++) {
        int64_t number;
        const char *value = values.items[i];
        if (option_validate(param, value, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        if (param->kind != ASSAY_FILE && option_word(param, value) < 0 &&
            option_number(&number, value))
            value = text_format("%" PRId64, number);
        if (settings_put(&run->params, param->name, value, why) != STATUS_OK ||
            add_trials(made, run, param + 1, sweeps, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    return STATUS_OK;
}

static const binary *file_under_test(const contender *one) {
    return contender_file(one) ? contender_file(one) : one->preload;
}

static void warn_of_twins(plan *made, const trial *run) {
    for (size_t i = 0; i < run->contender_count; i++) {
        for (size_t j = 0; j < i; j++) {
            const binary *a = file_under_test(&run->contenders[j]),
                         *b = file_under_test(&run->contenders[i]);
            if (a && b && a != b && binary_equal(a, b))
                text_list_add_new(
                    &made->warnings,
                    text_format("%s and %s have identical bytes; is one a stale build?", a->path,
                                b->path));
        }
    }
}

status plan_make(plan *made, const request *asked, reason *why) {
    case_list cases;
    settings sweeps = {0};
    if (plan_match(&cases.items, &cases.count, asked->pattern, why) != STATUS_OK ||
        narrow_to_variants(&cases, &asked->variants, why) != STATUS_OK ||
        narrow_to_clause(&cases, asked->clause, why) != STATUS_OK ||
        read_sets(&sweeps, &cases, &asked->sets, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    *made = (plan){.trials = keep(TRIALS_MAX, sizeof *made->trials)};
    for (size_t i = 0; i < cases.count; i++) {
        trial run = {.asked = asked, .declared = cases.items[i].declared};
        const char *library = cases.items[i].library;
        if ((library && binary_open(&run.library, library, why) != STATUS_OK) ||
            add_trials(made, &run, run.declared->params, &sweeps, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    for (trial *run = made->trials; run < made->trials + made->count; run++) {
        if (enter_contenders(run, &cases, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        warn_of_twins(made, run);
    }
    return STATUS_OK;
}
