#include "cases/alloc/clauses/contract.h"
#include "testing/run.h"

USER_SUITE(alloc_cases);

// ASan's malloc takes the place of any that is preloaded.
#if HAVE_ASAN

Test(alloc_cases, a_preload_is_skipped_under_asan) {
    outcome ran = run_assay("check alloc/fixed --variants \"$FIXTURES/faulty_malloc.so\"");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "gate"), "skipped");
}

Test(alloc_cases, the_workloads_themselves_are_clean) {
    outcome ran = run_assay(
        "check alloc --variants system --clause sequence --set slots=16 --set mib=1 --timeout 100");
    ASSERT_STATUS(ran, 0);
}

#else

Test(alloc_cases, glibc_and_slab_keep_the_whole_contract) {
    outcome ran = run_assay("check alloc/fixed --variants slab --timeout 100");
    ASSERT_HAS(ran.out, "1 passed");
    ASSERT_LACKS(ran.out, "warning: in clause");
    ASSERT_LACKS(ran.out, "the last round of their destructors");
    ASSERT_LACKS(ran.out, "have just been freed");
    ran = run_assay("check alloc/fixed --quick --variants "
                    "system,slab:cache=0:direct_refill=0:drain=1 --timeout 100");
    ASSERT_HAS(ran.out, "2 passed");
    ASSERT_LACKS(ran.out, "warning");
}

Test(alloc_cases, every_workload_runs_on_slab) {
    outcome ran =
        run_assay("run alloc --variants slab --set mib=1 --set blocks=1 --time 0.01 --timeout 100");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "17 passed, 0 failed, 1 skipped");
}

#define CHECKED_SLAB "\"$BIN/checked/libslab.so\""

Test(alloc_cases, no_assertion_of_slab_fails_in_any_clause_or_workload) {
    outcome ran = run_assay("check alloc/fixed --quick --timeout 100 --variants " CHECKED_SLAB
                            "," CHECKED_SLAB ":SLAB_CACHE=0:SLAB_DIRECT_REFILL=0:SLAB_DRAIN=1");
    ASSERT_HAS(ran.out, "2 passed");
    ran = run_assay("check alloc --clause sequence --timeout 100 --variants " CHECKED_SLAB);
    ASSERT_HAS(ran.out, "17 passed, 0 failed");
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

Test(alloc_cases, an_unrelated_fault_only_warns_when_timing) {
    outcome ran = run_assay("run 'alloc/re*[ce]' --time 0.01 --timeout 100 --variants "
                            "\"$FIXTURES/faulty_malloc.so:FAULT=realloc\"");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "reason"),
               "reallocarray(p[1], 2, 2500): did not keep byte 100");
    cr_assert(json_object_get(variant_at(ran, 1, 0), "ns_per_unit"));
    ASSERT_HAS(ran.out, "warning: in clause 'realloc'");
}

#define FAULTY(fault) "\"$FIXTURES/faulty_malloc.so:FAULT=" fault "\""

static const char *first_variants(outcome ran, const char *field) {
    return text_at(variant_at(ran, 0, 0), field);
}

Test(alloc_cases, each_deadlock_in_fork_is_caught_and_named) {
    outcome ran = run_assay("check alloc/fixed --clause fork --variants " FAULTY(
        "fork-handler") "," FAULTY("fork-stdio") "," FAULTY("fork-sound"));
    ASSERT_HAS(first_variants(ran, "reason"), "before another library's handler");
    ASSERT_HAS(text_at(variant_at(ran, 0, 1), "reason"), "the list of stdio streams");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 2), "gate"), "pass", "%s", ran.out);
}

Test(alloc_cases, slab_and_the_recorder_survive_any_fork) {
    outcome ran = run_shell(
        "set -e; LD_PRELOAD=\"$BIN/libslab.so\" \"$FIXTURES/forking_program\"; "
        "LD_PRELOAD=" CHECKED_SLAB " \"$FIXTURES/forking_program\"; "
        "for scene in handler stdio; do \"$ASSAY\" record -o $scene.rec -- \"$ASSAY-worker\" "
        "--fork-scene $scene; done; "
        "\"$ASSAY\" record -o it.rec -- \"$FIXTURES/forking_program\"; "
        "\"$ASSAY\" check alloc/replay --set file=it.rec --variants slab --clause sequence");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.err, "processes: 41;");
}

Test(alloc_cases, a_fork_after_the_destructors_is_recorded) {
    outcome ran = run_shell("\"$ASSAY\" record -o it.rec -- \"$FIXTURES/slab_user\" late-forks");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.err, "processes: 201;");
}

Test(alloc_cases, a_slow_allocator_is_not_hung_and_has_the_same_digest) {
    outcome ran = run_assay(
        "check alloc/fixed --set size=777 --clause sequence --timeout 3 --variants " FAULTY(
            "slow") ",system");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "its calls are slow");
    cr_assert_str_not_empty(first_variants(ran, "digest"));
    cr_assert_str_eq(first_variants(ran, "digest"), text_at(variant_at(ran, 0, 1), "digest"));
}

static outcome check_under(const char *limit, const char *arguments) {
    return run_shell(text_format("%s; \"$ASSAY\" check %s --json r.json", limit, arguments));
}

