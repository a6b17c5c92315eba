// What the addresses in a program or library stand for, from its symbols and debug information.
#pragma once

#include <elfutils/libdwfl.h>

#include "os/text.h"

// An ELF file, at the addresses that it was linked for.
typedef struct symbol_file symbol_file;

typedef struct {
    const char *symbol; // perhaps mangled, or NULL
    const char *file;
    int line, first_line; // the second is where the function is declared
} source_frame;

enum { INLINED_MAX = 64 };

// A file that cannot be read has no module, and nothing is found in it. Text that comes from a file
// lasts until it is closed.
symbol_file *symbols_open(const char *path);
void symbols_close(symbol_file *file);
Dwfl_Module *symbols_module(const symbol_file *file);

// The function at the address, and then each that it is inlined in. Gives how many, which is 0
// without debug information.
size_t symbols_frames(source_frame frames[INLINED_MAX], symbol_file *file, Dwarf_Addr address);
// From the symbol table, or NULL.
const char *symbols_at(symbol_file *file, Dwarf_Addr address);

// Of C++ or Rust, with its parameters; any other name stays as it is. NULL is "?".
const char *symbols_demangle(const char *symbol);
// The name that a function keeps from build to build: demangled, with no parameters, hash, version
// or suffix of a compiler's copy.
const char *symbols_stable_name(const char *symbol);
