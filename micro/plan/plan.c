#include "plan/plan.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "plan/allocators.h"
#include "plan/baseline.h"
#include "plan/suite.h"

typedef struct {
    const case_info **items;
    size_t count;
} case_list;

static const char *owner(const case_list *cases) {
    return cases->count == 1 ? text_format("%s has no", cases->items[0]->name)
                             : "none of these cases has a";
}

static status refuse_variant(const case_list *cases, const char *written, reason *why) {
    const char *name = text_split(written, ':').items[0];
    const binary *file;
    if (strchr(name, '/') && binary_open(&file, name, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    const assay_variant *taken = cases->count == 1 ? library_variant(cases->items[0]) : NULL;
    if (strchr(name, '/') && taken)
        return FAIL(why, STATUS_BAD_INPUT, "%s does not export %s, which %s needs: %s", name,
                    taken->name, cases->items[0]->name, taken->help ? taken->help : "");
    if (strchr(name, '/'))
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s place for the library %s; `assay list` shows which take one", owner(cases),
                    name);
    if (strstr(name, ".so") || g_str_has_suffix(name, ".o"))
        return FAIL(why, STATUS_BAD_INPUT, "a library's path needs a slash: write ./%s", name);
    text_list valid = {0};
    for (size_t i = 0; i < cases->count; i++) {
        text_list names = variant_names(cases->items[i]);
        text_list_extend(&valid, &names);
    }
    return FAIL(why, STATUS_BAD_INPUT, "%s variant '%s'; %s", owner(cases), name,
                text_suggest(name, &valid));
}

// Whether the variant fits this case as well as it does any of them.
static bool belongs(const case_list *cases, const case_info *declared, const char *written) {
    variant_fit fit = variant_fits(declared, written);
    for (size_t i = 0; i < cases->count && fit == FITS_AS_MALLOC; i++)
        if (variant_fits(cases->items[i], written) == FITS)
            return false;
    return fit != FITS_NOT;
}

// Each variant must belong to some case, and a case with none of them drops out.
static status narrow_to_variants(case_list *cases, const text_list *variants, reason *why) {
    if (variants->count > VARIANTS_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "at most %d variants can race at once", VARIANTS_MAX);
    bool *wanted = arena_alloc(cases->count, sizeof *wanted);
    for (size_t v = 0; v < variants->count; v++) {
        bool found = false;
        for (size_t i = 0; i < cases->count; i++)
            if (belongs(cases, cases->items[i], variants->items[v]))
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
        for (const clause_info *clause = cases->items[i]->clauses; clause && clause->name;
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
            const case_info *declared = cases->items[i];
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

static status add_variants(case_plan *one, const case_list *cases, text_list names, reason *why) {
    bool is_usual = names.count == 0;
    if (is_usual)
        for (const assay_variant *variant = one->declared->variants; variant->name; variant++)
            if (!(variant->flags & (ASSAY_ON_REQUEST | ASSAY_LIBRARY)))
                text_list_add(&names, variant->name);
    if (names.count == 0 || names.count > VARIANTS_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "choose 1 to %d variants of %s with --variants",
                    VARIANTS_MAX, one->declared->name);
    variant_plan *variants = arena_alloc(names.count, sizeof *variants);
    one->variants = variants;
    for (size_t i = 0; i < names.count; i++) {
        variant_plan *next = &variants[one->variant_count];
        bool is_suite = one->declared->is_suite;
        if (!belongs(cases, one->declared, names.items[i]))
            continue;
        if (variant_read(next, one->declared, names.items[i], why) != STATUS_OK ||
            (is_suite && allocator_check(next, why) != STATUS_OK))
            return STATUS_BAD_INPUT;
        // The suite races whichever allocators are installed.
        one->variant_count += !(is_suite && is_usual && next->missing);
    }
    return STATUS_OK;
}

static status add_case(GArray *all, const case_plan *one, reason *why) {
    if (all->len == CASES_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "that is more than %d combinations", CASES_MAX);
    g_array_append_vals(all, one, 1);
    return STATUS_OK;
}

// A sweep over `threads` runs the programs that do not take it only once.
static status add_programs(GArray *all, const case_plan *one, reason *why) {
    for (const suite_program **chosen = suite_choose(settings_get(&one->params, "program"));
         *chosen; chosen++) {
        case_plan narrowed = suite_narrow(one, *chosen);
        bool is_new = true;
        for (size_t i = 0; i < all->len; i++) {
            const case_plan *earlier = &g_array_index(all, case_plan, i);
            is_new &= earlier->declared != one->declared ||
                      memcmp(earlier->params.items, narrowed.params.items,
                             sizeof narrowed.params.items) != 0;
        }
        if (is_new && add_case(all, &narrowed, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    return STATUS_OK;
}

// Adds the case for every combination of the values of `param` and of those after it.
static status add_sweep(GArray *all, case_plan *one, const assay_option *param,
                        const settings *sweeps, reason *why) {
    if (!param->name)
        return (one->declared->is_suite ? add_programs : add_case)(all, one, why);
    const char *given = settings_get(sweeps, param->name);
    text_list values =
        text_split(given ? given : param->fallback, option_is_verbatim(param) ? '\0' : ',');
    for (size_t i = 0; i < values.count; i++) {
        int64_t number;
        const char *value = values.items[i];
        if (option_validate(param, value, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        if (!option_is_verbatim(param) && option_word(param, value) < 0 &&
            option_number(&number, value))
            value = text_format("%" PRId64, number);
        if (settings_put(&one->params, param->name, value, why) != STATUS_OK ||
            add_sweep(all, one, param + 1, sweeps, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    return STATUS_OK;
}

static const binary *file_under_test(const variant_plan *one) {
    return variant_file(one) ? variant_file(one) : one->preload;
}

static void warn_of_twins(text_list *warnings, const case_plan *one) {
    for (size_t i = 0; i < one->variant_count; i++) {
        for (size_t j = 0; j < i; j++) {
            const binary *a = file_under_test(&one->variants[j]),
                         *b = file_under_test(&one->variants[i]);
            if (a && b && a != b && binary_equal(a, b))
                text_list_add_new(
                    warnings, text_format("%s and %s have identical bytes; is one a stale build?",
                                          a->path, b->path));
        }
    }
}

status plan_make(plan *made, const request *asked, reason *why) {
    case_list cases = {0};
    settings sweeps = {0};
    if (catalog_choose(&cases.items, asked->pattern, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    while (cases.items[cases.count])
        cases.count++;
    if (narrow_to_variants(&cases, &asked->variants, why) != STATUS_OK ||
        narrow_to_clause(&cases, asked->options.clause, why) != STATUS_OK ||
        read_sets(&sweeps, &cases, &asked->sets, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    *made = (plan){asked->options};
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(case_plan));
    for (size_t i = 0; i < cases.count; i++) {
        case_plan one = {cases.items[i]};
        const char *library = one.declared->library;
        if (one.declared->is_suite && asked->options.count > 0)
            return FAIL(why, STATUS_BAD_INPUT, "%s has no loop for --count", one.declared->name);
        if ((library && binary_open(&one.library, library, why) != STATUS_OK) ||
            add_variants(&one, &cases, asked->variants, why) != STATUS_OK ||
            add_sweep(all, &one, one.declared->params, &sweeps, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        warn_of_twins(&made->warnings, &one);
    }
    made->cases = arena_own(g_array_steal(all, &made->case_count), g_free);
    return asked->baseline ? plan_against_build(made, asked->baseline, why) : STATUS_OK;
}

plan plan_of_programs(const run_options *options, const program_options *programs,
                      const text_list *commands) {
    variant_plan *variants = arena_alloc(commands->count, sizeof *variants);
    for (size_t i = 0; i < commands->count; i++)
        variants[i].name = variants[i].command = commands->items[i];
    plan made;
    plan_derive(&made, &(plan){*options, *programs, &(case_plan){&program_case}}, variants,
                commands->count);
    return made;
}

void plan_name_variants(plan *made, const text_list *names) {
    variant_plan *variants = arena_alloc(names->count, sizeof *variants);
    for (size_t i = 0; i < names->count; i++) {
        variants[i] = made->cases->variants[i];
        variants[i].name = names->items[i];
    }
    plan_derive(made, made, variants, names->count);
}

case_plan *plan_derive(plan *made, const plan *model, const variant_plan *variants, size_t count) {
    case_plan *only = arena_alloc(1, sizeof *only);
    *only = model->cases[0];
    only->variants = variants;
    only->variant_count = count;
    *made = (plan){model->options, model->programs, only, 1};
    return only;
}

plan plan_part(const plan *whole, const case_plan *cases, size_t count) {
    return (plan){whole->options, whole->programs, cases, count, plan_comparisons(whole)};
}

text_list plan_input_files(const case_plan *one) {
    text_list paths = {0};
    for (const assay_option *param = one->declared->params; param && param->name; param++)
        if (param->kind == ASSAY_FILE && *settings_get(&one->params, param->name))
            text_list_add(&paths, settings_get(&one->params, param->name));
    return paths;
}

double plan_seconds(const plan *whole, const case_plan *one) {
    return one->seconds > 0             ? one->seconds
           : whole->options.seconds > 0 ? whole->options.seconds
                                        : fmax((double)one->variant_count / 2, 2);
}

double plan_extra_seconds(const plan *whole, const case_plan *one) {
    enum { EXTRA_SECONDS = 30 };
    return one->seconds > 0 || whole->options.seconds > 0 || whole->options.is_quick
               ? 0
               : EXTRA_SECONDS;
}

size_t plan_comparisons(const plan *whole) {
    size_t own = 0;
    for (const case_plan *one = whole->cases; one < whole->cases + whole->case_count; one++) {
        size_t present = 0;
        for (size_t i = 0; i < one->variant_count; i++)
            present += !one->variants[i].missing;
        own += present > 0 ? present - 1 : 0;
    }
    return whole->comparisons ? whole->comparisons : own;
}
