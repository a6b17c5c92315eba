#include "base/check.h"
#include "cases/alloc/contract.h"
#include "testing/run.h"

USER_SUITE(alloc_cases);

// ASan's malloc takes the place of any that is preloaded.
#if HAVE_ASAN

Test(alloc_cases, a_preload_is_skipped_under_asan) {
    outcome ran = run_assay("check alloc/fixed --variants \"$FIXTURES/faulty_malloc.so\"");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "gate"), "skipped");
}

Test(alloc_cases, the_workloads_themselves_are_clean) {
    outcome ran =
        run_assay("check alloc --variants system --clause sequence --set slots=16 --timeout 100");
    ASSERT_STATUS(ran, 0);
}

#else

Test(alloc_cases, glibc_and_slab_keep_the_whole_contract) {
    outcome ran = run_assay("check alloc/fixed --variants "
                            "system,slab,slab:cache=0:direct_refill=0:drain=1 --timeout 100");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "3 passed");
    cr_assert_null(strstr(ran.out, "warning"));
}

Test(alloc_cases, every_workload_runs_on_slab) {
    outcome ran = run_assay("run alloc --variants slab --time 0.01 --timeout 100");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "11 passed, 0 failed, 1 skipped");
}

#define CLAUSE_NAME(title, clause, needed) title,

Test(alloc_cases, each_clause_catches_its_fault) {
    static const char *const clauses[] = {FOR_EACH_CLAUSE(CLAUSE_NAME) "sequence"};
    for (size_t i = 0; i < COUNT_OF(clauses); i++) {
        outcome ran = run_assay(
            text_format("check alloc/random_mixed --clause %1$s --timeout 100 --variants "
                        "\"$FIXTURES/faulty_malloc.so:FAULT=%1$s,$FIXTURES/faulty_malloc.so\"",
                        clauses[i]));
        ASSERT_HAS(text_at(variant_at(ran, 0, 0), "reason"),
                   text_format("in clause '%s'", clauses[i]));
        ASSERT_HAS(text_at(variant_at(ran, 0, 0), "replay"),
                   text_format("--clause %s", clauses[i]));
        cr_assert_str_eq(text_at(variant_at(ran, 0, 1), "gate"), "pass", "%s", ran.out);
    }
}

#if !CHECKED
Test(alloc_cases, an_unrelated_fault_only_warns_when_timing) {
    outcome ran = run_assay("run 'alloc/re*[ce]' --time 0.01 --timeout 100 --variants "
                            "\"$FIXTURES/faulty_malloc.so:FAULT=realloc\"");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "reason"),
               "reallocarray(p[1], 2, 2500): did not keep byte 100");
    cr_assert(json_object_get(variant_at(ran, 1, 0), "ns_per_unit"));
    ASSERT_HAS(ran.out, "warning: in clause 'realloc'");
}
#endif

Test(alloc_cases, a_library_without_malloc_is_refused) {
    outcome ran =
        run_shell("cp \"$FIXTURES/emulated-cuda.so\" none.so; echo text >text.so; "
                  "\"$ASSAY\" run alloc/fixed --variants ./none.so,./text.so --json r.json");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "reason"), "does not replace malloc");
    ASSERT_HAS(text_at(variant_at(ran, 0, 1), "reason"), "cannot be preloaded");
}

Test(alloc_cases, twin_libraries_get_a_warning_and_a_space_is_no_obstacle) {
    outcome ran = run_shell(
        "cp \"$BIN/libslab.so\" old.so; cp old.so 'new one.so'; "
        "\"$ASSAY\" check alloc/fixed --clause sequence --variants './old.so,./new one.so'");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.err, "./old.so and ./new one.so have identical bytes");
}

Test(alloc_cases, real_programs_give_the_same_output_over_slab) {
    outcome ran = run_shell("work='seq 200000 | sort -r --parallel=4 | (sha256sum; echo \"int "
                            "f(int x) { return x; }\" | g++ -x c++ -O2 -S -o - -)'; "
                            "sh -c \"$work\" >plain && LD_PRELOAD=\"$BIN/libslab.so\" sh -c "
                            "\"ulimit -v 1000000; $work\" | cmp - plain");
    ASSERT_STATUS(ran, 0);
}

#if !CHECKED
Test(alloc_cases, the_counting_build_shows_which_classes_refill_directly) {
    outcome ran = run_shell(
        "SLAB_DIRECT_CLASSES=0x1 LD_PRELOAD=\"$BIN/libslab-stats.so\" "
        "\"$FIXTURES/threaded_program\" 2>&1 | "
        "awk '$2 == 16 { all = $3 > 0 && $3 == $4 } $2 == 32 { none = $3 > 0 && $4 == 0 } "
        "/drains/ { mapped = $4 > 0 } END { print all, none, mapped }'");
    cr_assert_str_eq(ran.out, "1 1 1\n");
}
#endif

Test(alloc_cases, operator_new_still_throws_over_slab) {
    outcome ran = run_shell("echo '#include <new>\nint main(int n, char **) { delete[] new int[n]; "
                            "try { return !operator new(~0UL >> n); } "
                            "catch (std::bad_alloc &) { return 7; } }' | g++ -x c++ - -o new && "
                            "LD_PRELOAD=\"$BIN/libslab.so\" ./new");
    ASSERT_STATUS(ran, 7);
}

Test(alloc_cases, a_recording_holds_threads_and_children_and_replays) {
    outcome ran = run_shell("\"$ASSAY\" record -o it.rec -- \"$FIXTURES/threaded_program\" && ls");
    ASSERT_STATUS(ran, 0);
    cr_assert_str_eq(ran.out, "it.rec\n");
    ASSERT_HAS(ran.err, "processes: 2; threads in one: up to 4");
    ran = run_assay("run alloc/replay --set file=it.rec --set cores=2 --variants slab --time 0.01 "
                    "--timeout 100");
    ASSERT_STATUS(ran, 0);
    cr_assert(json_object_get(variant_at(ran, 0, 0), "ns_per_unit"));
    ran = run_shell("head -c 1000 it.rec >cut.rec; \"$ASSAY\" run alloc/replay --set file=cut.rec");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "cut.rec is cut short");
}

#endif
