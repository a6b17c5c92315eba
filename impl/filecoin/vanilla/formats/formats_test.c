#include <glib.h>
#include <jansson.h>

#include "filecoin/vanilla/vanilla_testing.h"

static GString *written(vanilla *input, vanilla_form form) {
    char *bytes;
    size_t size;
    reason why;
    ASSERT_OK(vanilla_write(input, form, &bytes, &size, &why));
    GString *file = g_string_new_len(bytes, (gssize)size);
    free(bytes);
    return file;
}

static GString *small_file(proof_kind kind, vanilla_form form) {
    vanilla *made = made_in(kind, SECTOR_2KIB, &usual);
    GString *file = written(made, form);
    vanilla_close(made);
    return file;
}

static uint64_t digest_in(proof_kind kind, const GString *file, const vanilla_context *context) {
    vanilla *read;
    reason why;
    ASSERT_OK(vanilla_parse(&read, kind, "it", file->str, file->len, context, &why));
    ASSERT_OK(vanilla_check(read, &why));
    const uint64_t digest = values_digest(read);
    vanilla_close(read);
    return digest;
}

static void assert_refused_in(proof_kind kind, const GString *file, const vanilla_context *context,
                              status wanted, const char *words) {
    vanilla *read;
    reason why;
    ASSERT_FAILS(vanilla_parse(&read, kind, "it", file->str, file->len, context, &why), wanted,
                 words);
    cr_assert_null(read);
}

static void assert_refused(proof_kind kind, const GString *file, const char *words) {
    assert_refused_in(kind, file, &usual, STATUS_BAD_INPUT, words);
}

Test(vanilla_formats, each_form_reads_back) {
    static const unsigned shapes[][2] = {
        {KIND_POREP, SECTOR_2KIB},          {KIND_POREP, SECTOR_512MIB},
        {KIND_SNAP, SECTOR_2KIB},           {KIND_WINDOW_POST, SECTOR_8MIB},
        {KIND_WINNING_POST, SECTOR_512MIB}, {KIND_WINNING_POST, SECTOR_32GIB},
        {KIND_WINNING_POST, SECTOR_64GIB}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        vanilla *made = made_in(shapes[i][0], shapes[i][1], &(vanilla_context){.sectors = 1});
        for (vanilla_form form = 0; form <= FORM_BARE; form++) {
            g_autoptr(GString) file = written(made, form);
            cr_assert_eq(digest_in(shapes[i][0], file, &usual), values_digest(made));
        }
        vanilla_close(made);
    }
}

Test(vanilla_formats, json_reads_the_same_as_people_save_it) {
    for (unsigned i = 0; i < 3; i++) {
        const proof_kind kind = i < 2 ? KIND_POREP : KIND_WINDOW_POST;
        g_autoptr(GString) clean = small_file(kind, i == 1 ? FORM_BARE : FORM_WRAPPED);
        json_t *tree = json_loads(clean->str, 0, NULL);
        json_object_set_new(tree, "a note", json_pack("{s[sb]}", "x\"}", "\\", true));
        char *pretty = json_dumps(tree, JSON_INDENT(2) | JSON_SORT_KEYS | JSON_ESCAPE_SLASH);
        g_autoptr(GString) saved = g_string_new("\xef\xbb\xbf\n");
        for (const char *at = pretty; *at; at++)
            g_string_append_len(saved, *at == '\n' ? "\r\n" : at, *at == '\n' ? 2 : 1);
        g_string_replace(saved, "=", "\\u003d\\n", 0);
        g_string_append_len(saved, "\r\n\0", 3);
        cr_assert_eq(digest_in(kind, saved, &usual), digest_in(kind, clean, &usual));
        free(pretty);
        json_decref(tree);
    }
}

Test(vanilla_formats, bincode_may_begin_like_json_and_end_in_a_newline) {
    vanilla *made = made_in(KIND_WINNING_POST, SECTOR_2KIB,
                            &(vanilla_context){.sector_id = '{', .sector_given = true});
    g_autoptr(GString) file = g_string_append(written(made, FORM_BARE), "\r\n");
    cr_assert_eq(digest_in(KIND_WINNING_POST, file, &usual), values_digest(made));
    assert_refused(KIND_WINNING_POST, g_string_append(file, "x"), "more after its end");
    vanilla_close(made);
}

