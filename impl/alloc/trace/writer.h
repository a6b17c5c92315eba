// Writes one process's calls. Chunks are mapped from their file, so nothing is lost to _exit, exec
// or a crash. The caller holds one lock over all of this; it never calls malloc.
#pragma once

#include "alloc/trace/format.h"

// `block` is the result, and `old` what was given to free or realloc. Blocks from before the
// recording began are not known, and their frees are left out.
void writer_note(unsigned lane, record_kind kind, void *block, void *old, size_t size,
                 size_t alignment);

// In the child of a fork: starts a recording of its own. If the parent's was `torn`, caught in the
// middle of a call, its pointers are not to be trusted and its memory is left mapped.
void writer_restart(bool torn);