Test(alloc_cases, null_is_a_skip_under_a_limit_and_a_failure_without_one) {
    static const char *const places[] = {
        "--clause sizes --variants " FAULTY("null-at-once"),
        "--clause contention --variants " FAULTY("null-at-once"),
        "--clause sequence --variants " FAULTY("null-at-once"),
        "--set size=777 --count 400000 --variants " FAULTY("null")};
    if (run_shell("[ $(ulimit -v)$(ulimit -d) = unlimitedunlimited ] && ! grep -q 2 "
                  "/proc/sys/vm/overcommit_memory")
            .status != 0)
        cr_skip_test("this machine already limits memory");
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *arguments = text_format("alloc/handoff %s", places[i]),
                   *flag = i % 2 ? "-v" : "-d";
        if (strstr(places[i], "size="))
            arguments = text_format("alloc/fixed %s", places[i]);
        outcome ran = check_under(":", arguments);
        cr_assert_str_eq(first_variants(ran, "gate"), "fail", "%s", ran.out);
        ASSERT_HAS(first_variants(ran, "reason"), "gave NULL");
        ran = check_under(text_format("ulimit %s 2097152", flag), arguments);
        cr_assert_str_eq(first_variants(ran, "gate"), "skipped", "%s", ran.out);
        ASSERT_HAS(first_variants(ran, "reason"), text_format("the limit of `ulimit %s`", flag));
    }
}

Test(alloc_cases, glibc_is_not_blamed_for_a_limit_or_for_a_heap_that_cannot_fit) {
    outcome ran =
        check_under("ulimit -v 1500000",
                    "alloc/fixed --set size=1073741824 --clause sequence --variants system");
    cr_assert_str_eq(first_variants(ran, "gate"), "skipped");
    ASSERT_HAS(first_variants(ran, "reason"), "ulimit -v");
    ran = run_assay(
        "run alloc/large --set slots=1048576 --set max=1073741824 --variants system,slab");
    cr_assert_str_eq(first_variants(ran, "gate"), "skipped");
    ASSERT_HAS(first_variants(ran, "reason"), "with 2 variants at once, needs");
}

// From the last release, which stored results have too.
Test(alloc_cases, every_workload_keeps_its_digest_on_every_allocator) {
    static const char *const digests[] = {
        "f1d069cc2ddfe4ab", "62db31c6e6811da2", "d549169037d71001", "9281660b715d6876",
        "ff41f636ad5458e9", "cc6ce30303119beb", "d1a5aacf21628e08", "33faf34be6aeed48",
        "ae1f87f7b7300d0a", "2d1ce410bace56f0", "22a97bf3cdd308f8"};
    outcome ran =
        run_assay("check alloc --clause sequence --seed 1 --variants system,slab:huge_pages=0");
    size_t found = 0;
    for (size_t i = 0; i < json_array_size(json_at(ran.results, "cases")); i++) {
        const char *digest = text_at(variant_at(ran, i, 0), "digest");
        cr_assert_str_eq(digest, text_at(variant_at(ran, i, 1), "digest"));
        for (size_t known = 0; known < COUNT_OF(digests); known++)
            found += strcmp(digest, digests[known]) == 0;
    }
    cr_assert_eq(found, COUNT_OF(digests), "%s", ran.out);
}

Test(alloc_cases, every_workload_with_threads_runs_on_one_and_on_an_odd_number) {
    outcome ran =
        run_assay("check alloc/burst,alloc/fragment,alloc/handoff,alloc/large,alloc/"
                  "random_mixed,alloc/realloc,alloc/replace,alloc/sweep,alloc/thread_churn "
                  "--set threads=1,3 --set slots=4 --count 50 --variants system");
    ASSERT_HAS(ran.out, "18 passed");
    // Each thread makes about as many calls as a lone one, which in a handoff is a whole pair.
    for (size_t i = 0; i < 18; i += 2)
        cr_assert_float_eq(number_at(variant_at(ran, i + 1, 0), "checked_units") /
                               number_at(variant_at(ran, i, 0), "checked_units"),
                           i == 4 ? 2 : 3, 0.3, "case %zu", i);
}

Test(alloc_cases, a_workload_relies_on_threads_only_when_it_has_several) {
    outcome ran = run_assay("check alloc/replace --set threads=1,2 --clause sequence --timeout 100 "
                            "--variants " FAULTY("contention") ",system,slab");
    ASSERT_HAS(ran.out, "5 passed, 1 failed");
    cr_assert_str_eq(text_at(variant_at(ran, 1, 0), "gate"), "fail");
    cr_assert_str_neq(text_at(variant_at(ran, 0, 1), "digest"),
                      text_at(variant_at(ran, 1, 1), "digest"));
}

// A million blocks of 8 bytes take 32 MiB of glibc's heap and 8 MiB of the replay's own table. One
// of 16 MiB joins them, and the worker's code is about 4 MiB. The second process holds less.
Test(alloc_cases, a_replays_peak_is_one_processs_heap_without_the_replays_tables) {
    outcome ran = run_shell(
        "echo '#include <stdlib.h>\nint main(int n, char **words) { malloc(atoi(words[1]) << 20); "
        "for (int i = atoi(words[2]) << 20; i--;) malloc(8); }' | cc -w -fno-builtin -x c - -o "
        "fill && "
        "\"$ASSAY\" record -o it.rec -- sh -c './fill 16 1; ./fill 40 0' && "
        "\"$ASSAY\" run alloc/replay --set file=it.rec --time 0.01 --variants system --json "
        "r.json");
    ASSERT_STATUS(ran, 0);
    cr_assert_float_eq(number_at(variant_at(ran, 0, 0), "peak_bytes") / (1 << 20), 52, 4);
}

// This allocator would fail its first clause.
Test(alloc_cases, bad_parameters_are_refused_before_any_clause) {
    static const char *const mistakes[][2] = {
        {"alloc/sweep --set min=9 --set max=8", "min (9) is above max (8)"},
        {"alloc/memory_burst --set mib=65536 --set min=1 --set max=1", "too many blocks"}};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        outcome ran = run_assay(text_format("run %s --variants " FAULTY("sizes"), mistakes[i][0]));
        ASSERT_STATUS(ran, 2);
        ASSERT_HAS(ran.err, mistakes[i][1]);
    }
}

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
