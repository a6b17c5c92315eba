#include "ref/lc/lc.h"

#include <inttypes.h>
#include <openssl/sha.h>
#include <string.h>

#include "base/digest.h"

static bool is_same(const scalar *a, const scalar *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static size_t first_difference(const scalar *a, const scalar *b, size_t count) {
    size_t at = 0;
    while (at < count && is_same(&a[at], &b[at]))
        at++;
    return at;
}

status ref_synthesis_compare(const synthesis *made, const synthesis *expected, reason *why) {
    if (made->rows != expected->rows || made->variables != expected->variables ||
        made->inputs != expected->inputs)
        return FAIL(why, STATUS_FAULT,
                    "made %zu rows over %zu variables, and the model %zu over %zu", made->rows,
                    made->variables, expected->rows, expected->variables);
    size_t at = first_difference(made->assignment, expected->assignment, made->variables);
    if (at < made->variables)
        return FAIL(why, STATUS_FAULT, "variable %zu has the wrong value", at);
    for (row_side side = SIDE_A; side < SIDES; side++)
        if ((at = first_difference(made->sides[side], expected->sides[side], made->rows)) <
            made->rows)
            return FAIL(why, STATUS_FAULT, "row %zu has the wrong %c", at, "abc"[side]);
    for (row_side side = SIDE_A; side < SIDE_C; side++) {
        for (size_t word = 0; 64 * word < made->variables; word++) {
            uint64_t wrong = made->density[side][word] ^ expected->density[side][word];
            if (wrong)
                return FAIL(why, STATUS_FAULT, "variable %zu has the wrong density in %c",
                            64 * word + (size_t)__builtin_ctzll(wrong), "AB"[side]);
        }
    }
    if (memcmp(made->hash, expected->hash, sizeof made->hash) != 0)
        return FAIL(why, STATUS_FAULT, "the circuit's hash is wrong");
    return STATUS_OK;
}

size_t ref_rows_that_hold(const ref_field *field, scalar *const sides[SIDES], size_t rows) {
    const scalar zero = {{0}};
    scalar one;
    ref_integer_store(&one, COUNT_OF(one.limbs), field->r);
    mpz_t excess, a, b, c;
    mpz_init(excess);
    size_t row = 0;
    for (; row < rows; row++) {
        // Most rows have a bit for b.
        const scalar *left = &sides[SIDE_A][row], *right = &sides[SIDE_B][row],
                     *product = &sides[SIDE_C][row];
        if ((is_same(right, &zero) && is_same(product, &zero)) ||
            (is_same(right, &one) && is_same(product, left)))
            continue;
        // In Montgomery form a b = c reads a b = c R.
        mpz_mul(excess, ref_scalar_view(a, left), ref_scalar_view(b, right));
        mpz_submul(excess, ref_scalar_view(c, product), field->r);
        if (!mpz_divisible_p(excess, field->modulus))
            break;
    }
    mpz_clear(excess);
    return row;
}

status ref_row_fails(reason *why, status outcome, size_t row, size_t rows) {
    return FAIL(why, outcome, "row %zu of %zu (counting from 0) does not hold: a * b is not c", row,
                rows);
}

status ref_rows_hold(const ref_field *field, const synthesis *made, reason *why) {
    const size_t held = ref_rows_that_hold(field, made->sides, made->rows);
    return held < made->rows ? ref_row_fails(why, STATUS_FAULT, held, made->rows) : STATUS_OK;
}

uint64_t ref_synthesis_digest(const ref_field *field, const synthesis *made) {
    uint64_t digest = DIGEST_START;
    ref_element value;
    ref_element_init(&value);
    for (size_t row = 0; row < made->rows; row++) {
        for (row_side side = SIDE_A; side < SIDES; side++) {
            scalar plain;
            ref_element_load(field, &value, &made->sides[side][row]);
            ref_integer_store(&plain, field->limbs, value.c[0]);
            digest = digest_bytes(digest, &plain, sizeof plain);
        }
    }
    ref_element_clear(&value);
    return digest;
}

size_t ref_density_count(const uint64_t *density, size_t first, size_t end) {
    size_t count = 0;
    for (size_t i = first; i < end; i++)
        count += density[i / 64] >> i % 64 & 1;
    return count;
}

static uint8_t next_message_byte(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint8_t)(*state >> 56);
}

void ref_sha256_message(uint8_t *message, size_t bytes) {
    uint64_t state = 1;
    for (size_t i = 0; i < bytes; i++)
        message[i] = next_message_byte(&state);
}

static bool is_reference_message(const circuit *wanted) {
    uint64_t state = 1;
    for (size_t i = 0; i < wanted->message_bytes; i++)
        if (wanted->message[i] != next_message_byte(&state))
            return false;
    return wanted->field->bits == 255;
}

status ref_sha256_check(const ref_field *field, const circuit *wanted, const synthesis *made,
                        reason *why) {
    // From bellpepper-core 0.4 with bellperson's evaluator, over BLS12-381.
    static const struct {
        size_t blocks, rows, aux, dense_in_b;
        uint64_t digest;
    } references[] = {{1, 45386, 45340, 11500, 0x2e9974803fa74b94},
                      {2, 72090, 72018, 18322, 0x46a89f45bbcaf989},
                      {20, 552762, 552222, 141118, 0x7f29dffd327bd568}};
    uint8_t hash[SHA256_DIGEST_LENGTH];
    SHA256_CTX state;
    SHA256_Init(&state);
    SHA256_Update(&state, wanted->message, wanted->message_bytes);
    SHA256_Final(hash, &state);
    if (memcmp(hash, made->hash, sizeof hash) != 0)
        return FAIL(why, STATUS_FAULT, "the circuit's hash is not OpenSSL's");
    if (ref_rows_hold(field, made, why) != STATUS_OK)
        return STATUS_FAULT;
    for (size_t i = 0; i < COUNT_OF(references); i++) {
        if (wanted->message_bytes != 64 * references[i].blocks || !is_reference_message(wanted))
            continue;
        size_t end = made->variables;
        if (made->rows != references[i].rows || end != 1 + references[i].aux ||
            ref_density_count(made->density[SIDE_A], 0, end) != references[i].aux ||
            ref_density_count(made->density[SIDE_B], 0, 1) != 1 ||
            ref_density_count(made->density[SIDE_B], 1, end) != references[i].dense_in_b)
            return FAIL(why, STATUS_FAULT, "the sizes or densities are not bellpepper's");
        uint64_t digest = ref_synthesis_digest(field, made);
        if (digest != references[i].digest)
            return FAIL(why, STATUS_FAULT,
                        "the digest is %016" PRIx64 ", and bellpepper's %016" PRIx64, digest,
                        references[i].digest);
    }
    return STATUS_OK;
}
