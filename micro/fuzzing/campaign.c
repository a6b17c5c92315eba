#include "fuzzing/campaign.h"

#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "cuda/module.h"
#include "fuzzing/afl.h"
#include "fuzzing/trace.h"
#include "os/files.h"
#include "os/places.h"
#include "os/progress.h"
#include "process/interrupt.h"

static const double PLAIN_PROGRESS_SECONDS = 20, MINIMISING_SECONDS = 20;
// How often to look at what other machines have done.
static const double LOOKING_SECONDS = 2;
// Of the time, where a GPU gets a turn beside AFL++.
static const double GPU_SHARE = 0.1;
// AFL++ dwells on one input after another, so on a slow target random ones are quicker to get
// round.
static const double RANDOM_SHARE = 0.3, RANDOM_SECONDS_MAX = 20;
enum { POLL_MS = 200 };

static uint64_t fuzzing_since; // 0 while only known inputs have run

static reason refusal;
static fuzz_record so_far;

static status refuse(const char *why) {
    return FAIL(&refusal, STATUS_BAD_INPUT, "%s", why);
}

static status report_finding(const fuzz_target *target, const char *input) {
    progress_clear();
    if (fuzzing_since)
        fprintf(stderr, "Found a fault after %.1f s; minimising it\n",
                (double)(clock_wall_ns() - fuzzing_since) / 1e9);
    else
        fprintf(stderr, "%s shows a fault; minimising it\n", text_printable(input));
    const char *kept = fuzz_keep_finding(target, input, MINIMISING_SECONDS);
    replay_result again = fuzz_replay(target, kept, true);
    so_far.trace = trace_print(&again.lines, false);
    so_far.cause = trace_cause(&again.lines);
    so_far.replay = text_format("%s --replay %s", target->command, text_shell_word(kept));
    so_far.is_new = !fuzz_is_finding(target, input);
    printf("FAIL %s%s\nreplay: %s\n", target->name,
           again.passed ? " (it did not fail again, so it depends on earlier inputs or on timing)"
                        : "",
           text_printable(so_far.replay));
    return STATUS_FAULT;
}

static status conclude(const fuzz_target *target, replay_result result) {
    static text_list warned;
    for (size_t i = 0; i < result.lines.count; i++)
        if (g_str_has_prefix(result.lines.items[i], "warning: ") &&
            text_list_add_new(&warned, result.lines.items[i]))
            notify(result.lines.items[i]);
    if (result.refusal)
        return refuse(result.refusal);
    return result.passed ? STATUS_OK : report_finding(target, result.input);
}

static status replay_as_afl_ran(const fuzz_target *target, const text_list *paths) {
    if (paths->count == 0 || interrupted())
        return STATUS_OK;
    const fuzz_target abridging = fuzz_target_abridging(target);
    progress_draw("replaying AFL++'s inputs");
    replay_result result = fuzz_replay_all(&abridging, paths);
    progress_clear();
    if (!result.passed && !result.refusal)
        result.input = fuzz_failing_reading(target, result.input);
    return conclude(target, result);
}

// AFL++ passes over a starting input that crashes, so those are tried first.
static status replay_what_is_known(const fuzz_target *target) {
    text_list places = matching_paths(target->work, "found-*"), of_afl = {0};
    text_list_add(&places, target->corpus);
    static const char *const kept_by_afl[] = {"earlier-*", "*/crashes/id*", "1/queue"};
    for (size_t i = 0; i < COUNT_OF(kept_by_afl) - !afl_queue_is_untried(target); i++) {
        text_list more = afl_own_paths(target, kept_by_afl[i]);
        text_list_extend(&of_afl, &more);
    }
    text_list_extend(&places, &of_afl);
    status outcome = STATUS_OK;
    for (size_t i = 0; i < places.count && outcome == STATUS_OK && !interrupted(); i++) {
        progress_draw(text_format("replaying %s", text_printable(places.items[i])));
        outcome = conclude(target, fuzz_replay(target, places.items[i], false));
    }
    progress_clear();
    return outcome == STATUS_OK && target->is->abridges ? replay_as_afl_ran(target, &of_afl)
                                                        : outcome;
}

