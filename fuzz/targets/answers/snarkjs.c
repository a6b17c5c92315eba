// snarkjs's own files, from corpus/circuits: as they are, as people save them, and with one flaw.
#include <stdio.h>
#include <stdlib.h>

#include "base/json_text.h"
#include "curves/curves.h"
#include "groth16/circom/json.h"
#include "groth16/circom/zkey.h"
#include "groth16/verifier.h"
#include "targets/answers/scenes.h"

// They are part of the program, so that it runs from any folder.
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"corpus/circuits/" path "\"\n" #name        \
            "_end: .byte 0\n.popsection");                                                         \
    extern __attribute__((visibility("hidden"))) const uint8_t name[], name##_end[]

EMBED(bls_zkey, "bls12_381/chain.zkey");
EMBED(bls_key, "bls12_381/key.json");
EMBED(bls_proof, "bls12_381/proof.json");
EMBED(bls_publics, "bls12_381/public.json");
EMBED(bn_zkey, "bn254/chain.zkey");
EMBED(bn_key, "bn254/key.json");
EMBED(bn_proof, "bn254/proof.json");
EMBED(bn_publics, "bn254/public.json");

typedef enum { KEY, PROOF, PUBLICS, ZKEY, FILES } file_kind;

static cursor file_of(const cpu_curve *curve, file_kind kind) {
    static const uint8_t *const bounds[CURVE_COUNT][FILES][2] = {{{bls_key, bls_key_end},
                                                                  {bls_proof, bls_proof_end},
                                                                  {bls_publics, bls_publics_end},
                                                                  {bls_zkey, bls_zkey_end}},
                                                                 {{bn_key, bn_key_end},
                                                                  {bn_proof, bn_proof_end},
                                                                  {bn_publics, bn_publics_end},
                                                                  {bn_zkey, bn_zkey_end}}};
    const uint8_t *const *own = bounds[curve->id][kind];
    return (cursor){own[0], (uintptr_t)own[1] - (uintptr_t)own[0]};
}

// Frees the text.
static void expect_same_json(char *ours, cursor theirs) {
    json_t *left = json_loads(ours, 0, NULL), *right = json_loads((const char *)theirs.at, 0, NULL);
    CHECK(left && json_equal(left, right));
    json_decref(left);
    json_decref(right);
    free(ours);
}

void read_as_snarkjs(size_t which, rng *generator) {
    (void)generator;
    const cpu_curve *curve = cpu_curves[which % CURVE_COUNT];
    proving_key key;
    key_file opened;
    proof given;
    scalar *publics;
    size_t count;
    reason why;
    expect(zkey_open(&opened, "it", file_of(curve, ZKEY), cpu_curves, &why), &why);
    expect(zkey_load(&key, &opened, KEY_ROWS, &why), &why);
    CHECK(zkey_loaded_bytes(&opened.shape, KEY_POINTS) == key.memory.bytes);
    // The estimate takes A and B as one matrix.
    const size_t rows = zkey_loaded_bytes(&opened.shape, KEY_ROWS) - key.memory.bytes;
    CHECK(rows > key.rows.memory.bytes * 3 / 4 && rows < key.rows.memory.bytes * 5 / 4);
    expect(proving_key_check(&key, "it", &why), &why);
    expect(json_read_proof(&given, "it", file_of(curve, PROOF), curve, &why), &why);
    expect(json_read_publics(&publics, &count, "it", file_of(curve, PUBLICS), curve, &why), &why);
    expect(proof_verify(&key.verifier, &given, publics, count, &why), &why);
    expect_same_json(json_write_key(&key.verifier), file_of(curve, KEY));
    expect_same_json(json_write_proof(&given, curve), file_of(curve, PROOF));
    expect_same_json(json_write_publics(publics, count), file_of(curve, PUBLICS));
    free(publics);
    zkey_free(&key);
}

// `words` are NULL if it should be accepted.
static void try_zkey(cursor file, const uint8_t *place, const void *bytes, size_t size,
                     const char *words) {
    uint8_t *copy = malloc(file.left);
    proving_key key;
    reason why;
    CHECK(copy);
    memcpy((uint8_t *)memcpy(copy, file.at, file.left) + (place - file.at), bytes, size);
    const status outcome =
        zkey_read(&key, "it", (cursor){copy, file.left}, cpu_curves, KEY_ROWS, &why);
    if (words) {
        expect_refused(outcome, STATUS_BAD_INPUT, words, &why);
    } else {
        expect(outcome, &why);
        zkey_free(&key);
    }
    free(copy);
}

static void try_zkey_word(cursor file, const uint8_t *place, size_t word, const char *words) {
    try_zkey(file, place, &(uint32_t){(uint32_t)word}, sizeof(uint32_t), words);
}

