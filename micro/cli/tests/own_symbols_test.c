// A user's library runs its own code, whatever assay's process has by the same names.
#include "testing/run.h"

USER_SUITE(own_symbols);

#define CC "cc -w -O1 -fno-builtin -shared -fPIC -I\"$KEPT/../../impl\" \"$KEPT/own_copy.c\" "

static void assert_only_the_broken_build_fails(const char *build) {
    outcome ran = run_shell(text_format(
        "for v in 7 8; do mkdir -p $v; %s || exit 9; done; \"$ASSAY\" check own/copy --variants "
        "./7/mine.so,./8/mine.so --json r.json",
        build));
    ASSERT_STATUS(ran, 1);
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "gate"), "pass", "%s", ran.out);
    cr_assert_str_eq(text_at(variant_at(ran, 0, 1), "reason"), "it gave 8");
}

Test(own_symbols, a_copy_that_is_linked_in_runs) {
    static const char *const names[] = {"json_object", "__gmpz_init", "SHA256_Init", "cbrt",
                                        "random"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_only_the_broken_build_fails(
            text_format(CC "-DNAME=%s -DCOPY=$v -DCASE -o $v/mine.so", names[i]));
}

Test(own_symbols, a_shared_copy_runs_even_under_the_systems_file_name) {
    static const char *const copies[][2] = {{"libjansson.so.4", "json_object"},
                                            {"libgmp.so.10", "__gmpz_init"},
                                            {"libcrypto.so.3", "SHA256_Init"},
                                            {"libmymath.so", "cbrt"}};
    for (size_t i = 0; i < COUNT_OF(copies); i++)
        assert_only_the_broken_build_fails(text_format(
            CC "-DNAME=%2$s -DCOPY=$v -Wl,-soname,%1$s -o $v/%1$s && " CC
               "-DNAME=%2$s -DCASE $v/%1$s -Wl,-rpath,\"$DIR/$v\",-z,now,-z,relro -o $v/mine.so",
            copies[i][0], copies[i][1]));
}

// Whatever is linked later must be hidden too. A sanitizer's runtime has needs of its own.
#if !HAVE_ASAN
Test(own_symbols, the_worker_offers_nothing_but_its_interface) {
    cr_assert_str_empty(run_shell("readelf -d \"$ASSAY-worker\" | grep NEEDED | grep -Ev "
                                  "'\\[(lib(c|m|dl|pthread)\\.so|ld-linux)'")
                            .out);
    outcome ran =
        run_shell("nm -D --defined-only \"$ASSAY-worker\" | grep -Ev ' (assay_.*|(secure_)?getenv|"
                  "__.*_default_options|_start|_end|_edata|_*(data|bss)_start|_IO_stdin_used|"
                  ".*@+GLIBC.*|__libc_csu_.*)$'");
    cr_assert_str_empty(ran.out, "%s", ran.out);
}

Test(own_symbols, a_library_that_needs_a_sanitizer_is_refused_and_not_blamed) {
    static const char *const forms[] = {"--load", "--variants"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        outcome ran = run_shell(text_format(
            CC
            "-DCOPY=7 -DCASE -fsanitize=address -o mine.so && \"$ASSAY\" run own/copy %s ./mine.so",
            forms[i]));
        ASSERT_STATUS(ran, 2);
        ASSERT_HAS(ran.err, "is built with AddressSanitizer");
    }
}

Test(own_symbols, a_malloc_that_comes_with_the_library_is_the_workers) {
    outcome ran =
        run_shell(CC "-DCOPY=7 -DCASE -Wl,--no-as-needed \"$EXAMPLES/malloc.so\" -o mine.so && "
                     "\"$ASSAY\" run own/copy --load ./mine.so --time 0.01 --json r.json");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "binaries/2/path"), "examples/malloc.so");
}
#endif
