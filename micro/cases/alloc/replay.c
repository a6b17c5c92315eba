#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "alloc/trace/reader.h"
#include "base/numbers.h"
#include "cases/alloc/driver.h"
#include "cases/alloc/squad.h"

#define RELIES_ON (RELIES_ON_REALLOC | RELIES_ON_THREADS | RELIES_ON_EVERY_ENTRY)
#define JUDGED_CALLS 1

static const double SECONDS_A_CALL = 5e-5;

typedef struct {
    recording_summary summary;
    struct stat validated;
} replay_input;

typedef struct {
    progress_counter calls;
    lane_reader reader;
} lane;

typedef struct {
    int file;
    uint32_t processes;
    lane lanes[];
} replay_state;

static int open_recording(assay_job *job, struct stat *facts) {
    const char *path = assay_text(job, "file");
    if (!*path)
        assay_skip(job, "it needs a recording: --set file=FILE, from `assay record`");
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0 || fstat(file, facts) != 0)
        assay_refuse(job, "cannot read %s: %s", path, strerror(errno));
    return file;
}

static void prepare(assay_job *job) {
    replay_input *input = assay_input_create(job, sizeof *input);
    int file = open_recording(job, &input->validated);
    assay_allow_seconds(job, 1e-6 * (double)input->validated.st_size);
    reason why;
    require(job, recording_validate(&input->summary, file, assay_text(job, "file"), &why), &why);
}

static ALWAYS_INLINE void replay_lane(const driver *shared, driver_mode mode, size_t number) {
    static const call_kind kinds[] = {[RECORD_MALLOC] = CALL_MALLOC,
                                      [RECORD_CALLOC] = CALL_CALLOC,
                                      [RECORD_MEMALIGN] = CALL_POSIX_MEMALIGN,
                                      [RECORD_REALLOC] = CALL_REALLOC};
    const driver at = *shared;
    lane *lanes = ((replay_state *)at.own)->lanes, *own = &lanes[number];
    uint64_t calls = 0;
    for (record next; lane_next(&own->reader, &next);) {
        if (next.kind == RECORD_WAIT) {
            progress_await(&lanes[next.slot].calls, next.amount);
            continue;
        }
        // Every block gets its tag, so an empty one needs a byte.
        if (next.kind == RECORD_FREE)
            release(&at, mode, (uint32_t)next.slot);
        else
            allocate(&at, mode,
                     (alloc_call){kinds[next.kind], (uint32_t)next.slot, max_size(next.amount, 1),
                                  next.kind == RECORD_CALLOC ? 1 : next.alignment});
        progress_publish(&own->calls, ++calls);
    }
}

static void run_thread(void *at, size_t number) {
    IN_MODE((driver *)at, replay_lane, at, number);
}

static ALWAYS_INLINE driver *begin(assay_job *job, driver_mode mode) {
    const replay_input *input = assay_input(job);
    assay_allow_seconds(job, SECONDS_A_CALL * (double)input->summary.calls);
    driver *at = driver_open(job, mode, input->summary.slots);
    replay_state *state = at->own =
        assay_memory(job, sizeof *state + input->summary.lanes * sizeof(lane));
    struct stat now;
    state->file = open_recording(job, &now);
    state->processes = input->summary.processes;
    if (now.st_ino != input->validated.st_ino || now.st_size != input->validated.st_size ||
        now.st_mtime != input->validated.st_mtime)
        assay_refuse(job, "%s changed during the run", assay_text(job, "file"));
    return at;
}

// Processes replay one after another. What each left live is freed before the next.
static ALWAYS_INLINE uint64_t work(driver *at, driver_mode mode, uint64_t iterations) {
    replay_state *state = at->own;
    uint64_t calls = 0;
    for (uint64_t i = 0, offset = 0; i < iterations * state->processes; i++) {
        if (i % state->processes == 0)
            offset = sizeof(recording_header);
        process_header process;
        uint64_t next = recording_read_process(&process, state->file, offset);
        if (!next)
            assay_refuse(at->job, "the recording changed during the run");
        for (uint32_t number = 0; number < process.lanes; number++) {
            lane_open(&state->lanes[number].reader, state->file, offset, &process, number);
            progress_publish(&state->lanes[number].calls, 0);
        }
        calls += release_all(at, mode) + process.calls;
        at->slot_count = process.slots;
        run_on_new_threads(at->job, 1, process.lanes, run_thread, at);
        offset = next;
    }
    return calls;
}

#include "cases/alloc/workload.tmpl.h"

static const assay_case replay_case = {
    .name = "alloc/replay",
    .help = "the calls of a real program, from `assay record`",
    .params =
        (const assay_option[]){
            {.name = "file", .fallback = "", .help = "the recording", .kind = ASSAY_FILE},
            {.name = "cores",
             .fallback = "1",
             .help = "for its threads to run on",
             .min = 1,
             .max = LANES_MAX,
             .kind = ASSAY_CORES},
            {0}},
    .flags = ASSAY_PRELOADS | ASSAY_ON_REQUEST,
    .prepare = prepare,
    ALLOC_CASE,
};
ASSAY_REGISTER(replay_case)
