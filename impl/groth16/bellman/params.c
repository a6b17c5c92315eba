#include "groth16/bellman/params.h"

#include "ec/encoding.h"
#include "groth16/keygen/system.h"

const query_id bellman_queries[QUERIES] = {QUERY_H, QUERY_C, QUERY_A, QUERY_B1, QUERY_B2};

static const char *const query_names[QUERIES] = {
    [QUERY_H] = "h", [QUERY_C] = "l", [QUERY_A] = "a", [QUERY_B1] = "b1", [QUERY_B2] = "b2"};

static const struct {
    size_t offset;
    group_id group;
} head_points[] = {
    {offsetof(proving_key, verifier.alpha1), GROUP_G1},
    {offsetof(proving_key, beta1), GROUP_G1},
    {offsetof(proving_key, verifier.beta2), GROUP_G2},
    {offsetof(proving_key, verifier.gamma2), GROUP_G2},
    {offsetof(proving_key, delta1), GROUP_G1},
    {offsetof(proving_key, verifier.delta2), GROUP_G2},
};

static size_t head_bytes(const cpu_curve *curve) {
    return 3 * (curve->groups[GROUP_G1].point_bytes + curve->groups[GROUP_G2].point_bytes);
}

static size_t list_bytes(const cpu_curve *curve, group_id group, size_t count) {
    return sizeof(uint32_t) + count * curve->groups[group].point_bytes;
}

size_t bellman_vk_bytes(const key_size *size) {
    return head_bytes(size->curve) + list_bytes(size->curve, GROUP_G1, size->inputs);
}

size_t bellman_params_bytes(const key_size *size) {
    size_t bytes = bellman_vk_bytes(size);
    for (query_id query = 0; query < QUERIES; query++)
        bytes += list_bytes(size->curve, query_group(query), size->points[query]);
    return bytes;
}

static status take_list(const uint8_t **points, size_t *count, cursor *file,
                        const bellman_file *opened, group_id group, const char *title,
                        reason *why) {
    *count = __builtin_bswap32(cursor_u32(file));
    if (file->overrun)
        return FAIL(why, STATUS_BAD_INPUT, "%s is cut short: it ends before its list %s",
                    opened->name, title);
    const size_t bytes = *count * opened->size.curve->groups[group].point_bytes, left = file->left;
    *points = cursor_take(file, bytes);
    return *points ? STATUS_OK
                   : FAIL(why, STATUS_BAD_INPUT,
                          "%s is cut short: its list %s needs %zu bytes, and %zu are left",
                          opened->name, title, bytes, left);
}

static bool read_alpha(any_point *alpha, const uint8_t *head, const cpu_curve *curve) {
    const group_math *g1 = &curve->groups[GROUP_G1];
    return points_decode(g1, alpha, head, 1) == 0 && g1->is_on_curve(alpha);
}

// The format has no magic number, but few other files start with a point of the curve.
static status open_verifier(bellman_file *opened, cursor *file, const char *noun, reason *why) {
    const cpu_curve *curve = opened->size.curve;
    const char *what = file_recognise(*file);
    any_point alpha;
    if (!what && (file->at[0] == '{' || file->at[0] == '['))
        what = "JSON";
    if (!what && file->left >= curve->groups[GROUP_G1].point_bytes &&
        !read_alpha(&alpha, file->at, curve))
        what = "something else, or damaged";
    if (what)
        return FAIL(why, STATUS_BAD_INPUT, "%s should be a %s file, but it is %s", opened->name,
                    noun, what);
    opened->head = cursor_take(file, head_bytes(curve));
    if (take_list(&opened->bases, &opened->size.inputs, file, opened, GROUP_G1, "of inputs", why) !=
        STATUS_OK)
        return STATUS_BAD_INPUT;
    return opened->size.inputs > 0
               ? STATUS_OK
               : FAIL(why, STATUS_BAD_INPUT, "%s is damaged: it has no inputs", opened->name);
}

status bellman_open_vk(bellman_file *opened, const char *name, cursor file, const cpu_curve *curve,
                       reason *why) {
    *opened = (bellman_file){name, .size = {curve}};
    return open_verifier(opened, &file, ".vk", why);
}

