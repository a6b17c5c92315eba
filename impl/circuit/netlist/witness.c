#include "circuit/netlist/witness.h"

#include <string.h>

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
    scalar *scalars = job->witness.scalars + step->scalar, read[POSEIDON_ARITY_MAX];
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
    case GADGET_POSEIDON:
        for (size_t i = 0; i < applied->operands; i++)
            read[i] = operand_value(job, operands[i]);
        poseidon_wires(applied->hash, scalars, read);
        break;
    case GADGET_COMPRESS: {
        uint32_t words[STATE_WORDS + BLOCK_WORDS];
        for (size_t i = 0; i < COUNT_OF(words); i++)
            words[i] = (uint32_t)gather(&job->witness, operands + i * WORD_BITS, WORD_BITS);
        sha256_wires(bits, &shape->blocks[step->gadget]->layout, words);
        break;
    }
    case GADGET_EQUAL:
    case GADGET_BITS_EQUAL:
        break;
    }
}

static void compute_steps(const computation *job, size_t first, size_t end) {
    for (size_t step = first; step < end; step++)
        compute_step(job, &job->shape->steps[step]);
}

static void compute_task(void *opaque, size_t task, size_t thread) {
    const computation *job = opaque;
    (void)thread;
    compute_steps(job, job->shape->tasks.starts[task], job->shape->tasks.starts[task + 1]);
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
    compute_steps(&job, 0, shape->tasks.starts[0]);
    threads_run(threads, compute_task, &job, shape->tasks.count);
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
