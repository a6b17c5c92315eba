// The code that sampled processes have mapped: what an address is called, and who called it.
#pragma once

#include "probe/profile/sampler.h"

typedef struct {
    uint64_t start, size, offset;
    struct code_file *file;
} code_mapping;

typedef struct {
    // The innermost there that is not inlined from a compiler's or the system's library.
    const char *function;
    const char *line;   // in that function, as `lines_key` has it, or NULL
    const char *frames; // all the functions there, the outermost first, with ; between them
    bool is_own;        // it has a name, and is not from one of those libraries
} code_place;

// The files that have been met, which the caller releases.
GHashTable *code_files_new(void);
// `is_program` for the first that a process maps.
struct code_file *code_file_at(GHashTable *files, const char *path, bool is_program);

// `mappings` are those of one process, the latest last.
const code_place *code_place_at(const GArray *mappings, uint64_t address);
// The sample's frames and its callers'. They begin with PROFILE_NO_CALLERS unless they reach the
// start of the thread. `caller` gets the nearest of them that is the program's own and is not
// `function`, or NULL.
GString *code_unwind(const GArray *mappings, const stack_record *stack, const char *function,
                     const char **caller);
