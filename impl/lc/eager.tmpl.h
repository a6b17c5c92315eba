// For a container that holds full field elements and stores each variable's value at once. Define
// add_each(work, sum, other, sign, factor) first; a factor comes only with PLUS.

static inline void lc_add(builder *work, lc *sum, const lc *other, lc_sign sign) {
    add_each(work, sum, other, sign, NULL);
}

static inline void lc_add_scaled(builder *work, lc *sum, const lc *other,
                                 const coefficient *factor) {
    add_each(work, sum, other, PLUS, factor);
}

static inline variable new_scalar(builder *work, const scalar *value) {
    return builder_add_variable(work, value);
}

static inline variable new_bit(builder *work, bool value) {
    return builder_add_variable(work, &work->bits[value]);
}
