// What a program or library says of itself.
#pragma once

#include <libelf.h>

#include "os/text.h"

// NULL if it cannot be read, which libelf's functions take as a file with no sections.
Elf *elf_open(const char *path);

// Such as "gcc 12.2.0 -O2 -g", with the flags only if its debug information has them. NULL if it
// does not say, or is not ELF.
const char *elf_compiler(const char *path);
// Whether any of its code is aligned to a cache line, as -falign-functions=64 makes all of it.
bool elf_aligns_code(const char *path);
// Whether it has its own definition of that symbol, for the loader to bind calls to.
bool elf_exports(const char *path, const char *symbol);
// Whether it has yet to be linked.
bool elf_is_object(const char *path);
// The names of an object's sections of code, other than the common one. Gives whether they hold
// most of it, as they do after -ffunction-sections.
bool elf_function_sections(text_list *names, const char *path);