status bellman_open_params(bellman_file *opened, const char *name, cursor file,
                           const cpu_curve *curve, reason *why) {
    *opened = (bellman_file){name, .size = {curve, .encoded = true}};
    key_size *size = &opened->size;
    if (open_verifier(opened, &file, ".params", why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (file.left == 0)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s should be a .params file, but it is a .vk file, or cut short after one",
                    name);
    for (size_t i = 0; i < QUERIES; i++) {
        const query_id query = bellman_queries[i];
        if (take_list(&opened->lists[query], &size->points[query], &file, opened,
                      query_group(query), query_names[query], why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    size->variables = size->inputs + size->points[QUERY_C];
    size->log_n = bit_length(size->points[QUERY_H]);
    return STATUS_OK;
}

scalar bellman_marked_alpha(int label) {
    static const char mark[] = "UNSAFE key from assay";
    scalar alpha = {{(uint64_t)label}};
    memcpy(&alpha.limbs[1], mark, sizeof mark);
    return alpha;
}

int bellman_label(const bellman_file *opened) {
    const group_math *g1 = &opened->size.curve->groups[GROUP_G1];
    const scalar first = bellman_marked_alpha(0);
    any_point alpha, marked;
    read_alpha(&alpha, opened->head, opened->size.curve);
    g1->combine(&marked, &g1->generator, &first, 1);
    for (int label = 0; label < BELLMAN_LABELS; label++) {
        if (memcmp(&alpha, &marked, g1->point_bytes) == 0)
            return label;
        g1->combine(&marked, (const void *const[]){&marked, g1->generator},
                    (const scalar[]){{{1}}, {{1}}}, 2);
    }
    return NO_LABEL;
}

// Gives their number. `wires` may be NULL. Every input is in A, through its own row.
static size_t list_wires(uint32_t *wires, const bellman_circuit *shape, row_side side) {
    size_t count = 0;
    for (size_t first = 0; first < shape->variables; first += 64) {
        const size_t inputs = side == SIDE_A ? excess_over(shape->inputs, first) : 0;
        uint64_t bits =
            shape->density[side][first / 64] | (inputs < 64 ? ~(UINT64_MAX << inputs) : UINT64_MAX);
        if (!wires)
            count += count_bits(bits);
        for (; wires && bits; bits &= bits - 1)
            wires[count++] = (uint32_t)first + (uint32_t)__builtin_ctzll(bits);
    }
    return count;
}

key_size bellman_size_of(const bellman_circuit *shape) {
    key_size size = {shape->curve, shape->variables, shape->inputs,
                     domain_log(shape->rows + shape->inputs), .encoded = true};
    size.points[QUERY_H] = ((size_t)1 << size.log_n) - 1;
    size.points[QUERY_C] = shape->variables - shape->inputs;
    size.points[QUERY_A] = list_wires(NULL, shape, SIDE_A);
    size.points[QUERY_B1] = size.points[QUERY_B2] = list_wires(NULL, shape, SIDE_B);
    return size;
}

bool bellman_fits(const bellman_file *opened, const key_size *size) {
    return opened->size.inputs == size->inputs &&
           memcmp(opened->size.points, size->points, sizeof size->points) == 0;
}

static void lay_out(proving_key *key, const key_size *size) {
    key->verifier.bases =
        memory_take(&key->memory, size->inputs, size->curve->groups[GROUP_G1].point_bytes);
    key->queries[QUERY_A].wires =
        memory_take(&key->memory, size->points[QUERY_A], sizeof(uint32_t));
    key->queries[QUERY_B1].wires = key->queries[QUERY_B2].wires =
        memory_take(&key->memory, size->points[QUERY_B1], sizeof(uint32_t));
}

size_t bellman_loaded_bytes(const key_size *size) {
    proving_key key = {0};
    lay_out(&key, size);
    return key.memory.used;
}

static status decode_verifier(proving_key *key, const bellman_file *opened, reason *why) {
    const group_math *groups = opened->size.curve->groups;
    size_t malformed = points_decode(&groups[GROUP_G1], (void *)key->verifier.bases, opened->bases,
                                     opened->size.inputs);
    const uint8_t *at = opened->head;
    for (size_t i = 0; i < COUNT_OF(head_points); i++) {
        const group_math *group = &groups[head_points[i].group];
        malformed += points_decode(group, (char *)key + head_points[i].offset, at, 1);
        at += group->point_bytes;
    }
    return malformed == 0 ? STATUS_OK
                          : FAIL(why, STATUS_BAD_INPUT,
                                 "%s is damaged: it has bytes that encode no point", opened->name);
}

status bellman_load(proving_key *key, const bellman_file *opened, const bellman_circuit *shape,
                    reason *why) {
    const key_size size = shape ? bellman_size_of(shape)
                                : (key_size){opened->size.curve, .inputs = opened->size.inputs};
    *key = (proving_key){
        {size.curve, .inputs = size.inputs, .unsafe = bellman_label(opened) != NO_LABEL},
        .variables = size.variables,
        .log_n = size.log_n,
        .form = QUOTIENT_COEFFICIENTS,
        .encoded = true};
    if (shape && !bellman_fits(opened, &size))
        return FAIL(why, STATUS_BAD_INPUT, "%s is the key of another circuit", opened->name);
    lay_out(key, &size);
    if (memory_open(&key->memory, opened->name, why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    lay_out(key, &size);
    if (shape) {
        for (query_id query = 0; query < QUERIES; query++) {
            key->queries[query].points = (const char *)opened->lists[query];
            key->queries[query].count = size.points[query];
        }
        key->queries[QUERY_C].first_wire = size.inputs;
        list_wires((uint32_t *)key->queries[QUERY_A].wires, shape, SIDE_A);
        list_wires((uint32_t *)key->queries[QUERY_B1].wires, shape, SIDE_B);
    }
    return decode_verifier(key, opened, why);
}

size_t bellman_write_head(uint8_t *head, const proving_key *key) {
    size_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(head_points); i++) {
        const group_math *group = &key->verifier.curve->groups[head_points[i].group];
        any_point point;
        memcpy(&point, (const char *)key + head_points[i].offset, sizeof point);
        points_encode(group, &point, 1);
        memcpy(head + bytes, &point, group->point_bytes);
        bytes += group->point_bytes;
    }
    return bytes;
}
