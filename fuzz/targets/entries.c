// What libslab.so promises beyond a plain malloc: its own account of what is in use, C++'s
// operators, glibc's blocks, and good conduct where the address space is taken or runs out. One
// scene calls the recorder's library instead.
//
// Input formats 1 and 2: the scene and a seed. corpus/entries depends on them.
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "alloc/libc.h"
#include "base/check.h"
#include "base/numbers.h"
#include "base/rng.h"
#include "base/system/kernel_file.h"
#include "engine/scenes.h"
#include "generate/preloaded.h"
#include "targets/entries/recorder.h"
#include "targets/entries/timer.h"

enum { KIB = 1 << 10, MIB = 1 << 20, BLOCKS = 1 << 12 };

static rng generator;
static void *blocks[BLOCKS];

// glibc 2.32 does not declare mallinfo2.
typedef struct {
    size_t mapped, unused[2], huge_blocks, huge_bytes, unused_too[2], in_use, free_bytes, idle;
} usage;
static usage (*measure)(void);

__attribute__((constructor)) static void preload(int count, char **words) {
    (void)count;
    preloaded_find(words);
    *(void **)&measure = dlsym(RTLD_DEFAULT, "mallinfo2");
}

static size_t draw_size(unsigned log_max) {
    return 1 + rng_below(&generator, 2U << rng_below(&generator, log_max));
}

static void on_a_thread(void *run(void *), void *context) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, context) == 0 && pthread_join(thread, NULL) == 0);
}

static void *free_slots(void *unused) {
    for (uint32_t slot = 0; slot < BLOCKS; slot++)
        preloaded_call(CALL_FREE, slot, 0, 0);
    return unused;
}

static void *rest(void *unused) {
    return unused;
}

// Whatever frees a block, and on whichever thread, it is in use no longer.
static void balance_books(void) {
    preloaded_begin(256, 2);
    on_a_thread(rest, NULL);
    for (unsigned entry = 0; entry < ENTRIES; entry++) {
        const size_t before = measure().in_use, count = draw_size(8);
        size_t asked = 0;
        for (uint32_t slot = 0; slot < count; slot++) {
            preloaded_call(entry, slot, 64 * draw_size(slot % 8 ? 6 : 14), 4 + slot % 3);
            asked += preloaded_holds(slot) ? preloaded_size(slot) : 0;
        }
        const usage full = measure();
        CHECK(full.in_use >= before + asked && full.mapped == full.in_use + full.free_bytes);
        if (rng_below(&generator, 2))
            on_a_thread(free_slots, NULL);
        else
            free_slots(NULL);
        malloc_trim(0);
        const usage empty = measure();
        CHECK(empty.in_use == before && empty.idle == 0);
    }
    preloaded_end();
}

static void *use_nothing(void *unused) {
    free(NULL);
    CHECK(malloc_usable_size(NULL) == 0);
    return unused;
}

static void pass_bad_arguments(void) {
    const volatile size_t odd = 24U << rng_below(&generator, 8), none = 0, all = SIZE_MAX;
    void *block = blocks;
    CHECK(!aligned_alloc(odd, 1) && errno == EINVAL && !aligned_alloc(none, 1));
    CHECK(!memalign(all, 1) && errno == EINVAL && !memalign(all / 2, MIB) && errno == ENOMEM);
    CHECK(posix_memalign(&block, odd, 1) == EINVAL &&
          posix_memalign(&block, 4 + none, 1) == EINVAL);
    CHECK(posix_memalign(&block, 8, all) == ENOMEM && block == blocks);
    CHECK((block = memalign(odd, 1)) && (uintptr_t)block % (odd / 3 * 4) == 0);
    free(block);
    on_a_thread(use_nothing, NULL);
}

// A library that is loaded with RTLD_DEEPBIND allocates from glibc, and its caller frees.
static void take_foreign_blocks(void) {
    const size_t before = measure().in_use;
    for (size_t size = draw_size(4); size < (size_t)8 * MIB; size *= 5) {
        char *block = memset(libc_malloc(size), 7, size);
        CHECK(malloc_usable_size(block) >= size);
        CHECK((block = realloc(block, 2 * size)) && block[size - 1] == 7);
        free(block);
    }
    CHECK(measure().in_use <= before + KIB);
}

