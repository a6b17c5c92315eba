#include "circuit/netlist/witness.h"

#include <string.h>

#include "base/numbers.h"
#include "base/threads.h"
#include "circuit/netlist/insertion.h"

typedef struct {
    const netlist *shape;
    const scalar *values;
    packed_witness witness;
} computation;

static scalar operand_value(const computation *job, net_wire operand) {
    return packed_scalar(&job->witness, job->shape->field, operand);
}

// Leaves bits after the last in its word, which nothing reads.
static void write_bits(uint64_t *bits, const scalar_field *field, scalar value, size_t first,
                       size_t count) {
    scalar_to_plain(field, &value, &value);
    for (size_t done = 0; done < count; done += 64) {
        const size_t limb = (first + done) / 64, shift = first % 64;
        const uint64_t above = limb + 1 < SCALAR_LIMBS ? value.limbs[limb + 1] : 0;
        *bits++ = value.limbs[limb] >> shift | above << 1 << (63 - shift);
    }
}

static uint64_t gather(const packed_witness *witness, const net_wire *bits, size_t count) {
    uint64_t number = 0;
    for (size_t i = count; i-- > 0;)
        number = number << 1 | packed_bit(witness, bits[i]);
    return number;
}

static scalar pack(const computation *job, const net_wire *bits, size_t count) {
    scalar value = {{0}};
    for (size_t first = 0; first < count; first += 64)
        value.limbs[first / 64] =
            gather(&job->witness, bits + first, count - first < 64 ? count - first : 64);
    scalar_from_plain(job->shape->field, &value, &value);
    return value;
}

static scalar sum(const computation *job, const gadget *applied, const net_wire *addends) {
    const scalar_field *field = job->shape->field;
    scalar parts[] = {{{0}}, field->one};
    for (size_t i = 0; i < applied->operands; i++) {
        const scalar addend = operand_value(job, addends[i]);
        scalar_add(field, &parts[0], &parts[0], &addend);
    }
    const scalar factors[] = {scalar_of(field, applied->factor), scalar_of(field, applied->offset)};
    return scalar_dot(field, parts, factors, COUNT_OF(parts));
}

static void insert(const computation *job, uint64_t *bits, scalar *picked, const insertion *plan,
                   const net_wire *operands) {
    uint64_t conditions = gather(&job->witness, operands + plan->arity, plan->bits);
    if (plan->bits > 1) {
        *bits = (uint64_t)((conditions % 4 == 0) | (conditions % 4 == 3) << 1);
        conditions |= *bits << IF_NEITHER_LOW;
    }
    for (unsigned i = 0; i < plan->count; i++) {
        const insertion_pick *pick = &plan->picks[i];
        const unsigned choice = conditions >> pick->condition & 1 ? pick->if_set : pick->if_clear;
        picked[i] = choice == PICKED ? picked[i - 1] : operand_value(job, operands[choice]);
    }
}

static void compute_step(const computation *job, const netlist_step *step) {
    const netlist *shape = job->shape;
    const gadget *applied = &shape->gadgets[step->gadget];
    const net_wire *operands = shape->operands + step->operands;
    uint64_t *bits = job->witness.bits + step->bit_word;
    scalar *scalars = job->witness.scalars + step->scalar, read[2];
    switch (applied->kind) {
    case GADGET_GIVEN:
        memcpy(scalars, job->values + step->value, applied->count * sizeof *scalars);
        break;
    case GADGET_GIVEN_BITS:
        write_bits(bits, shape->field, job->values[step->value], applied->offset, applied->count);
        break;
    case GADGET_UNPACK:
    case GADGET_SPLIT:
        write_bits(bits, shape->field, operand_value(job, *operands), 0, shape->field->bits);
        break;
    case GADGET_PACK:
        *scalars = pack(job, operands, applied->operands);
        break;
    case GADGET_SUM:
        *scalars = sum(job, applied, operands);
        break;
    case GADGET_PRODUCT:
        read[0] = operand_value(job, operands[0]);
        read[1] = operand_value(job, operands[1]);
        scalar_mul(shape->field, scalars, &read[0], &read[1]);
        break;
    case GADGET_PICK:
        *scalars = operand_value(job, operands[packed_bit(&job->witness, operands[0]) ? 1 : 2]);
        break;
    case GADGET_INSERT:
        insert(job, bits, scalars, insertion_for(applied->operands), operands);
        break;
    case GADGET_COMPRESS: {
        uint32_t words[STATE_WORDS + BLOCK_WORDS];
        for (size_t i = 0; i < COUNT_OF(words); i++)
            words[i] = (uint32_t)gather(&job->witness, operands + i * WORD_BITS, WORD_BITS);
        sha256_wires(bits, &shape->blocks[step->gadget]->layout, words);
        break;
    }
    case GADGET_POSEIDON: // in batches, below
    case GADGET_EQUAL:
    case GADGET_BITS_EQUAL:
        break;
    }
}

