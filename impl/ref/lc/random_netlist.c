#include "ref/lc/random_netlist.h"

#include "circuit/netlist/writer.h"

enum { RING = 16, GIVEN_BITS_MAX = 70, INPUTS = 3 };

// The latest results. Neighbours in a ring are distinct variables, as operands must be.
typedef struct {
    net_wire wires[RING];
    size_t count;
} ring;

static void put(ring *latest, const net_wire *wires, size_t count) {
    for (size_t i = 0; i < count; i++)
        latest->wires[latest->count++ % RING] = wires[i];
}

static void take(net_wire *wires, size_t count, const ring *latest, rng *generator) {
    const size_t held = min_size(latest->count, RING), first = rng_below(generator, (uint32_t)held);
    for (size_t i = 0; i < count; i++)
        wires[i] = latest->wires[(first + i) % held];
}

static void write_step(netlist_writer *writer, ring *numbers, ring *bits, bool unpacks,
                       rng *generator) {
    net_wire operands[RESULTS_MAX], results[RESULTS_MAX];
    const uint32_t some = rng_below(generator, 8), arity = some % 2 ? 8 : 2;
    const gadget_kind kind = rng_below(generator, GADGET_INSERT + 1);
    gadget applied = {kind};
    size_t count = 1;
    take(operands, 8, numbers, generator);
    if (kind == GADGET_GIVEN) {
        net_given(writer, results, some);
        put(numbers, results, some);
        return;
    }
    if (kind == GADGET_GIVEN_BITS || (kind <= GADGET_SPLIT && !unpacks)) {
        count = 1 + rng_below(generator, some ? 4 : GIVEN_BITS_MAX);
        net_given_bits(writer, results, net_take_values(writer, 1), rng_below(generator, 128),
                       count);
        put(bits, results, count);
        return;
    }
    if (kind <= GADGET_SPLIT) {
        applied.operands = 1;
        count = writer->made.field->bits;
    } else if (kind == GADGET_PACK) {
        applied.operands = some % 4;
        take(operands, 3, bits, generator);
        operands[some % 3] = some < 4 ? operands[some % 3] : net_constant(some % 2);
    } else if (kind == GADGET_SUM) {
        applied = (gadget){kind, some, 0, rng_below(generator, 3), 1 + rng_below(generator, 40)};
    } else if (kind == GADGET_PRODUCT) {
        applied.operands = 2;
        take(operands + 1, some % 2, bits, generator);
    } else if (kind == GADGET_PICK) {
        applied.operands = 3;
        take(operands, 1, bits, generator);
    } else {
        applied.operands = arity + bit_length(arity - 1);
        take(operands + arity, applied.operands - arity, bits, generator);
        count = arity;
    }
    net_apply(writer, results, count, applied, operands, 0);
    put(kind <= GADGET_SPLIT ? bits : numbers, results, count);
}

status ref_random_netlist(netlist **made, scalar values[RANDOM_VALUES_MAX],
                          const scalar_field *field, size_t steps, bool unpacks, rng *generator,
                          reason *why) {
    CHECK(steps <= RANDOM_STEPS_MAX);
    // Zeros and ones too, which evaluators treat apart.
    for (size_t i = 0; i < RANDOM_VALUES_MAX; i++)
        values[i] = i == 0                    ? field->one
                    : i == 1                  ? scalar_of(field, rng_below(generator, 8))
                    : rng_below(generator, 3) ? scalar_draw(field, generator)
                                              : scalar_of(field, rng_below(generator, 2));
    netlist_writer writer;
    net_begin(&writer, field, INPUTS, &system_allocator);
    ring numbers = {.count = 8}, bits = {.count = 3};
    const net_wire place = net_input(&writer);
    net_given_bits(&writer, bits.wires, place.which, 0, bits.count);
    net_bits_equal(&writer, bits.wires, bits.count, place);
    numbers.wires[0] = place;
    numbers.wires[1] = net_public(&writer);
    net_given(&writer, numbers.wires + 2, numbers.count - 2);
    for (size_t i = 0; i < steps; i++)
        write_step(&writer, &numbers, &bits, unpacks, generator);
    return net_end(&writer, made, why);
}
