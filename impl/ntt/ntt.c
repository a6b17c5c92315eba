#include "ntt/ntt.h"

#include "field/scalar_math.h"

// The least that is no square on either curve, and so the one that circom's tools use.
enum { ROOT_BASE = 5 };

status ntt_validate(unsigned log_n, bool shifted, reason *why) {
    unsigned most = shifted ? COSET_LOG_MAX : NTT_LOG_MAX;
    return log_n <= most ? STATUS_OK
                         : FAIL(why, STATUS_BAD_INPUT, "an NTT%s has at most 2^%u elements",
                                shifted ? " on a coset" : "", most);
}

scalar ntt_root(const scalar_field *field, unsigned log_order, bool inverted) {
    CHECK(log_order <= NTT_LOG_MAX);
    scalar exponent, base = scalar_of(field, ROOT_BASE);
    scalar_neg(field, &exponent, &(const scalar){{1}});
    for (size_t i = 0; i < SCALAR_LIMBS; i++) {
        uint128 above = i + 1 < SCALAR_LIMBS ? exponent.limbs[i + 1] : 0;
        exponent.limbs[i] = (uint64_t)((above << 64 | exponent.limbs[i]) >> log_order);
    }
    scalar root = scalar_pow(field, &base, &exponent);
    return inverted ? scalar_inverse(field, &root) : root;
}

scalar ntt_scale(const scalar_field *field, unsigned log_n) {
    scalar size = scalar_of(field, UINT64_C(1) << log_n);
    return scalar_inverse(field, &size);
}
