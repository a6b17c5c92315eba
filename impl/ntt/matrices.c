#include "ntt/matrices.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "field/scalar_math.h"

enum { POOL_CAPACITY_MIN = 16 };

void matrices_lay_out(matrices *rows, memory_block *memory) {
    const matrices_size *size = &rows->size;
    for (row_side side = SIDE_A; side < (size->terms[SIDE_C] > 0 ? SIDES : SIDE_C); side++) {
        rows->of[side].starts = memory_take(memory, size->rows + 1, sizeof(uint32_t));
        rows->of[side].terms = memory_take(memory, size->terms[side], sizeof(matrix_term));
    }
}

size_t matrices_bytes(const matrices_size *size) {
    memory_block memory = {0};
    matrices_lay_out(&(matrices){*size}, &memory);
    return memory.used + size->coefficients * sizeof(scalar);
}

status matrices_open(matrices *rows, const matrices_size *size, reason *why) {
    matrices opened = {*size};
    matrices_lay_out(&opened, &opened.memory);
    if (memory_open(&opened.memory, "the constraint system", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    matrices_lay_out(&opened, &opened.memory);
    *rows = opened;
    return STATUS_OK;
}

void matrices_close(matrices *rows) {
    free(rows->coefficients);
    memory_close(rows->memory);
    *rows = (matrices){0};
}

// The value's own slot, or the empty one where it belongs.
static uint32_t *slot_of(const coefficient_pool *pool, const scalar *value) {
    uint64_t hash = 0;
    for (size_t i = 0; i < SCALAR_LIMBS; i++) {
        hash = (hash ^ value->limbs[i]) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    }
    for (;; hash++) {
        uint32_t *slot = &pool->slots[hash & (2 * pool->capacity - 1)];
        if (*slot == 0 || scalar_equal(&pool->values[*slot - 1], value))
            return slot;
    }
}

static bool grow(coefficient_pool *pool) {
    size_t capacity = max_size(2 * pool->capacity, POOL_CAPACITY_MIN);
    scalar *values;
    if (pool->failed || capacity > UINT32_MAX ||
        memory_allocate((void **)&values, capacity * (sizeof(scalar) + 2 * sizeof(uint32_t)), "",
                        &(reason){""}) != STATUS_OK)
        return false;
    coefficient_pool grown = {values, (uint32_t *)(values + capacity), pool->count, capacity};
    for (uint32_t i = 0; i < pool->count; i++) {
        values[i] = pool->values[i];
        *slot_of(&grown, &values[i]) = i + 1;
    }
    free(pool->values);
    *pool = grown;
    return true;
}

uint32_t pool_place(coefficient_pool *pool, const scalar *value) {
    if (pool->count == pool->capacity && !grow(pool)) {
        pool->failed = true;
        return 0;
    }
    uint32_t *slot = slot_of(pool, value);
    if (*slot == 0) {
        pool->values[pool->count++] = *value;
        *slot = (uint32_t)pool->count;
    }
    return *slot - 1;
}

status pool_hand_over(coefficient_pool *pool, matrices *rows, reason *why) {
    coefficient_pool ended = *pool;
    *pool = (coefficient_pool){0};
    if (ended.failed) {
        free(ended.values);
        return FAIL(why, STATUS_NO_MEMORY, "no memory for more than %zu distinct coefficients",
                    ended.count);
    }
    rows->coefficients = ended.values;
    rows->size.coefficients = ended.count;
    return STATUS_OK;
}
