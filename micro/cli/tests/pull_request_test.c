// A result that can be pasted into a pull request.
#include "result/read.h"
#include "testing/run.h"

USER_SUITE(pull_request);

#define TIMED(name, time, more) "{'name':'" name "','gate':'pass','ns_per_unit':" time "," more "}"
#define JUDGED(verdict, ratio)                                                                     \
    "'verdict':'" verdict "','ratio':{'value':" ratio ",'low':" ratio ",'high':" ratio "}"
#define BASELINE "'verdict':'baseline'"
#define CASE(name, variants) "{'name':'" name "','unit':'call','variants':[" variants "]}"

static const char *view_of(const char *cases, const char *format) {
    write_scratch_json("in.json",
                       text_format("{'schema':1,'context':{'commit':'0ddba11','compiler':'ours'},"
                                   "'cases':[%s]}",
                                   cases));
    outcome ran = run_shell(text_format("\"$ASSAY\" report in.json --format %s", format));
    ASSERT_STATUS(ran, 0);
    return ran.out;
}

static const char *pair(const char *name, const char *old, const char *new) {
    return text_format(CASE("%s", TIMED("old", "100", BASELINE "%s") "," TIMED("new", "120", "%s")),
                       name, old, new);
}

Test(pull_request, both_views_lead_with_the_largest_regression) {
    const char *cases = text_format(
        "%s,%s,%s", pair("a/gain", "", JUDGED("faster", "0.1")),
        pair("a/small", "", JUDGED("slower", "1.05")),
        pair("a/large", ",'peak_bytes':2097152", JUDGED("slower", "1.2") ",'peak_bytes':3145728"));
    const char *markdown = view_of(cases, "markdown"), *page = view_of(cases, "html");
    cr_assert_str_eq(text_split(markdown, '\n').items[1],
                     "## `new` is 20.0% slower than `old` in `a/large` (1 of 2 that are slower)");
    ASSERT_HAS(markdown, "Peak memory goes from 2.00 to 3.00 MiB");
    ASSERT_HAS(markdown, "| slower | 3.00 | x1.50 |");
    ASSERT_LACKS(markdown, "0ddba11");
    ASSERT_HAS(page, "<h1><code>new</code> is 20.0% slower than <code>old</code> in");
    ASSERT_HAS(page, "<dt>assay's commit</dt><dd>0ddba11");
    ASSERT_LACKS(page, "What failed");
    cases = text_format("%s," CASE("a/wrong", "{'name':'x','gate':'fail','reason':'why'}"), cases);
    ASSERT_HAS(view_of(cases, "markdown"), "\n## `x` fails its gate in `a/wrong`\n\n```\nwhy\n```");
}

Test(pull_request, good_news_on_time_does_not_hide_a_rise_in_memory) {
#define RISEN JUDGED("faster", "0.5") ",'peak_bytes':3e6,'peak_verdict':"
    ASSERT_HAS(view_of(pair("a/b", ",'peak_bytes':2e6", RISEN "'larger'"), "markdown"),
               ". `new` has 1.50 times the peak memory of `old` in `a/b`\n");
    ASSERT_LACKS(view_of(pair("a/b", ",'peak_bytes':2e6", RISEN "'unsure'"), "markdown"),
                 "times the peak");
}

Test(pull_request, a_small_change_between_unaligned_builds_is_doubted) {
#define UNALIGNED ",'separate_build':true,'unaligned_code':true"
    const char *advice = "-falign-functions=64";
    ASSERT_HAS(view_of(pair("a/b", "", JUDGED("slower", "1.05") UNALIGNED), "markdown"), advice);
    ASSERT_LACKS(view_of(pair("a/b", "", JUDGED("slower", "1.2") UNALIGNED), "markdown"), advice);
#define FIXED ",'separate_build':true,'layout':'fixed'"
    ASSERT_HAS(view_of(pair("a/b", "", JUDGED("slower", "1.03") FIXED), "markdown"),
               "-ffunction-sections");
    ASSERT_LACKS(view_of(pair("a/b", "", JUDGED("slower", "1.05") FIXED), "markdown"), "moved");
    outcome ran =
        run_shell("echo 'int main(){}' >a.c && gcc a.c -o a && gcc -O2 -falign-functions=64 "
                  "a.c -o b && \"$ASSAY\" cmd ./a ./b --time 0.01 --json r.json");
    cr_assert(get_flag(variant_at(ran, 0, 0), "unaligned_code") &&
              !get_flag(variant_at(ran, 0, 1), "unaligned_code"));
}

