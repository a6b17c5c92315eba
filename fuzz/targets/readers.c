// Every file of circom's and snarkjs's that we parse, and recordings. A reader must refuse a file
// with a reason, or give what its users rely on: numbers in range, and JSON that writes back the
// same.
//
// Input format 1: a byte for the reader and a byte for the curve, then the file. corpus/readers
// depends on it.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "alloc/trace/reader.h"
#include "base/json_text.h"
#include "curves/curves.h"
#include "engine/target.h"
#include "groth16/circom/circom.h"
#include "groth16/circom/json.h"
#include "groth16/circom/zkey.h"
#include "ref/curve.h"

static known_fields known;

// Before main, so that the first input takes no path of its own.
__attribute__((constructor)) static void prepare(void) {
    ref_curve_of(CURVE_BN254);
    known = known_fields_of(cpu_curves);
}

static void check_reduced(size_t curve, const scalar *values, size_t count) {
    CHECK(ref_first_unreduced(&ref_curve_of((curve_id)curve)->scalars, values, count) == count);
}

static void check_rows(size_t curve, const given_rows *rows, size_t variables) {
    CHECK(rows->starts[0] == 0);
    for (size_t list = 0; list < SIDES * rows->rows; list++)
        CHECK(rows->starts[list] <= rows->starts[list + 1]);
    size_t terms = rows->starts[SIDES * rows->rows];
    for (size_t i = 0; i < terms; i++)
        CHECK(rows->variables[i] < variables);
    check_reduced(curve, rows->coefficients, terms);
}

static void check_matrices(size_t curve, const matrices *rows, size_t variables) {
    for (row_side side = SIDE_A; side < SIDE_C; side++) {
        const matrix *each = &rows->of[side];
        CHECK(each->starts[0] == 0 && each->starts[rows->size.rows] == rows->size.terms[side]);
        for (size_t row = 0; row < rows->size.rows; row++)
            CHECK(each->starts[row] <= each->starts[row + 1]);
        for (size_t i = 0; i < rows->size.terms[side]; i++)
            CHECK(each->terms[i].wire < variables &&
                  each->terms[i].coefficient < rows->size.coefficients);
    }
    check_reduced(curve, rows->coefficients, rows->size.coefficients);
}

static cursor cursor_of(const char *text) {
    CHECK(text);
    return (cursor){(const uint8_t *)text, strlen(text)};
}

// Ones, as a .wtns of the circuit's field.
static cursor witness_for(const circuit *system) {
    enum { WIRES_MAX = 8 };
    static struct __attribute__((packed)) {
        char magic[4];
        uint32_t version, sections, header_id;
        uint64_t header_bytes;
        uint32_t element_bytes;
        scalar prime;
        uint32_t count, body_id;
        uint64_t body_bytes;
        scalar values[WIRES_MAX];
    } file = {{'w', 't', 'n', 's'}, 2, 2, 1, sizeof(scalar) + 8, sizeof(scalar), .body_id = 2};
    file.prime = system->field->modulus;
    file.count = (uint32_t)min_size(system->variables, WIRES_MAX);
    file.body_bytes = file.count * sizeof(scalar);
    for (size_t i = 0; i < WIRES_MAX; i++)
        file.values[i] = (scalar){{1}};
    return (cursor){(const uint8_t *)&file, sizeof file - sizeof file.values + file.body_bytes};
}

static status read_r1cs(cursor file, const cpu_curve *curve, reason *why) {
    (void)curve;
    circom_circuit read, whole;
    status outcome = circom_read_r1cs(&read, "it", file, &known, why);
    if (outcome != STATUS_OK)
        return outcome;
    CHECK(read.loaded.inputs >= 1 && read.loaded.inputs <= read.loaded.variables);
    check_rows(read.field, &read.loaded.rows, read.loaded.variables);
    outcome = circom_read(&whole, "it", file, "ones", witness_for(&read.loaded), &known, why);
    for (size_t i = 0; i < read.loaded.variables && outcome == STATUS_OK; i++)
        CHECK(memcmp(&whole.loaded.witness[i], &read.loaded.field->one, sizeof(scalar)) == 0);
    circom_free(&whole);
    circom_free(&read);
    return outcome;
}

static status read_wtns(cursor file, const cpu_curve *curve, reason *why) {
    enum { WIRES = 3 };
    scalar *values;
    status outcome = circom_read_wtns(&values, "it", file,
                                      &(witness_owner){"its key", curve->id, WIRES}, &known, why);
    if (outcome != STATUS_OK)
        return outcome;
    CHECK(memcmp(values, &(const scalar){{1}}, sizeof *values) == 0);
    check_reduced(curve->id, values, WIRES);
    free(values);
    return STATUS_OK;
}

// An oracle's copy of a point is reduced, so it is the same only if the point was.
static void check_points(const ref_group *group, const char *points, size_t count) {
    ref_point point;
    any_point copy;
    ref_point_init(&point);
    for (size_t i = 0; i < count; i++, points += ref_point_bytes(group)) {
        ref_point_load(group, &point, points);
        ref_point_store(group, &copy, &point);
        CHECK(memcmp(&copy, points, ref_point_bytes(group)) == 0);
    }
    ref_point_clear(&point);
}

