#include "ntt/ntt.h"

#include "field/scalar_math.h"

// Neither is a square on either curve.
static const uint64_t root_bases[QUOTIENT_FORMS] = {5, 7};

status ntt_validate(unsigned log_n, bool shifted, reason *why) {
    unsigned most = shifted ? COSET_LOG_MAX : NTT_LOG_MAX;
    return log_n <= most ? STATUS_OK
                         : FAIL(why, STATUS_BAD_INPUT, "an NTT%s has at most 2^%u elements",
                                shifted ? " on a coset" : "", most);
}

scalar quotient_root(const scalar_field *field, quotient_form form, unsigned log_order,
                     bool inverted) {
    CHECK(log_order <= NTT_LOG_MAX);
    scalar exponent, base = scalar_of(field, root_bases[form]);
    scalar_neg(field, &exponent, &(const scalar){{1}});
    for (size_t i = 0; i < SCALAR_LIMBS; i++) {
        uint128 above = i + 1 < SCALAR_LIMBS ? exponent.limbs[i + 1] : 0;
        exponent.limbs[i] = (uint64_t)((above << 64 | exponent.limbs[i]) >> log_order);
    }
    scalar root = scalar_pow(field, &base, &exponent);
    return inverted ? scalar_inverse(field, &root) : root;
}

scalar ntt_root(const scalar_field *field, unsigned log_order, bool inverted) {
    return quotient_root(field, QUOTIENT_VALUES, log_order, inverted);
}

scalar ntt_scale(const scalar_field *field, unsigned log_n) {
    scalar size = scalar_of(field, UINT64_C(1) << log_n);
    return scalar_inverse(field, &size);
}

coefficient_factors coefficient_factors_of(const scalar_field *field, unsigned log_n) {
    const scalar unshift = quotient_root(field, QUOTIENT_COEFFICIENTS, log_n + 1, true);
    coefficient_factors factors = {{ntt_scale(field, 2 * log_n)}, ntt_scale(field, log_n + 1)};
    scalar_mul(field, &factors.undo[1], &factors.undo[0], &unshift);
    scalar_to_plain(field, &factors.plain_scale, &factors.plain_scale);
    return factors;
}

status guest_ntt_run(const guest_ntt *guest, ntt_kind kind, scalar *values, readings *phases,
                     reason *why) {
    void *plan = guest->plans[kind];
    uint64_t mark = clock_wall_ns();
    status outcome = guest->table->load(plan, values, why);
    readings_lap(phases, "copies", &mark);
    if (outcome == STATUS_OK)
        outcome = guest->table->run(plan, &(readings){0}, why);
    readings_lap(phases, "ntt", &mark);
    if (outcome == STATUS_OK)
        outcome = guest->table->read(plan, values, why);
    readings_lap(phases, "copies", &mark);
    return outcome;
}
