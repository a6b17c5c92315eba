#include "cluster/launch.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cluster/batch.h"
#include "cluster/shipment.h"
#include "cluster/slurm.h"
#include "cluster/watch.h"
#include "os/files.h"
#include "os/output_file.h"
#include "os/progress.h"
#include "process/interrupt.h"
#include "run/checkout.h"
#include "study/ablation_run.h"

// Limits are generous, since a task that meets one is lost.
static const double STARTING_SECONDS = 120, SECONDS_A_GIB = 60, SPARE_MIB = 2048, MEMORY_FACTOR = 4;
// Beside the clauses, the steps of a gate that may each take until the time limit.
static const double GATE_STEPS = 4;
// For the clauses that need threads to meet.
static const double CHECK_CPUS = 4;
// For the corpus, AFL++'s first pass over its queue, and minimising.
static const double FUZZER_EXTRA_SECONDS = 1800, FUZZER_MIB = 2048;

// All but `work`, which outlasts a run so that later fuzzers can resume from it.
static const char *const subfolders[] = {"batches", "clauses", "files", "logs",
                                         "plans",   "results", "tries"};

typedef struct {
    const cluster_request *asked;
    json_t *described;
    const char *folder;
    bool made_folder, had_work;
} launching;

static json_t *place_of(const slurm_node *nodes, size_t count) {
    double least = NAN, most = NAN, cpus = NAN, minutes = 0;
    bool gpu = false;
    for (const slurm_node *one = nodes; one < nodes + count; one++) {
        least = fmin(least, (double)one->mib);
        most = fmax(most, (double)one->mib);
        cpus = fmin(cpus, (double)one->cpus);
        minutes = fmax(minutes, one->minutes ? (double)one->minutes : INFINITY);
        gpu |= one->has_gpu;
    }
    json_t *place = json_object();
    set_number(place, "least_mib", least);
    set_number(place, "most_mib", most);
    set_number(place, "cpus", cpus);
    set_number(place, "minutes", count ? minutes : NAN);
    set_flag(place, "gpu", gpu);
    return place;
}

// Slurm itself says which nodes meet the user's options, whatever those are.
static status place_on_each(launching *all, const slurm_nodes *nodes, const text_list *options,
                            reason *why) {
    json_t *places = json_member(all->described, "places", json_array);
    text_list down = {0};
    reason_set(why, "no node of the partition is up");
    if (nodes->count == 0 && slurm_try_node(NULL, options, why) == STATUS_OK)
        reason_set(why, "sinfo lists no node for --slurm '%s'", text_join(options, " "));
    for (const slurm_node *one = nodes->items; one < nodes->items + nodes->count && !interrupted();
         one++) {
        progress_draw(text_format("asking Slurm about %s", one->name));
        if (!one->is_up) {
            text_list_add(&down, one->name);
        } else if (slurm_try_node(one->name, options, why) == STATUS_OK) {
            json_t *place = place_of(one, 1);
            set_text(place, "node", one->name);
            json_array_append_new(places, place);
        }
    }
    if (down.count)
        json_array_append_new(
            json_object_get(all->described, "warnings"),
            text_or_null(text_format("nodes that are down or drained are left out: %s",
                                     text_join(&down, ", "))));
    return json_array_size(places) ? STATUS_OK : STATUS_BAD_INPUT;
}

