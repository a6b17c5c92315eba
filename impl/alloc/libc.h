// glibc's functions under their second names, for libraries that stand in front of its allocator.
#pragma once

#include <stddef.h>

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *block, size_t size) __asm__("__libc_realloc");
void *libc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void libc_free(void *block) __asm__("__libc_free");

// pthread_atfork's handlers are dropped when their library's destructors run, though the program
// may still fork. With a NULL `library` these stay, so the library must never be unloaded.
int libc_register_atfork(void prepare(void), void parent(void), void child(void),
                         void *library) __asm__("__register_atfork");
