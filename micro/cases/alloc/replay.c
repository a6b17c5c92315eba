#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "alloc/trace/reader.h"
#include "base/numbers.h"
#include "base/pages.h"
#include "cases/alloc/driver.h"
#include "cases/alloc/thread_group.h"
#include "cases/memory_limits.h"

#define RELIES_ON (RELIES_ON_REALLOC | RELIES_ON_THREADS | RELIES_ON_EVERY_ENTRY)
#define JUDGED_CALLS 1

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
    size_t slots = input->summary.slots;
    require_memory(job, slots * (sizeof(ledger_block) + sizeof(range_node)),
                   (input->summary.live_bytes + slots * 32) * 5 / 4);
}

// A byte in each page. What the block holds does not matter, since nothing checks this pass.
static void write_pages(volatile uint8_t *block, size_t size) {
    size = min_size(size, BLOCK_USED_MAX);
    for (size_t offset = size; offset > 0; offset -= min_size(offset, page_size()))
        block[offset - 1] = 1;
}

static ALWAYS_INLINE void play_lane(const driver *shared, driver_mode mode, size_t number,
                                    bool writes) {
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
        if (writes)
            write_pages(at.slots[next.slot], next.amount);
        progress_publish(&own->calls, ++calls);
        show_progress(&at, calls);
    }
}

static ALWAYS_INLINE void replay_lane(const driver *shared, driver_mode mode, size_t number) {
    play_lane(shared, mode, number, false);
}

static void run_thread(void *at, size_t number) {
    IN_MODE((driver *)at, replay_lane, at, number);
}

static ALWAYS_INLINE driver *begin(assay_job *job, driver_mode mode) {
    const replay_input *input = assay_input(job);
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

// Readies the lanes of the process at `*offset`, and steps over it.
static process_header open_process(const driver *at, uint64_t *offset) {
    replay_state *state = at->own;
    process_header process;
    uint64_t next = recording_read_process(&process, state->file, *offset);
    if (!next)
        assay_refuse(at->job, "the recording changed during the run");
    for (uint32_t number = 0; number < process.lanes; number++) {
        lane_open(&state->lanes[number].reader, state->file, *offset, &process, number);
        progress_publish(&state->lanes[number].calls, 0);
    }
    *offset = next;
    return process;
}

// Processes replay one after another. What each left live is freed before the next.
static ALWAYS_INLINE uint64_t work(driver *at, driver_mode mode, uint64_t iterations) {
    const replay_state *state = at->own;
    uint64_t calls = 0;
    for (uint64_t i = 0, offset = 0; i < iterations * state->processes; i++) {
        if (i % state->processes == 0)
            offset = sizeof(recording_header);
        process_header process = open_process(at, &offset);
        calls += release_all(at, mode) + process.calls;
        at->slot_count = process.slots;
        run_on_new_threads(at->job, 1, process.lanes, run_thread, at);
    }
    return calls;
}

static void run_writing_thread(void *at, size_t number) {
    play_lane(at, MODE_TIMED, number, true);
}

static size_t resident_peak(assay_job *job) {
    char text[8192] = "";
    int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    const char *line =
        file >= 0 && read(file, text, sizeof text - 1) > 0 ? strstr(text, "VmHWM:") : NULL;
    if (!line)
        assay_skip(job, "/proc/self/status does not give the peak memory");
    close(file);
    return strtoul(line + strlen("VmHWM:"), NULL, 10) << 10;
}

// The replay's own tables are made resident first, so that they are no part of it.
static size_t growth_of_process(driver *at, const process_header *process) {
    replay_state *state = at->own;
    memset(at->slots, 0, process->slots * sizeof *at->slots);
    for (uint32_t number = 0; number < process->lanes; number++)
        memset(state->lanes[number].reader.buffer, 0, sizeof state->lanes->reader.buffer);
    size_t before = resident_peak(at->job);
    run_on_new_threads(at->job, 1, process->lanes, run_writing_thread, at);
    return resident_peak(at->job) - before;
}

// Timed workers go over the recording again and again, and an allocator that holds on to freed
// memory grows beyond what the program ever saw. So the peak is that of one pass, in which each
// recorded process has a fresh heap, in a child.
static void measure_peak(assay_job *job) {
    size_t idle = resident_peak(job);
    driver *at = begin(job, MODE_TIMED);
    size_t *peak =
        mmap(NULL, sizeof *peak, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (peak == MAP_FAILED)
        assay_skip(job, "cannot map a page: %s", strerror(errno));
    uint64_t offset = sizeof(recording_header);
    for (uint32_t i = 0; i < ((replay_state *)at->own)->processes; i++) {
        process_header process = open_process(at, &offset);
        pid_t child = fork();
        if (child == 0) {
            *peak = max_size(*peak, idle + growth_of_process(at, &process));
            _exit(0);
        }
        int ending = 0;
        if (child < 0 || waitpid(child, &ending, 0) != child)
            assay_skip(job, "cannot start a process: %s", strerror(errno));
        // The child has given its reason, or died of what the harness should see.
        if (WIFSIGNALED(ending))
            raise(WTERMSIG(ending));
        if (ending != 0)
            _exit(1);
        assay_progress(job);
    }
    assay_peak_bytes(job, (double)*peak);
}

#define MORE_CLAUSES {.name = "peak", .check = measure_peak},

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
    ALLOC_CASE,
};
ASSAY_REGISTER(replay_case)