static void try_limits(const cpu_curve *curve) {
    const key_shape most = {curve, 1 << MSM_LOG_MAX, 1, UINT32_MAX, COSET_LOG_MAX};
    key_shape beyond[] = {most, most, most};
    reason why;
    beyond[0].variables++;
    beyond[1].terms++;
    beyond[2].log_n++;
    expect(key_shape_validate(&most, "it", &why), &why);
    for (size_t i = 0; i < COUNT_OF(beyond); i++)
        expect_refused(key_shape_validate(&beyond[i], "it", &why), STATUS_BAD_INPUT, "limits",
                       &why);
}

void read_zkeys(size_t which, rng *generator) {
    const cpu_curve *curve = cpu_curves[which % CURVE_COUNT];
    const cursor file = file_of(curve, ZKEY);
    const size_t width = 8 * base_limbs(curve);
    key_file opened;
    reason why;
    expect(zkey_open(&opened, "it", file, cpu_curves, &why), &why);
    const key_shape *shape = &opened.shape;
    const cursor *bodies = opened.index.bodies;
    const uint8_t *counts = opened.header_points.at - 12,
                  *term = bodies[ZKEY_TERMS].at + 4 +
                          sizeof(zkey_term) * rng_below(generator, (uint32_t)shape->terms);
    try_zkey_word(file, bodies[ZKEY_PROTOCOL].at, 2, "for PLONK");
    try_zkey_word(file, bodies[ZKEY_PROTOCOL].at, 10, "for fflonk");
    try_zkey_word(file, bodies[ZKEY_PROTOCOL].at, 3, "for protocol 3");
    try_zkey_word(file, bodies[ZKEY_HEADER].at + 4, 0, "but not its coordinates");
    try_zkey_word(file, counts, shape->variables + 1, "bytes in section 5 (the A points)");
    try_zkey_word(file, counts + 4, shape->variables, "public wires among");
    try_zkey_word(file, counts + 8, 3, "no power of two");
    try_zkey_word(file, counts + 8, 2U << shape->log_n, "bytes in section 9 (the H points)");
    const size_t ends[] = {SIDE_C, (size_t)1 << shape->log_n, shape->variables};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        try_zkey_word(file, term + 4 * i, ends[i] - 1, NULL);
        try_zkey_word(file, term + 4 * i, ends[i], "is out of range");
    }
    try_zkey(file, term + 12, &curve->scalars.modulus, sizeof(scalar), "is out of range");
    for (unsigned id = ZKEY_HEADER; id <= ZKEY_H; id += id == ZKEY_INPUT_BASES ? 2 : 1) {
        const cursor body = id == ZKEY_HEADER ? opened.header_points : bodies[id];
        const uint8_t *place =
            body.at + width * rng_below(generator, (uint32_t)(body.left / width));
        uint64_t largest[POINT_BYTES_MAX / 8];
        ((uint64_t *)memcpy(largest, curve->base_modulus, width))[0]--;
        try_zkey(file, place, largest, width, NULL);
        try_zkey(file, place, curve->base_modulus, width, "is not below the prime");
    }
    try_limits(curve);
}

// Gives what was read as our own JSON, or NULL.
static char *read_and_write(status *outcome, file_kind kind, cursor file, const cpu_curve *curve,
                            reason *why) {
    verifying_key key = {0};
    proof given;
    scalar *publics = NULL;
    size_t count = 0;
    *outcome = kind == KEY     ? json_read_key(&key, "it", file, cpu_curves, why)
               : kind == PROOF ? json_read_proof(&given, "it", file, curve, why)
                               : json_read_publics(&publics, &count, "it", file, curve, why);
    char *text = *outcome != STATUS_OK ? NULL
                 : kind == KEY         ? json_write_key(&key)
                 : kind == PROOF       ? json_write_proof(&given, curve)
                                       : json_write_publics(publics, count);
    free((void *)key.bases);
    free(publics);
    return text;
}

