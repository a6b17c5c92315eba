// Tests GROUP against ORACLE, its ref_group, on every pair of small multiples of the generator:
// infinite, equal and opposite operands are all among them.

#define PT(verb) JOIN(GROUP, verb)

static void PT(assert_multiple)(const PT(xyzz) * point, long multiple, const char *operation) {
    PT(affine) got, expected;
    PT(to_affine)(&got, point);
    store_multiple(ORACLE, &expected, multiple);
    cr_assert_arr_eq(&got, &expected, sizeof got, "%s should give %ld G", operation, multiple);
}

// Reached by way of another point, so that its denominators are not 1.
static PT(xyzz) PT(scaled_multiple)(long multiple) {
    PT(affine) first, second;
    PT(xyzz) sum;
    store_multiple(ORACLE, &first, multiple - 100);
    store_multiple(ORACLE, &second, 100);
    PT(from_affine)(&sum, &first);
    PT(add_affine)(&sum, &second);
    return sum;
}

static void PT(agrees)(void) {
    for (long i = -2; i <= 2; i++) {
        const PT(xyzz) left = PT(scaled_multiple)(i);
        PT(xyzz) sum = left;
        PT(double)(&sum);
        PT(assert_multiple)(&sum, 2 * i, "double");
        PT(add)(&sum, &sum);
        PT(assert_multiple)(&sum, 4 * i, "add to itself");
        for (long j = -2; j <= 2; j++) {
            PT(xyzz) right = PT(scaled_multiple)(j);
            sum = left;
            PT(add)(&sum, &right);
            PT(assert_multiple)(&sum, i + j, "add");
            PT(affine) plain;
            store_multiple(ORACLE, &plain, j);
            sum = left;
            PT(add_affine)(&sum, &plain);
            PT(assert_multiple)(&sum, i + j, "add_affine");
        }
    }
}

#undef PT
#undef ORACLE
#undef GROUP
