#include "groth16/setup.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/threads.h"
#include "field/scalar_math.h"
#include "msm/multiples.h"

enum { SHARE = 1 << 12, SECTION_HEAD_BYTES = 12 };

trapdoor trapdoor_of(const scalar_field *field, uint64_t seed) {
    rng generator = rng_stream(seed, 0);
    trapdoor secret;
    scalar *parts[] = {&secret.tau, &secret.alpha, &secret.beta, &secret.gamma, &secret.delta};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        *parts[i] = scalar_draw(field, &generator);
    return secret;
}

// Each input gets a row of its own, so that the inputs' polynomials are independent.
key_shape setup_shape(const cpu_curve *curve, const circuit *system) {
    const given_rows *rows = &system->rows;
    key_shape shape = {curve, system->variables, system->inputs, system->inputs,
                       bit_length(rows->rows + system->inputs - 1)};
    for (size_t row = 0; row < rows->rows; row++)
        shape.terms += rows->starts[SIDES * row + SIDE_C] - rows->starts[SIDES * row];
    return shape;
}

// The file's own head is as long as a section's.
static size_t section_offset(const key_shape *shape, unsigned id) {
    size_t offset = SECTION_HEAD_BYTES;
    for (unsigned before = ZKEY_PROTOCOL; before < id; before++)
        offset += SECTION_HEAD_BYTES + zkey_section_bytes(shape, before);
    return offset;
}

size_t setup_file_bytes(const key_shape *shape) {
    return section_offset(shape, ZKEY_CEREMONY + 1);
}

typedef struct {
    memory_block memory;
    char *file;
    const key_shape *shape;
    const circuit *system;
    const trapdoor *secret;
    const scalar_field *field;
    scalar *basis;              // Lagrange polynomials at tau
    scalar *columns[SIDES];     // each wire's polynomials at tau
    scalar first, step, factor; // of the basis that is being computed
} setup;

static void lay_out(setup *work) {
    work->basis = memory_take(&work->memory, (size_t)1 << work->shape->log_n, sizeof(scalar));
    for (row_side side = SIDE_A; side < SIDES; side++)
        work->columns[side] = memory_take(&work->memory, work->shape->variables, sizeof(scalar));
}

// factor / (first step^i - 1), with one inversion for the range.
static void basis_range(void *opaque, size_t first, size_t end) {
    const setup *work = opaque;
    const scalar_field *field = work->field;
    scalar below[SHARE], product = field->one;
    scalar point = scalar_pow(field, &work->step, &(const scalar){{first}});
    scalar_mul(field, &point, &point, &work->first);
    for (size_t i = first; i < end; i++) {
        scalar_sub(field, &below[i - first], &point, &field->one);
        work->basis[i] = product;
        scalar_mul(field, &product, &product, &below[i - first]);
        scalar_mul(field, &point, &point, &work->step);
    }
    product = scalar_inverse(field, &product);
    scalar_mul(field, &product, &product, &work->factor);
    for (size_t i = end; i-- > first;) {
        scalar_mul(field, &work->basis[i], &work->basis[i], &product);
        scalar_mul(field, &product, &product, &below[i - first]);
    }
}

// The Lagrange polynomial of x among N roots of unity is (tau^N - 1) / N / (tau / x - 1) at tau.
// H has those of the odd points among 2n, over delta.
static void fill_basis(setup *work, bool for_h) {
    const scalar_field *field = work->field;
    unsigned log_n = work->shape->log_n, log_size = log_n + for_h;
    scalar scale = ntt_scale(field, log_size);
    work->factor =
        scalar_pow(field, &work->secret->tau, &(const scalar){{UINT64_C(1) << log_size}});
    scalar_sub(field, &work->factor, &work->factor, &field->one);
    scalar_mul(field, &work->factor, &work->factor, &scale);
    work->first = work->secret->tau;
    work->step = ntt_root(field, log_n, true);
    if (for_h) {
        scalar unshift = ntt_root(field, log_size, true);
        scalar over_delta = scalar_inverse(field, &work->secret->delta);
        scalar_mul(field, &work->first, &work->first, &unshift);
        scalar_mul(field, &work->factor, &work->factor, &over_delta);
    }
    threads_share(threads_available(), basis_range, work, (size_t)1 << log_n, SHARE);
}

static void fill_column(const setup *work, row_side side) {
    const given_rows *rows = &work->system->rows;
    scalar *column = work->columns[side], term;
    for (size_t input = 0; input < work->shape->inputs && side == SIDE_A; input++)
        column[input] = work->basis[rows->rows + input];
    for (size_t row = 0; row < rows->rows; row++) {
        for (size_t i = rows->starts[SIDES * row + side]; i < rows->starts[SIDES * row + side + 1];
             i++) {
            scalar_mul(work->field, &term, &rows->coefficients[i], &work->basis[row]);
            scalar_add(work->field, &column[rows->variables[i]], &column[rows->variables[i]],
                       &term);
        }
    }
}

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

