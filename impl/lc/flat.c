#include "lc/flat.h"

#include <string.h>

#include "base/numbers.h"
#include "base/rng.h"

enum { TABLE_FIRST = 1024, TABLE_MAX_COUNT = 1 << 30, SLOTS_AN_ENTRY = 2 };

// Gives the array with room for one more element, or NULL.
static void *with_room(builder *work, void *array, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity)
        return array;
    size_t larger = max_size(2 * count, 1024);
    array = builder_resize(work, array, larger * size);
    if (array)
        *capacity = larger;
    return array;
}

static uint32_t *slot_for(const flat_rows *rows, const scalar *value) {
    size_t mask = SLOTS_AN_ENTRY * rows->table_capacity - 1, at = 0;
    for (int i = 0; i < SCALAR_LIMBS; i++)
        at = rng_mix(at + value->limbs[i]);
    while (rows->slots[at & mask] && !scalar_equal(&rows->table[rows->slots[at & mask] - 1], value))
        at++;
    return &rows->slots[at & mask];
}

static bool grow_table(flat_rows *rows, builder *work) {
    size_t capacity = max_size(2 * rows->table_capacity, TABLE_FIRST);
    work->failed |= capacity > TABLE_MAX_COUNT;
    scalar *table =
        work->failed ? NULL : builder_resize(work, rows->table, capacity * sizeof *table);
    rows->table = table ? table : rows->table;
    int32_t *codes = table ? builder_resize(work, rows->codes, capacity * sizeof *codes) : NULL;
    rows->codes = codes ? codes : rows->codes;
    uint32_t *slots =
        codes ? builder_resize(work, rows->slots, SLOTS_AN_ENTRY * capacity * sizeof *slots) : NULL;
    if (!slots)
        return false;
    rows->slots = memset(slots, 0, SLOTS_AN_ENTRY * capacity * sizeof *slots);
    rows->table_capacity = capacity;
    for (size_t i = 0; i < rows->table_count; i++)
        *slot_for(rows, &table[i]) = (uint32_t)i + 1;
    return true;
}

// A new value gets `code`, or if that is CODE_WIDE its place in the table.
static int32_t intern(flat_rows *rows, builder *work, const scalar *value, int32_t code) {
    if (rows->table_count == rows->table_capacity && !grow_table(rows, work))
        return 0;
    uint32_t *slot = slot_for(rows, value);
    if (!*slot) {
        rows->table[rows->table_count] = *value;
        rows->codes[rows->table_count] =
            code == CODE_WIDE ? (int32_t)(rows->table_count << 1 | CODE_WIDE) : code;
        *slot = (uint32_t)++rows->table_count;
    }
    return rows->codes[*slot - 1];
}

void flat_open(flat_rows *rows, builder *work) {
    cell_constants_init(&rows->constants, &work->field);
    rows->cells = with_room(work, NULL, 0, &rows->cell_capacity, sizeof *rows->cells);
    for (int32_t number = -SMALL_SUM_MAX; number <= SMALL_SUM_MAX; number++)
        intern(rows, work, &rows->constants.small[SMALL_SUM_MAX + number], number * CODE_ONE);
    for (int32_t shift = 0; shift <= SHIFT_MAX; shift++) {
        scalar negative;
        scalar_neg(&work->field, &negative, &rows->constants.powers[shift]);
        intern(rows, work, &rows->constants.powers[shift], CODE_ONE + shift * SHIFT_STEP);
        intern(rows, work, &negative, -CODE_ONE + shift * SHIFT_STEP);
    }
}

static void record_side(flat_rows *rows, builder *work, const lc_view *view) {
    size_t before = rows->cell_count;
    for (lc_part part = PART_INPUTS; part < PARTS; part++) {
        for (size_t i = 0; i < view->counts[part]; i++) {
            const term *next = &view->terms[part][i];
            int32_t code = intern(rows, work, &next->coefficient, CODE_WIDE);
            cell *cells =
                with_room(work, rows->cells, rows->cell_count, &rows->cell_capacity, sizeof *cells);
            if (!cells)
                return;
            rows->cells = cells;
            if (code != 0)
                cells[rows->cell_count++] = (cell){
                    (variable)(next->index + (part == PART_AUX ? work->out.inputs : 0)), code};
        }
    }
    uint32_t *lengths =
        with_room(work, rows->lengths, rows->length_count, &rows->length_capacity, sizeof *lengths);
    if (lengths) {
        rows->lengths = lengths;
        lengths[rows->length_count++] = (uint32_t)(rows->cell_count - before);
    }
}

void flat_record(flat_rows *rows, builder *work, const lc_view sides[SIDES]) {
    for (row_side side = SIDE_A; side < SIDES && !work->failed; side++)
        record_side(rows, work, &sides[side]);
}

void flat_close(flat_rows *rows, const allocator *memory) {
    void *arrays[] = {rows->cells, rows->lengths, rows->table, rows->codes, rows->slots};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        memory->free(arrays[i]);
}

scalar flat_coefficient(const flat_rows *rows, const scalar_field *field, int32_t code) {
    return code & CODE_WIDE ? rows->table[code >> 1]
                            : narrow_code_value(field, &rows->constants, code);
}

void flat_evaluate(const flat_rows *rows, builder *work) {
    size_t count = rows->length_count / SIDES;
    CHECK(count <= work->row_capacity);
    const variable_hint *hints = work->hints;
    const cell *cells = rows->cells;
    const uint32_t *length = rows->lengths;
    scalar *sides[SIDES] = {work->out.sides[SIDE_A], work->out.sides[SIDE_B],
                            work->out.sides[SIDE_C]};
    for (size_t row = 0; row < count; row++) {
        UNROLLED
        for (int side = 0; side < SIDES; side++) {
            const cell *end = cells + *length++;
            if (!cells_evaluate_small(hints, &rows->constants, &sides[side][row], cells, end))
                cells_evaluate_slowly(work, &rows->constants, &sides[side][row], cells, end,
                                      rows->table);
            cells = end;
        }
    }
    work->out.rows = count;
}
