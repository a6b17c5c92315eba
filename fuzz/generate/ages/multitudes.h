// More calls, blocks and threads than the ledger could follow. Each block only holds its own
// number. What is made here stays until it is released, so that ordinary calls are made among it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Each stops early if the input has used seconds of CPU time, or gigabytes of memory. A slow
// allocator or a small machine is no fault. This is asked before each piece of work, which might
// touch that many bytes.
bool multitude_has_room(size_t bytes);

// That many mallocs and frees, with `held` blocks live at once.
void multitude_churn(size_t count, size_t size, size_t held);
void multitude_hoard(size_t count, size_t size);
// Frees one in `stride` of the hoarded blocks.
void multitude_release(size_t stride);
// One after another. Each replaces the block that the last one made.
void multitude_pass_threads(size_t count, size_t size);
// Each makes a block, and then stays alive.
void multitude_gather_threads(size_t count, size_t size);
// Each frees the block of the one before it, and exits.
void multitude_dismiss_threads(void);
