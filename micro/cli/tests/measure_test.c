// Verdicts, counters and calibration, as a user meets them.
#include <linux/perf_event.h>

#include "probe/events.h"
#include "testing/run.h"

USER_SUITE(measure);

Test(measure, all_the_comparisons_of_a_run_share_its_confidence) {
    outcome ran = run_assay("run test/sum --variants right,right,right --set count=1,2 --time 0.3");
    cr_assert_float_eq(number_at(variant_at(ran, 1, 2), "ratio/confidence"), 1 - 0.001 / 4, 1e-9);
    cr_assert_null(json_at(variant_at(ran, 1, 2), "separate_build"));
}

Test(measure, each_case_has_the_command_that_repeats_it) {
    outcome ran = run_assay("run test/sum --set count=3,4 --seed 9 --margin 2 --time 0.01");
    ran = run_shell(text_format("%s --json r.json", text_at(ran.results, "cases/1/repeat")));
    ASSERT_STATUS(ran, 0);
    cr_assert_eq(json_array_size(json_at(ran.results, "cases")), 1);
    cr_assert(number_at(ran.results, "cases/0/params/count") == 4 &&
              number_at(ran.results, "context/seed") == 9 &&
              number_at(ran.results, "cases/0/margin") == 0.02);
}

Test(measure, unsure_says_what_would_settle_it) {
    // No run is so steady as to fit this margin, and it may by chance be called different.
    for (int tries = 0; tries < 10; tries++) {
        outcome ran = run_assay("run test/sum --variants right,right --time 0.01 --margin 0.0001");
        if (strcmp(text_at(variant_at(ran, 0, 1), "verdict"), "unsure") == 0) {
            ASSERT_HAS(ran.out, json_at(variant_at(ran, 0, 1), "settle_seconds")
                                    ? "s more --time would settle it"
                                    : "try a wider --margin");
            return;
        }
    }
    cr_assert_fail("identical code was called different ten times");
}

Test(measure, a_hardware_event_is_counted_or_said_to_be_missing_and_never_zero) {
    outcome ran = run_assay(
        "run test/switches --set plant=faults --variants plain:a=1 --counters --time 0.01");
    ASSERT_STATUS(ran, 0);
    json_t *variant = variant_at(ran, 0, 0);
    cr_assert_geq(number_at(variant, "counts/page_faults"), 8);
    if (json_at(variant, "counts/cycles")) {
        cr_assert_gt(number_at(variant, "counts/cycles"), 0);
        return;
    }
    cr_assert_str_eq(text_at(variant, "counts_missing/0"), "cycles");
    ASSERT_HAS(ran.out, "not counted: cycles");
    ASSERT_HAS(ran.err, "`assay cachegrind` simulates");
}

// A software event takes the same path through the kernel as the PMU's do.
static void require_the_kernels_counters(void) {
    if (events_probe_kernel(&(event){.type = PERF_TYPE_SOFTWARE}, 1) != 0)
        cr_skip_test("this kernel does not let us open a counter");
}

Test(measure, a_native_event_covers_the_measured_region_alone) {
    require_the_kernels_counters();
    outcome ran = run_assay("run test/switches --set plant=faults --variants plain,plain:a=1 "
                            "--counters PAGE-FAULTS --time 0.01");
    cr_assert_lt(number_at(variant_at(ran, 0, 0), "counts/PAGE-FAULTS"), 0.1);
    // ASan's shadow memory has faults of its own.
    cr_assert_float_eq(number_at(variant_at(ran, 0, 1), "counts/PAGE-FAULTS"), 8,
                       HAVE_ASAN ? 8 : 0.1);
}

Test(measure, a_native_event_covers_a_programs_children_and_not_its_preparation) {
    require_the_kernels_counters();
    const char *fill = "dd if=/dev/zero bs=8M count=1 conv=swab status=none | cat >/dev/null";
    outcome ran = run_shell(text_format(
        "\"$ASSAY\" cmd : '%s' --prepare '%s' --counters TASK-CLOCK --time 0.01 --json r.json",
        fill, fill));
    ASSERT_STATUS(ran, 0);
    cr_assert_gt(number_at(variant_at(ran, 0, 1), "counts/TASK-CLOCK"),
                 2 * number_at(variant_at(ran, 0, 0), "counts/TASK-CLOCK"));
}

Test(measure, calibrate_tries_every_kind_and_stops_at_a_wrong_variant) {
    outcome ran = run_assay("calibrate test/sum --trials 2 --time 0.01");
    ASSERT_STATUS(ran, 0);
    for (int i = 0; i < 4; i++) {
        json_t *kind = json_at(ran.results, text_format("calibration/kinds/%d", i));
        cr_assert_eq(number_at(kind, "faster") + number_at(kind, "slower") +
                         number_at(kind, "same") + number_at(kind, "unsure"),
                     i == 0 ? 6 : 2);
    }
    ASSERT_HAS(ran.out, "10% more work in rare lumps found");
    ran = run_assay("calibrate test/sum --variants wrong");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "the sum is wrong");
}

// ASan's assay has no libraries beside it.
Test(measure, calibrate_runs_each_of_its_workloads) {
    const char *names =
        HAVE_ASAN ? "loop" : "loop,memory,threads,program,builds,unaligned,edited,objects";
    outcome ran = run_assay(
        text_format("calibrate --workloads %s --kinds 2%% --trials 1 --time 0.001", names));
    ASSERT_STATUS(ran, 0);
    text_list each = text_split(names, ',');
    for (size_t i = 0; i < each.count; i++) {
        json_t *kind = json_at(ran.results, text_format("calibration/kinds/%zu", i));
        cr_assert_str_eq(text_at(kind, "workload"), each.items[i]);
        cr_assert_eq(number_at(kind, "trials"), 1);
    }
    ASSERT_HAS(ran.out, "at least 95%: m");
}
