#include "run/programs/runner.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/system/cgroup.h"
#include "base/threads.h"
#include "os/files.h"
#include "os/places.h"
#include "process/pause.h"
#include "process/shell.h"
#include "run/profiling.h"
#include "run/programs/program.h"

static const double GENERATION_NS = 1e7, COUNTED_NS = 2e8;
// A run this short gets some warm-up unasked. For a longer one the gate's is enough.
static const double SHORT_RUN_NS = 2e8;
enum { USUAL_WARM_UPS = 2 };

typedef struct {
    case_run *run;
    program programs[VARIANTS_MAX];
    const program *built; // whose build is in place
    bool through_shell;
} program_runner;

// Whether every change of variant needs a new build.
static bool builds_in_place(const plan *whole) {
    return whole->programs.build && !strstr(whole->cases->variants->command, BUILD_DIR_VARIABLE);
}

status programs_open(workspace *shared, const plan *first, reason *why) {
    const program_options *options = &first->programs;
    program_cache *cache = shared->programs = arena_alloc(1, sizeof *cache);
    if (phases_open(&cache->phases, &options->phases, options->phase_unit, why) != STATUS_OK ||
        scratch_folder(&cache->folder, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    cache->output = text_format("%s/output", cache->folder);
    cache->errors = text_format("%s/errors", cache->folder);
    cache->expected = text_format("%s/expected", cache->folder);
    cache->chatter = text_format("%s/chatter", cache->folder);
    if (builds_in_place(first))
        text_list_add(
            &shared->warnings,
            "each build replaces the last, so combinations are built again for every turn. "
            "To build each once, build into $" BUILD_DIR_VARIABLE " and run it from there");
    return input_open(&cache->input, options->input, cache->folder,
                      (uint64_t)options->stream_mib << 20, why);
}

void programs_close(program_cache *cache) {
    if (cache->folder)
        remove_folder(cache->folder);
    phases_close(&cache->phases);
}

static program *program_of(program_runner *state, const variant_run *one) {
    return &state->programs[variant_place(state->run, one)];
}

static bool run_once(program *own) {
    return program_run(own, &own->command, 1);
}

static bool warm_up(program *own) {
    int64_t runs = own->run->whole->programs.warm_ups;
    if (runs < 0)
        runs = (double)own->last.cost.wall_ns < SHORT_RUN_NS ? USUAL_WARM_UPS : 0;
    while (runs > 0 && run_once(own))
        runs--;
    return runs == 0;
}

static bool is_built(const program_runner *state, const program *own) {
    return !own->is_new && (state->built == own || !builds_in_place(state->run->whole));
}

static bool ensure_built(program_runner *state, program *own) {
    if (is_built(state, own))
        return true;
    own->is_new = false;
    state->built = program_build(own) ? own : NULL;
    return state->built != NULL;
}

static void gate(void *context, variant_run *one) {
    program_runner *state = context;
    program *own = program_of(state, one);
    program_open(own, state->run, one, state->through_shell);
    if (!ensure_built(state, own) || !program_gate(own) ||
        state->run->whole->options.kind != RUN_TIME)
        return;
    if (one == state->run->variants && state->run->cores_wanted != 1 &&
        fmin((double)state->run->cores, cgroup_cpus("")) <= 1)
        text_list_add(&one->gate.warnings,
                      "only one CPU is allowed, so any threads and children take turns");
    warm_up(own);
}

static void begin_generation(race *current) {
    case_run *run = current->log.run;
    const phase_reader *phases = &run->shared->programs->phases;
    for (size_t i = 0; i < phases->count; i++)
        if (!phases->patterns[i].matched)
            run->refused = text_format("--phase '%s' matches no line of stdout or stderr",
                                       phases->patterns[i].written);
    if (phases->assumed)
        text_list_add_new(&current->log.members[0]->gate.warnings,
                          "a phase's time names no unit, so it is taken as seconds; --phase-unit "
                          "changes that");
}

// After a build, runs go on for a part of its time, so that it is worth it.
static void take_turn(race *current, size_t member) {
    program_runner *state = current->runs->state;
    variant_run *one = current->log.members[member];
    program *own = program_of(state, one);
    if (!is_built(state, own) && !(ensure_built(state, own) && warm_up(own)))
        return;
    double least_ns = builds_in_place(state->run->whole) ? own->build_ns / 4 : 0;
    uint64_t start = pause_clock_ns();
    for (profiling_begin_turn(current); !state->run->refused && run_once(own);
         profiling_begin_turn(current)) {
        if (own->last.paused)
            continue;
        samples_add(&current->log, member, &own->last.cost, &own->phases, 1);
        profiling_end_turn(current, member, &own->last.cost, &own->phases, 0);
        if (variant_note_peak(one, own->last.peak_bytes)) {
            json_object_del(one->findings, "peak_is_a_bound");
            set_flag(one->findings, "peak_is_a_bound", own->last.peak_is_a_bound);
        }
        if ((double)(pause_clock_ns() - start) >= least_ns)
            return;
    }
}

static void release(void *context, variant_run *one, bool stays) {
    program *own = program_of(context, one);
    if (!stays && one->gate.outcome == GATE_PASS && one->provider && !own->build.program &&
        !own->prepare.program && binary_changed(one->provider))
        program_fail(own, text_format("%s changed during the run", one->provider->path), NULL);
}

static bool count_events(void *context, variant_run *one, const event_set *events,
                         event_tally *tally) {
    program *own = program_of(context, one);
    bool going = ensure_built(context, own);
    own->events = events;
    own->tally = tally;
    for (uint64_t start = pause_clock_ns();
         going && (going = run_once(own)) && (double)(pause_clock_ns() - start) < COUNTED_NS;) {
    }
    own->events = NULL;
    return going;
}

static bool run_wrapped(void *context, variant_run *one, const text_list *wrapper,
                        uint64_t warm_ups, uint64_t measured, uint64_t *units) {
    (void)warm_ups, (void)measured;
    program *own = program_of(context, one);
    process_spec spec = {wrapper->items[0], .environment = own->command.environment,
                         .folder = own->command.folder};
    text_list_extend(&spec.arguments, wrapper);
    text_list_extend(&spec.arguments, &own->command.arguments);
    *units = 1;
    return ensure_built(context, own) && program_run(own, &spec, WRAPPED_SLOWDOWN);
}

json_t *programs_run(case_run *run) {
    program_runner *state = arena_alloc(1, sizeof *state);
    state->run = run;
    // All or none, so that the shell's own time weighs on them alike.
    FOR_EACH_VARIANT (one, run)
        state->through_shell |=
            run->whole->programs.build ||
            !shell_is_needless(shell_anchored(one->planned->command, one->planned->folder));
    run->cores = threads_available();
    race_case(run, &(runner){state,
                             GENERATION_NS,
                             GENERATION_NS,
                             gate,
                             begin_generation,
                             take_turn,
                             NULL,
                             release,
                             {count_events, run_wrapped}});
    const program_input *input = &run->shared->programs->input;
    json_t *entry = case_result(run, input_replay(input, run->whole->options.line));
    set_text(entry, "input_sha256", input->file ? input->file->sha256 : NULL);
    return entry;
}

status program_run_attached(const plan *whole, const char *under, reason *why) {
    const char *input = whole->programs.input;
    const case_plan *only = whole->cases;
    int wait_status = 0;
    for (size_t i = 0; i < only->variant_count && wait_status == 0; i++) {
        const char *line = only->variants[i].command;
        if (input && strcmp(input, "-") != 0 && !freopen(input, "r", stdin))
            return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", input, strerror(errno));
        process_spec spec =
            shell_process_in(line, !shell_is_needless(line), whole->programs.folder);
        text_list_extend(&spec.environment, &only->variants[i].environment);
        wait_status = process_run_attached(spec, under);
    }
    return attached_outcome(wait_status, why);
}
