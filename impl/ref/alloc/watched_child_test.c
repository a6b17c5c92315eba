#include "ref/alloc/watched_child.h"

#include <sys/wait.h>
#include <unistd.h>

#include "base/testing.h"

static void count_look(void *looks) {
    ++*(int *)looks;
}

static void work_for_long(void *unused) {
    (void)unused;
    for (int step = 0; step < 1200; step++, usleep(1000))
        watched_child_pulse();
    _exit(7);
}

static void stop_after_one_pulse(void *unused) {
    (void)unused;
    watched_child_pulse();
    pause();
}

Test(watched_child, a_child_that_pulses_may_outlast_the_patience) {
    int looks = 0,
        ending = watched_child_run(&(watched_child){work_for_long, NULL, 1000, count_look, &looks});
    cr_assert(WIFEXITED(ending) && WEXITSTATUS(ending) == 7 && looks > 0);
}

Test(watched_child, a_child_that_falls_silent_has_hung) {
    int looks = 0;
    cr_assert_eq(
        watched_child_run(&(watched_child){stop_after_one_pulse, NULL, 100, count_look, &looks}),
        CHILD_HUNG);
}