// Computes up to the next Poseidon hash, and gives that step's gadget, or NULL at the end.
static const gadget *compute_to_hash(const computation *job, size_t *next, size_t end) {
    for (; *next < end; ++*next) {
        const netlist_step *step = &job->shape->steps[*next];
        const gadget *applied = &job->shape->gadgets[step->gadget];
        if (applied->kind == GADGET_POSEIDON)
            return applied;
        compute_step(job, step);
    }
    return NULL;
}

// Range i is from starts[i] to starts[i + 1], and none reads another. They go side by side, so that
// their hashes can share a batch.
static void compute_ranges(const computation *job, const uint32_t *starts, size_t count) {
    size_t next[POSEIDON_BATCH];
    for (size_t i = 0; i < count; i++)
        next[i] = starts[i];
    for (;;) {
        poseidon_job hashes[POSEIDON_BATCH];
        const poseidon *spec = NULL;
        size_t ready = 0;
        for (size_t i = 0; i < count; i++) {
            const gadget *applied = compute_to_hash(job, &next[i], starts[i + 1]);
            if (!applied || (spec && applied->hash != spec))
                continue;
            spec = applied->hash;
            const netlist_step *step = &job->shape->steps[next[i]++];
            for (size_t k = 0; k < applied->operands; k++)
                hashes[ready].values[k] =
                    operand_value(job, job->shape->operands[step->operands + k]);
            hashes[ready++].out = job->witness.scalars + step->scalar;
        }
        if (!spec)
            return;
        poseidon_batch(spec, hashes, ready, true);
    }
}

static void compute_tasks(void *opaque, size_t first, size_t end) {
    const computation *job = opaque;
    compute_ranges(job, job->shape->tasks.starts + first, end - first);
}

size_t packed_witness_bytes(const netlist *shape) {
    return shape->scalars * sizeof(scalar) + shape->bit_words * sizeof(uint64_t);
}

packed_witness packed_witness_compute(void *room, const netlist *shape, const scalar *values,
                                      size_t threads) {
    scalar *scalars = room;
    computation job = {shape, values, {(uint64_t *)(scalars + shape->scalars), scalars}};
    memcpy(scalars, values, shape->size.inputs * sizeof *scalars);
    job.witness.bits[0] = 1 << PLACE_TRUE / 2;
    compute_ranges(&job, (const uint32_t[]){0, shape->tasks.starts[0]}, 1);
    // Tasks differ in length, so each thread gets several turns.
    const size_t abreast = shape->tasks.count / (threads > 1 ? 4 * threads : 1);
    threads_share(threads, compute_tasks, &job, shape->tasks.count,
                  min_size(max_size(abreast, 1), POSEIDON_BATCH));
    return job.witness;
}

typedef struct {
    const netlist *shape;
    const packed_witness *witness;
    scalar *plain;
} expansion;

static void expand_share(void *opaque, size_t share, size_t thread) {
    const expansion *job = opaque;
    const netlist *shape = job->shape;
    (void)thread;
    for (size_t i = shape->shares.starts[share]; i < shape->shares.starts[share + 1]; i++) {
        const netlist_step *step = &shape->steps[i];
        const net_block *rows = shape->blocks[step->gadget];
        const uint64_t *bits = job->witness->bits + step->bit_word;
        scalar *next = job->plain + step->variable;
        for (size_t k = 0; k < rows->own_bits; k++)
            *next++ = (scalar){{bits[k / 64] >> k % 64 & 1}};
        for (size_t k = 0; k < rows->own_scalars; k++)
            scalar_to_plain(shape->field, next++, &job->witness->scalars[step->scalar + k]);
    }
}

void packed_witness_expand(scalar *plain, const netlist *shape, const packed_witness *witness,
                           size_t threads) {
    for (size_t i = 0; i < shape->size.inputs; i++)
        scalar_to_plain(shape->field, &plain[i], &witness->scalars[i]);
    threads_run(threads, expand_share, &(expansion){shape, witness, plain}, shape->shares.count);
}
