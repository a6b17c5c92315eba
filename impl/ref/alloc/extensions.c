#include "ref/alloc/extensions.h"

#include <dlfcn.h>
#include <stdint.h>

extension extensions[EXTENSIONS] = {
    [NEW_PLAIN] = {"operator new", "_Znwm", "s"},
    [NEW_ARRAY] = {"operator new[]", "_Znam", "s"},
    [NEW_NOTHROW] = {"operator new", "_ZnwmRKSt9nothrow_t", "st"},
    [NEW_ARRAY_NOTHROW] = {"operator new[]", "_ZnamRKSt9nothrow_t", "st"},
    [NEW_ALIGNED] = {"operator new", "_ZnwmSt11align_val_t", "sa"},
    [NEW_ALIGNED_ARRAY] = {"operator new[]", "_ZnamSt11align_val_t", "sa"},
    [NEW_ALIGNED_NOTHROW] = {"operator new", "_ZnwmSt11align_val_tRKSt9nothrow_t", "sat"},
    [NEW_ALIGNED_ARRAY_NOTHROW] = {"operator new[]", "_ZnamSt11align_val_tRKSt9nothrow_t", "sat"},
    [DELETE_PLAIN] = {"operator delete", "_ZdlPv", "p"},
    [DELETE_ARRAY] = {"operator delete[]", "_ZdaPv", "p"},
    [DELETE_ALIGNED] = {"operator delete", "_ZdlPvSt11align_val_t", "pa"},
    [DELETE_ALIGNED_ARRAY] = {"operator delete[]", "_ZdaPvSt11align_val_t", "pa"},
    [DELETE_NOTHROW] = {"operator delete", "_ZdlPvRKSt9nothrow_t", "pt"},
    [DELETE_ARRAY_NOTHROW] = {"operator delete[]", "_ZdaPvRKSt9nothrow_t", "pt"},
    [DELETE_ALIGNED_NOTHROW] = {"operator delete", "_ZdlPvSt11align_val_tRKSt9nothrow_t", "pat"},
    [DELETE_ALIGNED_ARRAY_NOTHROW] = {"operator delete[]", "_ZdaPvSt11align_val_tRKSt9nothrow_t",
                                      "pat"},
    [DELETE_SIZED] = {"operator delete", "_ZdlPvm", "ps"},
    [DELETE_SIZED_ARRAY] = {"operator delete[]", "_ZdaPvm", "ps"},
    [DELETE_SIZED_ALIGNED] = {"operator delete", "_ZdlPvmSt11align_val_t", "psa"},
    [DELETE_SIZED_ALIGNED_ARRAY] = {"operator delete[]", "_ZdaPvmSt11align_val_t", "psa"},
    [FREE_SIZED] = {"free_sized", "free_sized", "ps"},
    [FREE_ALIGNED_SIZED] = {"free_aligned_sized", "free_aligned_sized", "pas"},
};

void extensions_find(void) {
    for (extension *entry = extensions; entry < extensions + EXTENSIONS; entry++)
        entry->address = dlsym(RTLD_DEFAULT, entry->symbol);
}

// Every argument goes in an integer register, so one type of function serves for all.
void *extension_call(const extension *entry, void *block, size_t size, size_t alignment) {
    static const char nothrow;
    uintptr_t words[3] = {0}, *word = words;
    for (const char *letter = entry->arguments; *letter; letter++)
        *word++ = *letter == 'p'   ? (uintptr_t)block
                  : *letter == 's' ? size
                  : *letter == 'a' ? alignment
                                   : (uintptr_t)&nothrow;
    void *(*function)(uintptr_t, uintptr_t, uintptr_t);
    *(void **)&function = entry->address;
    return function(words[0], words[1], words[2]);
}
