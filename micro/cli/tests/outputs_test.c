// No file is lost: an output replaces only a file of its own kind that is no input, and only whole.
#include "testing/run.h"

USER_SUITE(outputs);

#define SUM " test/sum --load \"$FIXTURES/cases.so\" --time 0.01 "

static void make_results(void) {
    outcome ran = run_shell("\"$ASSAY\" run" SUM "--json old.json");
    ASSERT_STATUS(ran, 0);
}

// Gives what it printed on stderr.
static const char *assert_kept(const char *file, const char *arguments, int exit_status) {
    outcome ran = run_shell(text_format(
        "cp %1$s .copy; \"$ASSAY\" %2$s; s=$?; cmp %1$s .copy && exit $s", file, arguments));
    ASSERT_STATUS(ran, exit_status);
    return ran.err;
}

Test(outputs, earlier_results_outlast_a_run_that_does_not_finish) {
    make_results();
    assert_kept("old.json",
                "run alloc/random_mixed --set min=9 --set max=8 --variants system --json old.json",
                2);
    assert_kept("old.json", "run" SUM "--variants absent --json old.json", 2);
    assert_kept("old.json", "run" SUM "--variants murder --set count=1,2 --json old.json", 137);
    ASSERT_HAS(assert_kept("old.json",
                           "run" SUM "--variants interrupt --set count=1,2 --json old.json", 130),
               "what this run finished is in old.json.partial");
    outcome ran = run_shell("cp old.json.partial r.json");
    cr_assert_eq(json_array_size(json_at(ran.results, "cases")), 1);
    ran = run_shell("\"$ASSAY\" run" SUM
                    "--set count=1,2 --json old.json; cp old.json r.json; ls old*");
    cr_assert_eq(json_array_size(json_at(ran.results, "cases")), 2);
    cr_assert_str_eq(strstr(ran.out, "old"), "old.json\n");
}

Test(outputs, a_refused_run_leaves_no_file) {
    outcome ran = run_shell("\"$ASSAY\" run alloc/random_mixed --set min=9 --set max=8 --variants "
                            "system --json r.json");
    ASSERT_STATUS(ran, 2);
    cr_assert_null(ran.results);
}

Test(outputs, nothing_of_another_kind_is_replaced) {
    static const char *const commands[] = {("run" SUM "--json"),
                                           "cmd true true --json",
                                           "report old.json -o",
                                           "report old.json --format csv -o",
                                           "report old.json --format gbench -o",
                                           "compare old.json old.json --markdown",
                                           "record -o"};
    static const char *const files[] = {"notes.txt", "page.html", "other.json"};
    make_results();
    run_shell(
        "echo notes >notes.txt; echo '<!doctype html>' >page.html; echo '{\"a\": 1}' >other.json");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        for (size_t f = 0; f < COUNT_OF(files); f++)
            ASSERT_HAS(assert_kept(files[f],
                                   text_format("%s %s%s", commands[i], files[f],
                                               strstr(commands[i], "record") ? " -- true" : ""),
                                   2),
                       "holds something other than");
    run_shell("cp old.json second.json");
    assert_kept("second.json", "report old.json -o second.json", 2);
}

Test(outputs, each_kind_replaces_its_own_and_an_empty_file) {
    static const char *const commands[] = {"report old.json -o a.html", "report old.json -o a.csv",
                                           "report old.json -o a.json",
                                           "compare old.json old.json --markdown a.md"};
    make_results();
    run_shell("touch a.html a.csv a.json a.md");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        outcome ran = run_shell(text_format("\"$ASSAY\" %1$s && \"$ASSAY\" %1$s", commands[i]));
        ASSERT_STATUS(ran, 0);
    }
}

Test(outputs, an_input_is_not_replaced_though_it_is_of_that_kind) {
    static const char *const commands[] = {"'cat old.json' true",      "'cat <alias' true",
                                           "cat cat --input old.json", "cat cat <old.json",
                                           "'sh script' true",         "'cat o*.json' true"};
    make_results();
    run_shell("ln old.json alias; echo 'cat old.json' >script");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        ASSERT_HAS(assert_kept("old.json", text_format("cmd --json old.json %s", commands[i]), 2),
                   "input");
    run_shell("cp \"$FIXTURES/cases.so\" mine.so");
    assert_kept("mine.so", "run test/sum --load ./mine.so --json mine.so", 2);
}

Test(outputs, a_link_stays_one_even_if_it_led_nowhere) {
    outcome ran =
        run_shell("ln -s r.json link; \"$ASSAY\" check" SUM "--json link && test -L link");
    ASSERT_STATUS(ran, 0);
    cr_assert(ran.results);
}

Test(outputs, a_log_behind_a_descriptor_is_added_to) {
    outcome ran = run_shell("echo earlier >log; \"$ASSAY\" check" SUM
                            "--json /dev/fd/3 3>>log >/dev/null; head -2 log");
    cr_assert_str_eq(ran.out, "earlier\n{\n");
}

// ASan's flavour has no recorder.
#if !HAVE_ASAN
Test(outputs, a_recording_follows_the_same_rule) {
    outcome ran =
        run_shell("\"$ASSAY\" record -o a.rec -- ls && \"$ASSAY\" record -o a.rec -- ls -l; "
                  "echo 'cat a.rec >/dev/null' >script");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(assert_kept("a.rec", "record -o a.rec -- wc a.rec", 2), "input");
    ASSERT_HAS(assert_kept("a.rec", "record -o a.rec -- sh script", 2), "input");
    ASSERT_HAS(assert_kept("a.rec", "record -o a.rec -- ls absent", 1), "a.rec.partial");
}
#endif
