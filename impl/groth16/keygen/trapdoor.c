#include "groth16/keygen/trapdoor.h"

#include "base/threads.h"
#include "field/scalar_math.h"

enum { SHARE = 1 << 12, STRIPE_LOG = 16 };

trapdoor trapdoor_of(const scalar_field *field, uint64_t seed) {
    rng generator = rng_stream(seed, 0);
    trapdoor secret;
    scalar *parts[] = {&secret.tau, &secret.alpha, &secret.beta, &secret.gamma, &secret.delta};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        *parts[i] = scalar_draw(field, &generator);
    return secret;
}

void trapdoor_write_points(proving_key *key, const trapdoor *secret) {
    verifying_key *verifier = &key->verifier;
    const struct {
        any_point *point;
        const scalar *factor;
        group_id group;
    } all[] = {{&verifier->alpha1, &secret->alpha, GROUP_G1},
               {&key->beta1, &secret->beta, GROUP_G1},
               {&verifier->beta2, &secret->beta, GROUP_G2},
               {&verifier->gamma2, &secret->gamma, GROUP_G2},
               {&key->delta1, &secret->delta, GROUP_G1},
               {&verifier->delta2, &secret->delta, GROUP_G2}};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        const group_math *group = &verifier->curve->groups[all[i].group];
        scalar plain;
        scalar_to_plain(group->scalars, &plain, all[i].factor);
        group->combine(all[i].point, &group->generator, &plain, 1);
    }
}

typedef struct {
    key_exponents out; // until the end, `h` holds the rows' Lagrange polynomials at tau
    const constraint_system *system;
    const trapdoor *secret;
    const scalar_field *field;
    unsigned log_n;
    quotient_form form;
    scalar first, step, factor; // of the basis that is being computed
    size_t owners;              // of each column; a power of two
} setup;

static void lay_out(key_exponents *all, size_t variables, unsigned log_n) {
    all->h = memory_take(&all->memory, (size_t)1 << log_n, sizeof(scalar));
    for (row_side side = SIDE_A; side < SIDES; side++)
        all->columns[side] = memory_take(&all->memory, variables, sizeof(scalar));
}

size_t exponents_bytes(size_t variables, unsigned log_n) {
    key_exponents all = {0};
    lay_out(&all, variables, log_n);
    return all.memory.used;
}

// factor / (first step^i - 1), with one inversion for the range.
static void basis_range(void *opaque, size_t first, size_t end) {
    const setup *work = opaque;
    const scalar_field *field = work->field;
    scalar below[SHARE], product = field->one;
    scalar point = scalar_pow(field, &work->step, &(const scalar){{first}});
    scalar_mul(field, &point, &point, &work->first);
    for (size_t i = first; i < end; i++) {
        scalar_sub(field, &below[i - first], &point, &field->one);
        work->out.h[i] = product;
        scalar_mul(field, &product, &product, &below[i - first]);
        scalar_mul(field, &point, &point, &work->step);
    }
    product = scalar_inverse(field, &product);
    scalar_mul(field, &product, &product, &work->factor);
    for (size_t i = end; i-- > first;) {
        scalar_mul(field, &work->out.h[i], &work->out.h[i], &product);
        scalar_mul(field, &product, &product, &below[i - first]);
    }
}

// The Lagrange polynomial of x among N roots of unity is (tau^N - 1) / N / (tau / x - 1) at tau.
// H has those of the odd points among 2n, over delta.
static void fill_basis(setup *work, bool for_h) {
    const scalar_field *field = work->field;
    unsigned log_n = work->log_n, log_size = log_n + for_h;
    scalar scale = ntt_scale(field, log_size);
    work->factor =
        scalar_pow(field, &work->secret->tau, &(const scalar){{UINT64_C(1) << log_size}});
    scalar_sub(field, &work->factor, &work->factor, &field->one);
    scalar_mul(field, &work->factor, &work->factor, &scale);
    work->first = work->secret->tau;
    work->step = quotient_root(field, work->form, log_n, true);
    if (for_h) {
        scalar unshift = ntt_root(field, log_size, true);
        scalar over_delta = scalar_inverse(field, &work->secret->delta);
        scalar_mul(field, &work->first, &work->first, &unshift);
        scalar_mul(field, &work->factor, &work->factor, &over_delta);
    }
    threads_share(threads_available(), basis_range, work, (size_t)1 << log_n, SHARE);
}

