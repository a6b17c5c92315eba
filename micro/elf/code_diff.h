// How the machine code of two builds differs, apart from where the linker put it.
#pragma once

#include "os/binary.h"
#include "os/text.h"

typedef struct {
    GList *functions; // the sorted names of those whose instructions differ, or that one lacks
    bool is_same;     // there are none, and the data, imports and exports are the same too
} code_diff;

// It lasts until the process exits. NULL unless both are x86-64 programs or libraries with a symbol
// for all of their code, and are still as they were when hashed. A doubt counts as a difference.
const code_diff *code_diff_of(const binary *a, const binary *b);
