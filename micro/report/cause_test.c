#include "report/cause.h"

#include "testing/run.h"

// The fields of a baseline that takes 10 ms, and of a variant that takes `ms`. ' stands for ".
static const char *cause_with(const char *theirs, double ms, const char *ours) {
    const char *text = text_format(
        "{'unit':'run','cores':2,'repeat':'assay cmd a b  # with the same input piped in',"
        "'variants':[{'name':'a','gate':'pass','verdict':'baseline','ns_per_unit':1e7,"
        "'units':200,'rounds':200,'cpu_ns_per_unit':1e7,'waits_per_unit':1%s},{'name':'b',"
        "'gate':'pass','verdict':'%s','ns_per_unit':%g,'units':200,'rounds':200,"
        "'cpu_ns_per_unit':%g,'waits_per_unit':1%s}]}",
        theirs, ms > 10 ? "slower" : "faster", ms * 1e6, ms * 1e6, ours);
    json_t *entry = json_own(json_loads(text_replace(text, '\'', "\""), 0, NULL));
    cr_assert_not_null(entry, "%s", text);
    return cause_sentence(entry, case_variant(entry, 1));
}

static const char *row(const char *function, double share, const char *more) {
    return text_format("{'function':'%s','share':%g,'low':%g,'high':%g,'confirmed':true,"
                       "'baseline_ns':4e6,'ns':%g%s}",
                       function, share, share - 0.1, share + 0.1, 4e6 + share * 2e6, more);
}

static const char *cause_of_rows(const char *first, const char *second) {
    return cause_with("", 12, text_format(",'profile':[%s,%s]", first, second));
}

static const char TO_PROFILE[] =
    "To find the cause, run: assay cmd a b --profile  # with the same input piped in";

Test(cause, is_a_command_without_evidence) {
    cr_assert_str_eq(cause_with("", 12, ""), TO_PROFILE);
    cr_assert_null(cause_with("", 12, ",'verdict':'unsure'"));
    ASSERT_HAS(cause_with("", 12, ",'profile_refused':'no'"), "a b --cachegrind");
    ASSERT_HAS(cause_with("", 12, ",'name':'a'"), "the same as the baseline");
}

Test(cause, says_what_differs_between_the_builds) {
    ASSERT_HAS(cause_with("", 12, ",'same_code':true"), "the cause is where the linker put them");
    ASSERT_HAS(cause_with("", 12, ",'changed_functions':['f','g']"),
               "only f and g differ. To find the cause, run: ");
    cr_assert_str_eq(cause_with("", 12, ",'changed_functions':['f','g','h','i']"), TO_PROFILE);
}

Test(cause, names_what_the_profile_confirms) {
    cr_assert_str_eq(
        cause_of_rows(row("f", 1, ",'lines':[{'line':'f.c:3','ns':2e6}]"), row("g", 0, "")),
        "The extra time is in f (f.c:3): 6.00 ms per run against 4.00 ms.");
    cr_assert_str_eq(cause_of_rows(row("f", 0.4, ""), row("[kernel]", 0.2, "")),
                     "Much of the extra time is in f (40% of the gap) and in the kernel (20%).");
    ASSERT_HAS(cause_of_rows(row("f", 2, ""), row("g", -1, "")), "offset by 2.00 ms less in g.");
    ASSERT_HAS(cause_of_rows(row("[unnamed code in x.so]", 1, ""), row("g", 0, "")),
               "in code of x.so that has no symbols");
    ASSERT_HAS(cause_of_rows(row("f", 1, ",'confirmed':false"), row("g", 0, "")), "a b --time 30");
    ASSERT_HAS(cause_of_rows(row("f", 0.2, ""), row("g", 0.2, "")), "is spread out");
}

Test(cause, is_the_kernel_only_if_enough_ticks_say_so) {
    static const char little[] = ",'kernel_ns_per_unit':1e6";
    cr_assert_str_eq(cause_with(little, 20, ",'kernel_ns_per_unit':1e7"),
                     "The extra time is in the kernel: 10.0 ms per run against 1.00 ms.");
    cr_assert_str_eq(cause_with(little, 20, ",'kernel_ns_per_unit':1e7,'units':5"), TO_PROFILE);
    cr_assert_str_eq(cause_with(little, 20, ",'kernel_ns_per_unit':2e6"), TO_PROFILE);
}

Test(cause, is_page_faults_only_if_they_fit_the_gap) {
    static const char many[] = ",'page_faults_per_unit':5000";
    cr_assert_str_eq(cause_with(many, 5, ",'page_faults_per_unit':100"),
                     "Page faults are the likely cause: 100 page faults per run against 5000.");
    cr_assert_str_eq(cause_with(many, 5, ",'page_faults_per_unit':4500"), TO_PROFILE);
    cr_assert_str_eq(cause_with(many, 12, ",'page_faults_per_unit':100"), TO_PROFILE);
    cr_assert_str_eq(cause_with(many, 12, ",'page_faults_per_unit':500000"), TO_PROFILE);
}

Test(cause, is_waiting_only_if_it_waited) {
    ASSERT_HAS(cause_with("", 20, ",'cpu_ns_per_unit':1e7,'waits_per_unit':2"), "It waits longer");
    ASSERT_HAS(cause_with("", 6, ",'cpu_ns_per_unit':1.1e7"), "It keeps more cores busy");
    cr_assert_str_eq(cause_with("", 20, ",'cpu_ns_per_unit':1e7"), TO_PROFILE);
    // A busy machine stretches both times.
    cr_assert_str_eq(
        cause_with(",'cpu_ns_per_unit':2e6", 20, ",'cpu_ns_per_unit':4e6,'waits_per_unit':2"),
        TO_PROFILE);
}

Test(cause, is_a_phase_that_grew_by_the_gap) {
    cr_assert_str_eq(cause_with(",'phases':{'x':4e6,'y':6e6}", 20, ",'phases':{'x':4e6,'y':16e6}"),
                     "The extra time is in the phase y: 16.0 ms per run against 6.00 ms.");
}
