// The entry points that an allocator need not have: C++'s operators, and C23's sized frees.
#pragma once

#include <stddef.h>

typedef enum {
    NEW_PLAIN,
    NEW_ARRAY,
    NEW_NOTHROW,
    NEW_ARRAY_NOTHROW,
    NEW_ALIGNED,
    NEW_ALIGNED_ARRAY,
    NEW_ALIGNED_NOTHROW,
    NEW_ALIGNED_ARRAY_NOTHROW,
    NEW_FORMS,
    DELETE_PLAIN = NEW_FORMS,
    DELETE_ARRAY,
    DELETE_ALIGNED,
    DELETE_ALIGNED_ARRAY,
    DELETE_NOTHROW,
    DELETE_ARRAY_NOTHROW,
    DELETE_ALIGNED_NOTHROW,
    DELETE_ALIGNED_ARRAY_NOTHROW,
    DELETE_SIZED,
    DELETE_SIZED_ARRAY,
    DELETE_SIZED_ALIGNED,
    DELETE_SIZED_ALIGNED_ARRAY,
    FREE_SIZED,
    FREE_ALIGNED_SIZED,
    EXTENSIONS,
} extension_id;

typedef struct {
    const char *name, *symbol;
    const char *arguments; // a letter each: pointer, size, alignment, or the tag std::nothrow
    void *address;         // NULL if the process has none
} extension;

extern extension extensions[EXTENSIONS];

// Fills in the addresses. The loader may call malloc for a symbol that is missing.
void extensions_find(void);
// What a `new` gives. For the others the result means nothing.
void *extension_call(const extension *entry, void *block, size_t size, size_t alignment);