// The quotient's coefficient i multiplies tau^i (tau^n - 1) / delta.
static void powers_range(void *opaque, size_t first, size_t end) {
    const setup *work = opaque;
    const scalar_field *field = work->field;
    scalar power = scalar_pow(field, &work->secret->tau, &(const scalar){{first}});
    scalar_mul(field, &power, &power, &work->factor);
    for (size_t i = first; i < end; i++) {
        work->out.h[i] = power;
        scalar_mul(field, &power, &power, &work->secret->tau);
    }
}

static void fill_powers(setup *work) {
    const scalar_field *field = work->field;
    const size_t size = (size_t)1 << work->log_n;
    const scalar over_delta = scalar_inverse(field, &work->secret->delta);
    work->factor = scalar_pow(field, &work->secret->tau, &(const scalar){{size}});
    scalar_sub(field, &work->factor, &work->factor, &field->one);
    scalar_mul(field, &work->factor, &work->factor, &over_delta);
    threads_share(threads_available(), powers_range, work, size, SHARE);
}

// A column's wires are dealt to its owners in stripes. Each owner reads all the terms, which is
// cheap, and adds up its own, so no two threads write to one wire.
static void fill_column(void *opaque, size_t task, size_t thread) {
    const setup *work = opaque;
    (void)thread;
    const matrices *rows = &work->system->rows;
    size_t side = task / work->owners, mask = work->owners - 1, row = 0;
    const matrix from = rows->of[side];
    scalar *column = work->out.columns[side], product;
    for (size_t i = 0, count = rows->size.terms[side]; i < count; i++) {
        matrix_term next = from.terms[i];
        if (((next.wire >> STRIPE_LOG ^ task) & mask) != 0)
            continue;
        while (from.starts[row + 1] <= i)
            row++;
        const scalar *coefficient = &rows->coefficients[next.coefficient],
                     *term = &work->out.h[row];
        if (!scalar_equal(coefficient, &work->field->one)) {
            scalar_mul(work->field, &product, coefficient, term);
            term = &product;
        }
        scalar_add(work->field, &column[next.wire], &column[next.wire], term);
    }
}

static void mix_range(void *opaque, size_t first, size_t end) {
    const setup *work = opaque;
    const scalar_field *field = work->field;
    const scalar over[] = {scalar_inverse(field, &work->secret->gamma),
                           scalar_inverse(field, &work->secret->delta)};
    for (size_t wire = first; wire < end; wire++) {
        scalar *mixed = &work->out.columns[SIDE_C][wire], term;
        scalar_mul(field, &term, &work->out.columns[SIDE_A][wire], &work->secret->beta);
        scalar_add(field, mixed, mixed, &term);
        scalar_mul(field, &term, &work->out.columns[SIDE_B][wire], &work->secret->alpha);
        scalar_add(field, mixed, mixed, &term);
        scalar_mul(field, mixed, mixed, &over[wire >= work->system->inputs]);
    }
}

status exponents_open_for(key_exponents *made, const constraint_system *system,
                          const trapdoor *secret, quotient_form form, reason *why) {
    size_t threads = threads_available();
    size_t owners = min_size(divide_up(threads, 2), 1 + (system->variables >> STRIPE_LOG));
    setup work = {.system = system,
                  .secret = secret,
                  .form = form,
                  .field = &system->curve->scalars,
                  .log_n = domain_log(system->rows.size.rows),
                  .owners = (size_t)1 << bit_length(owners - 1)};
    lay_out(&work.out, system->variables, work.log_n);
    if (memory_open(&work.out.memory, "the setup", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    lay_out(&work.out, system->variables, work.log_n);
    fill_basis(&work, false);
    threads_run(threads, fill_column, &work, SIDES * work.owners);
    threads_share(threads, mix_range, &work, system->variables, SHARE);
    if (form == QUOTIENT_COEFFICIENTS)
        fill_powers(&work);
    else
        fill_basis(&work, true);
    *made = work.out;
    return STATUS_OK;
}
