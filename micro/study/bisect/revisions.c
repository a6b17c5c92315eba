#include "study/bisect/revisions.h"

#include <stdlib.h>
#include <string.h>

#include "os/files.h"
#include "os/output_file.h"
#include "os/progress.h"
#include "process/interrupt.h"
#include "process/shell.h"
#include "run/programs/launch.h"
#include "study/bisect/tree.h"

// Gives the path if the command starts a compiled program in the user's own tree, or else NULL.
static const char *users_own_program(const revisions *all) {
    const char *start = all->subject.command ? shell_program(all->subject.command, "", "") : NULL;
    return start && g_str_has_prefix(start, text_format("%s/", all->repo.top)) &&
                   file_starts_with(start, "\177ELF")
               ? start
               : NULL;
}

status revisions_open(revisions *all, const revision_subject *subject, reason *why) {
    case_plan *only = arena_alloc(1, sizeof *only);
    only->declared = subject->command ? &program_case : NULL;
    *all = (revisions){.subject = *subject,
                       .model = {subject->asked.options, subject->programs, only, 1}};
    all->model.programs.build = NULL;
    sched_getaffinity(0, sizeof all->cpus, &all->cpus);
    // Builds into one shared folder would replace each other.
    if (getenv("CARGO_TARGET_DIR"))
        setenv("CARGO_TARGET_DIR", "target", true);
    if (repository_open(&all->repo, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (users_own_program(all))
        return FAIL(why, STATUS_BAD_INPUT,
                    "every revision would run your own build, %s; give it by a relative path",
                    users_own_program(all));
    return STATUS_OK;
}

void revisions_close(revisions *all) {
    repository_close(&all->repo);
}

const char *commit_name(const char *commit) {
    return commit ? text_format("%.10s", commit) : "working tree";
}

static void add_named(revisions *all, const char *tree, const char *command, bool folders) {
    text_list added = tree_add_named(&all->repo, tree, command, folders);
    for (size_t i = 0; i < added.count; i++)
        if (text_list_add_new(&all->copied, added.items[i]))
            notify(text_format("git does not track %s, so each revision gets a copy of yours",
                               added.items[i]));
}

static status run_build(const revisions *all, const char *folder, reason *why) {
    enum { QUOTED_BYTES = 600 };
    process_spec spec = shell_process(all->subject.programs.build, true);
    spec.folder = folder;
    cpu_set_t confined;
    sched_getaffinity(0, sizeof confined, &confined);
    sched_setaffinity(0, sizeof all->cpus, &all->cpus);
    launch_result ran =
        launch(spec, &(launch_options){.output = text_format("%s/build.log", all->repo.scratch),
                                       .stream_bytes = UINT64_MAX});
    sched_setaffinity(0, sizeof confined, &confined);
    if (!ran.trouble)
        return STATUS_OK;
    const char *words = g_strchomp(text_format("%s", ran.last_words ? ran.last_words : ""));
    words += strlen(words) - MIN(strlen(words), QUOTED_BYTES);
    return FAIL(why, ran.obstructed ? STATUS_BAD_INPUT : STATUS_FAULT, "--build %s%s%s",
                ran.trouble, *words ? ": " : "", text_replace(words, '\n', " | "));
}

// The case is as the first library that is built declares it.
static status plan_case(revisions *all, const char *path, const char *written, reason *why) {
    request asked = all->subject.asked;
    text_list own_cases = {0};
    if (binary_mentions(path, "assay_register"))
        text_list_add(&own_cases, path);
    text_list_add(&asked.variants, written);
    if (catalog_load(beside_executable(WORKER_PROGRAM), &own_cases, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    text_list names = {0};
    for (const case_info *one = catalog_cases(); one->name && !asked.pattern; one++)
        if (one->library)
            text_list_add(&names, one->name);
    if (!asked.pattern && names.count != 1)
        return FAIL(why, STATUS_BAD_INPUT, "name the case to run with --case%s%s",
                    names.count ? ": " : "", text_join(&names, ", "));
    asked.pattern = asked.pattern ? asked.pattern : names.items[0];
    if (plan_make(&all->model, &asked, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (all->model.case_count > 1)
        return FAIL(why, STATUS_BAD_INPUT,
                    "that is %zu cases; name one, and give one value for each parameter with --set",
                    all->model.case_count);
    return STATUS_OK;
}

static status plan_library(revisions *all, variant_plan *made, const char *folder, reason *why) {
    const char *written = text_format("%s/%s", folder, all->subject.library),
               *path = text_split(written, ':').items[0];
    if (!*file_stamp(path))
        return FAIL(why, STATUS_FAULT, "--build made no %s",
                    text_split(all->subject.library, ':').items[0]);
    if (!all->model.cases->declared && plan_case(all, path, written, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    const case_info *declared = all->model.cases->declared;
    if (variant_fits(declared, written) == FITS_NOT)
        return FAIL(why, STATUS_FAULT, "its library has nothing for %s", declared->name);
    return variant_read(made, declared, written, why) == STATUS_OK ? STATUS_OK : STATUS_FAULT;
}

// A build never starts from another's objects, since a stale one would blame the wrong commit.
static status build(revisions *all, built_revision *made, const built_revision *latest,
                    reason *why) {
    const revision_subject *subject = &all->subject;
    const char *within = all->repo.within;
    const char *folder = text_format("%s%s%.*s", made->tree, *within ? "/" : "",
                                     (int)strlen(within) - (*within != '\0'), within);
    status outcome = tree_make(&all->repo, made->commit, made->tree, why);
    if (outcome != STATUS_OK)
        return outcome;
    if (!*file_stamp(folder))
        return FAIL(why, STATUS_FAULT, "it has no folder %s", within);
    if (subject->programs.build) {
        notify(
            text_format("building %s %s", commit_name(made->commit),
                        made->commit ? repository_describe(&all->repo, made->commit, "%s") : ""));
        add_named(all, made->tree, subject->programs.build, false);
        if (latest)
            tree_add_dependencies(&all->repo, made->tree, latest->tree);
        if ((outcome = run_build(all, folder, why)) != STATUS_OK)
            return outcome;
    }
    if (subject->library)
        return plan_library(all, &made->variant, folder, why);
    const char *commands[] = {subject->command, subject->programs.prepare, subject->programs.check};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        add_named(all, made->tree, commands[i], true);
    made->variant = (variant_plan){.command = subject->command, .folder = folder};
    return STATUS_OK;
}

static status ensure_built(revisions *all, variant_plan *variant, const char *commit, reason *why) {
    built_revision *found = NULL, *latest = NULL, *spare = all->kept;
    for (built_revision *one = all->kept; one < all->kept + TREES_KEPT; one++) {
        found = one->tree && g_strcmp0(one->commit, commit) == 0 ? one : found;
        latest = one->tree && (!latest || one->last_use > latest->last_use) ? one : latest;
        if (spare->tree && (spare < all->kept + TREES_PINNED || one->last_use < spare->last_use))
            spare = one;
    }
    if (!found) {
        // Paths of one length, since they end up in programs and on their stacks.
        built_revision made = {commit, text_format("%s/%05zu", all->repo.scratch, ++all->builds)};
        reason cause;
        status outcome = build(all, &made, latest, &cause);
        const char *unwanted = outcome == STATUS_OK ? spare->tree : made.tree;
        if (unwanted)
            remove_folder(unwanted);
        if (interrupted())
            return FAIL(why, STATUS_BAD_INPUT, "interrupted");
        if (outcome != STATUS_OK)
            return FAIL(why, outcome, "%s%s%s", commit_name(commit),
                        outcome == STATUS_FAULT ? " does not build: " : ": ", cause.text);
        made.variant.name = commit_name(commit);
        *(found = spare) = made;
    }
    found->last_use = ++all->uses;
    *variant = found->variant;
    return STATUS_OK;
}

status revisions_plan(revisions *all, plan *made, const char *const *commits, size_t count,
                      reason *why) {
    variant_plan *variants = arena_alloc(count, sizeof *variants);
    for (size_t i = 0; i < count; i++) {
        status outcome = ensure_built(all, &variants[i], commits[i], why);
        if (outcome != STATUS_OK)
            return outcome;
    }
    plan_derive(made, &all->model, variants, count);
    return STATUS_OK;
}

status revisions_plan_against(revisions *all, plan *made, const char *against, reason *why) {
    const repository *repo = &all->repo;
    const char *dots = strstr(against, ".."), *commits[2] = {0}, *tip;
    bool from_fork = dots && dots[2] == '.';
    const char *names[] = {dots ? text_format("%.*s", (int)(dots - against), against) : against,
                           dots ? dots + 2 + from_fork : ""};
    if (repository_resolve(repo, &commits[0], names[0], why) != STATUS_OK ||
        repository_resolve(repo, &tip, *names[1] ? names[1] : "HEAD", why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    commits[1] = *names[1] ? tip : NULL;
    if (from_fork && !(commits[0] = repository_fork(repo, commits[0], tip)))
        return FAIL(why, STATUS_BAD_INPUT, "'%s' has no common ancestor; is the clone shallow?",
                    against);
    status outcome = revisions_plan(all, made, commits, 2, why);
    for (size_t i = 0; i < 2 && outcome == STATUS_OK; i++)
        if (commits[i] && !g_str_has_prefix(commits[i], names[i]))
            ((variant_plan *)made->cases->variants)[i].name = text_format(
                "%s%s (%s)", names[i], from_fork && i == 0 ? "..." : "", commit_name(commits[i]));
    return outcome;
}