Test(pull_request, users_text_stays_text_in_markdown) {
    const char *markdown =
        view_of("{'name':'a/b','unit':'@unit','variants':[{'name':'`a|b` <i>\\n#1','gate':'fail',"
                "'reason':'```\\n# title\\u001b'},{'name':'c','gate':'pass','warnings':"
                "['see www.x.org, *this* [a](b) :smile: GH-1 \\u0001 $x$']}]}",
                "markdown");
    ASSERT_HAS(markdown, "## `` `a|b` <i>\\x0a#1 `` fails");
    ASSERT_HAS(markdown, "\n````\n```\n# title\\x1b\n````\n");
    ASSERT_HAS(markdown, "| variant | time per `@unit` |");
    ASSERT_HAS(markdown, "\n| `` `a\\|b` <i>\\x0a#1 `` |");
    ASSERT_HAS(markdown, "see `www.x.org,` `*this*` `[a](b)` `:smile:` `GH-1` `\\x01` `$x$`\n");
}

Test(pull_request, a_long_run_fits_in_a_comment_and_keeps_its_bad_news) {
    text_list cases = {0};
    for (int i = 0; i < 600; i++)
        text_list_add(&cases, pair(text_format("a/%d", i), "",
                                   i == 599 ? JUDGED("slower", "1.2") : JUDGED("same", "1")));
    const char *markdown = view_of(text_join(&cases, ","), "markdown");
    cr_assert_lt(strlen(markdown), 65536);
    ASSERT_HAS(markdown, "#### `a/599`");
    ASSERT_HAS(markdown, "Tables left out");
}

#define COUNTED(instructions, in_hash, misses, in_walk)                                            \
    ",'counts':{'instructions':" instructions ",'l1_data_misses':" misses "},"                     \
    "'functions':{'hash':" in_hash ",'walk':500},"                                                 \
    "'function_misses':{'l1_data_misses':{'hash':1,'walk':" in_walk "}}"

Test(pull_request, functions_are_ranked_by_the_count_that_moved) {
    const char *old = COUNTED("1000", "500", "1.25", "0.25");
    const char *markdown = view_of(
        pair("a/b", old, JUDGED("slower", "1.2") COUNTED("1010", "510", "31", "30")), "markdown");
    ASSERT_HAS(markdown, "L1 data misses per call, from `old` to `new`");
    ASSERT_HAS(markdown, "|\n| `walk` | 0.2 | 30.0 | +29.8 |\n\n");
    markdown = view_of(pair("a/b", old, JUDGED("slower", "1.2") COUNTED("1210", "710", "2", "1")),
                       "markdown");
    ASSERT_HAS(markdown, "|\n| `hash` | 500 | 710 | +210 |\n\n");
}

Test(pull_request, files_of_a_release_become_markdown) {
    outcome ran = run_shell("\"$ASSAY\" report \"$KEPT/released_run.json\" -o a.md -o a.html && "
                            "\"$ASSAY\" report \"$KEPT/released_counts.json\" -o b.md && cat *.md");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "the sum is wrong");
    ASSERT_HAS(ran.out, "| `instructions` |");
}

Test(pull_request, a_report_is_refused_before_the_run_and_replaces_only_its_own_kind) {
    static const char *const refusals[][2] = {
        {"-o notes.md", "holds something other than Markdown of assay's"},
        {"-o out.json", "the result file is written by --json"},
        {"--format md", "--format takes one of html, markdown"},
        {"--format markdown --json -", "only one of --json and the report"},
        {"--format csv -o same --json same", "would overwrite the other output"},
        {"--name one", "give --name once for each command"},
        {"--allocators system,slab", "--allocators takes one command"}};
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        outcome ran = run_shell(text_format(
            "echo mine >notes.md; \"$ASSAY\" cmd 'touch ran' true %s; echo $? $(cat notes.md ran)",
            refusals[i][0]));
        ASSERT_HAS(ran.err, refusals[i][1]);
        cr_assert_str_eq(ran.out, "2 mine\n");
    }
    for (int i = 0; i < 2; i++)
        ASSERT_STATUS(run_assay("check test/sum --variants right -o own.md"), 0);
}

#define GIT "git -c user.name=test -c user.email=test@example.invalid "

