#include "run/programs/suite.h"

#include <gnu/lib-names.h>
#include <inttypes.h>
#include <malloc.h>
#include <string.h>

#include "elf/file.h"
#include "os/cpus.h"
#include "os/files.h"
#include "os/progress.h"
#include "plan/allocators.h"
#include "plan/replay.h"
#include "plan/suite.h"
#include "process/interrupt.h"
#include "result/read.h"
#include "run/programs/preloads.h"
#include "run/programs/program.h"
#include "run/programs/runner.h"

// Into a new file, since some file systems flush one that is emptied and written again.
#define SORT_OUTPUT "{ rm \"$ASSAY_OUTPUT\" && sort >\"$ASSAY_OUTPUT\"; } <\"$ASSAY_OUTPUT\""

enum { QUICK_GENERATIONS = 3, TIMEOUT_SECONDS = 15 };

double suite_timeout_seconds(const plan *whole, const case_plan *one) {
    return whole->options.timeout_seconds > 0
               ? whole->options.timeout_seconds
               : TIMEOUT_SECONDS * (double)suite_number(one, "scale");
}

static const char *measured_path(const suite_program *chosen) {
    return find_program(text_split(chosen->needs, ' ').items[0]);
}

// Why the program cannot be raced on this machine, or NULL.
static const char *obstacle_to(const suite_program *chosen) {
    text_list needs = text_split(chosen->needs, ' ');
    for (size_t i = 0; i < needs.count; i++)
        if (!find_program(needs.items[i]))
            return text_format("%s is not installed; install the package %s", needs.items[i],
                               chosen->package);
    const char *path = measured_path(chosen);
    return program_ignores_preloads(path) || elf_exports(path, "malloc")
               ? text_format("%s has a malloc of its own, which a preloaded one cannot replace",
                             path)
               : NULL;
}

// The C library comes next in the list, so that an allocator which the program links, as Debian's
// Redis does jemalloc, cannot serve `system`. A server's script keeps the list from its client.
static variant_plan as_command(variant_plan one, const case_plan *planned) {
    const suite_program *chosen = suite_program_of(planned);
    text_list changes = text_split(
        chosen->environment ? text_format("LC_ALL=C %s", chosen->environment) : "LC_ALL=C", ' ');
    text_list_extend(&changes, &one.environment);
    text_list_add(&changes, "LD_PRELOAD");
    text_list_add(&changes,
                  text_format("%s=%s " LIBC_SO, chosen->is_server ? "SERVER_PRELOAD" : "LD_PRELOAD",
                              one.preload ? path_for_loader(one.preload->path) : ""));
    one.environment = changes;
    one.command = chosen->is_threaded ? text_format("%s %" PRId64, chosen->command,
                                                    suite_number(planned, "threads"))
                                      : chosen->command;
    return one;
}

// These are large, and the arena would keep them. A child's peak memory starts at what we hold.
typedef struct {
    case_plan only;
    variant_plan variants[VARIANTS_MAX];
} plan_room;

// The same race as a plan of whole programs, which has yet to get its folder.
static plan plan_commands(plan_room *room, const case_run *run) {
    const case_plan *planned = run->planned;
    const suite_program *chosen = suite_program_of(planned);
    room->only = *planned;
    room->only.variants = room->variants;
    for (size_t i = 0; i < planned->variant_count; i++)
        room->variants[i] = as_command(planned->variants[i], planned);
    plan made = plan_part(run->whole, &room->only, 1);
    made.programs = (program_options){.input = "/dev/null",
                                      .stream_mib = STREAM_MIB_FALLBACK,
                                      .tidy = chosen->is_threaded ? SORT_OUTPUT : NULL,
                                      .server = chosen->is_server ? measured_path(chosen) : NULL};
    made.options.line = replay_of_case(run->whole, planned);
    made.options.timeout_seconds = suite_timeout_seconds(run->whole, planned);
    if (made.options.is_quick && !made.options.needs_verdict)
        made.options.generations_min = QUICK_GENERATIONS;
    return made;
}

// To end a sentence with. `words` may be NULL.
static const char *last_line(const char *words) {
    text_list lines = text_split(g_strchomp(text_format("%s", words ?: "")), '\n');
    return words ? text_format(": %s", lines.items[lines.count - 1]) : "";
}