static jmp_buf thrown;

static void handle_failed_new(void) {
    longjmp(thrown, 1);
}

void *new_plain(size_t size) __asm__("_Znwm");
void *new_aligned(size_t size, size_t alignment) __asm__("_ZnwmSt11align_val_t");
void *set_new_handler(void handler(void)) __asm__("_ZSt15set_new_handlerPFvvE");

static void fail_new(void) {
    set_new_handler(handle_failed_new);
    if (!setjmp(thrown))
        fault("an impossible `new` gave %p", new_plain(SIZE_MAX / 4));
    if (!setjmp(thrown))
        fault("an impossible aligned `new` gave %p", new_aligned(SIZE_MAX / 4, 64));
}

static void resize_huge_block(void) {
    size_t size = 300 * MIB + draw_size(24);
    char *block = malloc(size);
    CHECK(block);
    block[0] = 1;
    for (size_t i = 0; i < 6; i++) {
        const size_t kept = size;
        const usage now = measure();
        CHECK(now.huge_blocks == 1 && now.huge_bytes == malloc_usable_size(block));
        block[kept - 1] = 2;
        CHECK(!realloc(block, SIZE_MAX >> (i % 2 ? 1 : 6)) && errno == ENOMEM);
        size = i % 2 ? size / 3 : 3 * size + draw_size(20);
        CHECK((block = realloc(block, size)) && block[0] == 1 &&
              (size < kept || block[kept - 1] == 2));
        CHECK(malloc_usable_size(block) >= size && malloc_usable_size(block) < 2 * size);
    }
    CHECK((block = realloc(block, 100)) && block[0] == 1 && measure().huge_bytes == 0);
    free(block);
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    CHECK(mallinfo().uordblks == (int)measure().in_use &&
          mallinfo().arena == (int)measure().mapped);
}

// Gives how many it got. Each is marked with its place.
static size_t fill(size_t size, size_t most) {
    size_t count = 0;
    for (; count < most && (blocks[count] = malloc(size)); count++)
        *(size_t *)blocks[count] = ((size_t *)blocks[count])[size / 8 - 1] = count;
    return count;
}

static void empty(size_t size, size_t count) {
    while (count-- > 0) {
        CHECK(*(size_t *)blocks[count] == count &&
              ((size_t *)blocks[count])[size / 8 - 1] == count);
        CHECK(malloc_usable_size(blocks[count]) >= size);
        free(blocks[count]);
    }
}

// Someone else has the addresses that slab would grow into.
static void grow_elsewhere(void) {
    char *own = malloc(1), *end = (char *)align_up((uintptr_t)own, (size_t)2 * MIB);
    for (size_t i = 0; i < 64; i++)
        (void)!mmap(end + i * 2 * MIB, 1, PROT_NONE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    const size_t before = measure().in_use;
    for (size_t size = 8 * KIB + 8 * draw_size(8); size < (size_t)64 * MIB; size *= 32) {
        const size_t count = min_size(BLOCKS / 4, (size_t)96 * MIB / size);
        CHECK(fill(size, count) == count);
        CHECK((blocks[0] = realloc(blocks[0], size + 8)));
        empty(size, count);
    }
    malloc_trim(0);
    CHECK(measure().in_use <= before + KIB);
    free(own);
}

static void *starve(void *gate) {
    pthread_barrier_wait(gate);
    pthread_barrier_wait(gate);
    CHECK(!malloc(MIB) && !calloc(1, MIB) && errno == ENOMEM &&
          !realloc(blocks[0], (size_t)8 * MIB));
    return NULL;
}

// There is then no room for a timer's stack, or for a new thread's heap.
static void run_out(void) {
    pthread_barrier_t gate;
    pthread_t thread;
    struct rlimit before;
    pthread_barrier_init(&gate, NULL, 2);
    CHECK(pthread_create(&thread, NULL, starve, &gate) == 0 && getrlimit(RLIMIT_AS, &before) == 0);
    pthread_barrier_wait(&gate);
    const size_t room = (size_t)48 * MIB, size = (size_t)(16 * KIB) << rng_below(&generator, 5),
                 most = kernel_file_number("/proc/self/status", "VmSize", 0) + room;
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){most, before.rlim_max}) == 0);
    size_t count = fill(size, BLOCKS);
    CHECK(count < BLOCKS && count * size > room * 3 / 4 && errno == ENOMEM);
    for (size_t bytes = MIB; bytes >= 4 * KIB;)
        if (mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
            bytes /= 2;
    pthread_barrier_wait(&gate);
    pthread_join(thread, NULL);
    empty(size, count);
    CHECK((count = fill(2 * size, BLOCKS)) * 2 * size > room / 2);
    empty(2 * size, count);
    setrlimit(RLIMIT_AS, &before);
}

