// A plan can be a file, and results can be merged.
#include "run/run.h"

#include <unistd.h>

#include "result/read.h"
#include "testing/run.h"

USER_SUITE(plans);

static plan plan_of_sums(const char *counts) {
    text_list libraries = {0};
    reason why;
    run_shell("cp \"$FIXTURES/cases.so\" .");
    text_list_add(&libraries, text_format("%s/cases.so", getenv("DIR")));
    request asked = {{RUN_CHECK, "assay", "assay check", .seed = 7, .timeout_seconds = 60},
                     "test/sum",
                     text_split("right,wrong", ','),
                     text_split(counts, ' ')};
    plan made;
    cr_assert(catalog_load(text_format("%s-worker", getenv("ASSAY")), &libraries, &why) ==
                      STATUS_OK &&
                  plan_make(&made, &asked, &why) == STATUS_OK,
              "%s", why.text);
    return made;
}

static plan through_a_file(const plan *whole) {
    char *text = arena_own(json_dumps(json_own(plan_to_json(whole)), 0), free);
    plan read;
    reason why;
    cr_assert_eq(plan_from_json(&read, json_own(json_loads(text, 0, NULL)), &why), STATUS_OK, "%s",
                 why.text);
    cr_assert_str_eq(arena_own(json_dumps(json_own(plan_to_json(&read)), 0), free), text);
    return read;
}

static json_t *result_of(const plan *whole) {
    workspace *shared;
    json_t *result = NULL;
    reason why;
    cr_assert(workspace_open(&shared, whole, &why) == STATUS_OK &&
                  run_plan(&result, whole, shared, NULL, &why) == STATUS_OK,
              "%s", why.text);
    workspace_close(shared);
    return result;
}

Test(plans, a_sweep_run_in_parts_from_files_merges_into_the_whole) {
    plan whole = plan_of_sums("count=3,4"), first = whole, second = whole;
    first.case_count = second.case_count = 1;
    second.cases++;
    first = through_a_file(&first);
    second = through_a_file(&second);
    json_t *merged = result_of(&first);
    result_merge(merged, result_of(&second));
    cr_assert(json_equal(json_at(merged, "cases"), json_at(result_of(&whole), "cases")));
    cr_assert_str_eq(text_at(merged, "cases/1/variants/0/digest"), "000000000000000a");
    cr_assert_str_eq(text_at(merged, "cases/1/variants/1/gate"), "fail");
}

Test(plans, whole_programs_go_the_same_way) {
    text_list lines = text_split("echo 1,echo 2,echo 3", ',');
    plan whole = plan_of_programs(
        &(run_options){RUN_CHECK, "assay", "assay cmd"},
        &(program_options){.check = "grep -v 2", .input = "/dev/null", .stream_mib = 1}, &lines);
    whole = through_a_file(&whole);
    json_t *result = result_of(&whole);
    cr_assert_str_eq(text_at(result, "cases/0/variants/1/gate"), "fail");
    cr_assert_str_eq(text_at(result, "cases/0/variants/2/gate"), "pass");
}

Test(plans, a_plan_whose_files_have_changed_or_that_is_damaged_is_refused) {
    static const char *const edits[][3] = {{"cases/0/variants/0", "hashes", "has changed since"},
                                           {"cases/0/variants/0", "name", "has no variant"},
                                           {"cases/0", "name", "there is no case"},
                                           {"options", "seed", "is damaged"}};
    plan whole = plan_of_sums("count=3"), read;
    reason why;
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        json_t *written = json_own(plan_to_json(&whole));
        set_text(json_at(written, edits[i][0]), edits[i][1], "other");
        cr_assert_eq(plan_from_json(&read, written, &why), STATUS_BAD_INPUT);
        ASSERT_HAS(why.text, edits[i][2]);
    }
}