// Sets the plan's folder. Later stages of a study keep them, and their expected output.
static status write_inputs(plan *commands, workspace *shared, reason *why) {
    if (!shared->programs && programs_open(shared, commands, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    program_cache *cache = shared->programs;
    const char *name = suite_program_of(commands->cases)->name,
               *folder = commands->programs.folder = text_format("%s/inputs", cache->folder);
    process_spec script = {
        beside_executable(text_format(SUITE_FOLDER "/%s.sh", name)),
        .environment =
            text_split(text_format("LD_PRELOAD LC_ALL=C SCALE=%" PRId64 " SEED=%" PRIu64,
                                   suite_number(commands->cases, "scale"), commands->options.seed),
                       ' '),
        .folder = folder};
    text_list_add(&script.arguments, script.program);
    const char *wanted = text_format("%s %s", name, text_join(&script.environment, " "));
    if (g_strcmp0(wanted, cache->inputs_of) == 0)
        return STATUS_OK;
    cache->inputs_of = cache->expected_of = NULL;
    remove_folder(folder);
    if (make_folders(folder, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    progress_step("writing the inputs");
    launch_result ran =
        launch(script, &(launch_options){.output = cache->chatter, .stream_bytes = UINT64_MAX});
    if (ran.trouble)
        return FAIL(why, STATUS_BAD_INPUT, "cannot write the inputs of %s: its script %s%s", name,
                    ran.trouble, last_line(ran.last_words));
    cache->inputs_of = wanted;
    return STATUS_OK;
}

// The expected output comes from the C library's allocator, whether or not that races. So a lone
// variant is judged too, and a wrong baseline fails alone. Gives why there is none, or NULL.
static const char *learn_output(case_run *run, const plan *commands) {
    if (run->shared->programs->expected_of)
        return NULL;
    const assay_variant *first = commands->cases->declared->variants;
    variant_plan plain = as_command((variant_plan){first->name, .declared = first}, run->planned);
    variant_run one = variant_begin(&plain);
    case_run reference = {commands, commands->cases, run->shared, run->result, &one};
    program own;
    program_open(&own, &reference, &one, false);
    if (program_gate(&own) || (run->refused = reference.refused) || interrupted())
        return NULL;
    return text_format("it does not run here even on the C library's allocator: it %s%s",
                       one.gate.reason, last_line(one.gate.last_words));
}

static size_t cores_wanted(const case_plan *planned) {
    return suite_program_of(planned)->is_server ? 2 : (size_t)suite_number(planned, "threads");
}

json_t *suite_run(case_run *run) {
    const suite_program *chosen = suite_program_of(run->planned);
    malloc_trim(0); // of what earlier cases used, for the same reason as `plan_room`
    plan_room room;
    plan commands = plan_commands(&room, run);
    reason why;
    const char *obstacle = obstacle_to(chosen);
    if (!obstacle && write_inputs(&commands, run->shared, &why) != STATUS_OK)
        run->refused = text_format("%s", why.text);
    else if (!obstacle)
        obstacle = learn_output(run, &commands);
    if (run->refused || interrupted())
        return NULL;
    json_t *entry;
    if (obstacle) {
        FOR_EACH_VARIANT (one, run)
            one->gate = (gate_report){GATE_SKIPPED, obstacle};
        entry = case_result(run, commands.options.line);
    } else {
        variant_run variants[VARIANTS_MAX];
        for (size_t i = 0; i < room.only.variant_count; i++)
            variants[i] = variant_begin(&room.variants[i]);
        case_run race = {&commands, commands.cases, run->shared, run->result, variants};
        race.cores_wanted = cores_wanted(run->planned);
        cpus_pin(race.cores_wanted, commands.options.cpus != NULL);
        entry = programs_run(&race);
        cpus_unpin();
        run->refused = race.refused;
    }
    set_flag(entry, "held_out", chosen->is_held_out);
    return entry;
}

status suite_run_attached(case_run *run, const char *under, reason *why) {
    const char *obstacle = obstacle_to(suite_program_of(run->planned));
    if (obstacle || run->planned->variants->missing)
        return FAIL(why, STATUS_UNAVAILABLE, "%s", obstacle ?: run->planned->variants->missing);
    plan_room room;
    plan commands = plan_commands(&room, run);
    if (write_inputs(&commands, run->shared, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    // A debugger needs the terminal.
    commands.programs.input = NULL;
    return program_run_attached(&commands, under, why);
}
