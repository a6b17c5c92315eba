#include "groth16/circom/zkey.h"

#include <inttypes.h>

#include "base/numbers.h"

static const file_format zkey_format = {"zkey",
                                        2,
                                        {[ZKEY_PROTOCOL] = "the protocol",
                                         [ZKEY_HEADER] = "the header",
                                         [ZKEY_INPUT_BASES] = "the public values' points",
                                         [ZKEY_TERMS] = "the coefficients",
                                         [ZKEY_A] = "the A points",
                                         [ZKEY_B1] = "the B points in G1",
                                         [ZKEY_B2] = "the B points in G2",
                                         [ZKEY_C] = "the C points",
                                         [ZKEY_H] = "the H points",
                                         [ZKEY_CEREMONY] = "the contributions"}};

size_t zkey_section_bytes(const key_shape *shape, unsigned id) {
    size_t g1 = shape->curve->groups[GROUP_G1].point_bytes, g2 = 2 * g1, word = sizeof(uint32_t);
    const size_t bytes[] = {
        [ZKEY_PROTOCOL] = word,
        [ZKEY_HEADER] = 5 * word + g1 / 2 + sizeof(scalar) + 3 * (g1 + g2),
        [ZKEY_INPUT_BASES] = shape->inputs * g1,
        [ZKEY_TERMS] = word + shape->terms * sizeof(zkey_term),
        [ZKEY_A] = shape->variables * g1,
        [ZKEY_B1] = shape->variables * g1,
        [ZKEY_B2] = shape->variables * g2,
        [ZKEY_C] = (shape->variables - shape->inputs) * g1,
        [ZKEY_H] = g1 << shape->log_n,
        [ZKEY_CEREMONY] = ZKEY_HASH_BYTES + word,
    };
    return bytes[id];
}

static status check_protocol(const section_index *index, reason *why) {
    enum { PLONK = 2, FFLONK = 10 };
    cursor body;
    if (sections_get_sized(index, &body, ZKEY_PROTOCOL, sizeof(uint32_t), why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    uint32_t protocol = cursor_u32(&body);
    if (protocol == PLONK || protocol == FFLONK)
        return FAIL(why, STATUS_BAD_INPUT, "%s should be a Groth16 key, but it is for %s",
                    index->name, protocol == PLONK ? "PLONK" : "fflonk");
    if (protocol != ZKEY_GROTH16)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s should be a Groth16 key, but it is for protocol %" PRIu32, index->name,
                    protocol);
    return STATUS_OK;
}

static status read_curve(key_shape *shape, const section_index *index, cursor *header,
                         const cpu_curve *const *curves, reason *why) {
    known_fields known = known_fields_of(curves);
    size_t base_bytes = cursor_u32(header), which;
    const uint8_t *base_modulus = cursor_take(header, base_bytes);
    if (sections_read_field(index, header, &which, &known, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    shape->curve = curves[which];
    if (base_bytes != base_limbs(shape->curve) * sizeof(uint64_t) ||
        memcmp(base_modulus, shape->curve->base_modulus, base_bytes) != 0)
        return FAIL(why, STATUS_BAD_INPUT, "%s has the scalars of %s, but not its coordinates",
                    index->name, shape->curve->name);
    return STATUS_OK;
}

static status read_counts(key_shape *shape, const char *name, cursor *header, reason *why) {
    shape->variables = cursor_u32(header);
    shape->inputs = (size_t)1 + cursor_u32(header);
    size_t domain = cursor_u32(header);
    if (header->overrun)
        return FAIL(why, STATUS_BAD_INPUT, "%s is cut short in its header", name);
    if (shape->inputs > shape->variables)
        return FAIL(why, STATUS_BAD_INPUT, "%s has %zu public wires among %zu", name, shape->inputs,
                    shape->variables);
    if (count_bits(domain) != 1)
        return FAIL(why, STATUS_BAD_INPUT, "%s has a domain of %zu, which is no power of two", name,
                    domain);
    shape->log_n = bit_length(domain) - 1;
    return STATUS_OK;
}

status zkey_open(key_file *opened, const char *name, cursor file, const cpu_curve *const *curves,
                 reason *why) {
    section_index *index = &opened->index;
    key_shape *shape = &opened->shape;
    cursor body;
    if (sections_index(index, name, file, &zkey_format, why) != STATUS_OK ||
        check_protocol(index, why) != STATUS_OK ||
        sections_get(index, &opened->header_points, ZKEY_HEADER, why) != STATUS_OK ||
        read_curve(shape, index, &opened->header_points, curves, why) != STATUS_OK ||
        read_counts(shape, name, &opened->header_points, why) != STATUS_OK ||
        sections_get(index, &body, ZKEY_TERMS, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    shape->terms = cursor_u32(&body);
    for (unsigned id = ZKEY_HEADER; id <= ZKEY_H; id++)
        if (sections_get_sized(index, &body, id, zkey_section_bytes(shape, id), why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    return key_shape_validate(shape, name, why);
}

status key_shape_validate(const key_shape *shape, const char *name, reason *why) {
    if (shape->log_n > COSET_LOG_MAX || shape->variables > (size_t)1 << MSM_LOG_MAX ||
        shape->terms > UINT32_MAX)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s has a domain of 2^%u, %zu wires and %zu terms in A and B; the limits are "
                    "2^%d, 2^%d and 2^32 - 1",
                    name, shape->log_n, shape->variables, shape->terms, COSET_LOG_MAX, MSM_LOG_MAX);
    return STATUS_OK;
}