Test(pull_request, shows_the_users_commit_and_compiler) {
    outcome ran =
        run_shell("git init -q -b topic own && cd own && echo 'int main(){}' >a.c && git add a.c "
                  "&& " GIT "commit -qm a && gcc -g -O1 a.c -o a && git rev-parse HEAD");
    ASSERT_STATUS(ran, 0);
    const char *commit = text_split(ran.out, '\n').items[0],
               *race = "\"$ASSAY\" cmd own/a own/a --name before --name after --time 0.01 "
                       "--format markdown --json r.json";
    ran = run_shell(race);
    cr_assert_str_eq(text_at(ran.results, "context/user_commit"), commit);
    cr_assert_str_eq(text_at(variant_at(ran, 0, 1), "name"), "after");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 1), "command"), "own/a");
    cr_assert(g_str_has_prefix(ran.out, "<!-- assay report -->\n## "));
    ASSERT_HAS(ran.out, text_format("- Commit: `%.12s` on `topic`\n- Compiler: `gcc ", commit));
    ASSERT_HAS(ran.out, " -O1");
    ran = run_shell(text_format("echo >>own/a.c; %s", race));
    ASSERT_HAS(ran.out, "on `topic`, with uncommitted changes");
    ran = run_shell("cd own && \"$ASSAY\" check lc/build --variants vec --json ../r.json");
    cr_assert(ran.status == 0 && !json_at(ran.results, "context/user_commit"));
}

// ASan's own malloc cannot be replaced, and Valgrind cannot run over it.
#if !HAVE_ASAN
Test(pull_request, one_command_runs_under_each_allocator) {
    outcome ran =
        run_shell("cp \"$BIN/libslab.so\" 'my slab.so' && \"$ASSAY\" cmd "
                  "'cd / && echo $SLAB_CACHE $(grep -o \"[a-z]*slab.so\" /proc/self/maps | uniq)' "
                  "--allocators 'system,slab:cache=7,./my slab.so' --time 0.01 --json r.json "
                  "--check 'cat >>seen; ! grep -q slab.so /proc/self/maps' >&2 && sort -u seen");
    ASSERT_STATUS(ran, 0);
    cr_assert_str_eq(ran.out, "\n7 libslab.so\nslab.so\n");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 1), "name"), "slab:cache=7");
    cr_assert(json_is_true(json_at(variant_at(ran, 0, 1), "separate_build")));
    ran = run_shell("\"$ASSAY\" cmd true --allocators system,\"$EXAMPLES/case.so\"");
    ASSERT_HAS(ran.err, "does not export malloc");
    ASSERT_HAS(run_shell("\"$ASSAY\" cmd true --allocators system,slap").err, "did you mean");
}

Test(pull_request, one_run_gives_a_verdict_and_the_functions_behind_it) {
    outcome ran =
        run_shell("\"$ASSAY\" run --load \"$EXAMPLES/case.so\" --cachegrind --out files "
                  "--time 0.05 --json r.json -o page.html && grep -q by_shifting page.html");
    ASSERT_STATUS(ran, 0);
    json_t *clearing = variant_at(ran, 0, 1);
    cr_assert(json_at(clearing, "verdict") && number_at(clearing, "peak_ratio") > 0);
    cr_assert_gt(number_at(clearing, "function_misses/branch_misses/by_clearing"), 0);
    ASSERT_HAS(text_at(ran.results, "cases/0/repeat"), " --cachegrind");
    ASSERT_HAS(ran.out, "per word, from shifting to clearing");
}
#endif

Test(pull_request, a_librarys_cases_are_the_default_pattern) {
    static const char *const ways[] = {"--load \"$EXAMPLES/case.so\"",
                                       "--variants \"$EXAMPLES/case.so\""};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        outcome ran = run_shell(text_format("\"$ASSAY\" check %s --json r.json", ways[i]));
        cr_assert_eq(json_array_size(json_at(ran.results, "cases")), 1, "%s", ran.err);
        cr_assert_str_eq(text_at(ran.results, "cases/0/name"), "mine/bits");
    }
    ASSERT_LACKS(run_shell("\"$ASSAY\" list --load \"$EXAMPLES/case.so\"").out, "alloc/");
    ASSERT_HAS(run_assay("check test/sum,test/sun").err, "no case matches 'test/sun'");
}

Test(pull_request, lambdas_race_and_an_exception_fails_the_gate) {
    outcome ran = run_shell("\"$ASSAY\" check --load \"$EXAMPLES/lambdas.so\"");
    ASSERT_HAS(ran.out, "2 passed");
    ran = run_shell("\"$ASSAY\" check --load \"$EXAMPLES/lambdas.so\" --variants unsorted");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "FAIL it threw: it counted ");
}
