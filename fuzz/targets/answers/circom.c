// A random circuit's .r1cs and .wtns must read back as that circuit, and with a flaw be refused.
#include "groth16/circom/circom.h"

#include "curves/curves.h"
#include "generate/files/circom.h"
#include "groth16/bellman/params.h"
#include "ref/curve.h"
#include "ref/lc/random_circuit.h"
#include "targets/answers/scenes.h"

typedef struct {
    circuit system;
    circom_file r1cs, wtns;
} files;

// `words` are NULL if they should be accepted.
static void try_files(const files *given, const char *words) {
    const known_fields known = known_fields_of(cpu_curves);
    const circuit *wanted = &given->system;
    circom_circuit read;
    reason why;
    const status outcome =
        circom_read(&read, "R", (cursor){given->r1cs.bytes, given->r1cs.size}, "W",
                    (cursor){given->wtns.bytes, given->wtns.size}, &known, &why);
    if (words) {
        expect_refused(outcome, STATUS_BAD_INPUT, words, &why);
        return;
    }
    expect(outcome, &why);
    const circuit *got = &read.loaded;
    const size_t lists = SIDES * wanted->rows.rows, terms = wanted->rows.starts[lists];
    CHECK(got->field == wanted->field && got->variables == wanted->variables &&
          got->inputs == wanted->inputs && got->rows.rows == wanted->rows.rows);
    CHECK(!memcmp(got->witness, wanted->witness, got->variables * sizeof(scalar)));
    CHECK(!memcmp(got->rows.starts, wanted->rows.starts, (lists + 1) * sizeof(uint64_t)));
    CHECK(!memcmp(got->rows.variables, wanted->rows.variables, terms * sizeof(variable)));
    CHECK(!memcmp(got->rows.coefficients, wanted->rows.coefficients, terms * sizeof(scalar)));
    circom_free(&read);
}

static void try_bytes(files *given, circom_file *file, size_t at, const void *bytes, size_t size,
                      const char *words) {
    uint8_t before[sizeof(scalar)];
    memcpy(before, file->bytes + at, size);
    memcpy(file->bytes + at, bytes, size);
    try_files(given, words);
    memcpy(file->bytes + at, before, size);
}

static void try_word(files *given, circom_file *file, size_t at, size_t word, const char *words) {
    try_bytes(given, file, at, &(uint32_t){(uint32_t)word}, sizeof(uint32_t), words);
}

static void try_section(const files *given, uint32_t id, const void *body, size_t size,
                        const char *words) {
    files longer = *given;
    add_section(&longer.r1cs, id, body, size);
    try_files(&longer, words);
}

static void try_container(files *given, circom_file *file, rng *generator) {
    const size_t whole = file->size;
    for (size_t i = 0; i < 8; i++) {
        file->size = 4 + rng_below(generator, (uint32_t)(i % 2 ? whole - 4 : AT_PRIME));
        try_files(given, "cut short");
    }
    file->size = whole;
    try_word(given, file, AT_VERSION, file->bytes[AT_VERSION] + 1U, "the newest known is");
    try_word(given, file, AT_SECTIONS, 1, "has no section 2 (the ");
    try_word(given, file, AT_SECTIONS, 3, "cut short in its list of sections");
    try_word(given, file, AT_FIRST_ID, 2, "has section 2 twice");
    try_word(given, file, AT_FIRST_ID, SECTION_IDS, "has no section 1 (the header)");
    try_word(given, file, AT_FIELD_BYTES, 48, "a field of 48 bytes");
    try_word(given, file, AT_PRIME, 7, "is over the prime 0x");
    try_bytes(given, file, AT_PRIME + 24, &(uint64_t){0x12ab655e9a2ca556}, 8, "over BLS12-377");
    try_bytes(given, file, AT_PRIME + 24, &(uint64_t){1UL << 62}, 8, "over Pallas or Vesta");
}

