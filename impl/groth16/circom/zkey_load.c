// Copies an opened key into memory, a section to each task.
#include <inttypes.h>

#include "base/threads.h"
#include "field/scalar_math.h"
#include "groth16/circom/zkey.h"

static const unsigned query_sections[QUERIES] = {
    [QUERY_H] = ZKEY_H,   [QUERY_B2] = ZKEY_B2, [QUERY_A] = ZKEY_A,
    [QUERY_B1] = ZKEY_B1, [QUERY_C] = ZKEY_C,
};

typedef struct {
    proving_key *key;
    const key_file *file;
    char *points[QUERIES], *bases;
    uint32_t *wires[QUERIES];
    key_parts parts;
} loader;

static void lay_out(loader *work, memory_block *memory, const key_shape *shape, key_parts parts) {
    work->bases = memory_take(memory, zkey_section_bytes(shape, ZKEY_INPUT_BASES), 1);
    for (query_id query = 0; query < QUERIES && parts >= KEY_POINTS; query++) {
        work->points[query] =
            memory_take(memory, zkey_section_bytes(shape, query_sections[query]), 1);
        if (query != QUERY_H)
            work->wires[query] = memory_take(memory, shape->variables, sizeof(uint32_t));
    }
}

size_t zkey_loaded_bytes(const key_shape *shape, key_parts parts) {
    memory_block memory = {0};
    lay_out(&(loader){0}, &memory, shape, parts);
    matrices_size rows = {(size_t)1 << shape->log_n, {shape->terms}};
    return memory.used + (parts == KEY_ROWS ? matrices_bytes(&rows) : 0);
}

static status copy_point(const key_file *file, unsigned section, void *point, cursor *from,
                         group_id group, reason *why) {
    const cpu_curve *curve = file->shape.curve;
    size_t bytes = curve->groups[group].point_bytes, limbs = base_limbs(curve);
    const uint64_t *copy = memcpy(point, cursor_take(from, bytes), bytes);
    for (size_t first = 0; first < bytes / sizeof *copy; first += limbs) {
        size_t top = limbs - 1;
        while (top > 0 && copy[first + top] == curve->base_modulus[top])
            top--;
        if (copy[first + top] >= curve->base_modulus[top])
            return FAIL(why, STATUS_BAD_INPUT,
                        "%s is damaged: a coordinate in section %u is not below the prime",
                        file->index.name, section);
    }
    return STATUS_OK;
}

static status load_header(const loader *work, reason *why) {
    const key_file *file = work->file;
    proving_key *key = work->key;
    verifying_key *verifier = &key->verifier;
    const struct {
        any_point *point;
        group_id group;
    } order[] = {{&verifier->alpha1, GROUP_G1}, {&key->beta1, GROUP_G1},
                 {&verifier->beta2, GROUP_G2},  {&verifier->gamma2, GROUP_G2},
                 {&key->delta1, GROUP_G1},      {&verifier->delta2, GROUP_G2}};
    status outcome = STATUS_OK;
    cursor from = file->header_points;
    for (size_t i = 0; i < COUNT_OF(order) && outcome == STATUS_OK; i++)
        outcome = copy_point(file, ZKEY_HEADER, order[i].point, &from, order[i].group, why);
    from = file->index.bodies[ZKEY_INPUT_BASES];
    for (char *point = work->bases; from.left > 0 && outcome == STATUS_OK;
         point += verifier->curve->groups[GROUP_G1].point_bytes)
        outcome = copy_point(file, ZKEY_INPUT_BASES, point, &from, GROUP_G1, why);
    from = file->index.bodies[ZKEY_CEREMONY];
    verifier->unsafe = from.left >= sizeof ZKEY_UNSAFE_MARK &&
                       memcmp(from.at, ZKEY_UNSAFE_MARK, sizeof ZKEY_UNSAFE_MARK) == 0;
    return outcome;
}

static status load_query(const loader *work, query_id query, reason *why) {
    const key_shape *shape = &work->file->shape;
    size_t bytes = shape->curve->groups[query_group(query)].point_bytes, count = 0;
    cursor from = work->file->index.bodies[query_sections[query]];
    for (size_t wire = query == QUERY_C ? shape->inputs : 0; from.left > 0; wire++) {
        char *point = work->points[query] + count * bytes;
        if (copy_point(work->file, query_sections[query], point, &from, query_group(query), why) !=
            STATUS_OK)
            return STATUS_BAD_INPUT;
        if (query == QUERY_H)
            count++;
        else if (!point_is_infinite(point, bytes))
            work->wires[query][count++] = (uint32_t)wire;
    }
    work->key->queries[query] = (key_query){work->points[query], work->wires[query], count};
    return STATUS_OK;
}

