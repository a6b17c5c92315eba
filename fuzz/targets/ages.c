// A preloaded allocator's ordinary calls, among steps that each stand for millions of calls,
// thousands of threads, gigabytes or days.
//
// Input format 1: as for malloc.c, but that the kinds from 232 up are the ones here. Their
// `slot[1]` gives an extent. corpus/ages depends on it.
#include <stdlib.h>
#include <sys/prctl.h>

#include "base/memory.h"
#include "engine/target.h"
#include "generate/multitudes.h"
#include "generate/steps.h"
#include "ref/alloc/clocks.h"

enum { FIRST_KIND = 232, GIANTS_MAX = 4 };
enum { CHURN, HOARD, RELEASE, PASS_THREADS, GATHER_THREADS, GIANT, PAUSE, EXIT, KINDS };

static bool is_exiting;

// A little over a power of two, where a narrow count has just wrapped. The powers are up to `most`.
static size_t count_of(const call_step *next, unsigned most) {
    const unsigned log =
        next->slot[1] < 240 ? next->slot[1] % (most - 5) : most - next->slot[1] % 6;
    return ((size_t)1 << log) + ((size_t)1 << log) / 64 + 1;
}

// The low 32 bits of its size make a small one.
static void use_giant(const call_step *next, size_t size) {
    static size_t giants;
    const size_t bytes = ((size_t)(1 + next->slot[1] % 4) << 31) + size;
    const uint32_t slot = next->slot[0];
    reason why;
    // The allocator may fill it.
    if (giants++ >= GIANTS_MAX || memory_check(2 * bytes, "it", &why) != STATUS_OK)
        return;
    preloaded_call(next->alignment % 2 ? CALL_MALLOC : CALL_POSIX_MEMALIGN, slot, bytes,
                   next->alignment / 2 % 22);
}

static void take_step(const call_step *next) {
    const size_t size = step_size(next) % (1 << 25);
    size_t count;
    switch (next->kind % KINDS) {
    case CHURN:
        trace("%zu x malloc(%zu) and free, %zu live at once", count = count_of(next, 24), size,
              (size_t)1 << next->alignment % 13);
        multitude_churn(count, size, (size_t)1 << next->alignment % 13);
        break;
    case HOARD:
        trace("%zu x malloc(%zu), which are hoarded", count = count_of(next, 24), size);
        multitude_hoard(count, size);
        break;
    case RELEASE:
        trace("one hoarded block in %zu is freed", count = (size_t)1 << next->slot[1] % 8);
        multitude_release(count);
        break;
    case PASS_THREADS:
        trace("%zu threads in turn each malloc(%zu)", count = count_of(next, 13), size);
        multitude_pass_threads(count, size);
        break;
    case GATHER_THREADS:
        trace("%zu threads each malloc(%zu) and stay", count = count_of(next, 10), size);
        multitude_gather_threads(count, size);
        break;
    case GIANT:
        use_giant(next, size);
        break;
    case PAUSE:
        trace("time passes");
        clocks_leap(next->slot[1]);
        break;
    default:
        if (next->slot[1] % 4 == 0 && !is_exiting && steps_are_on_main_thread()) {
            trace("the program exits, and its destructors run");
            is_exiting = true;
            exit(0);
        }
    }
}

static void finish(void) {
    steps_take_all();
    trace("every thread exits, and every block is freed");
    multitude_dismiss_threads();
    multitude_release(1);
    preloaded_end();
}

static void finish_after_destructors(int code, void *unused) {
    (void)code, (void)unused;
    if (is_exiting)
        finish();
}

// Handlers run in reverse order, and the one for destructors is registered after this.
static void register_first(void) {
    on_exit(finish_after_destructors, NULL);
}
__attribute__((used, section(".preinit_array"))) static void (*const first)(void) = register_first;

__attribute__((constructor)) static void preload(int count, char **words) {
    (void)count;
    steps_prepare(words);
    clocks_take_over();
    // One byte would make a whole huge page resident.
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const extra_steps extra = {FIRST_KIND, take_step};
    steps_begin((choices){bytes, size}, &extra);
    finish();
    return 0;
}
