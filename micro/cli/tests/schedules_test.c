// The fuzz targets that choose where threads switch, and the one that ages an allocator.
#include "base/check.h"
#include "base/memory.h"
#include "testing/run.h"

USER_SUITE(schedules);

// Only this flavour's assay has the targets beside it.
#if !CHECKED

#define FUZZ "\"$ASSAY\" fuzz --out work "
#define RACING "\"$FIXTURES/racing_malloc.so"
#define AGING "\"$FIXTURES/aging_malloc.so"
#define AT_ONCE "\"$KEPT/../../corpus/ages/at-once\""

// The first few inputs show this one, so the time is never used up.
Test(schedules, a_race_is_found_with_its_lines_and_fails_every_time) {
    outcome ran = run_shell(FUZZ "alloc --time 100 --library " RACING ":RACE=4\"");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, " is paused before ");
    ASSERT_HAS(ran.out, " in claim_run\n");
    ASSERT_HAS(ran.out, "FAIL races\n");
    ran = run_shell(
        "export ASSAY_FUZZ_LIBRARY=" RACING "\"; for race in 4 0; do for i in $(seq 20); do "
        "RACE=$race \"$BIN/fuzz/races.replay\" work/*/found-* >/dev/null 2>&1; echo $?; "
        "done; done | uniq -c | tr -s ' '");
    cr_assert_str_eq(ran.out, " 20 134\n 20 0\n");
}

Test(schedules, a_search_repeats_from_its_seed) {
    const outcome ran = run_shell(
        "for run in 1 2; do RACE=5 ASSAY_FUZZ_LIBRARY=" RACING "\" \"$BIN/fuzz/races.replay\" "
        "--random 100 1 . $run; done; test $(wc -c <1) -gt 16 && cmp 1 2");
    ASSERT_STATUS(ran, 0);
}

Test(schedules, sound_code_passes_on_two_jobs) {
    static const char *const subjects[] = {"races", "threads", "alloc --library " RACING "\""};
    for (size_t i = 0; i < COUNT_OF(subjects); i++) {
        const outcome ran = run_shell(text_format(FUZZ "%s --time 0.3 --jobs 2", subjects[i]));
        ASSERT_STATUS(ran, 0);
        ASSERT_HAS(ran.out, "no fault in the corpus, or in ");
    }
}

// One lock, of the kind that LOCK names, around blocks that are never reused.
static const char locking_source[] =
    "#include <pthread.h>\n#include <semaphore.h>\n#include <stdatomic.h>\n#include <string.h>\n"
    "static _Alignas(16) char heap[1 << 26]; static size_t used;\n"
    "static pthread_mutex_t mutex; static pthread_rwlock_t rw; static atomic_int flag;\n"
    "void *malloc(size_t n) { LOCK; size_t at = used; used = at + (n | 15) + 1; UNLOCK;\n"
    "    return heap + at; }\n"
    "void *calloc(size_t a, size_t b) { return malloc(a * b); }\n"
    "void free(void *p) {}\n";

// Thread 1 is paused at each point of a malloc in turn, while thread 2 makes one of its own.
static const char every_pause[] =
    "for n in 1 2 3 4 5 6; do "
    "printf \"\\0\\2\\0\\0\\0\\0\\0\\0\\1\\0\\\\$n\\1\\0\\1\\0\\20\\2\\0\\0\\1\\0\\2\\0\\20\" "
    ">in; " FUZZ "races --library ./m.so --replay in || exit; done";

Test(schedules, each_kind_of_lock_keeps_threads_apart_under_both_compilers) {
    static const struct {
        const char *compiler, *lock, *unlock, *expected;
        int status;
    } kinds[] = {
        {"gcc", "pthread_mutex_lock(&mutex)", "pthread_mutex_unlock(&mutex)", "2 waits in", 0},
        {"clang", "pthread_rwlock_wrlock(&rw)", "pthread_rwlock_unlock(&rw)", "2 waits in", 0},
        {"gcc", "while(atomic_exchange(&flag,1))", "flag=0", "2 spins on", 0},
        {"clang", "while(flag);flag=1", "flag=0", "2 spins on an atomic load", 0},
        {"clang", "while(atomic_exchange(&flag,1))for(int i=1;i<999;i++)heap[sizeof heap-8*i]++",
         "flag=0", "2 spins on", 0},
        {"gcc", "", "", "which overlap", 1},
        {"clang", "if(n==16)pthread_mutex_lock(&mutex)", "", "fault: deadlock", 1},
        {"clang", "while(n==16&&atomic_exchange(&flag,1))", "", "fault: livelock", 1}};
    write_scratch_file("m.c", locking_source, strlen(locking_source));
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const outcome ran =
            run_shell(text_format("%s -g -shared -fPIC -fno-builtin -fsanitize=thread '-DLOCK=%s' "
                                  "'-DUNLOCK=%s' m.c -o m.so && %s",
                                  kinds[i].compiler, kinds[i].lock, kinds[i].unlock, every_pause));
        ASSERT_HAS(ran.out, kinds[i].expected);
        ASSERT_STATUS(ran, kinds[i].status);
    }
}