static void burst(void) {
    const size_t size = 128 * KIB;
    empty(size, fill(size, BLOCKS / 4));
}

static void await_child(pid_t child) {
    int ending;
    CHECK(child > 0 && waitpid(child, &ending, 0) == child && ending == 0);
}

static void fork_at_exit(void *unused) {
    (void)unused;
    const pid_t child = fork();
    if (child == 0) {
        burst();
        exit(0);
    }
    await_child(child);
}

static void *exit_forking(void *key) {
    free(malloc(1));
    pthread_setspecific(*(pthread_key_t *)key, key);
    return NULL;
}

// One child runs no fork handlers, and must start no thread. The other's thread has lost its heap.
static void fork_oddly(void) {
    const pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0) {
        burst();
        CHECK(kernel_file_number("/proc/self/status", "Threads", 0) == 1);
        CHECK(measure().idle <= (size_t)16 * MIB);
        exit(0);
    }
    await_child(child);
    pthread_key_t key;
    CHECK(pthread_key_create(&key, fork_at_exit) == 0);
    on_a_thread(exit_forking, &key);
}

// The kernel does not clear pages that are locked.
static void reuse_locked_pages(void) {
    const size_t size = 256 * KIB + draw_size(18);
    char *block = malloc(size);
    CHECK(block);
    mlock(memset(block, 7, size), 16 * KIB);
    blocks[0] = malloc(size);
    free(block);
    malloc_trim(0);
    CHECK((block = calloc(1, size)) && block[0] == 0 && memcmp(block, block + 1, size - 1) == 0);
    free(block);
    free(blocks[0]);
}

static pthread_key_t late_key;

// It runs in each round of a thread's destructors, so also after slab's last.
static void allocate_late(void *value) {
    free(malloc(100));
    pthread_setspecific(late_key, value);
}

static void *free_and_take_back(void *unused) {
    pthread_setspecific(late_key, &late_key);
    errno = EDOM;
    for (size_t i = 0; i < BLOCKS; i++)
        free(blocks[i]);
    CHECK(errno == EDOM && malloc(64) == blocks[BLOCKS - 1]);
    return unused;
}

// A thread that has never allocated still gets a cache, and its heap then serves the next thread.
static void only_free(void) {
    size_t before = 0;
    CHECK(pthread_key_create(&late_key, allocate_late) == 0);
    for (int turn = 0; turn < 32; turn++) {
        CHECK(fill(64, BLOCKS) == BLOCKS);
        on_a_thread(free_and_take_back, NULL);
        before = turn < 4 ? kernel_file_number("/proc/self/status", "VmSize", 0) : before;
    }
    CHECK(kernel_file_number("/proc/self/status", "VmSize", 0) <= before + MIB);
    CHECK(malloc_trim(0) == 1);
    CHECK(malloc_trim(0) == 0);
}

static void record_calls(void) {
    call_recorder(&generator);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static void (*const scenes[])(void) = {balance_books, pass_bad_arguments, take_foreign_blocks,
                                           fail_new,      resize_huge_block,  grow_elsewhere,
                                           run_out,       fork_oddly,         reuse_locked_pages,
                                           record_calls,  time_two_threads,   call_from_loader,
                                           only_free,     fail_to_start_timer};
    enum { FIRST_SCENES = 10 };
    choices input = {bytes, size};
    size_t which;
    if (!choose_scene(&which, &input, FIRST_SCENES, COUNT_OF(scenes)))
        return 0;
    generator = rng_stream(choose(&input, UINT64_MAX), 0);
    trace("scene %zu", which);
    scenes[which]();
    return 0;
}