static void write_terms(const setup *work) {
    const given_rows *rows = &work->system->rows;
    char *at = put_u32(begin_section(work, ZKEY_TERMS), work->shape->terms);
    for (size_t row = 0; row < rows->rows; row++)
        for (row_side side = SIDE_A; side < SIDE_C; side++)
            for (size_t i = rows->starts[SIDES * row + side];
                 i < rows->starts[SIDES * row + side + 1]; i++)
                at = put_term(at, work, side, row, rows->variables[i], &rows->coefficients[i]);
    for (size_t input = 0; input < work->shape->inputs; input++)
        at = put_term(at, work, SIDE_A, rows->rows + input, input, &work->field->one);
}

// A column for each side, and one more task for the section that copies the rows.
static void walk_rows(void *work, size_t task, size_t thread) {
    (void)thread;
    if (task < SIDES)
        fill_column(work, (row_side)task);
    else
        write_terms(work);
}

// C's column becomes (beta A + alpha B + C) over gamma for the inputs, and over delta for the rest.
static void mix_range(void *opaque, size_t first, size_t end) {
    const setup *work = opaque;
    const scalar_field *field = work->field;
    const scalar over[] = {scalar_inverse(field, &work->secret->gamma),
                           scalar_inverse(field, &work->secret->delta)};
    for (size_t wire = first; wire < end; wire++) {
        scalar *mixed = &work->columns[SIDE_C][wire], term;
        scalar_mul(field, &term, &work->columns[SIDE_A][wire], &work->secret->beta);
        scalar_add(field, mixed, mixed, &term);
        scalar_mul(field, &term, &work->columns[SIDE_B][wire], &work->secret->alpha);
        scalar_add(field, mixed, mixed, &term);
        scalar_mul(field, mixed, mixed, &over[wire >= work->shape->inputs]);
    }
}

static void write_header(const setup *work) {
    const key_shape *shape = work->shape;
    const trapdoor *secret = work->secret;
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
    const struct {
        const scalar *factor;
        group_id group;
    } order[] = {{&secret->alpha, GROUP_G1}, {&secret->beta, GROUP_G1},
                 {&secret->beta, GROUP_G2},  {&secret->gamma, GROUP_G2},
                 {&secret->delta, GROUP_G1}, {&secret->delta, GROUP_G2}};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        const group_math *group = &shape->curve->groups[order[i].group];
        any_point point;
        scalar plain;
        scalar_to_plain(work->field, &plain, order[i].factor);
        group->combine(&point, &group->generator, &plain, 1);
        at = put(at, &point, group->point_bytes);
    }
}

static status write_points(const setup *work, reason *why) {
    const scalar *factors[] = {
        [ZKEY_INPUT_BASES] = work->columns[SIDE_C],
        [ZKEY_A] = work->columns[SIDE_A],
        [ZKEY_B1] = work->columns[SIDE_B],
        [ZKEY_B2] = work->columns[SIDE_B],
        [ZKEY_C] = work->columns[SIDE_C] + work->shape->inputs,
        [ZKEY_H] = work->basis,
    };
    status outcome = STATUS_OK;
    for (unsigned id = 0; id < COUNT_OF(factors) && outcome == STATUS_OK; id++) {
        const group_math *group = &work->shape->curve->groups[id == ZKEY_B2 ? GROUP_G2 : GROUP_G1];
        if (factors[id])
            outcome =
                multiples_write(group, begin_section(work, id), factors[id],
                                zkey_section_bytes(work->shape, id) / group->point_bytes, why);
    }
    return outcome;
}

status setup_write(void *file, const key_shape *shape, const circuit *system,
                   const trapdoor *secret, reason *why) {
    setup work = {.file = file,
                  .shape = shape,
                  .system = system,
                  .secret = secret,
                  .field = &shape->curve->scalars};
    lay_out(&work);
    if (memory_open(&work.memory, "the setup", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    lay_out(&work);
    write_header(&work);
    fill_basis(&work, false);
    threads_run(threads_available(), walk_rows, &work, SIDES + 1);
    threads_share(threads_available(), mix_range, &work, shape->variables, SHARE);
    fill_basis(&work, true);
    status outcome = write_points(&work, why);
    memory_close(work.memory);
    return outcome;
}

status setup_file(cursor *file, const cpu_curve *curve, const char *name, const circuit *system,
                  const trapdoor *secret, reason *why) {
    key_shape shape = setup_shape(curve, system);
    void *bytes = NULL;
    status outcome = key_shape_validate(&shape, name, why);
    if (outcome == STATUS_OK)
        outcome = memory_allocate(&bytes, setup_file_bytes(&shape), "the key", why);
    if (outcome == STATUS_OK)
        outcome = setup_write(bytes, &shape, system, secret, why);
    if (outcome == STATUS_OK)
        *file = (cursor){bytes, setup_file_bytes(&shape)};
    else
        free(bytes);
    return outcome;
}
