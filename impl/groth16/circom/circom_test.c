#include "base/testing.h"
#include "curves/curves.h"
#include "groth16/circom/circom.h"
#include "groth16/sample.h"

static const known_fields known = {
    2, {&bls12_381_cpu.scalars, &bn254_cpu.scalars}, {"bls12_381", "bn254"}};

static status read_pair(const sample_file *r1cs, const sample_file *wtns, reason *why) {
    circom_circuit read;
    status outcome = circom_read(&read, "c.r1cs", (cursor){r1cs->bytes, r1cs->size}, "w.wtns",
                                 (cursor){wtns->bytes, wtns->size}, &known, why);
    if (outcome == STATUS_OK) {
        const circuit *loaded = &read.loaded;
        cr_assert(loaded->rows.rows == 1 && loaded->variables == 4 && loaded->inputs == 2);
        cr_assert_arr_eq(loaded->rows.variables, ((const variable[]){2, 3, 1}),
                         3 * sizeof(variable));
        cr_assert_arr_eq(&loaded->rows.coefficients[2], &loaded->field->one, sizeof(scalar));
        circom_free(&read);
    }
    return outcome;
}

Test(circom, both_curves_are_read_and_not_mixed) {
    sample_file r1cs[2], wtns[2];
    reason why;
    for (size_t i = 0; i < 2; i++) {
        r1cs[i] = sample_r1cs(known.fields[i]);
        wtns[i] = sample_wtns(known.fields[i], 33);
        ASSERT_OK(read_pair(&r1cs[i], &wtns[i], &why));
    }
    ASSERT_FAILS(read_pair(&r1cs[0], &wtns[1], &why), STATUS_BAD_INPUT,
                 "c.r1cs is on bls12_381, but w.wtns is on bn254");
    ASSERT_FAILS(read_pair(&wtns[0], &r1cs[0], &why), STATUS_BAD_INPUT, "but it is a .wtns file");
    ASSERT_FAILS(
        read_pair(&(sample_file){"version https://git-lfs.github.com", 34}, &wtns[0], &why),
        STATUS_BAD_INPUT, "Git LFS pointer");
}

Test(circom, every_cut_is_refused) {
    sample_file files[] = {sample_r1cs(known.fields[0]), sample_wtns(known.fields[0], 33)};
    reason why;
    for (size_t i = 0; i < 2; i++) {
        size_t whole = files[i].size;
        for (files[i].size = 0; files[i].size < whole; files[i].size++)
            ASSERT_FAILS(read_pair(&files[0], &files[1], &why), STATUS_BAD_INPUT,
                         files[i].size == 0  ? "empty"
                         : files[i].size < 4 ? "something else"
                                             : "cut short");
    }
}

Test(circom, damage_is_named) {
    static const struct {
        size_t file, at;
        uint8_t value;
        const char *words;
    } changes[] = {{0, 4, 2, "version 2"},
                   {0, SAMPLE_WIRE_AT, 4, "uses wire 4"},
                   {0, SAMPLE_WIRE_AT - 1, 0x7f, "more terms"},
                   {0, SAMPLE_WIRE_AT + 35, 0xff, "not below the prime"},
                   {0, SAMPLE_PRIME_AT, 3, "only BLS12-381 and BN254"},
                   {0, SAMPLE_ROWS_AT + 3, 0x7f, "more than its section 2 can hold"},
                   {1, SAMPLE_VALUES_AT - 16, 5, "has 4 wires, but w.wtns has 5 values"},
                   {1, SAMPLE_VALUES_AT, 2, "constant 1"},
                   {1, SAMPLE_VALUES_AT + 63, 0xff, "value 1 is not below"}};
    reason why;
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        sample_file files[] = {sample_r1cs(known.fields[1]), sample_wtns(known.fields[1], 33)};
        files[changes[i].file].bytes[changes[i].at] = changes[i].value;
        ASSERT_FAILS(read_pair(&files[0], &files[1], &why), STATUS_BAD_INPUT, changes[i].words);
    }
}
