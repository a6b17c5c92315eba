#include "ref/ntt.h"

#include <stdlib.h>

// One side of the identity.
static scalar side_of(const ref_field *field, const ref_ntt_claim *claim, const scalar *vector,
                      bool of_coefficients) {
    size_t count = (size_t)1 << claim->log_n;
    mpz_t total, root, shift, z;
    mpz_inits(total, root, shift, NULL);
    ref_scalar_view(z, &claim->z);
    if (of_coefficients) {
        bool shifted = claim->kind == NTT_COSET;
        ref_root(field, root, claim->log_n);
        ref_root(field, shift, shifted ? claim->log_n + 1 : 0);
        ref_fractions(field, total, vector, count, z, root, shifted ? shift : NULL);
        mpz_powm_ui(root, z, count, field->modulus);
        mpz_sub_ui(root, root, 1);
        mpz_mul(total, total, root);
        mpz_mod(total, total, field->modulus);
    } else {
        ref_reversed_powers(field, total, vector, claim->log_n, z);
    }
    scalar sum;
    ref_integer_store(&sum, field->limbs, total);
    mpz_clears(total, root, shift, NULL);
    return sum;
}

ref_ntt_claim ref_ntt_expect(const ref_field *field, const scalar *input, unsigned log_n,
                             ntt_kind kind, uint64_t seed) {
    ref_ntt_claim claim = {log_n, kind};
    rng generator = rng_stream(seed, 0);
    ref_random_limbs(field, claim.z.limbs, &generator);
    claim.sum = side_of(field, &claim, input, kind != NTT_INVERSE);
    return claim;
}

status ref_ntt_check(const ref_field *field, const ref_ntt_claim *claim, const scalar *output,
                     reason *why) {
    size_t count = (size_t)1 << claim->log_n, unreduced = ref_first_unreduced(field, output, count);
    if (unreduced < count)
        return FAIL(why, STATUS_FAULT, "output %zu of 2^%u is not below the modulus", unreduced,
                    claim->log_n);
    scalar sum = side_of(field, claim, output, claim->kind == NTT_INVERSE);
    if (memcmp(&sum, &claim->sum, sizeof sum) != 0)
        return FAIL(why, STATUS_FAULT, "the 2^%u outputs are not the polynomial's %s", claim->log_n,
                    claim->kind == NTT_INVERSE ? "coefficients" : "values");
    return STATUS_OK;
}

status ref_ntt_check_table(const ref_field *field, const ntt_table *table, scalar *vector,
                           unsigned log_n, ntt_kind kind, uint64_t seed, reason *why) {
    ref_ntt_claim claim = ref_ntt_expect(field, vector, log_n, kind, seed);
    void *plan;
    status outcome = table->open(&plan, log_n, kind, why);
    if (outcome != STATUS_OK)
        return outcome;
    outcome = table->load(plan, vector, why);
    if (outcome == STATUS_OK)
        outcome = table->run(plan, &(readings){0}, why);
    memset(vector, 0xff, sizeof *vector << log_n);
    if (outcome == STATUS_OK)
        outcome = table->read(plan, vector, why);
    table->close(plan);
    return outcome == STATUS_OK ? ref_ntt_check(field, &claim, vector, why) : outcome;
}

status ref_ntt_check_edges(const ref_field *field, const ntt_table *table, unsigned log_max,
                           ntt_kind kind, uint64_t seed, reason *why) {
    scalar *vector = malloc(sizeof *vector << log_max);
    if (!vector)
        return FAIL(why, STATUS_NO_MEMORY, "no memory for the NTT's edge cases");
    status outcome = STATUS_OK;
    for (unsigned log_n = 0; log_n <= log_max && outcome == STATUS_OK; log_n++) {
        rng generator = rng_stream(seed, log_n + 1);
        for (size_t i = 0; i < (size_t)1 << log_n; i++)
            ref_edge_limbs(field, vector[i].limbs, &generator);
        outcome = ref_ntt_check_table(field, table, vector, log_n, kind, seed, why);
    }
    free(vector);
    return outcome;
}
