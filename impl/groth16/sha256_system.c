// The SHA-256 circuit is made of four kinds of part. Each is recorded once, over stand-ins for the
// wires that it reads, and then stamped out with the real ones.
#include <stdlib.h>

#include "base/threads.h"
#include "groth16/system.h"
#include "lc/terms.h"

// In the circuit's order: each block's bits are shown to be bits, then the blocks are compressed,
// and last the padding, which is constant.
typedef enum { KIND_BITS, KIND_FIRST, KIND_MIDDLE, KIND_PADDING, KINDS } part_kind;

// A part's wires: the constant, its block of the message, the state before it, and then its own.
enum { MESSAGE_BITS = 512, STATE_BITS = 256 };
enum { MESSAGE_AT = 1, STATE_AT = MESSAGE_AT + MESSAGE_BITS, OWN_AT = STATE_AT + STATE_BITS };
// Room for any part.
enum { PART_ROWS_MAX = 1 << 15, PART_TERMS_MAX = 1 << 17, PART_WIRES_MAX = 1 << 15 };

typedef struct {
    matrices rows;
    size_t own_wires;
    variable state[STATE_BITS]; // after it, among its own wires
} recorded_part;

typedef struct {
    builder work; // first, so that the gadgets' pointer leads to the rest
    matrices *rows;
    coefficient_pool *pool;
} recording;

static void record_row(builder *work, const lc_view sides[SIDES]) {
    const recording *state = (recording *)work;
    matrices_size *size = &state->rows->size;
    CHECK(size->rows++ < PART_ROWS_MAX);
    for (row_side side = SIDE_A; side < SIDES; side++) {
        const matrix *to = &state->rows->of[side];
        for (lc_part half = PART_INPUTS; half < PARTS; half++) {
            for (size_t i = 0; i < sides[side].counts[half]; i++) {
                const term *next = &sides[side].terms[half][i];
                if (scalar_is_zero(&next->coefficient))
                    continue;
                CHECK(size->terms[side] < PART_TERMS_MAX);
                to->terms[size->terms[side]++] =
                    (matrix_term){(variable)(next->index + (half == PART_AUX)),
                                  pool_place(state->pool, &next->coefficient)};
            }
        }
        to->starts[size->rows] = (uint32_t)size->terms[side];
    }
}

#define LC_INLINE 0
#define LC_BY_VALUE 0
#define LC_POOLED 1
#define LC_ENFORCE record_row
#include "lc/sorted.tmpl.h"

// Only SHA-256's are used.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#include "circuit/gadgets.tmpl.h"
#pragma GCC diagnostic pop

static void record_compression(builder *work, recorded_part *made, part_kind kind, size_t blocks) {
    static const uint8_t zeros[BLOCK_BYTES];
    const circuit whole = {.message = zeros, .message_bytes = blocks * BLOCK_BYTES};
    word state[STATE_WORDS], schedule[ROUNDS];
    for (unsigned i = 0; i < STATE_WORDS; i++)
        word_constant(&state[i], initial_state[i]);
    for (unsigned i = 0; i < STATE_BITS && kind != KIND_FIRST; i++)
        state[i / WORD_BITS].bits[i % WORD_BITS] = (boolean){STATE_AT + i};
    size_t first = kind == KIND_PADDING ? blocks * MESSAGE_BITS : 0;
    for (unsigned i = 0; i < MESSAGE_BITS; i++)
        schedule[i / WORD_BITS].bits[WORD_BITS - 1 - i % WORD_BITS] =
            padded_bit(&whole, MESSAGE_AT, first + i, (blocks + 1) * MESSAGE_BITS);
    compress(work, state, schedule);
    for (unsigned i = 0; i < STATE_BITS && !work->failed; i++) {
        boolean bit = state[i / WORD_BITS].bits[i % WORD_BITS];
        CHECK(bit.which >= OWN_AT && !bit.negated);
        made->state[i] = bit.which - OWN_AT;
    }
}

