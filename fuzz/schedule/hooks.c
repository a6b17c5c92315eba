// What code that was compiled with -fsanitize=thread calls, in place of ThreadSanitizer's runtime.
// Every access becomes a point. Memory orders are ignored, since only one thread runs at a time.
#include <stdatomic.h>
#include <string.h>

#include "base/compiler.h"
#include "schedule/scheduler.h"

#define CALLER __builtin_return_address(0)
#define TEXT_OF_EXPANDED(name) #name
#define TEXT_OF(name) TEXT_OF_EXPANDED(name)

// For threads that run freely. A lock serves every width.
static atomic_flag in_atomic = ATOMIC_FLAG_INIT;

static void enter_atomic(const char *what, const void *site, const volatile void *address,
                         bool only_reads) {
    schedule_pass(&(schedule_point){what, site, address, true, only_reads});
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

EXPORTED void __tsan_read_range(const void *address) {
    schedule_pass(&(schedule_point){"a read", CALLER, address, .only_reads = true});
}

EXPORTED void __tsan_write_range(const void *address) {
    schedule_pass(&(schedule_point){"a write", CALLER, address});
}

EXPORTED void __tsan_init(void) {}

#define SAME_AS(other, name) EXPORTED __typeof__(other) __tsan_##name __attribute__((alias(#other)))
#define EVERY_WIDTH(other, name)                                                                   \
    SAME_AS(other, name##1);                                                                       \
    SAME_AS(other, name##2);                                                                       \
    SAME_AS(other, name##4);                                                                       \
    SAME_AS(other, name##8);                                                                       \
    SAME_AS(other, name##16)

EVERY_WIDTH(__tsan_read_range, read);
EVERY_WIDTH(__tsan_read_range, unaligned_read);
EVERY_WIDTH(__tsan_write_range, write);
EVERY_WIDTH(__tsan_write_range, unaligned_write);
SAME_AS(__tsan_read_range, vptr_read);
SAME_AS(__tsan_write_range, vptr_update);
SAME_AS(__tsan_init, func_entry);
SAME_AS(__tsan_init, func_exit);
SAME_AS(__tsan_init, atomic_thread_fence);
SAME_AS(__tsan_init, atomic_signal_fence);
SAME_AS(__tsan_init, ignore_thread_begin);
SAME_AS(__tsan_init, ignore_thread_end);
SAME_AS(__tsan_init, acquire);
SAME_AS(__tsan_init, release);

EXPORTED void *__tsan_memset(void *to, int byte, size_t count) {
    schedule_pass(&(schedule_point){"memset", CALLER, to});
    return memset(to, byte, count);
}

EXPORTED void *__tsan_memmove(void *to, const void *from, size_t count) {
    schedule_pass(&(schedule_point){"a copy", CALLER, from});
    return memmove(to, from, count);
}

SAME_AS(__tsan_memmove, memcpy);
// NOLINTEND(*-reserved-*,bugprone-macro-parentheses)
