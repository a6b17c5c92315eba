// A vanilla proof's file as people save it, as a part of its items, and with one flaw.
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "filecoin/vanilla/formats/codec.h"
#include "filecoin/vanilla/vanilla.h"
#include "targets/answers/scenes.h"

static const vanilla_context usual = {DEFAULT_MINER_ID};

// The text ends in a NUL.
static char *file_of(proof_kind kind, sector_size size, vanilla_form form, size_t sectors) {
    const filecoin_shape shape = filecoin_shape_of(kind, size);
    vanilla *made;
    char *bytes;
    size_t length;
    reason why;
    expect(vanilla_make(&made, &shape, &(vanilla_context){DEFAULT_MINER_ID, .sectors = sectors}, 1,
                        &why),
           &why);
    expect(vanilla_write(made, form, &bytes, &length, &why), &why);
    vanilla_close(made);
    char *text = strndup(bytes, length);
    free(bytes);
    return text;
}

static void expect_flaw(proof_kind kind, const char *text, const char *words) {
    vanilla *read;
    reason why;
    expect_refused(vanilla_parse(&read, kind, "it", text, strlen(text), &usual, &why),
                   STATUS_BAD_INPUT, words, &why);
}

static void expect_same(proof_kind kind, vanilla_form form, const char *text, size_t size,
                        const char *clean) {
    vanilla *read;
    char *again;
    reason why;
    expect(vanilla_parse(&read, kind, "it", text, size, &usual, &why), &why);
    expect(vanilla_write(read, form, &again, &size, &why), &why);
    CHECK(size == strlen(clean) && memcmp(again, clean, size) == 0);
    free(again);
    vanilla_close(read);
}

// Indented, with its fields in another order and one more, with escapes, CRLF, a BOM and a NUL.
static void try_as_saved(proof_kind kind, vanilla_form form, const char *clean) {
    json_t *tree = json_loads(clean, 0, NULL);
    json_object_set_new(tree, "a note", json_pack("{s[sbnf]}", "x\"}", "\\", true, -1.5e30));
    char *pretty = json_dumps(tree, JSON_INDENT(1) | JSON_SORT_KEYS | JSON_ESCAPE_SLASH),
         *saved = malloc(8 * strlen(pretty)), *end = stpcpy(saved, "\xef\xbb\xbf\t");
    for (const char *at = pretty; *at; at++)
        end = stpcpy(end, *at == '\n'                        ? "\r\n"
                          : *at == '='                       ? "\\u003D\\n"
                          : *at == '+' && kind != KIND_POREP ? "\\u002b"
                                                             : (char[]){*at, 0});
    expect_same(kind, form, saved, (size_t)(end - saved) + 1, clean);
    free(saved);
    free(pretty);
    json_decref(tree);
}

// A refusal says exactly where the file goes wrong, once its first fields have shown what it is.
static void try_places(char *clean, rng *generator) {
    char words[64];
    for (char *mark = clean + 32; (mark = strpbrk(mark, ":["));
         mark += 1 + rng_below(generator, (uint32_t)strlen(mark)) / 8) {
        const char own = *mark;
        *mark = '#';
        snprintf(words, sizeof words, " at byte %td,", mark - clean);
        expect_flaw(KIND_POREP, clean, words);
        *mark = '\0';
        snprintf(words, sizeof words, "ends after %td bytes", mark - clean);
        expect_flaw(KIND_POREP, clean, words);
        *mark = own;
    }
    char *longer;
    CHECK(asprintf(&longer, "%s \nx", clean) > 0);
    snprintf(words, sizeof words, "more after its end, at byte %zu", strlen(clean) + 2);
    expect_flaw(KIND_POREP, longer, words);
    free(longer);
}

static void try_porep(vanilla_form form, rng *generator) {
    static const struct {
        vanilla_form form;
        const char *old, *new, *words;
    } edits[] = {
        {FORM_BARE, "2KiBV1_1", "4KiBV1_1", "unknown proof type 'StackedDrg4KiBV1_1'"},
        {FORM_BARE, "V1_1", "V1_2_Feat_NonInteractivePoRep", "fewer than its 13 items"},
        {FORM_BARE, "\"ticket\"", "\"seed\"", "seed comes twice"},
        {FORM_BARE, "\"leaf\"", "\"leaves\"", "challenge 0: the field leaf is missing"},
        {FORM_BARE, "\"index\":", "\"index\":1", "a path has the index"},
        {FORM_BARE, "\"index\":", "\"index\":2,\"x\":", "the index 2 among 2 nodes"},
        {FORM_BARE, "\"node\":", "\"node\":18446744073709551616,\"x\":", "a whole number"},
        {FORM_BARE, "\"seed\":[", "\"seed\":[256,", "a number from 0 to 255"},
        {FORM_BARE, "\"seed\":[", "\"seed\":[255,", "expected ']'"},
        {FORM_WRAPPED, ":2048", ":8388608", "its SectorSize is 8388608"},
        {FORM_WRAPPED, "\"eyJy", "\"ey*y", "not whole base64"},
        {FORM_WRAPPED, "\"eyJy", "\"eyJ", "not whole base64"},
    };
    char *clean = file_of(KIND_POREP, SECTOR_2KIB, form, 0), *text;
    try_as_saved(KIND_POREP, form, clean);
    try_places(clean, &(rng){generator->state});
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const char *found = strstr(clean, edits[i].old);
        if (edits[i].form != form)
            continue;
        CHECK(found && asprintf(&text, "%.*s%s%s", (int)(found - clean), clean, edits[i].new,
                                found + strlen(edits[i].old)) > 0);
        expect_flaw(KIND_POREP, text, edits[i].words);
        free(text);
    }
    for (size_t left = strlen(clean); (left = rng_below(generator, (uint32_t)left)) > 0;) {
        clean[left] = '\0';
        expect_flaw(KIND_POREP, clean, "cut short");
    }
    free(clean);
}

