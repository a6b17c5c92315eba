// Tests FIELD against ORACLE, its ref_field.

static void JOIN(FIELD, agrees)(void) {
    const ref_field *field = ORACLE;
    rng generator = rng_stream(1, 0);
    ref_element x, y, expected, scratch;
    ref_element *all[] = {&x, &y, &expected, &scratch};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        ref_element_init(all[i]);
    for (int round = 0; round < FIELD_ROUNDS; round++) {
        FIELD a, b, got;
        draw_edges(field, &a, &x, &generator);
        draw_edges(field, &b, &y, &generator);
        JOIN(FIELD, add)(&got, &a, &b);
        ref_add(field, &expected, &x, &y);
        assert_element(field, &got, &expected, "add", round);
        JOIN(FIELD, sub)(&got, &a, &b);
        ref_sub(field, &expected, &x, &y);
        assert_element(field, &got, &expected, "sub", round);
        JOIN(FIELD, invert)(&got, &a);
        ref_invert(field, &expected, &x);
        assert_element(field, &got, &expected, "invert", round);
        JOIN(FIELD, sqr)(&got, &b);
        ref_mul(field, &scratch, &y, &y);
        assert_element(field, &got, &scratch, "sqr", round);
        JOIN(FIELD, mul_sub)(&got, &a, &b, &b, &b);
        ref_mul(field, &expected, &x, &y);
        ref_sub(field, &scratch, &expected, &scratch);
        assert_element(field, &got, &scratch, "mul_sub", round);
        JOIN(FIELD, mul)(&a, &a, &b);
        assert_element(field, &a, &expected, "mul in place", round);
    }
    for (size_t i = 0; i < COUNT_OF(all); i++)
        ref_element_clear(all[i]);
}

#undef ORACLE
#undef FIELD
