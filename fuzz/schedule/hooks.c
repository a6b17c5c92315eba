// What code that was compiled with -fsanitize=thread calls, in place of ThreadSanitizer's runtime.
// Every access becomes a point. Memory orders are ignored, since only one thread runs at a time.
#include "schedule/hooks.h"

#include <stdatomic.h>

#include "base/compiler.h"
#include "ref/alloc/sparse.h"
#include "schedule/scheduler.h"

#define CALLER __builtin_return_address(0)
#define TEXT_OF_EXPANDED(name) #name
#define TEXT_OF(name) TEXT_OF_EXPANDED(name)

enum { DEPTH_MAX = 64 };
static _Thread_local struct { uint32_t digest, depth, outer[DEPTH_MAX]; } callers;

uint32_t hooks_callers(void) {
    return callers.digest;
}

// For threads that run freely. A lock serves every width.
static atomic_flag in_atomic = ATOMIC_FLAG_INIT;

static void enter_atomic(const char *what, const void *site, const volatile void *address,
                         uint8_t bytes, bool only_reads) {
    schedule_pass(&(schedule_point){what, site, address, true, only_reads, bytes});
    while (atomic_flag_test_and_set_explicit(&in_atomic, memory_order_acquire))
        sched_yield();
}

static void leave_atomic(void) {
    atomic_flag_clear_explicit(&in_atomic, memory_order_release);
}

// NOLINTBEGIN(*-reserved-*,bugprone-macro-parentheses): the compilers choose these names
#define ATOMIC_NAME __tsan_atomic8
#define ATOMIC_TYPE uint8_t
#include "schedule/atomics.tmpl.h"
#define ATOMIC_NAME __tsan_atomic16
#define ATOMIC_TYPE uint16_t
#include "schedule/atomics.tmpl.h"
#define ATOMIC_NAME __tsan_atomic32
#define ATOMIC_TYPE uint32_t
#include "schedule/atomics.tmpl.h"
#define ATOMIC_NAME __tsan_atomic64
#define ATOMIC_TYPE uint64_t
#include "schedule/atomics.tmpl.h"
#define ATOMIC_NAME __tsan_atomic128
#define ATOMIC_TYPE __uint128_t
#include "schedule/atomics.tmpl.h"

#define SAME_AS(other, name) EXPORTED __typeof__(other) __tsan_##name __attribute__((alias(#other)))
#define ACCESS(name, what, only_reads, bytes)                                                      \
    EXPORTED void __tsan_##name(const void *address) {                                             \
        schedule_pass(&(schedule_point){what, CALLER, address, false, only_reads, bytes});         \
    }
#define OF_WIDTH(bytes)                                                                            \
    ACCESS(read##bytes, "a read", true, bytes)                                                     \
    ACCESS(write##bytes, "a write", false, bytes)                                                  \
    SAME_AS(__tsan_read##bytes, unaligned_read##bytes);                                            \
    SAME_AS(__tsan_write##bytes, unaligned_write##bytes)

OF_WIDTH(1);
OF_WIDTH(2);
OF_WIDTH(4);
OF_WIDTH(8);
OF_WIDTH(16);
// Only a range's first byte is followed.
SAME_AS(__tsan_read1, read_range);
SAME_AS(__tsan_write1, write_range);
SAME_AS(__tsan_read8, vptr_read);
SAME_AS(__tsan_write8, vptr_update);

// Only an address's place in its page is the same in every run.
EXPORTED void __tsan_func_entry(const void *caller) {
    callers.outer[callers.depth++ % DEPTH_MAX] = callers.digest;
    callers.digest = callers.digest * 4099 + (uint32_t)((uintptr_t)caller % 4096);
}

EXPORTED void __tsan_func_exit(void) {
    callers.digest = callers.outer[--callers.depth % DEPTH_MAX];
}

EXPORTED void __tsan_init(void) {}

SAME_AS(__tsan_init, atomic_thread_fence);
SAME_AS(__tsan_init, atomic_signal_fence);
SAME_AS(__tsan_init, ignore_thread_begin);
SAME_AS(__tsan_init, ignore_thread_end);
SAME_AS(__tsan_init, acquire);
SAME_AS(__tsan_init, release);

EXPORTED void *__tsan_memset(void *to, int byte, size_t count) {
    schedule_pass(&(schedule_point){"memset", CALLER, to});
    return sparse_fill(to, byte, count);
}

EXPORTED void *__tsan_memmove(void *to, const void *from, size_t count) {
    schedule_pass(&(schedule_point){"a copy", CALLER, from});
    return sparse_copy(to, from, count);
}

SAME_AS(__tsan_memmove, memcpy);
// NOLINTEND(*-reserved-*,bugprone-macro-parentheses)