static status fuzz_at_random_for(const fuzz_target *target, const char *where, double seconds,
                                 uint64_t seed, size_t jobs) {
    progress_draw(text_format("%s: %.0f s of random inputs%s", target->name, seconds, where));
    fuzzing_since = clock_wall_ns();
    replay_result result = fuzz_at_random(target, seconds, seed, jobs);
    progress_clear();
    so_far.random_inputs += result.passed_inputs;
    status outcome = conclude(target, result);
    if (outcome == STATUS_OK && !interrupted())
        printf("%s: no fault%s in the corpus, or in %zu random inputs\n", target->name, where,
               result.passed_inputs);
    fflush(stdout);
    return outcome;
}

static status fuzz_on_gpu(const fuzz_target *on_cpu, double seconds, uint64_t seed) {
    fuzz_target target = fuzz_target_on_gpu(on_cpu);
    status outcome = replay_what_is_known(&target);
    return outcome != STATUS_OK || interrupted()
               ? outcome
               : fuzz_at_random_for(&target, " on the GPU", seconds, seed, 1);
}

static void show_progress(const afl_session *session, double seconds_left) {
    afl_progress now = afl_read_progress(session);
    char *line = text_format("[%.0f s left] %s: %.0f inputs", seconds_left > 0 ? seconds_left : 0,
                             session->target->name, now.inputs);
    line = afl_is_fuzzing(session) ? text_format("%s, %.0f edges", line, now.edges)
                                   : text_format("%s, which AFL++ is trying first", line);
    is_live_terminal(stderr) ? progress_draw(line) : (void)fprintf(stderr, "%s\n", line);
}

// A new finding of another machine's that fails here too, or NULL.
static const char *others_finding(const fuzz_target *target) {
    static text_list tried;
    text_list found = matching_paths(target->work, "found-*");
    for (size_t i = 0; i < found.count; i++) {
        if (!text_list_add_new(&tried, found.items[i]))
            continue;
        replay_result result = fuzz_replay(target, found.items[i], false);
        if (!result.passed && !result.refusal)
            return found.items[i];
    }
    return NULL;
}

static status fuzz_with_afl(const fuzz_target *target, double limit, size_t jobs) {
    afl_session session = {target};
    reason why;
    if (afl_start(&session, jobs, &why) != STATUS_OK)
        return refuse(why.text);
    uint64_t start = clock_wall_ns(), shown = start, looked = 0;
    const char *heard = NULL;
    double seconds = 0;
    bool running = true, fuzzing = false;
    while (seconds < limit && !interrupted() && !afl_finding(&session) && !heard &&
           (running = afl_is_running(&session))) {
        poll(NULL, 0, POLL_MS);
        uint64_t now = clock_wall_ns();
        start = fuzzing ? start : now;
        fuzzing |= afl_is_fuzzing(&session);
        seconds = (double)(now - start) / 1e9;
        if (*target->member && (double)(now - looked) / 1e9 >= LOOKING_SECONDS) {
            looked = now;
            afl_depose_dead_main(&session);
            heard = others_finding(target);
        }
        if ((double)(now - shown) / 1e9 >=
            (is_live_terminal(stderr) ? 1 : PLAIN_PROGRESS_SECONDS)) {
            shown = now;
            show_progress(&session, limit - seconds);
        }
    }
    afl_stop(&session);
    progress_clear();
    afl_progress last = so_far.afl = afl_read_progress(&session);
    if (afl_finding(&session))
        return report_finding(target, fuzz_failing_reading(target, afl_finding(&session)));
    if (heard || (*target->member && (heard = others_finding(target))))
        return report_finding(target, heard);
    if (interrupted() && (!running || last.runs <= 0))
        return STATUS_OK;
    if (!running || last.runs <= 0)
        return refuse(text_format("AFL++ %s; see %s",
                                  running ? "had no time to start" : "stopped early",
                                  fuzz_own_file(target, "1.log")));
    // The replayer has checks that AFL++'s build leaves out.
    const text_list new_inputs = afl_new_edge_inputs(&session);
    const status replayed = replay_as_afl_ran(target, &new_inputs);
    if (replayed != STATUS_OK)
        return replayed;
    printf("%s: no fault in %.0f s of AFL++, %.0f runs (%.0f a second), %.0f inputs, %.0f edges, "
           "stability "
           "%.1f%%\n",
           target->name, seconds, last.runs, last.runs / seconds, last.inputs, last.edges,
           last.stability);
    return STATUS_OK;
}