// A list of the items whose places are the digits of `order`.
static char *pick(const json_t *items, const char *order) {
    json_t *list = json_array();
    for (; *order; order++)
        json_array_append(list, json_array_get(items, (size_t)(*order - '0')));
    char *text = json_dumps(list, 0);
    json_decref(list);
    return text;
}

static void try_lists(void) {
    static const char *const flaws[][2] = {{"101", "holds sector 2 twice"},
                                           {"03", "item 1 of it is of a sector of 8MiB"},
                                           {"04", "item 1 of it is a vanilla proof for snap, not"},
                                           {"", "an empty list"}};
    char *files[] = {file_of(KIND_WINDOW_POST, SECTOR_2KIB, FORM_WRAPPED, 3),
                     file_of(KIND_WINDOW_POST, SECTOR_8MIB, FORM_WRAPPED, 1),
                     file_of(KIND_SNAP, SECTOR_2KIB, FORM_WRAPPED, 0)},
         *text;
    json_t *items = json_array();
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        json_t *more = json_loads(files[i], 0, NULL);
        json_array_extend(items, more);
        json_decref(more);
    }
    try_as_saved(KIND_WINDOW_POST, FORM_WRAPPED, files[0]);
    text = pick(items, "201");
    expect_same(KIND_WINDOW_POST, FORM_WRAPPED, text, strlen(text), files[0]);
    free(text);
    for (size_t i = 0; i < COUNT_OF(flaws); i++) {
        expect_flaw(KIND_WINDOW_POST, text = pick(items, flaws[i][0]), flaws[i][1]);
        free(text);
    }
    expect_flaw(KIND_SNAP, text = pick(items, "44"), "holds 2 proofs, but snap at 2KiB has 1");
    free(text);
    json_decref(items);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        free(files[i]);
}

// Longer than libcrypto is given at once.
static void try_long_base64(rng *generator) {
    const size_t size = (3 << 20) + 1 + rng_below(generator, 3);
    uint8_t *bytes = malloc(size);
    cursor read;
    reason why;
    CHECK(bytes);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(i % 251);
    codec out = codec_writer(true, &why);
    codec_base64(&out, &(cursor){bytes, size});
    codec in = codec_reader(true, "it", (cursor){out.written, out.size}, &why);
    codec_base64(&in, &read);
    expect(codec_finish(&in), &why);
    CHECK(read.left == size && memcmp(read.at, bytes, size) == 0);
    free((void *)read.at);
    free(out.written);
    free(bytes);
}

static void try_short_base64(void) {
    static const char *const strings[][2] = {
        {"\"QUJD\"", "ABC"}, {"\"QUI=\"", "AB"}, {"\"QQ==\"", "A"}, {"\"\"", ""},    {"\"QUJDR\""},
        {"\"Q\""},           {"\"Q===\""},       {"\"====\""},      {"\"QQ==QUJD\""}};
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        const char *text = strings[i][0], *bytes = strings[i][1];
        cursor read = {0};
        reason why;
        codec in = codec_reader(true, "it", (cursor){(const uint8_t *)text, strlen(text)}, &why);
        codec_base64(&in, &read);
        if (bytes)
            CHECK(codec_finish(&in) == STATUS_OK && read.left == strlen(bytes) &&
                  memcmp(read.at, bytes, read.left) == 0);
        else
            expect_refused(codec_finish(&in), STATUS_BAD_INPUT, "not whole base64", &why);
        free((void *)read.at);
    }
}

// The first WindowPoSt counts its challenges from the first partition, even where that is left out.
static void try_later_partition(void) {
    const filecoin_shape shape = filecoin_shape_of(KIND_WINDOW_POST, SECTOR_2KIB);
    vanilla_context context = {.registered_proof = "StackedDrgWindow2KiBV1",
                               .sectors = 2 * shape.sectors + 1};
    vanilla *made, *read;
    char *bytes;
    size_t size;
    reason why;
    expect(vanilla_make(&made, &shape, &context, 1, &why), &why);
    expect(vanilla_write_part(made, context.sectors - 1, &bytes, &size, &why), &why);
    for (; context.partition < 4; context.partition++) {
        expect(vanilla_parse(&read, shape.kind, "it", bytes, size, &context, &why), &why);
        CHECK((vanilla_check(read, &why) == STATUS_OK) == (context.partition == 2));
        vanilla_close(read);
    }
    free(bytes);
    vanilla_close(made);
}

void read_vanilla(size_t which, rng *generator) {
    if (which % 3 == 2) {
        try_lists();
        try_long_base64(generator);
        try_short_base64();
        try_later_partition();
    } else {
        try_porep((vanilla_form)(which % 3), generator);
    }
}
