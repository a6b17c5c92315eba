// A preloaded allocator that was compiled with -fsanitize=thread, on threads that switch inside its
// calls, where the input says. The ledger judges every call.
//
// Input format 1: as schedule/turns.h says. The header's second byte gives the number of threads.
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/target.h"
#include "generate/preloaded.h"
#include "generate/scenes.h"
#include "schedule/system.h"
#include "schedule/waits.h"

enum { FORKS_MAX = 8, CHILD_BLOCKS = 32 };
_Static_assert(SCENE_SLOTS + CHILD_BLOCKS <= PRELOADED_SLOTS, "a child has slots of its own");

static void (*audit)(void);
static size_t forks_max;

static void allocate_in_child(size_t size) {
    for (uint32_t slot = 0; slot < SCENE_SLOTS; slot++)
        if (preloaded_holds(slot) && !slot_is_busy[slot])
            preloaded_call(CALL_MALLOC, slot, preloaded_size(slot), 0);
    for (uint32_t i = 0; i < 2 * CHILD_BLOCKS; i++)
        preloaded_call(i < CHILD_BLOCKS ? CALL_MALLOC : CALL_FREE, SCENE_SLOTS + i % CHILD_BLOCKS,
                       size, 0);
    preloaded_trim();
}

// One at a time, since libc runs the handlers under a lock that we do not see.
static void fork_and_allocate(size_t size) {
    static size_t forks;
    static bool is_forking;
    if (is_forking || forks++ >= forks_max)
        return;
    trace("fork; the child replaces every block");
    schedule_expect_fork(is_forking = true);
    pid_t child = fork();
    if (child == 0) {
        allocate_in_child(size);
        _exit(0);
    }
    int ending = 0;
    if (child > 0 && (waitpid(child, &ending, 0) != child || ending != 0))
        fault("the child of a fork failed");
    trace("the child exits");
    schedule_expect_fork(is_forking = false);
}

static void call(unsigned entry, const work *next) {
    if (slot_is_busy[next->slot] || (entry == CALL_FREE && !preloaded_holds(next->slot)))
        return;
    slot_is_busy[next->slot] = true;
    preloaded_call(entry, next->slot, next->size, next->alignment_log);
    slot_is_busy[next->slot] = false;
}

static void *take_turns(void *unused) {
    static const unsigned entries[] = {[WORK_MALLOC] = CALL_MALLOC,
                                       [WORK_FREE] = CALL_FREE,
                                       [WORK_CALLOC] = CALL_CALLOC,
                                       [WORK_REALLOC] = CALL_REALLOC,
                                       [WORK_MEMALIGN] = CALL_POSIX_MEMALIGN};
    for (const uint8_t *bytes; (bytes = turns_await_work());) {
        const work next = work_decode(bytes);
        if (next.kind >= WORK_MALLOC && next.kind <= WORK_MEMALIGN) {
            call(entries[next.kind], &next);
        } else if (next.kind == WORK_TRIM) {
            preloaded_trim();
        } else if (next.kind == WORK_WAIT) {
            trace("%zu ms pass", next.size);
            system_clock_advance(next.size * 1000000);
        } else if (next.kind == WORK_FORK) {
            fork_and_allocate(next.size);
        } else if (next.kind == WORK_EXIT && schedule_running() != 0) {
            trace("thread %zu exits", schedule_running());
            break;
        }
    }
    return unused;
}

__attribute__((constructor)) static void preload(int count, char **words) {
    (void)count;
    // Or every input's process would look the same symbols up.
    setenv("LD_BIND_NOW", "1", false);
    preloaded_find(words);
    audit = (void (*)(void))dlsym(RTLD_DEFAULT, "assay_audit");
    forks_max = getenv("ASSAY_FUZZ_NO_FORKS") ? 0 : FORKS_MAX;
    waits_take_over();
    system_take_over();
    turns_prepare((const void *)malloc);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    choices input = {bytes, size};
    uint8_t header[sizeof(turn)];
    const bool is_seed = turns_read_header(header, &input);
    const size_t threads = is_seed ? scene_begin() : 1 + header[1] % (size_t)SCENE_THREADS_MAX;
    spell((uint8_t[sizeof header]){0, (uint8_t)(threads - 1)}, sizeof header);
    turns_begin(input, is_seed ? &scene_turns : NULL);
    // Only the ends of a block are written, since page faults would take most of the time.
    preloaded_begin(64, 0);
    for (size_t i = 1; i < threads; i++)
        turns_add_worker(take_turns);
    take_turns(NULL);
    trace("every live block is freed");
    preloaded_end();
    if (audit)
        audit();
    schedule_end();
    return 0;
}
