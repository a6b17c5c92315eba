#include "groth16/keygen/setup.h"

#include <stdlib.h>

#include "field/scalar_math.h"

enum { SECTION_HEAD_BYTES = 12 };

// The file's own head is as long as a section's.
static size_t section_offset(const key_shape *shape, unsigned id) {
    size_t offset = SECTION_HEAD_BYTES;
    for (unsigned before = ZKEY_PROTOCOL; before < id; before++)
        offset += SECTION_HEAD_BYTES + zkey_section_bytes(shape, before);
    return offset;
}

typedef struct {
    char *file;
    const key_shape *shape;
    const scalar_field *field;
} setup;

static char *put(char *at, const void *bytes, size_t size) {
    return (char *)memcpy(at, bytes, size) + size;
}

static char *put_u32(char *at, size_t number) {
    return put(at, &(uint32_t){(uint32_t)number}, sizeof(uint32_t));
}

// Writes the section's head, and gives its body.
static char *begin_section(const setup *work, unsigned id) {
    char *at = put_u32(work->file + section_offset(work->shape, id), id);
    return put(at, &(uint64_t){zkey_section_bytes(work->shape, id)}, sizeof(uint64_t));
}

static char *put_term(char *at, const setup *work, row_side side, size_t row, size_t wire,
                      const scalar *coefficient) {
    scalar twice;
    scalar_from_plain(work->field, &twice, coefficient);
    return put(put_u32(put_u32(put_u32(at, side), row), wire), &twice, sizeof twice);
}

static void write_terms(const setup *work, const matrices *rows) {
    char *at = put_u32(begin_section(work, ZKEY_TERMS), work->shape->terms);
    for (size_t row = 0; row < rows->size.rows; row++) {
        for (row_side side = SIDE_A; side < SIDE_C; side++) {
            const matrix *from = &rows->of[side];
            for (size_t i = from->starts[row]; i < from->starts[row + 1]; i++)
                at = put_term(at, work, side, row, from->terms[i].wire,
                              &rows->coefficients[from->terms[i].coefficient]);
        }
    }
}

static void write_header(const setup *work, const trapdoor *secret) {
    const key_shape *shape = work->shape;
    put_u32(put_u32(put(work->file, "zkey", 4), 1), ZKEY_CEREMONY);
    put_u32(begin_section(work, ZKEY_PROTOCOL), ZKEY_GROTH16);
    _Static_assert(sizeof ZKEY_UNSAFE_MARK == ZKEY_HASH_BYTES, "the mark fills the hash");
    put_u32(put(begin_section(work, ZKEY_CEREMONY), ZKEY_UNSAFE_MARK, ZKEY_HASH_BYTES), 0);

    size_t base_bytes = base_limbs(shape->curve) * sizeof(uint64_t);
    char *at = begin_section(work, ZKEY_HEADER);
    at = put(put_u32(at, base_bytes), shape->curve->base_modulus, base_bytes);
    at = put(put_u32(at, sizeof(scalar)), &work->field->modulus, sizeof(scalar));
    at = put_u32(put_u32(put_u32(at, shape->variables), shape->inputs - 1),
                 (size_t)1 << shape->log_n);
    proving_key key = {{shape->curve}};
    trapdoor_write_points(&key, secret);
    size_t g1 = 2 * base_bytes, g2 = 2 * g1;
    at = put(put(at, &key.verifier.alpha1, g1), &key.beta1, g1);
    at = put(put(at, &key.verifier.beta2, g2), &key.verifier.gamma2, g2);
    put(put(at, &key.delta1, g1), &key.verifier.delta2, g2);
}

static status write_points(const setup *work, const key_exponents *exponents, reason *why) {
    const scalar *factors[] = {
        [ZKEY_INPUT_BASES] = exponents->columns[SIDE_C],
        [ZKEY_A] = exponents->columns[SIDE_A],
        [ZKEY_B1] = exponents->columns[SIDE_B],
        [ZKEY_B2] = exponents->columns[SIDE_B],
        [ZKEY_C] = exponents->columns[SIDE_C] + work->shape->inputs,
        [ZKEY_H] = exponents->h,
    };
    status outcome = STATUS_OK;
    for (unsigned id = 0; id < COUNT_OF(factors) && outcome == STATUS_OK; id++) {
        const group_math *group = &work->shape->curve->groups[id == ZKEY_B2 ? GROUP_G2 : GROUP_G1];
        if (!factors[id])
            continue;
        size_t count = zkey_section_bytes(work->shape, id) / group->point_bytes;
        outcome = multiples_write(group, begin_section(work, id),
                                  &(factor_list){factors[id], NULL, count}, why);
    }
    return outcome;
}

status setup_file(cursor *file, const cpu_curve *curve, const char *name, const circuit *given,
                  const trapdoor *secret, reason *why) {
    const given_rows *rows = &given->rows;
    key_shape shape = {curve, given->variables, given->inputs, given->inputs,
                       domain_log(rows->rows + given->inputs)};
    for (size_t row = 0; row < rows->rows; row++)
        shape.terms += rows->starts[SIDES * row + SIDE_C] - rows->starts[SIDES * row];
    if (key_shape_validate(&shape, name, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    size_t bytes = section_offset(&shape, ZKEY_CEREMONY + 1);
    setup work = {NULL, &shape, &curve->scalars};
    constraint_system system = {0};
    key_exponents exponents = {0};
    status outcome = system_of_rows(&system, curve, given, why);
    // Together, since memory that is allocated but not yet touched still counts as free.
    if (outcome == STATUS_OK)
        outcome =
            memory_check(bytes + exponents_bytes(shape.variables, shape.log_n), "the key", why);
    if (outcome == STATUS_OK)
        outcome = memory_allocate((void **)&work.file, bytes, "the key", why);
    if (outcome == STATUS_OK)
        outcome = exponents_open(&exponents, &system, secret, why);
    if (outcome == STATUS_OK) {
        write_header(&work, secret);
        write_terms(&work, &system.rows);
        outcome = write_points(&work, &exponents, why);
    }
    memory_close(exponents.memory);
    matrices_close(&system.rows);
    if (outcome == STATUS_OK)
        *file = (cursor){(const uint8_t *)work.file, bytes};
    else
        free(work.file);
    return outcome;
}
