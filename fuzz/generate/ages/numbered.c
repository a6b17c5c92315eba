#include "generate/ages/numbered.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "engine/target.h"

numbered_block numbered_take(void *start, size_t size, uint32_t number, bool may_fail) {
    const numbered_block fresh = {start, (uint32_t)max_size(size / 4, 1), number};
    reason excuse;
    if (!start &&
        (may_fail || memory_refusing_limit() || memory_check(size, "it", &excuse) != STATUS_OK))
        return (numbered_block){0};
    if (!start || (uintptr_t)start % (size >= 16 ? 16 : 4) != 0)
        fault("a call for %zu bytes gave %p, as block %u of the many", size, start, number);
    fresh.start[0] = fresh.start[fresh.words - 1] = ~number;
    return fresh;
}

void numbered_check(const numbered_block *block) {
    if (block->start &&
        (block->start[0] != ~block->number || block->start[block->words - 1] != ~block->number))
        fault("block %u of the many, at %p, was overwritten or given out twice", block->number,
              (void *)block->start);
}

void numbered_free(numbered_block *block) {
    numbered_check(block);
    if (block->start)
        free(block->start);
    block->start = NULL;
}
