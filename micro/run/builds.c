#include "run/builds.h"

#include <string.h>

#include "elf/code_diff.h"
#include "process/layouts.h"
#include "result/read.h"

// More would be a rewrite, or another compiler, and the list no help.
enum { LISTED_MAX = 50 };

typedef struct {
    bool is_apart;         // their code lies in different places, which stay the same in the race
    const code_diff *code; // if just one of their files differs, and it can be read
} builds;

static builds compare_files(const case_run *run, const variant_run *a, const variant_run *b) {
    variant_files ours = variant_files_of(run, a), theirs = variant_files_of(run, b);
    bool has_fresh_workers = !a->planned->command && !a->uses_gpu && !b->uses_gpu;
    builds found = {a->planned->command && (run->whole->programs.build || a->planned->folder)};
    size_t differing = 0, last = 0;
    for (size_t i = 0; i < COUNT_OF(ours.each); i++) {
        if (binary_equal(ours.each[i], theirs.each[i]))
            continue;
        differing++;
        last = i;
        found.is_apart |=
            !(has_fresh_workers && layout_varies(ours.each[i]) && layout_varies(theirs.each[i]));
    }
    found.code = differing == 1 ? code_diff_of(theirs.each[last], ours.each[last]) : NULL;
    return found;
}

static const char *declared_name(const variant_plan *one) {
    return one->declared ? one->declared->name : "";
}

static const char *arguments_of(const variant_plan *one) {
    return one->command ? one->command + strcspn(one->command, " ") : "";
}

// Whether nothing but their files sets them apart. A build's folder may hold more than its program.
static bool are_run_alike(const case_run *run, const variant_plan *a, const variant_plan *b) {
    bool alike = strcmp(declared_name(a), declared_name(b)) == 0 &&
                 a->switches.count == b->switches.count && a->planted.share == b->planted.share &&
                 !run->whole->programs.build && !a->folder &&
                 strcmp(arguments_of(a), arguments_of(b)) == 0 &&
                 strcmp(text_join(&a->environment, "\n"), text_join(&b->environment, "\n")) == 0;
    for (size_t i = 0; alike && i < a->switches.count; i++)
        alike = g_strcmp0(a->switches.items[i].value,
                          settings_get(&b->switches, a->switches.items[i].name)) == 0;
    return alike;
}

static bool has_only_moved(builds found, const case_run *run, const variant_run *a,
                           const variant_run *b) {
    return found.code && found.code->is_same && are_run_alike(run, a->planned, b->planned);
}

double builds_allowance(const case_run *run, const variant_run *one, const variant_run *baseline) {
    builds found = compare_files(run, one, baseline);
    return has_only_moved(found, run, one, baseline) ? UNALIGNED_LAYOUT_EFFECT
           : found.is_apart                          ? LAYOUT_EFFECT
                                                     : 0;
}

void builds_describe(json_t *fields, const case_run *run, const variant_run *one,
                     const variant_run *baseline) {
    builds found = compare_files(run, one, baseline);
    set_flag(fields, "separate_build", found.is_apart);
    set_flag(fields, "same_code", has_only_moved(found, run, one, baseline));
    if (!found.code || g_list_length(found.code->functions) > LISTED_MAX)
        return;
    text_list names = {0};
    for (const GList *name = found.code->functions; name; name = name->next)
        text_list_add(&names, name->data);
    set_texts(fields, "changed_functions", &names);
}