// In one of BN254's files, `new` takes the place of the first `old`. A status of STATUS_OK has no
// words, and means that the values stay the same.
static const struct {
    file_kind kind;
    const char *old, *new;
    status outcome;
    const char *words;
} edits[] = {
    {PUBLICS, "", "\xef\xbb\xbf"},
    {PROOF, "", "\xef\xbb\xbf \r\n"},
    {PROOF, "bn128", "BN-254"},
    {KEY, "bn128", "alt_bn128"},
    {PROOF, "groth16", "Groth16"},
    {PROOF, "\"curve\"", "\"other\""},
    {KEY, "\"nPublic\"", "\"other\""},
    {PROOF, ",\n  \"1\"", ""},
    {PROOF, "\"1\"", "1"},
    {PROOF, "\"1\"", "\"0X01\""},
    {PROOF, "\"1\"", "\"2\"", STATUS_BAD_INPUT, "pi_a should be a point, as [x, y, 1]"},
    {PROOF, "\"1\"", "\"1\", \"1\"", STATUS_BAD_INPUT, "pi_a should be a point"},
    {PROOF, "\"0\"", "\"1\"", STATUS_BAD_INPUT, "pi_b should be a point, as [[x0"},
    {PROOF, "\"0\"", "\"0\", \"0\"", STATUS_BAD_INPUT, "pi_b should be a point"},
    {PROOF, "\"1\"", "\"-1\"", STATUS_INVALID, "pi_a is out of range"},
    {KEY, "\"1\"", "\"-1\"", STATUS_BAD_INPUT, "vk_alpha_1 is out of range"},
    {KEY, "\"IC\": [\n  [\n   \"", "\"IC\": [[\"-", STATUS_BAD_INPUT, "IC[0] is out of range"},
    {PROOF, "\"1\"", "\"0x\"", STATUS_BAD_INPUT, "other than a whole number"},
    {PROOF, "\"1\"", "\" 1\"", STATUS_BAD_INPUT, "other than a whole number"},
    {PROOF, "\"1\"", "1.0", STATUS_BAD_INPUT, "other than a whole number"},
    {PROOF, "\"1\"", "99999999999999999999", STATUS_BAD_INPUT, "put it in quotes"},
    {PROOF, "\"1\"", "?", STATUS_BAD_INPUT, "is not valid JSON: line 5"},
    {PROOF, "}", "}x", STATUS_BAD_INPUT, "is not valid JSON"},
    {PUBLICS, "[", "\xff[", STATUS_BAD_INPUT, "it is not JSON in UTF-8"},
    {PROOF, "pi_c", "pi_a", STATUS_BAD_INPUT, "duplicate"},
    {PROOF, "pi_c", "pi_d", STATUS_BAD_INPUT, "has no pi_c"},
    {PROOF, "pi_a", "vk_alpha_1", STATUS_BAD_INPUT, "but it is a verification key"},
    {KEY, "vk_alpha_1", "other", STATUS_BAD_INPUT, "but it is some other JSON"},
    {PROOF, "groth16", "plonk", STATUS_BAD_INPUT, "but it is for plonk"},
    {PROOF, "bn128", "bls12381", STATUS_BAD_INPUT, "the key is on bn128"},
    {KEY, "bn128", "bn12", STATUS_BAD_INPUT, "is on bn12;"},
    {KEY, "bn128", "bn1280", STATUS_BAD_INPUT, "is on bn1280;"},
    {KEY, "\"curve\"", "\"other\"", STATUS_BAD_INPUT, "does not name its curve"},
    {KEY, "\"nPublic\": ", "\"nPublic\": 1", STATUS_BAD_INPUT, "has nPublic 1"},
    {KEY, "\"IC\"", "\"other\"", STATUS_BAD_INPUT, "no points in IC"},
    {KEY, "vk_delta_2", "other", STATUS_BAD_INPUT, "has no vk_delta_2"},
};

// Wherever it is cut, and whatever comes before it, a cut is told from a mistake.
static void try_cuts(const char *before) {
    static const char whole[] = "[[1],true,{\"a\":[]},\"\xc3\xa9\",[],-1.5e3,[],null]";
    char text[64];
    json_t *parsed;
    reason why;
    const size_t first = strlen(before),
                 size = (size_t)(stpcpy(stpcpy(text, before), whole) - text);
    for (size_t end = first + 1; end < size; end++) {
        expect_refused(json_text_parse(&parsed, "it", "JSON", text, end, &why), STATUS_BAD_INPUT,
                       "is cut short", &why);
        if (text[end - 1] != ',')
            continue;
        text[end] = ']';
        expect_refused(json_text_parse(&parsed, "it", "JSON", text, end + 1, &why),
                       STATUS_BAD_INPUT, "is not valid JSON", &why);
        stpcpy(text + first, whole);
    }
}

void read_json(size_t which, rng *generator) {
    const cpu_curve *curve = &bn254_cpu;
    status outcome;
    reason why;
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const cursor whole = file_of(curve, edits[i].kind);
        const char *start = (const char *)whole.at, *found = strstr(start, edits[i].old);
        char text[1 << 13] = "";
        CHECK(found);
        const int size = snprintf(text, sizeof text, "%.*s%s%s", (int)(found - start), start,
                                  edits[i].new, found + strlen(edits[i].old));
        // Some provers write NULs after the text.
        const cursor file = {(const uint8_t *)text, (size_t)size + which % 3};
        char *again = read_and_write(&outcome, edits[i].kind, file, curve, &why);
        if (edits[i].words) {
            expect_refused(outcome, edits[i].outcome, edits[i].words, &why);
        } else {
            expect(outcome, &why);
            expect_same_json(again, whole);
        }
        const cursor cut = {whole.at, 1 + rng_below(generator, (uint32_t)whole.left - 2)};
        CHECK(!read_and_write(&outcome, edits[i].kind, cut, curve, &why));
        expect_refused(outcome, STATUS_BAD_INPUT, "is cut short", &why);
    }
    static const char *const starts[] = {"", " \n\t", "\xef\xbb\xbf", "\xef\xbb\xbf \n"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        try_cuts(starts[i]);
    json_t *none;
    expect_refused(json_text_parse(&none, "it", "JSON", "\xef\xbb\xbf\n", 3 + which % 3, &why),
                   STATUS_BAD_INPUT, "is empty", &why);
}
