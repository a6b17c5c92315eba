// ThreadSanitizer's atomic operations on one type. Define ATOMIC_NAME and ATOMIC_TYPE first.
// NOLINTBEGIN(*-reserved-*): the compilers choose these names
#define HOOK(operation) JOIN(ATOMIC_NAME, operation)

EXPORTED ATOMIC_TYPE HOOK(load)(const volatile ATOMIC_TYPE *at) {
    enter_atomic("an atomic load", CALLER, at, sizeof *at, true);
    const ATOMIC_TYPE value = *at;
    leave_atomic();
    return value;
}

#define UPDATE(operation, what, result)                                                            \
    EXPORTED ATOMIC_TYPE HOOK(operation)(volatile ATOMIC_TYPE * at, ATOMIC_TYPE given) {           \
        enter_atomic(what, CALLER, at, sizeof *at, false);                                         \
        const ATOMIC_TYPE old = *at;                                                               \
        *at = (ATOMIC_TYPE)(result);                                                               \
        leave_atomic();                                                                            \
        return old;                                                                                \
    }
UPDATE(store, "an atomic store", given)
UPDATE(exchange, "an atomic exchange", given)
UPDATE(fetch_add, "an atomic addition", old + given)
UPDATE(fetch_sub, "an atomic subtraction", old - given)
UPDATE(fetch_and, "an atomic and", (old & given))
UPDATE(fetch_or, "an atomic or", old | given)
UPDATE(fetch_xor, "an atomic xor", old ^ given)
UPDATE(fetch_nand, "an atomic nand", ~(old &given))

static ATOMIC_TYPE HOOK(swap_if)(const void *site, volatile ATOMIC_TYPE *at, ATOMIC_TYPE expected,
                                 ATOMIC_TYPE wanted) {
    enter_atomic("a compare-and-swap", site, at, sizeof *at, false);
    const ATOMIC_TYPE old = *at;
    if (old == expected)
        *at = wanted;
    leave_atomic();
    return old;
}

EXPORTED ATOMIC_TYPE HOOK(compare_exchange_val)(volatile ATOMIC_TYPE *at, ATOMIC_TYPE expected,
                                                ATOMIC_TYPE wanted) {
    return HOOK(swap_if)(CALLER, at, expected, wanted);
}

EXPORTED int HOOK(compare_exchange_strong)(volatile ATOMIC_TYPE *at, ATOMIC_TYPE *expected,
                                           ATOMIC_TYPE wanted) {
    const ATOMIC_TYPE hoped = *expected, old = HOOK(swap_if)(CALLER, at, hoped, wanted);
    // After a success, `expected` may lie in memory that is now another thread's.
    if (old != hoped)
        *expected = old;
    return old == hoped;
}

EXPORTED __typeof__(HOOK(compare_exchange_strong)) HOOK(compare_exchange_weak)
    __attribute__((alias(TEXT_OF(HOOK(compare_exchange_strong)))));
// NOLINTEND(*-reserved-*)

#undef UPDATE
#undef HOOK
#undef ATOMIC_NAME
#undef ATOMIC_TYPE