Test(vanilla_formats, a_file_cut_anywhere_says_so) {
    for (proof_kind kind = 0; kind < PROOF_KINDS; kind++)
        for (vanilla_form form = 0; form <= FORM_BARE; form++) {
            g_autoptr(GString) file = small_file(kind, form);
            const size_t whole = file->len;
            for (size_t left = whole - 1; left > 0;
                 left -= left < 300 || whole - left < 50 ? 1 : 251)
                assert_refused(kind, g_string_truncate(file, left), "cut short");
        }
}

Test(vanilla_formats, a_file_of_another_kind_is_named) {
    for (proof_kind kind = 0; kind < PROOF_KINDS; kind++)
        for (vanilla_form form = 0; form <= FORM_BARE; form++) {
            g_autoptr(GString) file = small_file(kind, form);
            g_autofree char *words =
                g_strdup_printf("is a vanilla proof for %s, not", proof_kind_names[kind]);
            for (proof_kind other = 0; other < PROOF_KINDS; other++)
                if (other != kind)
                    assert_refused(other, file, words);
        }
    static const char *const files[][2] = {
        {"", "it is empty"},
        {"zkey\1", "it is a .zkey file"},
        {"r1cs\1", "it is an .r1cs file"},
        {"{\"pi_a\": [\"1\"]}", "no field Phase1Out"},
        {"[\"33\", \"1\"]", "not a list of base64"},
        {"[\"1234\"]", "not a vanilla proof"},
        {"[]", "an empty list"},
        {"hello", "neither JSON in UTF-8 nor bincode"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        g_autoptr(GString) file = g_string_new(files[i][0]);
        assert_refused(KIND_SNAP, file, files[i][1]);
    }
    // Its first coefficient stands where SnapDeals has the number of apex leaves.
    g_autoptr(GString) r1cs = g_string_new_len((const char[64]){'r', '1', 'c', 's', [32] = 8}, 64);
    assert_refused(KIND_SNAP, r1cs, "it is an .r1cs file");
}

Test(vanilla_formats, damaged_json_names_the_cause) {
    static const struct {
        vanilla_form form;
        const char *old, *new, *words;
    } edits[] = {
        {FORM_BARE, "2KiBV1_1", "4KiBV1_1", "unknown proof type 'StackedDrg4KiBV1_1'"},
        {FORM_BARE, "2KiBV1_1", "8MiBV1_1", "StackedDrg8MiBV1 is missing"},
        {FORM_BARE, "V1_1", "V1_2_Feat_NonInteractivePoRep", "fewer than its 13 items"},
        {FORM_BARE, "\"ticket\"", "\"seed\"", "seed comes twice"},
        {FORM_BARE, "\"leaf\"", "\"leaves\"",
         "partition 0, challenge 0: the field leaf is missing"},
        {FORM_BARE, "\"index\":", "\"index\":1", "a path has the index"},
        {FORM_BARE, "\"index\":", "\"index\":-", "a whole number"},
        {FORM_BARE, "\"node\":", "\"node\":99999999999999999999", "a whole number"},
        {FORM_BARE, "\"seed\":[", "\"seed\":[256,", "a number from 0 to 255"},
        {FORM_BARE, "\"seed\":[", "\"seed\":[1,", "expected ']'"},
        {FORM_WRAPPED, ":2048", ":8388608", "its SectorSize is 8388608"},
        {FORM_WRAPPED, "\"eyJy", "\"ey*y", "not whole base64"},
        {FORM_WRAPPED, "\"eyJy", "\"eyJ", "not whole base64"},
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        g_autoptr(GString) file = small_file(KIND_POREP, edits[i].form);
        cr_assert_eq(g_string_replace(file, edits[i].old, edits[i].new, 1), 1);
        assert_refused(KIND_POREP, file, edits[i].words);
    }
}

Test(vanilla_formats, a_field_element_must_be_below_the_modulus) {
    for (proof_kind kind = 0; kind < PROOF_KINDS; kind++) {
        vanilla *made = made_in(kind, SECTOR_2KIB, &usual);
        merkle_path *path = kind == KIND_POREP  ? &made->porep.openings[1].data
                            : kind == KIND_SNAP ? &made->snap.partitions->openings[1].data
                                                : &made->post.sectors->paths[1];
        path->siblings[2] = filecoin_field()->modulus;
        g_autoptr(GString) file = written(made, FORM_WRAPPED);
        assert_refused(kind, file, "challenge 1: a field element in hashes is out of range");
        vanilla_close(made);
    }
    g_autoptr(GString) file = small_file(KIND_WINDOW_POST, FORM_BARE);
    assert_refused_in(KIND_WINDOW_POST, file, &(vanilla_context){.randomness[31] = 0x80},
                      STATUS_BAD_INPUT, "the randomness is not a field element");
}

Test(vanilla_formats, a_porep_is_checked_against_what_is_given) {
    vanilla_context own = {123456, true, .sector_id = 77, .sector_given = true};
    vanilla *made = made_in(KIND_POREP, SECTOR_2KIB, &own);
    for (vanilla_form form = 0; form <= FORM_BARE; form++) {
        g_autoptr(GString) file = written(made, form);
        cr_assert_eq(digest_in(KIND_POREP, file, &usual), values_digest(made));
        cr_assert_eq(digest_in(KIND_POREP, file, &own), values_digest(made));
        cr_assert_eq(digest_in(KIND_POREP, file, &(vanilla_context){123456, true}),
                     values_digest(made));
        assert_refused_in(KIND_POREP, file, &(vanilla_context){1000, true}, STATUS_INVALID,
                          "is not of miner 1000");
        assert_refused_in(KIND_POREP, file,
                          &(vanilla_context){123456, true, .sector_id = 78, .sector_given = true},
                          STATUS_INVALID, "78");
        assert_refused_in(KIND_POREP, file,
                          &(vanilla_context){.registered_proof = "StackedDrg2KiBV1"},
                          STATUS_BAD_INPUT, "is of the proof type StackedDrg2KiBV1_1");
    }
    vanilla_close(made);
}

// The items of a wrapped file whose places are the digits of `order`.
static GString *picked(vanilla *made, const char *order) {
    g_autoptr(GString) whole = written(made, FORM_WRAPPED);
    g_auto(GStrv) pieces = g_strsplit(whole->str, "\"", 0);
    GString *list = g_string_new("[");
    for (; *order; order++)
        g_string_append_printf(list, "\"%s\"%c", pieces[2 * (*order - '0') + 1],
                               order[1] ? ',' : ']');
    return list;
}

Test(vanilla_formats, sectors_are_proved_in_the_order_of_their_numbers) {
    const vanilla_context first_version = {.registered_proof = "StackedDrgWindow2KiBV1",
                                           .sectors = 3};
    vanilla *made = made_in(KIND_WINDOW_POST, SECTOR_2KIB, &first_version);
    vanilla *larger = made_in(KIND_WINDOW_POST, SECTOR_8MIB, &usual);
    g_autoptr(GString) shuffled = picked(made, "201"), twice = picked(made, "101");
    g_autoptr(GString) mixed = picked(made, "0"), other = picked(larger, "1");
    cr_assert_eq(digest_in(KIND_WINDOW_POST, shuffled, &first_version), values_digest(made));
    assert_refused(KIND_WINDOW_POST, twice, "holds sector 2 twice");
    mixed->str[mixed->len - 1] = ',';
    assert_refused(KIND_WINDOW_POST, g_string_append(mixed, other->str + 1),
                   "item 1 of it is of a sector of 8MiB");
    assert_refused_in(KIND_WINDOW_POST, other, &first_version, STATUS_BAD_INPUT,
                      "is for sectors of 2KiB, not 8MiB");
    vanilla_close(larger);
    vanilla_close(made);
}

Test(vanilla_formats, a_snap_has_all_its_partitions_or_one) {
    vanilla *made = made_in(KIND_SNAP, SECTOR_8MIB, &usual), *read;
    g_autoptr(GString) alone = picked(made, "2"), some = picked(made, "01"),
                       swapped = picked(made, "0132");
    const size_t bytes = filecoin_value_count(vanilla_shape(made)) * sizeof(scalar);
    g_autofree scalar *wanted = g_malloc(bytes);
    reason why;
    vanilla_values(made, 2, wanted);
    cr_assert_eq(digest_in(KIND_SNAP, alone, &usual), digest_bytes(DIGEST_START, wanted, bytes));
    assert_refused(KIND_SNAP, some, "holds 2 proofs, but snap at 8MiB has 4");
    ASSERT_OK(vanilla_parse(&read, KIND_SNAP, "it", swapped->str, swapped->len, &usual, &why));
    ASSERT_FAILS(vanilla_check(read, &why), STATUS_INVALID, "partition 2, challenge 0:");
    vanilla_close(read);
    vanilla_close(made);
}
