#include "run/programs/phases.h"

#include "base/testing.h"

static status read_one(readings *phases, const char *pattern, const char *line, reason *why) {
    phase_reader reader;
    text_list patterns = {0};
    text_list_add(&patterns, pattern);
    cr_assert_eq(phases_open(&reader, &patterns, "ms", why), STATUS_OK, "%s", why->text);
    bool matched;
    *phases = (readings){0};
    status outcome = phases_read(&reader, &matched, phases, line, why);
    phases_close(&reader);
    cr_assert(matched, "%s does not match %s", pattern, line);
    return outcome;
}

Test(phases, are_read_as_programs_print_them) {
    static const struct {
        const char *pattern, *line, *name;
        double nanoseconds;
    } examples[] = {
        {"^(\\w+) took", "fft2 took 1.5 s", "fft2", 1.5e9},
        {"(\\w+): (\\d+(\\.\\d+)?) ?(ms|us)", "[3] msm: 12.25us, 7 rounds", "msm", 12250},
        {"(?P<name>[\\w.]+)=(?P<time>[\\d.]+)", "timer g1.msm=4", "g1.msm", 4e6},
        {"([0-9.]+) ms in (.*)", "2 ms in the last pass", "the last pass", 2e6},
        {"witness", "2024-05-01 witness map: 1m2.5s for 8 threads", "witness map", 62.5e9},
        {"^End:", "End: Prover ....3.2µs", "End: Prover", 3200},
        {"^([0-9.e-]+)$", "2e-3", "time", 2000},
        {"round ([0-9]+) took ([0-9]+)", "round 7 took 30 ns", "7", 30},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        readings phases;
        reason why;
        ASSERT_OK(read_one(&phases, examples[i].pattern, examples[i].line, &why));
        cr_assert_str_eq(phases.items[0].name, examples[i].name);
        cr_assert_float_eq(phases.items[0].value / examples[i].nanoseconds, 1, 1e-9, "%s",
                           examples[i].line);
    }
}

Test(phases, are_not_guessed_at) {
    readings phases;
    reason why;
    ASSERT_FAILS(read_one(&phases, "took", "it took long", &why), STATUS_BAD_INPUT, "no time");
    ASSERT_FAILS(read_one(&phases, "took", "it took 1,250 ms", &why), STATUS_BAD_INPUT,
                 "ambiguous");
    ASSERT_FAILS(read_one(&phases, "took ([0-9]+)", "it took 1,5 s", &why), STATUS_BAD_INPUT,
                 "ambiguous");
}
