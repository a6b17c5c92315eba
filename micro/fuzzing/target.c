#include "fuzzing/target.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/digest.h"
#include "cuda/module.h"
#include "os/files.h"
#include "os/places.h"
#include "plan/settings.h"
#include "process/interrupt.h"
#include "process/obstacle.h"
#include "run/programs/output.h"
#include "stamp/fuzz_sources.h"

enum { POLL_MS = 5 };

text_list fuzz_target_names(void) {
    text_list built = matching_paths(beside_executable("fuzz"), "*.[pr]*"), names = {0};
    for (size_t i = 0; i < built.count; i++)
        text_list_add_new(&names, text_split(strrchr(built.items[i], '/') + 1, '.').items[0]);
    return names;
}

// Work is kept by the library's place and switches, and not by its bytes, so that a finding is
// tried again on the next build.
static status take_library(fuzz_target *target, const char **folder, const char *written,
                           reason *why) {
    text_list parts = text_split(written, ':');
    const binary *file;
    if (binary_open(&file, parts.items[0], why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (target->is->own_allocator && binary_mentions(file->path, "__asan_init"))
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s is built with AddressSanitizer, whose own malloc would take its place",
                    file->path);
    char *real = realpath(file->path, NULL);
    parts.items[0] = text_format("%s", real ? real : file->path);
    free(real);
    target->library = parts.items[0];
    for (size_t i = 1; i < parts.count; i++) {
        char *name;
        const char *value;
        if (split_assignment(&name, &value, parts.items[i], why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        text_list_add(&target->environment, parts.items[i]);
    }
    const char *key = text_join(&parts, ":");
    *folder = text_format("%s-%s-%08" PRIx32, *folder, strrchr(parts.items[0], '/') + 1,
                          (uint32_t)digest_bytes(DIGEST_START, key, strlen(key)));
    target->command = text_format("%s --library %s", target->command, text_shell_word(written));
    return STATUS_OK;
}

status fuzz_check_fresh(const fuzz_target *target, const char *path, reason *why) {
    if (target->allows_stale || access(path, F_OK) != 0 || binary_mentions(path, FUZZ_SOURCES))
        return STATUS_OK;
    return FAIL(why, STATUS_BAD_INPUT,
                "%s is stale: its sources have changed since it was built; run `ninja fuzzers`, or "
                "pass --allow-stale",
                path);
}

static const target_traits *traits_of(const char *name) {
    static const target_traits known[] = {
        {"malloc", "fuzz/libslab.so", .takes_library = true, .abridges = true,
         .has_fuzz_build = true},
        {"ages", "libslab.so", .takes_library = true, .without_afl = true},
        {"races", "fuzz/libslab-scheduled.so", .takes_library = true, .without_afl = true,
         .needs_thread_hooks = true, .has_fuzz_build = true},
        {"filecoin", .without_afl = true},
        {"answers", .without_afl = true},
        {"entries", "libslab.so", .without_afl = true},
        {"failures", .without_afl = true},
        {"system", .without_afl = true},
        {"threads", .without_afl = true},
        {"alloc", .abridges = true},
        {"lc", .takes_library = true},
        {"prover", .takes_library = true, .gpu_capable = true},
        {"groth16", .gpu_capable = true, .abridges = true},
        {NULL}};
    const target_traits *found = known;
    while (found->name && strcmp(found->name, name) != 0)
        found++;
    return found;
}

static bool reports_accesses(const char *library) {
    return binary_has_thread_hooks(path_in_use(text_split(library, ':').items[0]));
}

// slab's core is linked into `alloc`, where another allocator cannot be.
static const char *target_for(const char *typed, const char *library) {
    if (!library || (strcmp(typed, "alloc") != 0 && strcmp(typed, "malloc") != 0))
        return typed;
    return reports_accesses(library) ? "races" : "malloc";
}

status fuzz_target_open(fuzz_target *target, const fuzz_request *given, reason *why) {
    static const assay_option devices = {.name = "--device", .words = "auto|cpu|cuda"};
    if (given->device && option_validate(&devices, given->device, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    const char *typed = given->target;
    const char *name = target_for(typed, given->library);
    text_list names = fuzz_target_names();
    if (names.count == 0)
        return FAIL(why, STATUS_BAD_INPUT,
                    "the fuzz targets are not built; `scripts/fuzz TARGET` builds and runs one");
    if (!text_list_has(&names, name))
        return FAIL(why, STATUS_BAD_INPUT, "there is no fuzz target '%s'; %s", name,
                    text_suggest(name, &names));
    *target =
        (fuzz_target){.name = name,
                      .programs = beside_executable(text_format("fuzz/%s", name)),
                      .corpus = corpus_folder(name),
                      .member = given->member ? given->member : "",
                      .command = text_format("%s fuzz %s", text_shell_word(given->program), typed),
                      .is = traits_of(name),
                      .allows_stale = given->allow_stale};
    target->replayer = text_format("%s.replay", target->programs);
    static const char *const inherited[] = {
        "ASSAY_FUZZ_TRACE", "ASSAY_FUZZ_LIBRARY", "ASSAY_FUZZ_CUDA",   "ASSAY_PRELOADED",
        "LD_PRELOAD",       "ASSAY_FUZZ_THREADS", "ASSAY_FUZZ_ABRIDGE"};
    for (size_t i = 0; i < COUNT_OF(inherited); i++)
        text_list_add(&target->environment, inherited[i]);
    if (given->library && !target->is->takes_library)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s takes no --library; alloc, ages, races, lc and prover do", name);
    if (g_strcmp0(given->device, "cuda") == 0 && !target->is->gpu_capable)
        return FAIL(why, STATUS_BAD_INPUT, "%s has nothing that runs on a GPU", name);
    const char *folder = name;
    if (given->library && take_library(target, &folder, given->library, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (given->library && target->is->own_allocator &&
        target->is->needs_thread_hooks != reports_accesses(given->library))
        return FAIL(why, STATUS_BAD_INPUT,
                    target->is->needs_thread_hooks
                        ? "%s was not compiled with -fsanitize=thread, which races needs; `assay "
                          "check alloc` looks for races in a plain binary"
                        : "%s was compiled with -fsanitize=thread, which only races can run",
                    target->library);
    if (target->is->own_allocator && !given->library) {
        target->library = beside_executable(target->is->own_allocator);
        if (target->is->has_fuzz_build &&
            fuzz_check_fresh(target, target->library, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    if (target->library)
        text_list_add(&target->environment, text_format("ASSAY_FUZZ_LIBRARY=%s", target->library));
    target->work =
        given->work ? given->work
                    : text_format("%s/%s", given->folder ? given->folder : work_folder("fuzz/work"),
                                  folder);
    return make_folders(target->work, why);
}

static fuzz_target with_variable(const fuzz_target *target, const char *assignment) {
    fuzz_target copy = *target;
    copy.environment = (text_list){0};
    text_list_extend(&copy.environment, &target->environment);
    text_list_add(&copy.environment, assignment);
    return copy;
}

fuzz_target fuzz_target_abridging(const fuzz_target *target) {
    return target->is->abridges ? with_variable(target, "ASSAY_FUZZ_ABRIDGE=1") : *target;
}

// CUDA does not run under AddressSanitizer.
fuzz_target fuzz_target_on_gpu(const fuzz_target *target) {
    fuzz_target on_gpu = with_variable(
        target, text_format("ASSAY_FUZZ_CUDA=%s", beside_executable(CUDA_MODULE_FILE)));
    on_gpu.replayer = text_format("%s.plain", target->programs);
    on_gpu.command = text_format("%s --device cuda", target->command);
    return on_gpu;
}

const char *fuzz_own_file(const fuzz_target *target, const char *name) {
    return text_format("%s/%s%s", target->work, target->member, name);
}

process_spec fuzz_process(const fuzz_target *target, const char *const *words) {
    process_spec spec = {.program = words[0]};
    for (; *words; words++)
        text_list_add(&spec.arguments, *words);
    text_list_extend(&spec.environment, &target->environment);
    return spec;
}

pid_t fuzz_start(process_spec spec, const char *log) {
    int output = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (output < 0)
        return -1;
    spec.descriptors[STDOUT_FILENO] = spec.descriptors[STDERR_FILENO] = output;
    pid_t child = process_start(&spec);
    close(output);
    return child;
}

typedef struct {
    pid_t child;
    const char *log, *refusal;
} replay_process;

// The program limits each input's time itself.
static replay_process start_replayer(const fuzz_target *target, process_spec spec, const char *name,
                                     int hang_seconds) {
    const char *log = fuzz_own_file(target, text_format("%s.log", name));
    text_list_add(&spec.environment, text_format("ASSAY_FUZZ_TIMEOUT=%d", hang_seconds));
    if (access(target->replayer, X_OK) != 0)
        return (replay_process){.refusal = text_format("there is no %s", target->replayer)};
    reason why;
    if (fuzz_check_fresh(target, target->replayer, &why) != STATUS_OK)
        return (replay_process){.refusal = text_format("%s", why.text)};
    pid_t child = fuzz_start(spec, log);
    return (replay_process){
        child, log, child < 0 ? text_format("cannot write %s: %s", log, strerror(errno)) : NULL};
}

static bool is_over(const replay_process *started) {
    return started->refusal || process_has_ended(started->child) || interrupted();
}

static replay_result end_replayer(const fuzz_target *target, const replay_process *started) {
    if (started->refusal)
        return (replay_result){.refusal = started->refusal};
    const char *log = started->log;
    struct rusage used;
    int wait_status = process_reap(started->child, &used);
    replay_result result = {wait_status == 0 || interrupted(), .lines = read_lines(log)};
    for (size_t i = 0; i < result.lines.count; i++) {
        const char *line = result.lines.items[i];
        if (g_str_has_prefix(line, "input "))
            result.input = line + strlen("input ");
        if (strstr(line, " inputs passed") && strrchr(line, ':'))
            result.passed_inputs = strtoul(strrchr(line, ':') + 1, NULL, 10);
        if (g_str_has_prefix(line, "refused: ") && WIFEXITED(wait_status) &&
            WEXITSTATUS(wait_status) == 2)
            result.refusal = line + strlen("refused: ");
    }
    // A target's own verdict stands, whatever else was printed.
    const char *obstacle = result.passed || result.refusal || output_line_with(log, "fault: ")
                               ? NULL
                               : obstacle_behind(wait_status, &used, output_tail(log));
    if (obstacle)
        result.refusal = text_format("%s %s", target->replayer, obstacle);
    // An abort has been explained by whatever called it.
    if (!result.passed && !(WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGABRT))
        text_list_add(&result.lines,
                      text_format("fault: it %s", process_describe_end(wait_status)));
    return result;
}

static replay_result run_replayer(const fuzz_target *target, process_spec spec, int hang_seconds) {
    const replay_process started = start_replayer(target, spec, "replay", hang_seconds);
    while (!is_over(&started))
        poll(NULL, 0, POLL_MS);
    return end_replayer(target, &started);
}

replay_result fuzz_replay(const fuzz_target *target, const char *path, bool traced) {
    process_spec spec = fuzz_process(target, (const char *const[]){target->replayer, path, NULL});
    if (traced)
        text_list_add(&spec.environment, "ASSAY_FUZZ_TRACE=1");
    replay_result result = run_replayer(target, spec, HANG_SECONDS);
    // A library that fails before its first input fails with any.
    text_list inside = matching_paths(path, "*");
    result.input = result.input ? result.input : inside.count ? inside.items[0] : path;
    return result;
}

replay_result fuzz_replay_all(const fuzz_target *target, const text_list *paths) {
    process_spec spec = fuzz_process(target, (const char *const[]){target->replayer, NULL});
    text_list_extend(&spec.arguments, paths);
    replay_result result = run_replayer(target, spec, HANG_SECONDS);
    result.input = result.input ? result.input : paths->items[0];
    return result;
}

static char *random_input_name(size_t job) {
    return text_format("random-input-%zu", job + 1);
}

static replay_process start_at_random(const fuzz_target *target, double seconds, uint64_t seed,
                                      size_t job) {
    const char *words[] = {target->replayer,
                           "--random",
                           text_format("%f", seconds),
                           text_format("%" PRIu64, seed + ((uint64_t)job << 32)),
                           target->corpus,
                           fuzz_own_file(target, random_input_name(job)),
                           NULL};
    return start_replayer(target, fuzz_process(target, words), random_input_name(job),
                          HANG_SECONDS);
}

replay_result fuzz_at_random(const fuzz_target *target, double seconds, uint64_t seed,
                             size_t jobs) {
    replay_process *started = arena_alloc(jobs, sizeof *started);
    bool *has_ended = arena_alloc(jobs, sizeof *has_ended);
    for (size_t job = 0; job < jobs; job++)
        started[job] = start_at_random(target, seconds, seed, job);
    replay_result result = {.passed = true};
    for (size_t left = jobs; left > 0; poll(NULL, 0, POLL_MS)) {
        for (size_t job = 0; job < jobs; job++) {
            if (has_ended[job] || (result.passed && !is_over(&started[job])))
                continue;
            has_ended[job] = true;
            left--;
            replay_result own = end_replayer(target, &started[job]);
            own.input = fuzz_own_file(target, random_input_name(job));
            own.passed_inputs += result.passed_inputs;
            result = result.passed ? own : result;
        }
    }
    return result;
}

// With no time to spend, the minimiser only copies.
static bool copy_minimised(const fuzz_target *target, const char *from, const char *to,
                           double seconds) {
    enum { HANG_SECONDS_IF_HURRIED = 2 };
    const char *words[] = {
        target->replayer, "--minimise", text_format("%f", seconds), from, to, NULL};
    process_spec spec = fuzz_process(target, words);
    text_list_add(&spec.environment, "ASAN_OPTIONS=symbolize=0:handle_abort=0:detect_leaks=0");
    text_list_add(&spec.environment, "UBSAN_OPTIONS=symbolize=0");
    return run_replayer(target, spec, HANG_SECONDS_IF_HURRIED).passed && access(to, R_OK) == 0;
}

const char *fuzz_failing_reading(const fuzz_target *target, const char *input) {
    const char *copy = fuzz_own_file(target, "abridged"),
               *words[] = {target->replayer, "--abridge", input, copy, NULL};
    return target->is->abridges &&
                   run_replayer(target, fuzz_process(target, words), HANG_SECONDS).passed &&
                   !fuzz_replay(target, copy, false).passed
               ? copy
               : input;
}

bool fuzz_is_finding(const fuzz_target *target, const char *input) {
    return g_str_has_prefix(input, text_format("%s/found-", target->work));
}

const char *fuzz_keep_finding(const fuzz_target *target, const char *input, double seconds) {
    const binary *bytes;
    if (fuzz_is_finding(target, input) || binary_open(&bytes, input, &(reason){""}) != STATUS_OK)
        return input;
    const char *kept = text_format("%s/found-%.12s", target->work, bytes->sha256);
    // Other machines replay a finding as soon as it has its name.
    const char *draft = fuzz_own_file(target, "minimising");
    bool made = (copy_minimised(target, input, draft, seconds) &&
                 !fuzz_replay(target, draft, false).passed) ||
                copy_minimised(target, input, draft, 0);
    return made && rename(draft, kept) == 0 ? kept : input;
}
