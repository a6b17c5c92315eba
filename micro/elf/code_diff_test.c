#include "elf/code_diff.h"

#include "testing/run.h"

USER_SUITE(code_diff);

// It has each kind of reference that the linker changes when code moves.
static const char source[] = "#include <stdio.h>\n"
                             "#include <stdlib.h>\n"
                             "#define KEPT static __attribute__((noinline, used))\n"
                             "__asm__(\".text\\n.fill \" GAP \", 1, 0\");\n"
                             "static volatile int calls, limit = LIMIT;\n"
                             "KEPT int twice(int x) { calls = 7; return FACTOR * x; }\n"
                             "KEPT int less(int x) { return x - limit; }\n"
                             "int (*volatile steps[])(int) = {twice, STEP};\n"
                             "KEPT int choose(int x) {\n"
                             "    switch (x) {\n"
                             "    case 0: return puts(WORD);\n"
                             "    case 1: return CALLEE(x) + 1;\n"
                             "    case 2: return less(x) + twice(x);\n"
                             "    case 3: return steps[calls & 1](x);\n"
                             "    case 4: return IMPORT(\"1\");\n"
                             "    case 5: return puts(\"five\") + system(\"\");\n"
                             "    default: return 0;\n"
                             "    }\n"
                             "}\n"
                             "int main(int count, char **words) { return choose(count + 9); }\n";

static const binary *build(const char *kind, const char *changes) {
    static int made;
    const char *name = text_format("%s/%d", getenv("DIR"), made++);
    write_scratch_file("own.c", source, strlen(source));
    ASSERT_STATUS(run_shell(text_format("cc -w -O2 -DGAP='\"0\"' -DLIMIT=1 -DFACTOR=3 -DSTEP=less "
                                        "-DWORD='\"a\"' -DCALLEE=twice -DIMPORT=puts %s %s own.c "
                                        "-o %s",
                                        kind, changes, name)),
                  0);
    const binary *file;
    cr_assert_eq(binary_open(&file, name, &(reason){""}), STATUS_OK);
    return file;
}

#define MOVED "-DGAP='\"4144\"' "

static const char *summary(const code_diff *found) {
    if (!found)
        return "unknown";
    text_list names = {0};
    for (const GList *name = found->functions; name; name = name->next)
        text_list_add(&names, name->data);
    return found->is_same ? "same" : names.count ? text_join(&names, " ") : "data";
}

#if defined __x86_64__
Test(code_diff, code_that_moved_is_the_same_however_it_is_linked) {
    const char *kinds[] = {"", "-fno-pie -no-pie", "-fPIC -shared", "-fno-plt",
                           "-fcf-protection -Wl,-z,ibtplt"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        cr_assert_str_eq(summary(code_diff_of(build(kinds[i], ""), build(kinds[i], MOVED "-g"))),
                         "same", "%s", kinds[i]);
}

Test(code_diff, every_edit_is_seen_whether_or_not_the_code_moved) {
    static const char *const edits[][2] = {
        {"-DFACTOR=5", "twice"},
        {"-DCALLEE=less", "choose"},
        {"-DIMPORT=system", "choose"},
        {"-Dless=fewer", "fewer less"},
        {"-DLIMIT=2", "data"},
        {"-DSTEP=twice", "data"},
        {"-DWORD='\"b\"'", "data"},
        {"-DWORD='\"a longer word, which moves the others\"'", "data"},
        {"-Wl,--no-as-needed -lm", "data"},
        {"-s", "unknown"},
        {"-Wl,-x", "unknown"},
    };
    const binary *plain = build("", "");
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        cr_expect_str_eq(summary(code_diff_of(plain, build("", edits[i][0]))), edits[i][1]);
        cr_expect_str_eq(summary(code_diff_of(plain, build(MOVED, edits[i][0]))), edits[i][1]);
    }
    const char *relative = "-Wl,-rpath,'$ORIGIN'";
    cr_assert_str_eq(summary(code_diff_of(build(relative, ""), build(relative, MOVED))), "data");
}

Test(code_diff, only_builds_that_are_run_alike_have_the_same_code) {
    build("", "");
    build("", MOVED);
    build("", "-DFACTOR=5");
    outcome ran =
        run_shell("\"$ASSAY\" cmd ./0 ./1 './1 word' 'A=1 ./1' ./2 --time 0.01 --json r.json");
    ASSERT_STATUS(ran, 0);
    for (size_t i = 1; i < 5; i++)
        cr_assert_eq(json_is_true(json_at(variant_at(ran, 0, i), "same_code")), i == 1, "%zu", i);
    cr_assert_str_eq(text_at(variant_at(ran, 0, 4), "changed_functions/0"), "twice");
    cr_assert_eq(json_array_size(json_at(variant_at(ran, 0, 4), "changed_functions")), 1);
}
#endif