Test(schedules, a_library_must_suit_its_target) {
    outcome ran = run_shell(FUZZ "races --library \"$EXAMPLES/malloc.so\"");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "was not compiled with -fsanitize=thread");
    ran = run_shell(FUZZ "ages --library " RACING "\"");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "only races can run");
    ran = run_shell("\"$ASSAY\" check alloc/fixed --variants " RACING "\"");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "check and time an ordinary build");
}

// glibc's malloc, which gives its last block out again once FAULT is true.
static const char aging_source[] =
    "#include <stddef.h>\n#include <time.h>\n"
    "void *__libc_malloc(size_t), __libc_free(void *);\n"
    "static size_t calls, live, threads, built, destroyed; static __thread int seen; static void "
    "*last;\n"
    "static time_t born;\n"
    "__attribute__((constructor)) static void build(void) { built = 1; }\n"
    "__attribute__((destructor)) static void destroy(void) { destroyed = 1; }\n"
    "void *malloc(size_t n) { calls++; live++; threads += !seen; seen = 1;\n"
    "    born = born ? born : time(NULL);\n"
    "    return last && (FAULT) ? last : (last = __libc_malloc(n)); }\n"
    "void free(void *p) { live -= p && live; last = p == last ? NULL : last; __libc_free(p); }\n";

Test(schedules, each_age_shows_a_fault_that_only_it_reaches) {
    static const char *const faults[][2] = {{"calls>>20", "calls-past-24-bits"},
                                            {"live>>16", "blocks-past-16-bits"},
                                            {"threads>>8", "threads-at-once"},
                                            {"threads>>8", "threads-in-turn"},
                                            {"n>>32", "giants"},
                                            {"time(NULL)>born+3000", "idle"},
                                            {"!built&&calls>1&&n==48", "before-constructors"},
                                            {"destroyed", "after-destructors"}};
    if (memory_free_bytes() < (size_t)9 << 30)
        cr_skip_test("a block of 4 GiB is tried only if twice that is free");
    write_scratch_file("m.c", aging_source, strlen(aging_source));
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const outcome ran = run_shell(text_format(
            "cc -shared -fPIC -ftls-model=initial-exec '-DFAULT=%s' m.c -o m.so || exit; "
            "corpus=\"$KEPT/../../corpus\"; " FUZZ
            "ages --library ./m.so --replay \"$corpus/malloc/operators\" >&2 || exit 3; " FUZZ
            "ages --library ./m.so --replay \"$corpus/ages/%s\"",
            faults[i][0], faults[i][1]));
        ASSERT_STATUS(ran, 1);
        ASSERT_HAS(ran.out, "fault: ");
    }
}

// glibc's malloc, which loses the blocks that a thread other than their own frees.
static const char leaking_source[] =
    "#include <pthread.h>\n"
    "void *__libc_malloc(size_t), __libc_free(void *);\n"
    "void *malloc(size_t n) { pthread_t *p = n >> 40 ? NULL : __libc_malloc(n + 16);\n"
    "    return p ? *p = pthread_self(), p + 2 : p; }\n"
    "void *calloc(size_t a, size_t b) { return __builtin_memset(malloc(a * b), 0, a * b); }\n"
    "void free(void *p) { pthread_t *own = p;\n"
    "    if (p && (!LEAKS || own[-2] == pthread_self())) __libc_free(own - 2); }\n";

Test(schedules, a_bounded_live_set_must_keep_the_process_bounded) {
    write_scratch_file("m.c", leaking_source, strlen(leaking_source));
    for (int leaks = 0; leaks < 2; leaks++) {
        const outcome ran = run_shell(text_format(
            "cc -O2 -fno-builtin -shared -fPIC -DLEAKS=%d m.c -o m.so || exit 3; " FUZZ
            "ages --library ./m.so --replay \"$KEPT/../../corpus/ages/bounded-live-set\"",
            leaks));
        ASSERT_STATUS(ran, leaks);
        cr_assert_eq(strstr(ran.out, "and was still growing") != NULL, leaks, "%s", ran.out);
    }
}

// Its window is two instructions wide.
Test(schedules, delays_show_a_race_in_a_plain_binary) {
    ASSERT_STATUS(run_shell(FUZZ "ages --library " AGING "\" --replay " AT_ONCE), 0);
    const outcome ran = run_shell("for try in $(seq 20); do " FUZZ "ages --library " AGING
                                  ":FAULT=races\" --replay " AT_ONCE " || exit; done");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, " threads, at once, with delays");
}

#endif