static status read_zkey(cursor file, const cpu_curve *curve, reason *why) {
    proving_key key;
    key_file opened;
    status outcome = zkey_open(&opened, "it", file, cpu_curves, why);
    // A short file may have a large domain only if it also has that many points.
    CHECK(outcome != STATUS_OK ||
          zkey_loaded_bytes(&opened.shape, KEY_ROWS) < 4096 + 4 * file.left);
    outcome = zkey_read(&key, "it", file, cpu_curves, KEY_ROWS, why);
    if (outcome != STATUS_OK)
        return outcome;
    curve = key.verifier.curve;
    const ref_group *groups = ref_curve_of(curve->id)->groups;
    CHECK(key.queries[QUERY_H].count == key.rows.size.rows &&
          key.rows.size.rows == (size_t)1 << key.log_n);
    check_matrices(curve->id, &key.rows, key.variables);
    check_points(&groups[GROUP_G1], key.verifier.bases, key.verifier.inputs);
    for (query_id id = 0; id < QUERIES; id++) {
        const key_query *query = &key.queries[id];
        check_points(&groups[query_group(id)], query->points, query->count);
        for (size_t i = 0; i < query->count && query->wires; i++)
            CHECK(query->wires[i] < (i + 1 < query->count ? query->wires[i + 1] : key.variables));
    }
    zkey_free(&key);
    return STATUS_OK;
}

static status read_key(cursor file, const cpu_curve *curve, reason *why) {
    (void)curve;
    verifying_key key;
    status outcome = json_read_key(&key, "it", file, cpu_curves, why);
    if (outcome != STATUS_OK)
        return outcome;
    const ref_group *groups = ref_curve_of(key.curve->id)->groups;
    CHECK(key.inputs >= 1);
    check_points(&groups[GROUP_G1], key.bases, key.inputs);
    check_points(&groups[GROUP_G2], (const char *)&key.delta2, 1);
    free((void *)key.bases);
    return STATUS_OK;
}

static status read_proof(cursor file, const cpu_curve *curve, reason *why) {
    proof read, again;
    status outcome = json_read_proof(&read, "it", file, curve, why);
    if (outcome != STATUS_OK)
        return outcome;
    char *text = json_write_proof(&read, curve);
    expect(json_read_proof(&again, "its copy", cursor_of(text), curve, why), why);
    char *text_again = json_write_proof(&again, curve);
    CHECK(text_again && strcmp(text, text_again) == 0);
    free(text_again);
    free(text);
    return STATUS_OK;
}

// A value that is reduced on the way in would let two statements share one proof.
static void check_as_written(cursor file, const scalar *values, size_t count) {
    json_t *list;
    reason why;
    mpz_t written, read;
    expect(json_text_parse(&list, "it", "a list", file.at, file.left, &why), &why);
    CHECK(json_array_size(list) == count);
    mpz_init(written);
    for (size_t i = 0; i < count; i++) {
        const char *text = json_string_value(json_array_get(list, i));
        bool hex = text && strpbrk(text, "xX");
        mpz_set_si(written, json_integer_value(json_array_get(list, i)));
        CHECK(!text || mpz_set_str(written, text, hex ? 0 : 10) == 0);
        CHECK(mpz_cmp(written, ref_scalar_view(read, &values[i])) == 0);
    }
    mpz_clear(written);
    json_decref(list);
}

static status read_publics(cursor file, const cpu_curve *curve, reason *why) {
    scalar *values, *again;
    size_t count, count_again;
    status outcome = json_read_publics(&values, &count, "it", file, curve, why);
    if (outcome != STATUS_OK)
        return outcome;
    check_reduced(curve->id, values, count);
    check_as_written(file, values, count);
    char *text = json_write_publics(values, count);
    expect(json_read_publics(&again, &count_again, "its copy", cursor_of(text), curve, why), why);
    CHECK(count_again == count && memcmp(values, again, count * sizeof *values) == 0);
    free(again);
    free(text);
    free(values);
    return STATUS_OK;
}

// It needs a real file, which also serves to try file_map.
static status read_recording(cursor file, const cpu_curve *curve, reason *why) {
    (void)curve;
    int descriptor = memfd_create("recording", 0);
    CHECK(write(descriptor, file.at, file.left) == (ssize_t)file.left);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    cursor mapped;
    expect(file_map(&mapped, path, why), why);
    CHECK(mapped.left == file.left && (!file.left || !memcmp(mapped.at, file.at, file.left)));
    file_unmap(mapped);
    recording_summary summary;
    status outcome = recording_validate(&summary, descriptor, "it", why);
    CHECK(outcome != STATUS_OK || summary.calls <= file.left);
    close(descriptor);
    return outcome;
}

static void run(choices input) {
    static const struct {
        const char *name;
        status (*read)(cursor file, const cpu_curve *curve, reason *why);
    } readers[] = {{".r1cs", read_r1cs},         {".wtns", read_wtns},
                   {".zkey", read_zkey},         {"verification key", read_key},
                   {"proof", read_proof},        {"public values", read_publics},
                   {"recording", read_recording}};
    size_t which = choose(&input, COUNT_OF(readers));
    const cpu_curve *curve = cpu_curve_of((curve_id)choose_entry(&input, LIST_CURVES, CURVE_COUNT));
    trace("%zu bytes as a %s, for %s", input.left, readers[which].name, curve->name);
    reason why = {""};
    if (readers[which].read((cursor){input.bytes, input.left}, curve, &why) != STATUS_OK) {
        trace("refused: %s", why.text);
        CHECK(why.text[0]);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    return run_input(run, bytes, size);
}
