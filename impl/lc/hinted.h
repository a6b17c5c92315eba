// New variables for the containers that keep the builder's hints.
#pragma once

#include "field/scalar_math.h"
#include "lc/builder.h"

static inline variable hinted_variable(builder *work, const scalar *value, uint8_t hinted_value) {
    variable added = builder_add_variable(work, value);
    if (LIKELY(added != VARIABLE_ONE))
        work->hints[added] = (variable_hint){
            .value = hinted_value,
            .wanted = (uint8_t)((added >= work->out.inputs) << SIDE_A | 1 << SIDE_B)};
    return added;
}

static inline variable new_bit(builder *work, bool value) {
    return hinted_variable(work, &work->bits[value], value);
}

static inline variable new_scalar(builder *work, const scalar *value) {
    bool is_zero = scalar_is_zero(value), is_one = scalar_equal(value, &work->field.one);
    return hinted_variable(work, value, is_zero || is_one ? is_one : VALUE_WIDE);
}
