// MemorySanitizer does not see what GMP, Jansson and libcrypto write, so all the memory that they
// allocate, and what a few of their calls give, counts as initialised.
#include <gmp.h>
#include <jansson.h>
#include <openssl/sha.h>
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

int __real_EVP_EncodeBlock(unsigned char *text, const unsigned char *bytes, int size);

int __wrap_EVP_EncodeBlock(unsigned char *text, const unsigned char *bytes, int size) {
    __msan_check_mem_is_initialized(bytes, (size_t)size);
    const int length = __real_EVP_EncodeBlock(text, bytes, size);
    __msan_unpoison(text, (size_t)length + 1);
    return length;
}

int __real_SHA256_Final(unsigned char *digest, SHA256_CTX *state);

int __wrap_SHA256_Final(unsigned char *digest, SHA256_CTX *state) {
    __msan_unpoison(digest, SHA256_DIGEST_LENGTH);
    return __real_SHA256_Final(digest, state);
}

int __real_getentropy(void *bytes, size_t size);

// Older runtimes do not know that this call writes.
int __wrap_getentropy(void *bytes, size_t size) {
    __msan_unpoison(bytes, size);
    return __real_getentropy(bytes, size);
}

// NOLINTEND(*-reserved-*)
