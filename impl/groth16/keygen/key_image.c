#include "groth16/keygen/key_image.h"

#include "base/threads.h"
#include "field/scalar_math.h"

enum { RANGES = 256, COPY_SHARE = 4 << 20 };

// Its pointers mean nothing in another process.
typedef struct {
    curve_id curve;
    key_size size;
    proving_key key;
} image_head;

// B's two queries share their wires.
static void lay_out(proving_key *key, memory_block *memory, const key_size *size) {
    const group_math *groups = size->curve->groups;
    memory_take(memory, 1, sizeof(image_head));
    key->verifier.bases = memory_take(memory, size->inputs, groups[GROUP_G1].point_bytes);
    for (query_id query = 0; query < QUERIES; query++) {
        key_query *list = &key->queries[query];
        list->count = size->points[query];
        list->points = memory_take(memory, list->count, groups[query_group(query)].point_bytes);
        list->wires = query == QUERY_H    ? NULL
                      : query == QUERY_B1 ? key->queries[QUERY_B2].wires
                                          : memory_take(memory, list->count, sizeof(uint32_t));
    }
    key->rows = (matrices){size->rows};
    key->rows.size.terms[SIDE_C] = 0;
    matrices_lay_out(&key->rows, memory);
    key->rows.coefficients = memory_take(memory, size->rows.coefficients, sizeof(scalar));
}

size_t key_image_bytes(const key_size *size) {
    memory_block memory = {0};
    lay_out(&(proving_key){0}, &memory, size);
    return memory.used;
}

static proving_key view_on(const void *image, const cpu_curve *curve) {
    image_head head = *(const image_head *)image;
    head.key.verifier.curve = head.size.curve = curve;
    lay_out(&head.key, &(memory_block){(char *)image}, &head.size);
    return head.key;
}

proving_key key_image_view(const void *image, const cpu_curve *const *curves) {
    return view_on(image, curves[((const image_head *)image)->curve]);
}

// The wires of a query whose exponent is not zero.
typedef struct {
    const scalar *exponents;
    size_t first, end;
    uint32_t *wires;
    size_t places[RANGES + 1]; // where each range's go
} wire_histogram;

static void list_range(void *opaque, size_t range, size_t thread) {
    wire_histogram *all = opaque;
    (void)thread;
    size_t share = divide_up(all->end - all->first, RANGES), first = all->first + range * share;
    size_t found = 0;
    for (size_t wire = first; wire < min_size(first + share, all->end); wire++) {
        if (scalar_is_zero(&all->exponents[wire]))
            continue;
        if (all->wires)
            all->wires[all->places[range] + found] = (uint32_t)wire;
        found++;
    }
    if (!all->wires)
        all->places[range + 1] = found;
}

// Gives their number. `wires` may be NULL.
static size_t list_wires(uint32_t *wires, const constraint_system *system,
                         const key_exponents *exponents, query_id query) {
    wire_histogram all = {exponents_of(exponents, query), query == QUERY_C ? system->inputs : 0,
                          system->variables};
    threads_run(threads_available(), list_range, &all, RANGES);
    for (size_t range = 0; range < RANGES; range++)
        all.places[range + 1] += all.places[range];
    all.wires = wires;
    if (wires)
        threads_run(threads_available(), list_range, &all, RANGES);
    return all.places[RANGES];
}

key_size key_image_size(const constraint_system *system, const key_exponents *exponents) {
    key_size size = {system->curve, system->variables, system->inputs,
                     domain_log(system->rows.size.rows), .rows = system->rows.size};
    for (query_id query = 0; query < QUERIES; query++)
        size.points[query] = query == QUERY_H    ? (size_t)1 << size.log_n
                             : query == QUERY_B1 ? size.points[QUERY_B2]
                                                 : list_wires(NULL, system, exponents, query);
    return size;
}

typedef struct {
    char *to;
    const char *from;
} copying;

static void copy_range(void *opaque, size_t first, size_t end) {
    const copying *job = opaque;
    memcpy(job->to + first, job->from + first, end - first);
}

static void copy(void *to, const void *from, size_t bytes) {
    threads_share(threads_available(), copy_range, &(copying){to, from}, bytes, COPY_SHARE);
}

status key_image_write(void *image, const key_size *size, const constraint_system *system,
                       const key_exponents *exponents, const trapdoor *secret,
                       const device_table *device, reason *why) {
    image_head *head = image;
    *head = (image_head){system->curve->id,
                         *size,
                         {{system->curve, .inputs = size->inputs, .unsafe = true},
                          .variables = size->variables,
                          .log_n = size->log_n}};
    trapdoor_write_points(&head->key, secret);
    const proving_key key = view_on(image, system->curve);

    const matrices *rows = &system->rows;
    for (row_side side = SIDE_A; side < SIDE_C; side++) {
        const matrix *to = &key.rows.of[side], *from = &rows->of[side];
        copy(to->starts, from->starts, (rows->size.rows + 1) * sizeof *to->starts);
        copy(to->terms, from->terms, rows->size.terms[side] * sizeof *to->terms);
    }
    copy(key.rows.coefficients, rows->coefficients, rows->size.coefficients * sizeof(scalar));

    const group_math *groups = system->curve->groups;
    status outcome =
        multiples_write(&groups[GROUP_G1], (void *)key.verifier.bases,
                        &(factor_list){exponents->columns[SIDE_C], NULL, size->inputs}, why);
    for (query_id query = 0; query < QUERIES && outcome == STATUS_OK; query++) {
        const key_query *list = &key.queries[query];
        if (list->wires && query != QUERY_B1)
            CHECK(list_wires((uint32_t *)list->wires, system, exponents, query) == list->count);
        const factor_list factors = {exponents_of(exponents, query), list->wires, list->count};
        group_id group = query_group(query);
        outcome = device ? device->multiples[group]((void *)list->points, &factors, why)
                         : multiples_write(&groups[group], (void *)list->points, &factors, why);
    }
    return outcome;
}
