#include "os/noise.h"

#include <stdlib.h>

#include "base/check.h"
#include "testing/run.h"

USER_SUITE(noise);

// The topics that have a remedy, on a machine with these settings.
static const char *noisy_topics(const char *settings) {
    outcome ran = run_shell(text_format(
        "set -- %s; c=sys/devices/system/cpu; k=sys/devices/system/clocksource/clocksource0; "
        "mkdir -p proc $c/cpu0/cpufreq $c/cpu1/cpufreq $c/cpufreq $c/smt $k; "
        "echo performance >$c/cpu0/cpufreq/scaling_governor; echo $1 "
        ">$c/cpu1/cpufreq/scaling_governor; "
        "echo $2 >$c/cpufreq/boost; echo $2 >$c/smt/active; printf 'flags\\t: fpu %%s lm\\n' $3 "
        ">proc/cpuinfo; "
        "echo $4 0 0 >proc/loadavg; echo $5 >$k/current_clocksource",
        settings));
    ASSERT_STATUS(ran, 0);
    diagnosis found[NOISE_SOURCES];
    noise_diagnose(found, getenv("DIR"));
    text_list topics = {0};
    for (size_t i = 0; i < NOISE_SOURCES; i++)
        if (found[i].remedy)
            text_list_add(&topics, found[i].topic);
    return text_join(&topics, " ");
}

Test(noise, each_source_has_a_remedy_and_a_quiet_machine_needs_none) {
    cr_assert_str_eq(noisy_topics("powersave 1 hypervisor 3.2 hpet"),
                     "governor boost SMT virtualisation load clock");
    cr_assert_str_empty(noisy_topics("performance 0 sse 0.05 tsc"));
}

Test(noise, the_doctor_names_a_missing_tool_and_its_remedy) {
    outcome ran = run_shell("PATH=/none \"$ASSAY\" doctor");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "valgrind is not installed");
    // Only the optimised flavour stands where scripts/ is beside its folder.
    ASSERT_HAS(ran.out, CHECKED ? "-> install the package valgrind"
                                : "-> `scripts/setup cachegrind` installs it");
    text_list topics = text_split("counters GPU governor SMT virtualisation load steadiness", ' ');
    for (size_t i = 0; i < topics.count; i++)
        ASSERT_HAS(ran.out, topics.items[i]);
}
