#include <stdio.h>
#include <unistd.h>

#include "base/testing.h"
#include "os/activity.h"

Test(activity, a_log_gets_a_line_for_one_that_lasts, .timeout = 60) {
    int ends[2];
    char log[128] = "";
    cr_assert(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) == STDERR_FILENO);
    activity_begin("starting");
    activity_begin("proving");
    activity_count(3, 10);
    cr_assert_gt(read(ends[0], log, sizeof log - 1), 0);
    activity_end();
    cr_assert(strstr(log, " s] proving: 3 of 10\n"), "%s", log);
    cr_assert_null(strstr(log, "starting"), "%s", log);
}