static zkey_term term_at(const key_file *file, size_t i) {
    zkey_term term;
    memcpy(&term, file->index.bodies[ZKEY_TERMS].at + sizeof(uint32_t) + i * sizeof term,
           sizeof term);
    return term;
}

static status count_terms(matrices_size *size, const key_file *file, reason *why) {
    size_t rows = size->rows = (size_t)1 << file->shape.log_n;
    for (size_t i = 0; i < file->shape.terms; i++) {
        zkey_term term = term_at(file, i);
        scalar coefficient;
        memcpy(&coefficient, term.coefficient, sizeof coefficient);
        if (term.side >= SIDE_C || term.row >= rows || term.wire >= file->shape.variables ||
            !scalar_is_reduced(&file->shape.curve->scalars, &coefficient))
            return FAIL(why, STATUS_BAD_INPUT,
                        "%s is damaged: coefficient %zu, for matrix %" PRIu32 ", row %" PRIu32
                        " and wire %" PRIu32 ", is out of range",
                        file->index.name, i, term.side, term.row, term.wire);
        size->terms[term.side]++;
    }
    return STATUS_OK;
}

// The terms may come in any order. Each row's start is first its end, and moves down as it fills.
static status load_rows(const loader *work, reason *why) {
    const key_shape *shape = &work->file->shape;
    matrices *rows = &work->key->rows;
    matrices_size size = {0};
    status outcome = count_terms(&size, work->file, why);
    if (outcome != STATUS_OK || (outcome = matrices_open(rows, &size, why)) != STATUS_OK)
        return outcome;
    for (size_t i = 0; i < shape->terms; i++) {
        zkey_term term = term_at(work->file, i);
        rows->of[term.side].starts[term.row]++;
    }
    for (row_side side = SIDE_A; side < SIDE_C; side++)
        for (size_t row = 0; row < size.rows; row++)
            rows->of[side].starts[row + 1] += rows->of[side].starts[row];
    coefficient_pool pool = {0};
    for (size_t i = shape->terms; i-- > 0;) {
        zkey_term term = term_at(work->file, i);
        scalar coefficient;
        memcpy(&coefficient, term.coefficient, sizeof coefficient);
        const matrix *side = &rows->of[term.side];
        side->terms[--side->starts[term.row]] =
            (matrix_term){term.wire, pool_place(&pool, &coefficient)};
    }
    outcome = pool_hand_over(&pool, rows, why);
    for (size_t i = 0; i < rows->size.coefficients; i++)
        scalar_to_plain(&shape->curve->scalars, &rows->coefficients[i], &rows->coefficients[i]);
    return outcome;
}

// The rows take longest, so they start first.
static status load_part(void *opaque, size_t task, reason *why) {
    const loader *work = opaque;
    if (task > 0)
        return load_query(work, (query_id)(task - 1), why);
    return work->parts == KEY_ROWS ? load_rows(work, why) : STATUS_OK;
}

status zkey_load(proving_key *key, const key_file *opened, key_parts parts, reason *why) {
    const key_shape *shape = &opened->shape;
    *key = (proving_key){.verifier = {.curve = shape->curve, .inputs = shape->inputs},
                         .variables = shape->variables,
                         .log_n = shape->log_n};
    loader work = {.key = key, .file = opened, .parts = parts};
    lay_out(&work, &key->memory, shape, parts);
    if (memory_open(&key->memory, opened->index.name, why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    lay_out(&work, &key->memory, shape, parts);
    key->verifier.bases = work.bases;
    status outcome = load_header(&work, why);
    if (outcome == STATUS_OK && parts >= KEY_POINTS)
        outcome = threads_try(threads_available(), load_part, &work, 1 + QUERIES, why);
    if (outcome != STATUS_OK)
        zkey_free(key);
    return outcome;
}

status zkey_read(proving_key *key, const char *name, cursor file, const cpu_curve *const *curves,
                 key_parts parts, reason *why) {
    key_file opened;
    status outcome = zkey_open(&opened, name, file, curves, why);
    return outcome == STATUS_OK ? zkey_load(key, &opened, parts, why) : outcome;
}

void zkey_free(proving_key *key) {
    matrices_close(&key->rows);
    memory_close(key->memory);
    *key = (proving_key){0};
}