static void try_contents(files *given, const cpu_curve *other) {
    const circuit *system = &given->system;
    const scalar *prime = &system->field->modulus;
    circom_file *r1cs = &given->r1cs, *wtns = &given->wtns;
    size_t first = 0; // the list with the first term
    while (system->rows.starts[first + 1] == 0)
        first++;
    const size_t at = AT_LISTS + 4 * first;
    try_word(given, r1cs, AT_OUTPUTS, system->variables, "public wires among");
    try_word(given, r1cs, AT_WIRES, system->variables + 1, " wires, but W has ");
    try_word(given, r1cs, AT_ROWS, system->rows.rows - 1, "in section 2 beyond its");
    try_word(given, r1cs, AT_ROWS, (r1cs->size - AT_LISTS) / 12 + 1, "more than its section 2 can");
    try_word(given, r1cs, at, system->rows.starts[SIDES * system->rows.rows] + 1, "more terms");
    try_word(given, r1cs, at + 4, system->variables, "and there are only");
    try_bytes(given, r1cs, at + 8, prime, sizeof *prime, "a coefficient of constraint");
    try_bytes(given, wtns, wtns->size - sizeof *prime, prime, sizeof *prime, "not below the prime");
    try_word(given, wtns, AT_VALUES + 28, 1, "does not start with the constant 1");
    try_bytes(given, wtns, AT_PRIME, &other->scalars.modulus, sizeof *prime, ", but W is on ");
    try_section(given, 5, "\0\0\0", 4, NULL);
    try_section(given, 5, "\1\0\0", 4, "custom gates");
    try_section(given, SECTION_IDS, "", 0, NULL);
    try_section(given, 0, "", 1, NULL);
    try_section(given, 0, "", 0, "only zeros");

    files cut = {*system, *wtns, *wtns};
    memcpy(cut.r1cs.bytes, "r1cs\1", 5);
    try_files(&cut, "cut short in section 1");
}

static void try_other_files(files *given) {
    static const char *const others[][2] = {{"", "it is empty"},
                                            {"wtns", "it is a .wtns file"},
                                            {"zkey", "it is a .zkey file"},
                                            {"ptau", "it is a .ptau file"},
                                            {"version https://git-lfs", "it is a Git LFS pointer"},
                                            {"\3757zXZ", "it is compressed with xz"},
                                            {"\37\213", "it is compressed with gzip"},
                                            {"{", "it is JSON"},
                                            {"[", "it is JSON"}};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        const cursor file = {given->r1cs.bytes, given->r1cs.size = strlen(others[i][0])};
        reason why;
        memcpy(given->r1cs.bytes, others[i][0], file.left);
        try_files(given, others[i][1]);
        expect_refused(bellman_open_params(&(bellman_file){0}, "it", file, &bls12_381_cpu, &why),
                       STATUS_BAD_INPUT, others[i][1], &why);
    }
    given->r1cs.bytes[0] = 'r';
    try_files(given, "it is something else");
}

void read_circom(size_t which, rng *generator) {
    const cpu_curve *curve = cpu_curve_of((curve_id)(which % CURVE_COUNT));
    const ref_field *field = &ref_curve_of(curve->id)->scalars;
    circuit_size size = {1 + rng_below(generator, 8), 1 + rng_below(generator, 8)};
    size.inputs = 1 + rng_below(generator, (uint32_t)size.variables);
    size.long_list = 3;
    static files given;
    given.system = ref_random_circuit(field, &curve->scalars, &size, generator);
    write_r1cs(&given.r1cs, field, &given.system);
    write_wtns(&given.wtns, field, &given.system);
    try_files(&given, NULL);
    try_container(&given, &given.r1cs, generator);
    try_container(&given, &given.wtns, generator);
    try_contents(&given, cpu_curves[(which + 1) % CURVE_COUNT]);
    try_other_files(&given);
    ref_random_circuit_free(&given.system);
}
