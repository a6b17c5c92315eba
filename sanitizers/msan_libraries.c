// MemorySanitizer does not see what GMP and Jansson write, so all the memory that they
// allocate counts as initialised.
#include <gmp.h>
#include <jansson.h>
#include <sanitizer/msan_interface.h>
#include <stdlib.h>

static void *resize(void *block, size_t size) {
    block = realloc(block, size);
    if (block)
        __msan_unpoison(block, size);
    return block;
}

static void *allocate(size_t size) {
    return resize(NULL, size);
}

static void *resize_for_gmp(void *block, size_t old_size, size_t size) {
    return (void)old_size, resize(block, size);
}

__attribute__((constructor(101))) static void replace_allocators(void) {
    mp_set_memory_functions(allocate, resize_for_gmp, NULL);
    json_set_alloc_funcs(allocate, free);
}

// NOLINTBEGIN(*-reserved-*): the linker's names

char *__real___gmpz_get_str(char *text, int base, mpz_srcptr value);

// GMP copies the digits from its own stack.
char *__wrap___gmpz_get_str(char *text, int base, mpz_srcptr value) {
    text = __real___gmpz_get_str(text, base, value);
    __msan_unpoison_string(text);
    return text;
}

// NOLINTEND(*-reserved-*)
