// A preloaded allocator's ordinary calls, among steps that each stand for millions of calls,
// thousands of threads, gigabytes or days.
//
// Input format 1: as for malloc.c, but that the kinds from 232 up are the ones here. Their
// `slot[1]` gives an extent. Format 2 follows SECOND_FORMAT, and also takes the kinds from 208 to
// 231. corpus/ages depends on both.
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/check.h"
#include "base/memory.h"
#include "engine/random_inputs.h"
#include "engine/target.h"
#include "generate/ages/multitudes.h"
#include "generate/ages/traffic.h"
#include "generate/steps.h"
#include "ref/alloc/clocks.h"

enum { FIRST_KIND = 232, GIANTS_MAX = 4 };
enum { CHURN, HOARD, RELEASE, PASS_THREADS, GATHER_THREADS, GIANT, PAUSE, EXIT, KINDS };

// The first kind of each, in format 2. The steps before the first START precede the constructors.
enum { RACE = 208, REPEAT = 222, START = 230 };

#define EARLY_WORD "--before-constructors"

static bool is_exiting, is_early;
static size_t asked_bytes; // no fewer than the steps here have ever had live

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
    asked_bytes += bytes;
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
        asked_bytes += size << next->alignment % 13;
        multitude_churn(count, size, (size_t)1 << next->alignment % 13);
        break;
    case HOARD:
        trace("%zu x malloc(%zu), which are hoarded", count = count_of(next, 24), size);
        asked_bytes += count * size;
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
        asked_bytes += count * size;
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
        if (next->slot[1] % 4 == 0 && !is_exiting && !is_early && steps_are_on_main_thread()) {
            trace("the program exits, and its destructors run");
            is_exiting = true;
            exit(0);
        }
    }
}

static void take_second_format_step(const call_step *next) {
    if (next->kind >= FIRST_KIND)
        take_step(next);
    else if (next->kind < REPEAT && !is_early)
        traffic_race(next);
    else if (next->kind < START && !is_early)
        traffic_repeat(next, asked_bytes + steps_bytes());
}

static const extra_steps first_format = {FIRST_KIND, take_step},
                         second_format = {RACE, take_second_format_step};

// Of the steps before the first START, or 0.
static size_t early_bytes(choices steps) {
    for (size_t at = 0; at < steps.left; at += sizeof(call_step))
        if (steps.bytes[at] >= START && steps.bytes[at] < FIRST_KIND)
            return at;
    return 0;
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

static void prepare(char **words) {
    steps_prepare(words);
    clocks_take_over();
    traffic_prepare();
    draws_second_format = true;
    // One byte would make a whole huge page resident.
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}

// With the steps on its standard input. The alarm for a hang stays set.
static void start_again(choices steps) {
    const int file = memfd_create("steps", 0);
    if (file >= 0 && write(file, steps.bytes, steps.left) == (ssize_t)steps.left &&
        dup2(file, STDIN_FILENO) >= 0)
        execl("/proc/self/exe", "ages", EARLY_WORD, NULL);
    reason why;
    require_to_start(FAIL(&why, STATUS_UNAVAILABLE, "cannot start again: %s", strerror(errno)),
                     &why);
}

static void before_constructors(int count, char **words, char **environment) {
    static uint8_t bytes[SPELLING_MAX];
    // Handlers run in reverse order, and the one for destructors is registered after this.
    on_exit(finish_after_destructors, NULL);
    is_early = count == 2 && strcmp(words[1], EARLY_WORD) == 0;
    if (!is_early)
        return;
    environ = environment; // libc has yet to set it
    read_environment();
    prepare(words);
    const ssize_t size = pread(STDIN_FILENO, bytes, sizeof bytes, 0);
    CHECK(size > 0);
    const size_t early = early_bytes((choices){bytes, (size_t)size});
    trace("the program starts, and no constructor has run");
    steps_begin((choices){bytes, early}, &second_format);
    steps_take_all();
    steps_continue((choices){bytes + early, (size_t)size - early});
    trace("the constructors run");
}
__attribute__((used,
               section(".preinit_array"))) static __typeof__(before_constructors) *const first =
    before_constructors;

// The libraries' constructors have run by now.
__attribute__((constructor)) static void preload(int count, char **words) {
    (void)count;
    if (!is_early) {
        prepare(words);
        return;
    }
    is_early = false;
    finish();
    exit(0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const size_t mark = sizeof SECOND_FORMAT - 1;
    if (size < mark || memcmp(bytes, SECOND_FORMAT, mark) != 0) {
        steps_begin((choices){bytes, size}, &first_format);
    } else {
        const choices steps = {bytes + mark, size - mark};
        if (early_bytes(steps) > 0)
            start_again(steps);
        spell(bytes, mark);
        steps_begin(steps, &second_format);
    }
    finish();
    return 0;
}
