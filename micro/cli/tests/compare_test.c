#include "testing/run.h"

USER_SUITE(compare);

static void write_results(const char *name, const char *cpu, const char *variants) {
    write_scratch_json(name, text_format("{'schema':1,'context':{'cpu':'%s'},'cases':[{'name':'x/"
                                         "y','params':{'n':1},'variants':[%s]}]}",
                                         cpu, variants));
}

static outcome compare(const char *old, const char *new, const char *options) {
    write_results("old.json", "one", old);
    write_results("new.json", "one", new);
    return run_shell(text_format("\"$ASSAY\" compare old.json new.json %s", options));
}

#define VARIANT(fields) "{'name':'v','gate':'pass'," fields "}"
#define STEADY VARIANT("'ns_per_unit':100,'samples':[99,100,101],'yardstick_ns':10")

Test(compare, a_regression_past_the_threshold_is_status_3) {
    const char *slower = VARIANT("'ns_per_unit':120,'samples':[119,120,121],'yardstick_ns':10");
    outcome ran = compare(STEADY, slower, "");
    ASSERT_STATUS(ran, 3);
    ASSERT_HAS(ran.out, "+20.0%");
    ASSERT_HAS(ran.out, "less than one paired run");
    ran = compare(STEADY, slower, "--threshold 25%");
    ASSERT_STATUS(ran, 0);
    ran = compare(slower, STEADY, "");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "1 improvement,");
}

Test(compare, a_noisy_or_slower_machine_is_no_regression) {
    outcome ran = compare(STEADY, VARIANT("'ns_per_unit':150,'samples':[99,100,150,180,200]"), "");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "1 unsure");
    ran =
        compare(STEADY, VARIANT("'ns_per_unit':190,'samples':[189,190,191],'yardstick_ns':19"), "");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "a fixed loop took up to +90%");
}

Test(compare, the_ratio_to_the_baseline_settles_what_the_times_leave_open) {
    const char *form =
        "{'name':'base','gate':'pass','verdict':'baseline','ns_per_unit':100}," VARIANT(
            "'ns_per_unit':%d,'samples':[50,150,200],'ratio':{'value':%g,'low':%g,'high':%g}");
    outcome ran = compare(text_format(form, 100, 1.0, 0.99, 1.01),
                          text_format(form, 130, 1.3, 1.29, 1.31), "");
    ASSERT_STATUS(ran, 3);
    ran = compare(text_format(form, 100, 1.0, 0.99, 1.01), text_format(form, 130, 1.0, 0.99, 1.01),
                  "");
    ASSERT_STATUS(ran, 0);
}

Test(compare, a_case_that_repeats_is_paired_in_order) {
    const char *form = "{'schema':1,'cases':[{'name':'x','variants':[" VARIANT(
        "'ns_per_unit':100") "]},"
                             "{'name':'x','variants':[" VARIANT("'ns_per_unit':%d") "]}]}";
    write_scratch_json("old.json", text_format(form, 200));
    write_scratch_json("new.json", text_format(form, 150));
    outcome ran = run_shell("\"$ASSAY\" compare old.json new.json");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "-25.0%");
}

Test(compare, instruction_counts_compare_tightly) {
    const char *old = VARIANT("'counts':{'instructions':1000}"),
               *new = VARIANT("'counts':{'instructions':1020}");
    outcome ran = compare(old, new, "");
    ASSERT_STATUS(ran, 3);
    ran = compare(old, new, "--threshold 0 --count-threshold 3");
    ASSERT_STATUS(ran, 0);
    ran = compare(old, VARIANT("'counts':{'instructions':1020},'counts_source':'hardware'"), "");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "no time or instruction count in common");
}

Test(compare, a_failed_gate_is_status_1_and_differences_are_named) {
    write_results("old.json", "one", STEADY ",{'name':'gone','gate':'pass'}");
    write_results("new.json", "another", "{'name':'v','gate':'fail','reason':'it is wrong'}");
    outcome ran = run_shell("\"$ASSAY\" compare old.json new.json");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "it is wrong");
    ASSERT_HAS(ran.out, "cpu was one and is another");
    ASSERT_HAS(ran.out, "Only in the old file: x/y n=1: gone.");
}

Test(compare, names_stay_text_in_markdown_and_the_terminal) {
    const char *odd = "{'name':'a|`b` <i>@c\\u001b[2J\\n','gate':'pass','ns_per_unit':1}";
    outcome ran = compare(odd, odd, "--markdown s.md; cat s.md");
    ASSERT_HAS(ran.out, "  a|`b` <i>@c\\x1b[2J\\x0a  time");
    ASSERT_HAS(ran.out, "| ``a\\|`b` <i>@c\\x1b[2J\\x0a`` | time |");
    ASSERT_LACKS(ran.out, "\033");
    ran = compare(odd, odd, "--markdown new.json");
    ASSERT_HAS(ran.err, "would overwrite");
}

Test(compare, reads_the_files_of_the_first_release_beside_todays) {
    outcome ran = run_shell(
        "\"$ASSAY\" run test/sum --load \"$FIXTURES/cases.so\" --time 0.01 --json now.json && "
        "\"$ASSAY\" compare \"$KEPT/released_run.json\" now.json --threshold 100000");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "right    time     206 ns");
    ASSERT_HAS(ran.out, "The builds differ");
    ran = run_shell(
        "\"$ASSAY\" compare \"$KEPT/released_counts.json\" \"$KEPT/released_counts.json\"");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "instructions  809  809  +0.0%");
}

// Files from before prover/ntt had `transform` are of its default.
Test(compare, a_parameter_that_one_file_lacks_is_at_its_default) {
    outcome ran = run_shell(
        "\"$ASSAY\" run prover/ntt --variants cpu --set log_n=2 --time 0.05 --json new.json >&2 && "
        "sed -z 's/,\\s*\"transform\": \"forward\"//' new.json > old.json && "
        "! cmp -s old.json new.json && \"$ASSAY\" compare old.json new.json");
    ASSERT_STATUS(ran, 0);
    cr_assert_null(strstr(ran.out, "Only in"), "%s", ran.out);
    ran = run_shell("sed 's/\"forward\"/\"coset\"/' new.json > coset.json; "
                    "\"$ASSAY\" compare old.json coset.json 2>&1");
    ASSERT_HAS(ran.out, "in common");
}