static status replay_one(const fuzz_target *target, const fuzz_request *given) {
    const binary *input;
    reason why;
    if (binary_open(&input, given->replay, &why) != STATUS_OK)
        return refuse(why.text);
    if (given->under) {
        if (fuzz_check_fresh(target, target->replayer, &why) != STATUS_OK)
            return refuse(why.text);
        process_spec spec =
            fuzz_process(target, (const char *const[]){target->replayer, given->replay, NULL});
        text_list_add(&spec.environment, "ASSAY_FUZZ_TRACE=1");
        // LeakSanitizer cannot work in a process that is being traced.
        text_list_add(&spec.environment, "LSAN_OPTIONS=detect_leaks=0");
        return attached_outcome(process_run_attached(spec, given->under), &refusal);
    }
    replay_result result = fuzz_replay(target, given->replay, true);
    if (result.refusal)
        return refuse(result.refusal);
    trace_print(&result.lines, true);
    return result.passed ? STATUS_OK : STATUS_FAULT;
}

// Only where it can be expected to work, since a refusal then ends the run.
static bool gpu_gets_a_turn(const fuzz_target *target, const fuzz_request *given) {
    return target->is->gpu_capable && !given->library && has_gpu_driver() &&
           access(beside_executable(CUDA_MODULE_FILE), R_OK) == 0;
}

// How many runs this folder has had before, so that the next tries other inputs.
static uint64_t count_run(const fuzz_target *target) {
    const char *tally = fuzz_own_file(target, "runs");
    const uint64_t earlier = strtoull(read_field(tally, "runs"), NULL, 10);
    g_file_set_contents(tally, text_format("runs: %" PRIu64 "\n", earlier + 1), -1, NULL);
    return earlier << 16;
}

static status run_campaign(const fuzz_request *given) {
    const char *device = given->device ? given->device : "auto";
    bool only_gpu = strcmp(device, "cuda") == 0;
    double seconds = given->seconds;
    fuzz_target target;
    reason why;
    if (given->under && !given->replay)
        return refuse("--under is for one input; name it with --replay");
    if (fuzz_target_open(&target, given, &why) != STATUS_OK)
        return refuse(why.text);
    if (given->replay) {
        target = only_gpu ? fuzz_target_on_gpu(&target) : target;
        return replay_one(&target, given);
    }
    if (only_gpu)
        return fuzz_on_gpu(&target, seconds, given->seed);
    status outcome = replay_what_is_known(&target);
    if (target.is->without_afl)
        return outcome != STATUS_OK || interrupted()
                   ? outcome
                   : fuzz_at_random_for(&target, "", seconds, given->seed + count_run(&target),
                                        given->jobs);
    if (outcome == STATUS_OK && strcmp(device, "auto") == 0 && gpu_gets_a_turn(&target, given))
        outcome = fuzz_on_gpu(&target, GPU_SHARE * seconds, given->seed);
    if (outcome == STATUS_OK && afl_check_ready(&target, &why) != STATUS_OK)
        return refuse(why.text);
    // Resumed work gets new random inputs.
    uint64_t seed =
        given->seed + (uint64_t)afl_read_progress(&(afl_session){&target, .jobs = 1}).runs;
    double at_random = fmin(RANDOM_SHARE * seconds, RANDOM_SECONDS_MAX);
    if (outcome == STATUS_OK && !interrupted())
        outcome = fuzz_at_random_for(&target, "", at_random, seed, given->jobs);
    if (outcome == STATUS_OK && !interrupted())
        outcome = fuzz_with_afl(&target, seconds - at_random, given->jobs);
    return outcome;
}

status fuzz_campaign(fuzz_record *record, const fuzz_request *given, reason *why) {
    status outcome = run_campaign(given);
    *record = so_far;
    *why = refusal;
    return outcome;
}
