#include "lc/builder.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/pages.h"

enum { FIRST_CAPACITY = 4 };

const allocator system_allocator = {malloc, free, calloc, realloc, aligned_alloc};

static void *note_failure(builder *work, void *block) {
    work->failed |= !block;
    return block;
}

void *builder_allocate(builder *work, size_t bytes) {
    work->allocations++;
    work->allocated_bytes += bytes;
    return note_failure(work, work->memory->malloc(bytes));
}

void *builder_resize(builder *work, void *block, size_t bytes) {
    work->allocations++;
    work->allocated_bytes += bytes;
    return note_failure(work, work->memory->realloc(block, bytes));
}

// `array` points to a pointer of any type.
static bool grow(builder *work, void *array, size_t bytes) {
    void *block;
    memcpy(&block, array, sizeof block);
    if (work->failed || !(block = note_failure(work, work->memory->realloc(block, bytes))))
        return false;
    memcpy(array, &block, sizeof block);
    return true;
}

// Without huge pages, faults on the outputs are half of a fast container's time.
static bool grow_scalars(builder *work, scalar **array, size_t used, size_t capacity) {
    size_t bytes = capacity * sizeof **array;
    if (!work->huge_pages || work->failed || bytes < HUGE_PAGE_BYTES / 2)
        return grow(work, array, bytes);
    // From this size on alignment does not matter, and realloc moves pages instead of copying.
    const size_t large = (size_t)16 * HUGE_PAGE_BYTES, used_bytes = used * sizeof **array;
    bytes = align_up(bytes, HUGE_PAGE_BYTES);
    bool moves = used_bytes >= large;
    const allocator *memory = work->memory;
    scalar *larger =
        note_failure(work, moves            ? memory->realloc(*array, bytes)
                           : bytes >= large ? memory->malloc(bytes)
                                            : memory->memalign(HUGE_PAGE_BYTES, bytes));
    if (!larger)
        return false;
    // With its header, since a mapping that is only partly advised cannot be moved.
    size_t lead = (uintptr_t)larger % page_size();
    pages_prefer_huge((char *)larger - lead, lead + bytes);
    if (!moves && used > 0)
        memcpy(larger, *array, used_bytes);
    if (!moves)
        memory->free(*array);
    *array = larger;
    return true;
}

static bool reserve_variables(builder *work, size_t capacity) {
    capacity = max_size(capacity, FIRST_CAPACITY);
    work->failed |= capacity > UINT32_MAX;
    size_t old_words = divide_up(work->variable_capacity, 64), words = divide_up(capacity, 64);
    if (!grow_scalars(work, &work->out.assignment, work->out.variables, capacity) ||
        (work->hinted && !grow(work, &work->hints, capacity * sizeof(variable_hint))))
        return false;
    for (row_side side = SIDE_A; side < SIDE_C; side++) {
        if (!grow(work, &work->out.density[side], words * sizeof(uint64_t)))
            return false;
        memset(work->out.density[side] + old_words, 0, (words - old_words) * sizeof(uint64_t));
    }
    work->variable_capacity = capacity;
    return true;
}

static bool reserve_rows(builder *work, size_t capacity) {
    capacity = max_size(capacity, FIRST_CAPACITY);
    for (row_side side = SIDE_A; side < SIDES; side++)
        if (!grow_scalars(work, &work->out.sides[side], work->out.rows, capacity))
            return false;
    work->row_capacity = capacity;
    return true;
}

// Room that is never touched costs nothing, so long strides are cheap. They end at the sizes at
// which realloc moves pages instead of copying them.
static size_t next_capacity(const builder *work, size_t capacity) {
    enum { STRIDES_UP_TO = 1 << 22 };
    return max_size(2 * capacity, min_size(capacity * work->growth, STRIDES_UP_TO));
}

bool builder_grow_variables(builder *work) {
    return reserve_variables(work, next_capacity(work, work->out.variables));
}

bool builder_grow_rows(builder *work) {
    return reserve_rows(work, next_capacity(work, work->out.rows));
}

void builder_open(builder *work, const scalar_field *field, size_t inputs, bool hinted,
                  const builder_options *options) {
    *work = (builder){.out = {.inputs = inputs},
                      .bits = {{{0}}, field->one},
                      .field = *field,
                      .hinted = hinted,
                      .huge_pages = !options->small_pages,
                      .growth = options->growth ? options->growth : GROWTH_MAX,
                      .memory = options->memory,
                      .histogram = options->histogram};
    if (!reserve_variables(work, options->variables) || !reserve_rows(work, options->rows))
        return;
    builder_add_variable(work, &field->one);
    if (hinted)
        work->hints[VARIABLE_ONE] = (variable_hint){.value = 1, .wanted = 1 << SIDE_B};
}

void builder_close(builder *work) {
    work->memory->free(work->hints);
}

void synthesis_free(synthesis *made, const allocator *memory) {
    void *arrays[] = {made->sides[SIDE_C],   made->sides[SIDE_B],   made->sides[SIDE_A],
                      made->density[SIDE_B], made->density[SIDE_A], made->assignment};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        memory->free(arrays[i]);
    *made = (synthesis){0};
}

void histogram_count(list_histogram *histogram, size_t length, bool spilled) {
    if (length == 0)
        return;
    histogram->lists++;
    histogram->spilled += spilled;
    histogram->by_length[min_size(bit_length(length - 1), HISTOGRAM_BINS - 1)]++;
}
