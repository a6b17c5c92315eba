#include "groth16/circom/zkey.h"

#include <stdlib.h>

#include "groth16/circom/examples.h"

static status read_key(cursor file, reason *why) {
    proving_key key;
    status outcome = zkey_read(&key, "k.zkey", file, cpu_curves, KEY_ROWS, why);
    if (outcome == STATUS_OK)
        zkey_free(&key);
    return outcome;
}

Test(zkey, every_cut_is_refused_and_its_section_named) {
    cursor whole = example_file(&bn254_cpu, "chain.zkey");
    key_file opened;
    reason why;
    ASSERT_OK(zkey_open(&opened, "k.zkey", whole, cpu_curves, &why));
    for (size_t size = 4; size < whole.left; size++)
        ASSERT_FAILS(read_key((cursor){whole.at, size}, &why), STATUS_BAD_INPUT,
                     "k.zkey is cut short");
    size_t inside_b2 = (size_t)(opened.index.bodies[ZKEY_B2].at - whole.at) + 1;
    ASSERT_FAILS(read_key((cursor){whole.at, inside_b2}, &why), STATUS_BAD_INPUT,
                 "section 7 (the B points in G2)");
}

Test(zkey, damage_is_named_before_anything_is_allocated_for_it) {
    enum { WIRES_AT = 72, PUBLICS_AT = 76, DOMAIN_AT = 80, ALPHA_AT = 84 };
    static const struct {
        unsigned section;
        size_t at;
        uint32_t value;
        const char *words;
    } changes[] = {
        {ZKEY_PROTOCOL, 0, 2, "should be a Groth16 key, but it is for PLONK"},
        {ZKEY_PROTOCOL, 0, 10, "but it is for fflonk"},
        {ZKEY_PROTOCOL, 0, 7, "but it is for protocol 7"},
        {ZKEY_HEADER, 0, 0xffffffff, "cut short in its header"},
        {ZKEY_HEADER, 4, 1, "has the scalars of bn254, but not its coordinates"},
        {ZKEY_HEADER, 40, 1, "only BLS12-381 and BN254 are supported"},
        {ZKEY_HEADER, WIRES_AT, 0xffffffff,
         "promises 274877906880 bytes in section 5 (the A points)"},
        {ZKEY_HEADER, PUBLICS_AT, 0xffffffff, "4294967296 public wires"},
        {ZKEY_HEADER, DOMAIN_AT, 100, "no power of two"},
        {ZKEY_HEADER, DOMAIN_AT, 1U << 31, "in section 9 (the H points)"},
        {ZKEY_HEADER, ALPHA_AT + 28, 0xffffffff, "coordinate in section 2 is not below the prime"},
        {ZKEY_TERMS, 0, 0xffffffff, "in section 4 (the coefficients)"},
        {ZKEY_TERMS, 4, 2, "for matrix 2"},
        {ZKEY_TERMS, 8, 128, "row 128"},
        {ZKEY_TERMS, 12, 5000, "wire 5000"},
        {ZKEY_TERMS, 44, 0xffffffff, "coefficient 0"},
        {ZKEY_H, 60, 0xffffffff, "coordinate in section 9"},
    };
    cursor whole = example_file(&bn254_cpu, "chain.zkey");
    uint8_t *copy = malloc(whole.left);
    key_file opened;
    reason why;
    ASSERT_OK(zkey_open(&opened, "k.zkey", whole, cpu_curves, &why));
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        memcpy(copy, whole.at, whole.left);
        memcpy(copy + (opened.index.bodies[changes[i].section].at - whole.at) + changes[i].at,
               &changes[i].value, sizeof changes[i].value);
        ASSERT_FAILS(read_key((cursor){copy, whole.left}, &why), STATUS_BAD_INPUT,
                     changes[i].words);
    }
    free(copy);
}