static status record_part(recorded_part *made, coefficient_pool *pool, const scalar_field *field,
                          part_kind kind, size_t blocks, reason *why) {
    const matrices_size room = {PART_ROWS_MAX, {PART_TERMS_MAX, PART_TERMS_MAX, PART_TERMS_MAX}};
    if (matrices_open(&made->rows, &room, why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    made->rows.size = (matrices_size){0};
    recording state = {.rows = &made->rows, .pool = pool};
    builder *work = &state.work;
    circuit_begin(work, &(circuit){CIRCUIT_SHA256, field}, LC_HINTED,
                  &(builder_options){.memory = &system_allocator});
    if (!work->failed) {
        backend lists;
        backend_open(work, &lists);
        for (size_t wire = MESSAGE_AT; wire < OWN_AT; wire++)
            new_bit(work, false);
        for (size_t i = 0; i < MESSAGE_BITS && kind == KIND_BITS; i++)
            boolean_allocate(work, false);
        if (kind != KIND_BITS && !work->failed)
            record_compression(work, made, kind, blocks);
        backend_close(work);
        work->backend = NULL;
    }
    CHECK(work->out.variables <= PART_WIRES_MAX);
    made->own_wires = work->out.variables - OWN_AT;
    synthesis_report report;
    status outcome = circuit_finish(work, &report, why);
    synthesis_free(&report.made, &system_allocator);
    return outcome;
}

// Where a copy of a part starts, which is the size of all before it.
typedef struct {
    size_t wires;
    matrices_size rows;
} offsets;

typedef struct {
    size_t blocks;
    recorded_part parts[KINDS];
    coefficient_pool pool;
    uint32_t place_of_one;
    const matrices *whole;
} stamping;

// Copies are numbered in the circuit's order, from 0 to 2 blocks.
static size_t first_copy(const stamping *job, part_kind kind) {
    const size_t firsts[KINDS + 1] = {0, job->blocks, job->blocks + 1, 2 * job->blocks,
                                      2 * job->blocks + 1};
    return firsts[kind];
}

static const recorded_part *part_of(const stamping *job, size_t copy) {
    part_kind kind = KIND_PADDING;
    while (copy < first_copy(job, kind))
        kind--;
    return &job->parts[kind];
}

static size_t copies_before(const stamping *job, part_kind kind, size_t copy) {
    size_t first = first_copy(job, kind);
    return min_size(max_size(copy, first), first_copy(job, kind + 1)) - first;
}

static offsets offsets_of(const stamping *job, size_t copy) {
    offsets at = {1};
    for (part_kind kind = 0; kind < KINDS; kind++) {
        const recorded_part *each = &job->parts[kind];
        size_t count = copies_before(job, kind, copy);
        at.wires += count * each->own_wires;
        at.rows.rows += count * each->rows.size.rows;
        for (row_side side = SIDE_A; side < SIDES; side++)
            at.rows.terms[side] += count * each->rows.size.terms[side];
    }
    return at;
}

// With the constant's row.
static offsets totals_of(const stamping *job) {
    offsets all = offsets_of(job, first_copy(job, KINDS));
    all.rows.rows++;
    all.rows.terms[SIDE_A]++;
    all.rows.coefficients = job->pool.count;
    return all;
}

static void stamp(void *opaque, size_t copy, size_t thread) {
    const stamping *job = opaque;
    (void)thread;
    const recorded_part *from = part_of(job, copy);
    offsets at = offsets_of(job, copy);
    variable read[OWN_AT] = {VARIABLE_ONE};
    for (size_t i = 0; i < MESSAGE_BITS && copy >= job->blocks; i++)
        read[MESSAGE_AT + i] = (variable)(1 + (copy - job->blocks) * MESSAGE_BITS + i);
    if (copy > job->blocks) {
        const recorded_part *before = part_of(job, copy - 1);
        for (size_t i = 0; i < STATE_BITS; i++)
            read[STATE_AT + i] = (variable)(at.wires - before->own_wires + before->state[i]);
    }
    for (row_side side = SIDE_A; side < SIDES; side++) {
        const matrix *source = &from->rows.of[side], *to = &job->whole->of[side];
        size_t first = at.rows.terms[side];
        for (size_t i = 0; i < from->rows.size.rows; i++)
            to->starts[at.rows.rows + i] = (uint32_t)(first + source->starts[i]);
        for (size_t i = 0; i < from->rows.size.terms[side]; i++) {
            variable wire = source->terms[i].wire;
            to->terms[first + i] =
                (matrix_term){wire < OWN_AT ? read[wire] : (variable)(at.wires + wire - OWN_AT),
                              source->terms[i].coefficient};
        }
    }
}

static status record_parts(stamping *job, const scalar_field *field, reason *why) {
    CHECK(job->blocks >= 1 && job->blocks <= UINT32_MAX / PART_TERMS_MAX - 2);
    status outcome = STATUS_OK;
    job->place_of_one = pool_place(&job->pool, &field->one);
    for (part_kind kind = 0; kind < KINDS && outcome == STATUS_OK; kind++)
        outcome = record_part(&job->parts[kind], &job->pool, field, kind, job->blocks, why);
    return outcome;
}

static void close_parts(stamping *job) {
    for (part_kind kind = 0; kind < KINDS; kind++)
        matrices_close(&job->parts[kind].rows);
    free(job->pool.values);
}

status system_of_sha256(constraint_system *system, const cpu_curve *curve, size_t blocks,
                        reason *why) {
    stamping job = {blocks, .whole = &system->rows};
    *system = (constraint_system){curve, .inputs = 1};
    status outcome = record_parts(&job, &curve->scalars, why);
    offsets all = totals_of(&job);
    system->variables = all.wires;
    if (outcome == STATUS_OK)
        outcome = matrices_open(&system->rows, &all.rows, why);
    if (outcome == STATUS_OK)
        outcome = pool_hand_over(&job.pool, &system->rows, why);
    if (outcome == STATUS_OK) {
        threads_run(threads_available(), stamp, &job, first_copy(&job, KINDS));
        system_write_input_rows(system, job.place_of_one);
    } else {
        matrices_close(&system->rows);
    }
    close_parts(&job);
    return outcome;
}

static size_t wires_in_b(const recorded_part *each) {
    uint64_t seen[PART_WIRES_MAX / 64] = {0};
    size_t count = 0;
    for (size_t i = 0; i < each->rows.size.terms[SIDE_B]; i++)
        density_set(seen, each->rows.of[SIDE_B].terms[i].wire);
    for (size_t i = 0; i < COUNT_OF(seen); i++)
        count += count_bits(seen[i]);
    return count;
}

status system_size_of_sha256(key_size *size, const cpu_curve *curve, size_t blocks, reason *why) {
    stamping job = {blocks};
    status outcome = record_parts(&job, &curve->scalars, why);
    offsets all = totals_of(&job);
    size_t in_b = 0;
    for (part_kind kind = 0; kind < KINDS; kind++)
        in_b += copies_before(&job, kind, SIZE_MAX) * wires_in_b(&job.parts[kind]);
    unsigned log_n = domain_log(all.rows.rows);
    *size = (key_size){curve,
                       all.wires,
                       1,
                       log_n,
                       {[QUERY_H] = (size_t)1 << log_n,
                        [QUERY_B2] = in_b,
                        [QUERY_A] = all.wires,
                        [QUERY_B1] = in_b,
                        [QUERY_C] = all.wires},
                       all.rows};
    close_parts(&job);
    return outcome;
}
