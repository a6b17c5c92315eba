#include "process/layouts.h"

#include "testing/run.h"

USER_SUITE(layouts);

// Each worker logs the distance between two of its functions.
static const char source[] =
    "#include <assay.h>\n"
    "#include <stdio.h>\n"
    "static volatile int sum;\n"
    "static uint64_t loop(assay_job *job, void *state, uint64_t count) {\n"
    "    for (uint64_t i = 0; i < count; i++) sum = VALUE;\n"
    "    return count;\n"
    "}\n"
    "static void check(assay_job *job, void *state) {\n"
    "    FILE *log = fopen(\"distances\", \"a\");\n"
    "    fprintf(log, \"%td\\n\", (char *)check - (char *)loop);\n"
    "    fclose(log);\n"
    "    if (sum < 0) assay_fail(job, \"it is negative\");\n"
    "}\n"
    "static const assay_case own = {.name = \"own/store\", .unit = \"store\", .loop = loop,\n"
    "    .check = check, .variants = (const assay_variant[]){{.name = \"plain\"}, {0}}};\n"
    "ASSAY_REGISTER(own)\n";

#define CC "cc -w -O1 -fPIC -I\"$KEPT/../../impl\" "
#define RUN "mkdir -p t && TMPDIR=t \"$ASSAY\" run --time 0.01 --json r.json --variants "

static void build(const char *name, const char *flags) {
    write_scratch_file("own.c", source, strlen(source));
    ASSERT_STATUS(run_shell(text_format(CC "%s own.c -o '%s'", flags, name)), 0);
}

static long distinct_distances(void) {
    return strtol(run_shell("sort -u distances | wc -l && rm distances").out, NULL, 10);
}

Test(layouts, objects_get_new_places_and_libraries_keep_theirs) {
    build("a.so", "-shared -DVALUE=1");
    build("b.so", "-shared -DVALUE=2");
    outcome ran = run_shell(RUN "./a.so,./b.so");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 1), "layout"), "fixed", "%s", ran.err);
    cr_assert(json_is_true(json_at(variant_at(ran, 0, 1), "separate_build")));
    cr_assert_eq(distinct_distances(), 1);

    build("a.o", "-r -ffunction-sections -DVALUE=1");
    build("b $x.o", "-r -ffunction-sections -DVALUE=2");
    ran = run_shell(RUN "'./a.o,./b $x.o'");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 1), "layout"), "varied", "%s", ran.err);
    cr_assert_null(json_at(variant_at(ran, 0, 1), "separate_build"));
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "binaries/1/path"), "./a.o");
    cr_assert_geq(distinct_distances(), 5);
    cr_assert_str_empty(run_shell("ls t").out);

    ran = run_shell(RUN "./a.so,./a.o");
    cr_assert(json_is_true(json_at(variant_at(ran, 0, 1), "separate_build")), "%s", ran.err);
}

Test(layouts, a_wrong_object_is_replayed_by_its_own_name) {
    build("a.o", "-r -ffunction-sections -DVALUE=-1");
    outcome ran = run_shell(RUN "./a.o");
    ASSERT_STATUS(ran, 1);
    ran = run_shell(text_format("%s", text_at(variant_at(ran, 0, 0), "replay")));
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "it is negative");
}

Test(layouts, an_object_that_cannot_be_moved_or_linked_is_refused) {
    build("a.o", "-r -DVALUE=1");
    outcome ran = run_shell(RUN "./a.o");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "compile it with -ffunction-sections");
    build("a.o", "-r -ffunction-sections -DVALUE=1");
    ran = run_shell("export LDLIBS=-lno-such-library; " RUN "./a.o");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "cannot link ./a.o: ");
    ASSERT_HAS(ran.err, "no-such-library");
}

#if !HAVE_ASAN
Test(layouts, an_allocator_and_an_msm_may_be_objects) {
    outcome ran = run_shell("for name in malloc msm; do " CC "-r -ffunction-sections -o $name.o "
                            "\"$KEPT/../../docs/examples/$name.c\" || exit 9; done; " RUN
                            "./malloc.o,./msm.o alloc/fixed,prover/msm --set log_n=4 --quick");
    ASSERT_STATUS(ran, 0);
    for (size_t i = 0; i < 2; i++)
        cr_assert_str_eq(text_at(variant_at(ran, i, 0), "gate"), "pass", "%s", ran.out);
}
#endif
