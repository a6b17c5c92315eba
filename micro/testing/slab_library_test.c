// libslab.so as programs meet it. The gate's clauses run on it in micro/cases/alloc.
#include "testing/run.h"

// That flavour has no libslab.so.
#if !HAVE_ASAN

USER_SUITE(slab_library);

#define SCENE(name)                                                                                \
    "LD_PRELOAD=\"$BIN/libslab.so\" \"$FIXTURES/slab_user\" " name " \"$FIXTURES/slab_plugin.so\""

static void expect_success(const char *command) {
    outcome ran = run_shell(command);
    ASSERT_STATUS(ran, 0);
}

Test(slab_library, a_thread_that_first_calls_in_its_last_destructor_loses_nothing) {
    expect_success(SCENE("late-threads"));
}

Test(slab_library, a_fork_after_the_destructors_leaves_no_lock_held) {
    expect_success(SCENE("late-forks"));
}

Test(slab_library, memory_goes_back_with_no_further_call_and_the_timer_then_exits) {
    expect_success(SCENE("idle"));
}

Test(slab_library, the_timer_is_a_switch) {
    expect_success("SLAB_TIMER=0 " SCENE("threadless"));
}

Test(slab_library, the_timer_is_not_started_under_the_loaders_locks) {
    expect_success(SCENE("loader"));
}

Test(slab_library, mallinfo2_counts_every_live_byte) {
    // Starting a thread allocates.
    expect_success("SLAB_TIMER=0 " SCENE("info"));
}

Test(slab_library, blocks_from_a_deeply_bound_plugin_go_back_to_glibc) {
    expect_success(SCENE("deepbind"));
}

Test(slab_library, a_limit_on_address_space_is_used_in_full_and_given_back) {
    expect_success(SCENE("limit"));
}

Test(slab_library, real_programs_give_the_same_output_over_slab) {
    outcome ran = run_shell(
        "work='seq 200000 | sort -r --parallel=4 | (sha256sum; echo \"int "
        "f(int x) { return x; }\" | g++ -x c++ -O2 -S -o - -)'; "
        "sh -c \"$work\" >plain && for slab in \"$BIN/libslab.so\" \"$BIN/checked/libslab.so\"; do "
        "LD_PRELOAD=$slab sh -c \"ulimit -v 1000000; $work\" | cmp - plain || exit; done");
    ASSERT_STATUS(ran, 0);
}

Test(slab_library, the_counting_build_shows_which_classes_refill_directly) {
    outcome ran = run_shell(
        "SLAB_DIRECT_CLASSES=0x1 LD_PRELOAD=\"$BIN/libslab-stats.so\" "
        "\"$FIXTURES/threaded_program\" 2>&1 | "
        "awk '$2 == 16 { all = $3 > 0 && $3 == $4 } $2 == 32 { none = $3 > 0 && $4 == 0 } "
        "/drains/ { mapped = $4 > 0 } END { print all, none, mapped }'");
    cr_assert_str_eq(ran.out, "1 1 1\n");
}

Test(slab_library, operator_new_still_throws_over_slab) {
    outcome ran = run_shell("echo '#include <new>\nint main(int n, char **) { delete[] new int[n]; "
                            "try { return !operator new(~0UL >> n); } "
                            "catch (std::bad_alloc &) { return 7; } }' | g++ -x c++ - -o new && "
                            "LD_PRELOAD=\"$BIN/libslab.so\" ./new");
    ASSERT_STATUS(ran, 7);
}

Test(slab_library, every_form_of_delete_goes_through_a_plain_one_that_is_replaced) {
    outcome ran = run_shell(
        "echo '#include <cstdlib>\nstatic int calls; "
        "void operator delete(void *block) noexcept { calls++; free(block); } "
        "int main() { for (int i = 0; i < 3; i++) { delete new long; delete[] new long[2]; } "
        "return calls; }' | g++ -x c++ - -o new && LD_PRELOAD=\"$BIN/libslab.so\" ./new");
    ASSERT_STATUS(ran, 6);
}

#endif
