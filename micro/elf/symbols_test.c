#include "elf/symbols.h"

#include "base/testing.h"

Test(symbols, keep_their_names_from_build_to_build) {
    const char *const names[][2] = {
        {"plain", "plain"},
        {"scan.part.0.isra.3", "scan"},
        {"scan.constprop.0.cold", "scan"},
        {"scan.lto_priv.1", "scan"},
        {"scan.llvm.1234567", "scan"},
        {"scan.17", "scan"},
        {"__GI___libc_malloc", "__libc_malloc"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"main.partition", "main.partition"},
        {"_ZN5outer5innerEi", "outer::inner"},
        {"_ZN5outer5innerEi.isra.0", "outer::inner"},
        {"_ZN5outer3getIiEET_v.part.1", "outer::get<int>"},
        {"_ZN4core3ptr13drop_in_place17h0123456789abcdefE", "core::ptr::drop_in_place"},
        {"_ZN4core3ptr13drop_in_place17hfedcba9876543210E.llvm.42", "core::ptr::drop_in_place"},
        {"_ZN37_$LT$my..part..T$u20$as$u20$my..U$GT$3run17h0123456789abcdefE",
         "<my::part::T as my::U>::run"},
        {"_RNvNtCs1234_5mylib5parse4line", "mylib::parse::line"},
        {"_RNvNtCsZyX9_5mylib5parse4line.llvm.7", "mylib::parse::line"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        cr_expect_str_eq(symbols_stable_name(names[i][0]), names[i][1]);
    cr_assert_str_eq(symbols_demangle("_ZN5outer5innerEi"), "outer::inner(int)");
}
