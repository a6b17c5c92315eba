// C++'s operator new and delete, under their Itanium ABI names.
//
// As the standard has it, the array and sized forms call the plain ones, so a program that replaces
// only those stays consistent. The nothrow forms must catch, so they are left to the C++ library,
// which calls these. Where nothing has been replaced, each form has the fast path in it.
#include <dlfcn.h>
#include <stdlib.h>

#include "alloc/preload/thread.h"

EXPORTED void *new_plain(size_t size) __asm__("_Znwm");
EXPORTED void *new_array(size_t size) __asm__("_Znam");
EXPORTED void *new_aligned(size_t size, size_t alignment) __asm__("_ZnwmSt11align_val_t");
EXPORTED void *new_aligned_array(size_t size, size_t alignment) __asm__("_ZnamSt11align_val_t");
EXPORTED void delete_plain(void *block) __asm__("_ZdlPv");
EXPORTED void delete_array(void *block) __asm__("_ZdaPv");
EXPORTED void delete_sized(void *block, size_t size) __asm__("_ZdlPvm");
EXPORTED void delete_sized_array(void *block, size_t size) __asm__("_ZdaPvm");
EXPORTED void delete_aligned(void *block, size_t alignment) __asm__("_ZdlPvSt11align_val_t");
EXPORTED void delete_aligned_array(void *block, size_t alignment) __asm__("_ZdaPvSt11align_val_t");

// The C++ library's own operator tries again, calls the new-handler and throws.
static NOINLINE void *ask_cxx_library(const char *name, size_t size, size_t alignment) {
    static const char *const libraries[] = {"libstdc++.so.6", "libc++abi.so.1"};
    void *(*theirs)(size_t, size_t);
    *(void **)&theirs = dlsym(RTLD_NEXT, name);
    for (size_t i = 0; i < COUNT_OF(libraries) && !theirs; i++) {
        void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
        *(void **)&theirs = library ? dlsym(library, name) : NULL;
    }
    CHECK(theirs && "operator new failed, and there is no C++ library to throw");
    return theirs(size, alignment);
}

static NOINLINE void *new_through_malloc(size_t size) {
    void *block = malloc(size);
    return LIKELY(block) ? block : ask_cxx_library("_Znwm", size, 0);
}

void *new_plain(size_t size) {
    void *block;
    return slab_try_allocate(&process_pool, operator_heap, &block, size) ? block
                                                                         : new_through_malloc(size);
}

void *new_aligned(size_t size, size_t alignment) {
    void *block = aligned_alloc(alignment, size);
    return LIKELY(block) ? block : ask_cxx_library("_ZnwmSt11align_val_t", size, alignment);
}

void *new_array(size_t size) {
    void *block;
    return slab_try_allocate(&process_pool, operator_heap, &block, size) ? block : new_plain(size);
}

void *new_aligned_array(size_t size, size_t alignment) {
    return new_aligned(size, alignment);
}

void delete_plain(void *block) {
    if (!slab_try_free(&process_pool, operator_heap, block))
        free(block);
}

void delete_array(void *block) {
    if (!slab_try_free(&process_pool, operator_heap, block))
        delete_plain(block);
}

void delete_sized(void *block, size_t size) {
    (void)size;
    if (!slab_try_free(&process_pool, operator_heap, block))
        delete_plain(block);
}

void delete_sized_array(void *block, size_t size) {
    (void)size;
    if (!slab_try_free(&process_pool, operator_heap, block))
        delete_array(block);
}

void delete_aligned(void *block, size_t alignment) {
    (void)alignment;
    free(block);
}

void delete_aligned_array(void *block, size_t alignment) {
    delete_aligned(block, alignment);
}

// The linker puts these on either side of this library's code.
extern INTERNAL const char library_start[] __asm__("__ehdr_start"), after_code[] __asm__(
                                                                        "_DYNAMIC");

bool operators_are_direct(void) {
    // Volatile, or the compiler would take them for the definitions above.
    const volatile uintptr_t in_use[] = {(uintptr_t)malloc,       (uintptr_t)free,
                                         (uintptr_t)new_plain,    (uintptr_t)new_array,
                                         (uintptr_t)delete_plain, (uintptr_t)delete_array};
    for (size_t i = 0; i < COUNT_OF(in_use); i++)
        if (in_use[i] < (uintptr_t)library_start || in_use[i] >= (uintptr_t)after_code)
            return false;
    return true;
}