static status survey(launching *all, bool each_node, reason *why) {
    text_list options;
    slurm_nodes nodes;
    int64_t array_max, elements_max;
    if (slurm_read_options(&options, &all->asked->slurm, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (!find_program("sbatch"))
        return FAIL(
            why, STATUS_BAD_INPUT,
            "--on slurm needs Slurm, and there is no sbatch on the PATH; run it on a login node");
    if (slurm_list_nodes(&nodes, &options, why) != STATUS_OK ||
        slurm_array_limits(&array_max, &elements_max, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (!each_node && nodes.count > 1 && slurm_option(&options, "--nodelist", 'w') &&
        slurm_choose_among(&options, &nodes, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    set_texts(all->described, "slurm", &options);
    set_integer(all->described, "array_max", (double)array_max);
    set_integer(all->described, "elements_max", (double)elements_max);
    set_flag(all->described, "each_node", each_node);
    if (each_node)
        return place_on_each(all, &nodes, &options, why);
    json_t *anywhere = place_of(nodes.items, nodes.count);
    // Where there is no GPU, one that the user named is refused, and one of the defaults is
    // skipped.
    set_flag(anywhere, "gpu", all->asked->chose_variants);
    json_array_append_new(json_member(all->described, "places", json_array), anywhere);
    return STATUS_OK;
}

static status begin(launching *all, const cluster_request *asked, const run_options *options,
                    const text_list *warnings, reason *why) {
    if (!g_utf8_validate(options->line, -1, NULL))
        return FAIL(why, STATUS_BAD_INPUT, "--on slurm needs a command line that is UTF-8");
    g_autofree char *here = g_get_current_dir();
    *all = (launching){
        asked,
        json_own(json_pack("{ss sI sO so so}", "name",
                           text_format("assay-%08x%08x", g_random_int(), g_random_int()), "retries",
                           (json_int_t)asked->retries, "context", result_context(options),
                           "warnings", texts_of(warnings), "directory", path_to_json(here)))};
    if (asked->json && !output_is_stream(asked->json))
        json_object_set_new(all->described, "json",
                            path_to_json(*asked->json == '/'
                                             ? asked->json
                                             : text_format("%s/%s", here, asked->json)));
    return STATUS_OK;
}

static void clear_folder(const char *folder) {
    text_list names = WORDS("run.json", "job.sh", "cancelled", "lock");
    text_list_extend(&names, &(text_list){(char **)subfolders, COUNT_OF(subfolders)});
    for (size_t i = 0; i < names.count; i++)
        remove_folder(text_format("%s/%s", folder, names.items[i]));
}

// Fuzzers may go on in the folder of others that have ended.
static status take_over(const char *folder, bool fuzzes, reason *why) {
    cluster_run earlier;
    slurm_queue queue;
    bool may = fuzzes && folder_open(&earlier, folder, why) == STATUS_OK &&
               json_object_get(earlier.described, "fuzz") &&
               slurm_list_jobs(&queue, earlier.name, why) == STATUS_OK;
    for (size_t i = 0; may && i < queue.count; i++)
        may = slurm_has_ended(&queue.items[i]);
    if (!may)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s holds a run already; `assay collect %s` picks it up, or --out chooses "
                    "another folder",
                    folder, text_shell_word(folder));
    clear_folder(folder);
    return STATUS_OK;
}

static bool is_free(const char *folder, bool fuzzes) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (!fuzzes || (strcmp(name, "work") != 0 && !g_str_has_prefix(name, "results.json")))
            return false;
    return true;
}

static status claim_folder(launching *all, bool fuzzes, reason *why) {
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stamp = g_date_time_format(now, "%Y%m%d-%H%M%S");
    const char *name = get_text(all->described, "name"),
               *folder = all->asked->folder
                             ? all->asked->folder
                             : text_format("assay-%s-%s", stamp, name + strlen(name) - 4);
    if (folder_holds_run(folder) && take_over(folder, fuzzes, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (!is_free(folder, fuzzes))
        return FAIL(why, STATUS_BAD_INPUT, "%s is not empty; --out names a new folder for the run",
                    folder);
    all->had_work = access(text_format("%s/work", folder), F_OK) == 0;
    all->made_folder = access(folder, F_OK) != 0;
    if (make_folders(folder, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    // Of two commands that were given one folder, only one can make the first of these.
    for (size_t i = 0; i < COUNT_OF(subfolders); i++) {
        // An input may be a secret that only its own folder kept.
        mode_t mode = strcmp(subfolders[i], "files") == 0 ? 0700 : 0777;
        if (mkdir(text_format("%s/%s", folder, subfolders[i]), mode) != 0)
            return FAIL(why, STATUS_BAD_INPUT, "cannot make %s/%s: %s", folder, subfolders[i],
                        strerror(errno));
        all->folder = arena_own(realpath(folder, NULL), free);
    }
    return folder_write(text_format("%s/job.sh", all->folder), batch_script, why);
}

static status finish(cluster_run *run, launching *all, status outcome, reason *why) {
    if (outcome == STATUS_OK && !interrupted())
        outcome = folder_describe(run, all->folder, all->described, why);
    if (outcome == STATUS_OK && !interrupted())
        outcome = watch_submit_all(run, why);
    progress_clear();
    if (outcome == STATUS_OK && !interrupted())
        return STATUS_OK;
    if (interrupted())
        reason_set(why, "interrupted before the run had started");
    if (!all->folder)
        return STATUS_BAD_INPUT;
    if (folder_holds_run(all->folder))
        slurm_cancel(text_format("--name=%s", run->name), &(reason){""});
    clear_folder(all->folder);
    if (!all->had_work)
        remove_folder(text_format("%s/work", all->folder));
    if (all->made_folder)
        rmdir(all->folder);
    return STATUS_BAD_INPUT;
}

// A library's own flag is known only once it runs, but one that has kernels registers them.
// A server has its own card.
static bool wants_gpu(const case_plan *one) {
    bool wants = false;
    for (const variant_plan *own = one->variants; own < one->variants + one->variant_count; own++)
        wants |=
            (own->declared && (own->declared->flags & (ASSAY_GPU | ASSAY_ADDRESS)) == ASSAY_GPU) ||
            (variant_file(own) &&
             binary_mentions(variant_file(own)->path, "__cudaRegisterFatBinary"));
    return wants;
}

static json_t *piece_of(const plan *whole, const case_plan *one, case_needs needs, bool ablates) {
    double gates = (double)one->variant_count, steps = GATE_STEPS,
           timing = whole->options.kind == RUN_TIME
                        ? plan_seconds(whole, one) * (1 + whole->options.profile)
                        : 0;
    ablation_subject subject;
    plan model = plan_part(whole, one, 1);
    if (ablates && ablation_of_variants(&subject, &model, &(reason){""}) == STATUS_OK) {
        gates = 2 * (double)subject.found.count + PAIRS_MAX;
        timing = whole->options.seconds > 0 ? timing : timing * gates;
    }
    timing += timing > 0 ? plan_extra_seconds(whole, one) : 0;
    for (const clause_info *clause = one->declared->clauses; clause->name; clause++)
        steps++;
    json_t *entry = case_entry(one), *variants = json_member(entry, "variants", json_array);
    for (size_t i = 0; i < one->variant_count; i++)
        json_array_append_new(variants,
                              json_pack("{so}", "name", text_or_null(one->variants[i].name)));
    return json_pack(
        "{sO sb sf sf sf}", "case", entry, "gpu", wants_gpu(one), "cpus", CHECK_CPUS, "mib",
        SPARE_MIB + MEMORY_FACTOR * needs.bytes / (1 << 20), "seconds",
        STARTING_SECONDS + 2 * timing +
            gates * (steps * needs.step_seconds + SECONDS_A_GIB * needs.bytes / (1 << 30)));
}

static status write_pieces(launching *all, const plan *whole, bool ablates, reason *why) {
    case_needs *needs = arena_alloc(whole->case_count, sizeof *needs);
    progress_draw("asking the cases what they need");
    run_ask_needs(needs, whole);
    for (size_t i = 0; i < whole->case_count && !interrupted(); i++) {
        plan part = plan_part(whole, &whole->cases[i], 1);
        json_t *piece = piece_of(whole, part.cases, needs[i], ablates),
               *written = json_own(plan_to_json(&part));
        json_array_append_new(json_member(all->described, "pieces", json_array), piece);
        if (!written)
            return FAIL(why, STATUS_BAD_INPUT, "%s has text that is not UTF-8",
                        part.cases->declared->name);
        if (folder_write_json(text_format("%s/plans/%zu.json", all->folder, i), written, why) !=
            STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    progress_draw("copying the programs and libraries");
    return ship_plan(all->described, all->folder, whole, why);
}

status launch_plan(cluster_run *run, const cluster_request *asked, const plan *whole, bool ablates,
                   reason *why) {
    launching all;
    if (begin(&all, asked, &whole->options, &whole->warnings, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    checkout_describe(json_object_get(all.described, "context"), whole);
    set_flag(all.described, "timed", whole->options.kind == RUN_TIME);
    set_flag(all.described, "ablates", ablates);
    set_flag(all.described, "needs_verdict", whole->options.needs_verdict);
    bool ready = survey(&all, asked->each_node, why) == STATUS_OK &&
                 claim_folder(&all, false, why) == STATUS_OK &&
                 write_pieces(&all, whole, ablates, why) == STATUS_OK;
    return finish(run, &all, ready ? STATUS_OK : STATUS_BAD_INPUT, why);
}

static status write_fuzzer(launching *all, const fuzz_request *given, reason *why) {
    double allowed =
        60 * get_number(json_array_get(json_object_get(all->described, "places"), 0), "minutes");
    if (given->seconds >= allowed)
        return FAIL(why, STATUS_BAD_INPUT,
                    "the partition ends a job after %.0f s, so --time must be less; giving the "
                    "same --out again resumes the fuzzers",
                    allowed);
    fuzz_request here = *given;
    here.folder = text_format("%s/work", all->folder);
    fuzz_target target;
    if (fuzz_target_open(&target, &here, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    bool gpu = target.is->gpu_capable && given->device && strcmp(given->device, "cpu") != 0;
    json_object_set_new(all->described, "pieces",
                        json_pack("[{sb sf sf sf}]", "gpu", gpu, "cpus", (double)given->jobs, "mib",
                                  SPARE_MIB + FUZZER_MIB * (double)given->jobs, "seconds",
                                  FUZZER_EXTRA_SECONDS + 1.1 * given->seconds));
    json_object_set_new(all->described, "fuzz",
                        json_pack("{ss ss ss* ss sf sI sI sb so}", "program", given->program,
                                  "target", given->target, "library", given->library, "device",
                                  gpu ? given->device : "cpu", "seconds", given->seconds, "seed",
                                  (json_int_t)given->seed, "jobs", (json_int_t)given->jobs,
                                  "allow_stale", given->allow_stale, "work",
                                  path_to_json(target.work + strlen(all->folder) + 1)));
    progress_draw("copying the programs and libraries");
    return ship_fuzzer(all->described, all->folder, &target, given, why);
}

status launch_fuzzers(cluster_run *run, const cluster_request *asked, const run_options *options,
                      const fuzz_request *given, reason *why) {
    launching all;
    if (begin(&all, asked, options, &(text_list){0}, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    bool ready = survey(&all, true, why) == STATUS_OK &&
                 claim_folder(&all, true, why) == STATUS_OK &&
                 write_fuzzer(&all, given, why) == STATUS_OK;
    return finish(run, &all, ready ? STATUS_OK : STATUS_BAD_INPUT, why);
}
