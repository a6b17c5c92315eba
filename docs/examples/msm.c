// An MSM of your own, for prover/msm: the plain bucket method in BLS12-381's G1. Its one switch is
// the environment variable WINDOW.
#include <assay.h>
#include <stdlib.h>
#include <string.h>

enum { LIMBS = 6, SCALAR_BITS = 255, WINDOW_MAX = 16 };

__extension__ typedef unsigned __int128 wide;

// In Montgomery form, as assay gives them.
typedef struct {
    uint64_t limbs[LIMBS];
} element;

static const element zero,
    prime = {{0xb9feffffffffaaab, 0x1eabfffeb153ffff, 0x6730d2a0f6b0f624, 0x64774b84f38512bf,
              0x4b1ba7b6434bacd7, 0x1a0111ea397fe69a}},
    one = {{0x760900000002fffd, 0xebf4000bc40c0002, 0x5f48985753c758ba, 0x77ce585370525745,
            0x5c071a97a256ec6d, 0x15f65ec3fa80e493}};
static const uint64_t MINUS_INVERSE = 0x89f3fffcfffcfffd; // of the prime, modulo 2^64

static element sub(element a, element b) {
    uint64_t borrow = 0;
    for (int i = 0; i < LIMBS; i++) {
        wide rest = (wide)a.limbs[i] - b.limbs[i] - borrow;
        a.limbs[i] = (uint64_t)rest;
        borrow = (uint64_t)(rest >> 127);
    }
    wide sum = 0;
    for (int i = 0; i < LIMBS; i++, sum >>= 64)
        a.limbs[i] = (uint64_t)(sum += (wide)a.limbs[i] + (prime.limbs[i] & -borrow));
    return a;
}

static element add(element a, element b) {
    return sub(a, sub(prime, b));
}

static void add_row(uint64_t *total, const element *a, uint64_t factor) {
    wide sum = 0;
    for (int i = 0; i < LIMBS; i++, sum >>= 64)
        total[i] = (uint64_t)(sum += (wide)a->limbs[i] * factor + total[i]);
    total[LIMBS] += (uint64_t)sum;
}

static element mul(element a, element b) {
    uint64_t total[2 * LIMBS] = {0};
    for (int i = 0; i < LIMBS; i++) {
        add_row(total + i, &a, b.limbs[i]);
        add_row(total + i, &prime, total[i] * MINUS_INVERSE);
    }
    memcpy(&a, total + LIMBS, sizeof a);
    return sub(a, prime);
}

// a^(p - 2), which takes zero to zero.
static element invert(element a) {
    element power = one, exponent = sub(prime, (element){{2}});
    for (int bit = 64 * LIMBS; bit-- > 0;) {
        power = mul(power, power);
        if (exponent.limbs[bit / 64] >> bit % 64 & 1)
            power = mul(power, a);
    }
    return power;
}

// Projective; infinity has z = 0.
typedef struct {
    element x, y, z;
} point;

static element thrice(element a) {
    return add(add(a, a), a);
}

// 3 b, for the curve y^2 = x^3 + 4.
static element times_12(element a) {
    a = add(a, a);
    return thrice(add(a, a));
}

// The complete formula for a = 0, so equal, opposite and infinite points need no care.
static point add_points(point p, point q) {
    element xx = mul(p.x, q.x), yy = mul(p.y, q.y), zz = times_12(mul(p.z, q.z));
    element xy = add(mul(p.x, q.y), mul(p.y, q.x)), yz = add(mul(p.y, q.z), mul(p.z, q.y)),
            xz = times_12(add(mul(p.x, q.z), mul(p.z, q.x)));
    element below = sub(yy, zz), above = add(yy, zz);
    return (point){sub(mul(xy, below), mul(yz, xz)), add(mul(above, below), mul(thrice(xx), xz)),
                   add(mul(yz, above), mul(thrice(xx), xy))};
}

typedef struct {
    const element *coordinates;
    const assay_scalar *scalars;
    size_t count;
    unsigned window;
    point buckets[];
} plan;

static assay_status open_plan(void **opened, const assay_msm_shape *shape) {
    const char *chosen = getenv("WINDOW");
    unsigned window = chosen ? (unsigned)strtoul(chosen, NULL, 10) : 6;
    if (shape->curve != ASSAY_BLS12_381 || shape->group != ASSAY_G1 || window - 1 >= WINDOW_MAX)
        return ASSAY_UNSUPPORTED;
    plan *made = malloc(sizeof *made + (sizeof(point) << window));
    if (!made)
        return ASSAY_NO_MEMORY;
    *made = (plan){shape->points, NULL, shape->count, window};
    *opened = made;
    return ASSAY_OK;
}

static assay_status load(void *opaque, const assay_scalar *scalars) {
    ((plan *)opaque)->scalars = scalars;
    return ASSAY_OK;
}

static size_t digit_of(const assay_scalar *scalar, unsigned first, unsigned bits) {
    size_t digit = 0;
    for (unsigned bit = first + bits; bit-- > first;)
        digit = digit << 1 | (bit < SCALAR_BITS && scalar->limbs[bit / 64] >> bit % 64 & 1);
    return digit;
}

static point sum_window(plan *work, unsigned first_bit) {
    const point infinity = {zero, one, zero};
    size_t buckets = (size_t)1 << work->window;
    for (size_t i = 0; i < buckets; i++)
        work->buckets[i] = infinity;
    for (size_t i = 0; i < work->count; i++) {
        point next = {work->coordinates[2 * i], work->coordinates[2 * i + 1], one};
        size_t digit = digit_of(&work->scalars[i], first_bit, work->window);
        if (digit != 0 && memcmp(&next.y, &zero, sizeof zero) != 0)
            work->buckets[digit] = add_points(work->buckets[digit], next);
    }
    point running = infinity, sum = infinity;
    for (size_t digit = buckets - 1; digit > 0; digit--)
        sum = add_points(sum, running = add_points(running, work->buckets[digit]));
    return sum;
}

static assay_status run(void *opaque, void *sum) {
    plan *work = opaque;
    point total = {zero, one, zero};
    for (unsigned windows = (SCALAR_BITS - 1) / work->window + 1; windows-- > 0;) {
        for (unsigned i = 0; i < work->window; i++)
            total = add_points(total, total);
        total = add_points(total, sum_window(work, windows * work->window));
    }
    element inverse = invert(total.z), affine[] = {mul(total.x, inverse), mul(total.y, inverse)};
    memcpy(sum, affine, sizeof affine);
    return ASSAY_OK;
}

static const assay_msm table = {.open = open_plan, .load = load, .run = run, .close = free};
ASSAY_EXPORT_MSM(table)
