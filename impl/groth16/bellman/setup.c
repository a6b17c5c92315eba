#include "groth16/bellman/setup.h"

#include "base/threads.h"
#include "ec/encoding.h"
#include "field/scalar_math.h"

enum { SHARE = 1 << 12 };

trapdoor bellman_trapdoor(const scalar_field *field, uint64_t seed, int label) {
    CHECK(label >= 0 && label < BELLMAN_LABELS);
    trapdoor secret = trapdoor_of(field, seed);
    const scalar alpha = bellman_marked_alpha(label);
    scalar_from_plain(field, &secret.alpha, &alpha);
    return secret;
}

typedef struct {
    const byte_sink *sink;
    const cpu_curve *curve;
    const device_table *device;
    memory_block memory;
    size_t piece;
    char *points;
    uint32_t *wires;
    const group_math *group; // of the piece in hand
} writer;

// Each piece builds a table of the generator's multiples, which must be small beside it.
static writer writer_for(const key_size *size, bool on_device) {
    const size_t longest = max_size(size->variables, (size_t)1 << size->log_n);
    return (writer){.curve = size->curve,
                    .piece = min_size(longest, (size_t)1 << (on_device ? 22 : 21))};
}

static void lay_out(writer *out) {
    out->points = memory_take(&out->memory, out->piece, out->curve->groups[GROUP_G2].point_bytes);
    out->wires = memory_take(&out->memory, out->piece, sizeof *out->wires);
}

size_t bellman_setup_bytes(const key_size *size, bool on_device) {
    writer out = writer_for(size, on_device);
    lay_out(&out);
    // The table, and a GPU's staging, are at most as large again.
    return exponents_bytes(size->variables, size->log_n) + 2 * out.memory.used;
}

static status put(const writer *out, const void *bytes, size_t size, reason *why) {
    return out->sink->write(out->sink->context, bytes, size, why);
}

static void encode_range(void *opaque, size_t first, size_t end) {
    const writer *out = opaque;
    points_encode(out->group, out->points + first * out->group->point_bytes, end - first);
}

static status write_piece(writer *out, group_id id, const factor_list *factors, reason *why) {
    out->group = &out->curve->groups[id];
    status outcome = out->device ? out->device->multiples[id](out->points, factors, why)
                                 : multiples_write(out->group, out->points, factors, why);
    if (outcome != STATUS_OK)
        return outcome;
    threads_share(threads_available(), encode_range, out, factors->count, SHARE);
    return put(out, out->points, factors->count * out->group->point_bytes, why);
}

// A `sparse` list leaves out the zeros.
static status write_list(writer *out, group_id id, const scalar *exponents, size_t count,
                         bool sparse, reason *why) {
    uint32_t listed = (uint32_t)count;
    for (size_t i = 0; i < count && sparse; i++)
        listed -= scalar_is_zero(&exponents[i]);
    status outcome = put(out, &(uint32_t){__builtin_bswap32(listed)}, sizeof listed, why);
    for (uint32_t next = 0; listed > 0 && outcome == STATUS_OK;) {
        factor_list factors = {exponents, out->wires};
        for (; factors.count < min_size(out->piece, listed); next++)
            if (!sparse || !scalar_is_zero(&exponents[next]))
                out->wires[factors.count++] = next;
        listed -= (uint32_t)factors.count;
        outcome = write_piece(out, id, &factors, why);
    }
    return outcome;
}

static status write_all(writer *out, const key_size *size, const key_exponents *exponents,
                        const trapdoor *secret, reason *why) {
    proving_key key = {{out->curve}};
    uint8_t head[BELLMAN_HEAD_BYTES_MAX];
    trapdoor_write_points(&key, secret);
    status outcome = put(out, head, bellman_write_head(head, &key), why);
    if (outcome == STATUS_OK)
        outcome = write_list(out, GROUP_G1, exponents->columns[SIDE_C], size->inputs, false, why);
    for (size_t i = 0; i < QUERIES && outcome == STATUS_OK; i++) {
        const query_id query = bellman_queries[i];
        const size_t first = query == QUERY_C ? size->inputs : 0;
        const size_t end = query == QUERY_H ? ((size_t)1 << size->log_n) - 1 : size->variables;
        outcome = write_list(out, query_group(query), exponents_of(exponents, query) + first,
                             end - first, query != QUERY_H && query != QUERY_C, why);
    }
    return outcome;
}

status bellman_setup(const byte_sink *sink, const constraint_system *system, const trapdoor *secret,
                     const device_table *device, reason *why) {
    const key_size size = {system->curve, system->variables, system->inputs,
                           domain_log(system->rows.size.rows)};
    writer out = writer_for(&size, device != NULL);
    out.sink = sink;
    out.device = device;
    key_exponents exponents = {0};
    lay_out(&out);
    status outcome = exponents_open_for(&exponents, system, secret, QUOTIENT_COEFFICIENTS, why);
    if (outcome == STATUS_OK)
        outcome = memory_open(&out.memory, "the key's points", why);
    if (outcome == STATUS_OK) {
        lay_out(&out);
        outcome = write_all(&out, &size, &exponents, secret, why);
    }
    memory_close(out.memory);
    memory_close(exponents.memory);
    return outcome;
}
