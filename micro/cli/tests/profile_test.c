// Nothing here depends on a verdict, which a busy machine may withhold.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <math.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "probe/profile/sampler.h"
#include "result/profile.h"
#include "testing/run.h"

static void open_if_sampling(void) {
    reason why;
    if (sampler_open(0, &why) != STATUS_OK)
        cr_skip_test("%s", why.text);
    sampler_close();
    scratch_open();
}

TestSuite(profile, .init = open_if_sampling, .fini = scratch_close);
USER_SUITE(unsampled);

static json_t *row_named(json_t *variant, const char *function) {
    FOR_EACH (row, variant, "profile") {
        if (has_text(row, "function", function))
            return row;
    }
    cr_assert_fail("no row is %s", function);
    return NULL;
}

// A busy machine adds to the states, so they count only if they are asked for.
static const char *grew_most(json_t *variant, bool with_states) {
    json_t *growth = tally_new();
    FOR_EACH (row, variant, "profile") {
        if (with_states || !profile_is_state(get_text(row, "function")))
            tally_add(growth, get_text(row, "function"), profile_change_ns(row));
    }
    cr_assert_gt(json_object_size(growth), 0);
    return tally_ranked(growth).items[0];
}

// `before` is a command that may change the program.
static outcome profile_extra(const char *before, const char *extra) {
    outcome ran =
        run_shell(text_format("cp \"$FIXTURES/profiled_program\" p && %s && \"$ASSAY\" cmd ./p "
                              "'./p %s' --profile --time 0.1 --warmup 0 --json r.json"
                              " && cp r.json kept.json",
                              before, extra));
    ASSERT_STATUS(ran, 0);
    return ran;
}

static json_t *profiled(const char *extra) {
    return variant_at(profile_extra("true", extra), 0, 1);
}

Test(profile, names_an_inlined_function_and_its_callers_in_every_view) {
    outcome ran = profile_extra("true", "call");
    json_t *variant = variant_at(ran, 0, 1);
    cr_assert_str_eq(grew_most(variant, false), "inlined_extra");
    ASSERT_HAS(ran.out, "inlined_extra");
    double shares = 0, last = INFINITY;
    FOR_EACH (row, variant, "profile") {
        double share = get_number(row, "share");
        cr_assert(get_number(row, "low") <= share && share <= get_number(row, "high"));
        shares += share;
        double rank = get_number(row, "high") < PROFILE_UNBOUNDED ? share : fabs(share);
        cr_assert_leq(rank, last + 1e-6);
        last = rank;
    }
    cr_assert_lt(fabs(shares - 1), 0.05);
    if (get_flag(row_named(variant, "inlined_extra"), "confirmed"))
        ASSERT_HAS(text_at(row_named(variant, "inlined_extra"), "lines/0/line"),
                   "profiled_program.c:");
    cr_assert_null(json_at(variant_at(ran, 0, 0), "profile"));
#ifdef __x86_64__
    ran = run_shell("for i in 1 2; do \"$ASSAY\" report kept.json -o r.folded || exit; done; "
                    "cat r.folded; \"$ASSAY\" report kept.json -o -");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "assay;cmd;./p call;_start;");
    ASSERT_HAS(ran.out, ";main;extra_work;inlined_extra ");
    ASSERT_HAS(ran.out, "title=\"inlined_extra: none → ");
#endif
}

Test(profile, follows_threads_and_children) {
    cr_assert_str_eq(grew_most(profiled("thread"), false), "inlined_extra");
    cr_assert_str_eq(grew_most(profiled("child"), false), "inlined_extra");
}

Test(profile, tells_waiting_from_the_kernel) {
    cr_assert_str_eq(grew_most(profiled("sleep"), true), PROFILE_WAITING);
    cr_assert_str_eq(grew_most(profiled("kernel"), true), PROFILE_KERNEL);
}

// Hardware events take the same path.
Test(profile, counts_the_page_faults_of_a_function) {
    json_t *row = row_named(profiled("faults"), "touch_pages");
    // ASan's shadow has a page for every eight.
    cr_assert_lt(fabs(number_at(row, "counts/page_faults") - (HAVE_ASAN ? 4608 : 4096)), 400);
    cr_assert_eq(number_at(row, "baseline_counts/page_faults"), 0);
}

Test(profile, makes_do_with_what_stripping_leaves) {
    const char *const ways[][2] = {
        {"strip -g p", "extra_work"},
        {"strip p", PROFILE_UNNAMED "the program]"},
        {"objcopy --only-keep-debug p p.dbg && objcopy -S --add-gnu-debuglink=p.dbg p",
         "inlined_extra"}};
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        cr_assert_str_eq(grew_most(variant_at(profile_extra(ways[i][0], "call"), 0, 1), false),
                         ways[i][1]);
}

Test(profile, sees_only_the_loop_of_a_case) {
    outcome ran = run_assay("run test/sum --set count=10000 --variants right --profile --time 0.1");
    ASSERT_STATUS(ran, 0);
    json_t *stacks = json_at(variant_at(ran, 0, 0), "stacks");
    cr_assert_not_null(json_at(stacks, "loop"), "%s", ran.out);
    ASSERT_LACKS((char *)arena_own(json_dumps(stacks, 0), free), "open_job");
    ASSERT_HAS(ran.out, "time per sum by function, in right");
    ASSERT_HAS(text_at(ran.results, "cases/0/repeat"), " --profile");
}

Test(profile, covers_the_first_stage_of_an_ablation) {
    outcome ran = run_shell("\"$ASSAY\" cmd '\"$FIXTURES/profiled_program\" $EXTRA' --ablate "
                            "EXTRA=none,call --profile --time 0.2 --json r.json");
    ASSERT_STATUS(ran, 0);
    cr_assert_str_eq(grew_most(variant_at(ran, 0, 1), false), "inlined_extra");
    ASSERT_HAS(ran.out, "inlined_extra");
    cr_assert_null(json_at(variant_at(ran, 1, 1), "profile"));
}

// As a container's filter does.
static void refuse_sampling(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(steps), steps}))
        cr_skip_test("no seccomp filter can be set");
}

Test(unsampled, a_refusal_is_explained_and_costs_no_verdict) {
    refuse_sampling();
    outcome ran = profile_extra("true", "");
    json_t *variant = variant_at(ran, 0, 1);
    ASSERT_HAS(ran.out, "There is no profile");
    ASSERT_HAS(text_at(variant, "profile_refused"), "seccomp");
    cr_assert_not_null(json_at(variant, "ratio"));
    cr_assert_null(json_at(variant, "profile"));
    ran = run_shell("\"$ASSAY\" report kept.json -o r.folded");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "has no stacks");
}

Test(unsampled, the_rows_of_a_gpu_are_its_phases) {
    refuse_sampling();
    outcome ran =
        run_shell("cp \"$ASSAY\" \"$ASSAY-worker\" . && cp \"$FIXTURES/emulated-cuda.so\" "
                  "libassay-cuda.so && "
                  "./assay run prover/msm --set curve=bn254 --set log_n=3 --variants "
                  "cuda:window=4,cuda:window=6 --profile --time 0.1 --timeout 100 --json r.json");
    ASSERT_STATUS(ran, 0);
    json_t *variant = variant_at(ran, 0, 1);
    cr_assert_str_eq(text_at(variant, "profile_source"), "phases");
    cr_assert_gt(get_number(row_named(variant, "reduce"), "ns"), 0);
    cr_assert_gt(get_number(row_named(variant, "sort"), "baseline_ns"), 0);
    cr_assert_null(json_at(variant, "stacks"));
    cr_assert_null(json_at(variant, "profile_refused"));
}
