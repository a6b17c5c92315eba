// Filecoin's vanilla proofs and sealed sectors. A reader must refuse with a reason, or give a proof
// that reads back the same. No edit to a valid one may pass the check with other values.
//
// Input format 1: a byte for what is tried. Then a byte for the kind and a file; or a sample, its
// form and edits; or the discarded levels, and edits to a sector's files; or a commitment's text.
// corpus/vanilla depends on it.
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/digest.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "engine/target.h"
#include "field/scalar_math.h"
#include "filecoin/vanilla/sealed_testing.h"
#include "filecoin/vanilla/spelling.h"

enum { SEED = 1, EDITS_MAX = 16, FORMS = 2, WHOLE_SECTOR = 1 };

static const vanilla_context context = {DEFAULT_MINER_ID};

static struct sample {
    proof_kind kind;
    sector_size size;
    size_t sectors;
    vanilla *made;
    struct {
        char *bytes;
        size_t size;
        uint64_t digest; // of the first partition's values
    } forms[FORMS];
} samples[] = {
    {KIND_POREP, SECTOR_2KIB},          [WHOLE_SECTOR] = {KIND_WINDOW_POST, SECTOR_2KIB, 1},
    {KIND_WINDOW_POST, SECTOR_2KIB, 3}, {KIND_WINNING_POST, SECTOR_2KIB},
    {KIND_SNAP, SECTOR_2KIB},           {KIND_WINNING_POST, SECTOR_64GIB}};

static uint64_t digest_of_values(const vanilla *proof) {
    const size_t count = filecoin_value_count(vanilla_shape(proof));
    scalar *values = malloc(count * sizeof *values);
    CHECK(values);
    vanilla_values(proof, 0, values);
    for (size_t i = 0; i < count; i++)
        CHECK(scalar_is_reduced(filecoin_field(), &values[i]));
    const uint64_t digest = digest_bytes(DIGEST_START, values, count * sizeof *values);
    free(values);
    return digest;
}

// Before main, so that the first input takes no path of its own.
__attribute__((constructor)) static void prepare(void) {
    reason why;
    threads_pretend(1, true);
    for (struct sample *one = samples; one < samples + COUNT_OF(samples); one++) {
        const filecoin_shape shape = filecoin_shape_of(one->kind, one->size);
        expect(vanilla_make(&one->made, &shape, &(vanilla_context){.sectors = one->sectors}, SEED,
                            &why),
               &why);
        for (vanilla_form form = 0; form <= FORM_BARE; form++) {
            __auto_type file = &one->forms[form];
            vanilla *read;
            expect(vanilla_write(one->made, form, &file->bytes, &file->size, &why), &why);
            expect(vanilla_parse(&read, one->kind, "a sample", file->bytes, file->size, &context,
                                 &why),
                   &why);
            file->digest = digest_of_values(read);
            vanilla_close(read);
        }
    }
}

static bool accepted(status outcome, const reason *why) {
    if (outcome != STATUS_OK) {
        trace("refused: %s", why->text);
        CHECK(why->text[0]);
    }
    return outcome == STATUS_OK;
}

static void check_reads_back(vanilla *proof) {
    char *bytes[2];
    size_t sizes[2];
    vanilla *again;
    reason why;
    expect(vanilla_write(proof, FORM_WRAPPED, &bytes[0], &sizes[0], &why), &why);
    expect(vanilla_parse(&again, vanilla_shape(proof)->kind, "its copy", bytes[0], sizes[0],
                         &context, &why),
           &why);
    expect(vanilla_write(again, FORM_WRAPPED, &bytes[1], &sizes[1], &why), &why);
    CHECK(sizes[0] == sizes[1] && memcmp(bytes[0], bytes[1], sizes[0]) == 0);
    vanilla_close(again);
    free(bytes[1]);
    free(bytes[0]);
}

// Gives the proof only if it is valid.
static vanilla *read_and_check(proof_kind kind, const void *bytes, size_t size) {
    vanilla *proof;
    reason why = {""};
    trace("%zu bytes as %s", size, proof_kind_names[kind]);
    if (!accepted(vanilla_parse(&proof, kind, "it", bytes, size, &context, &why), &why)) {
        CHECK(!proof);
        return NULL;
    }
    check_reads_back(proof);
    // A full WindowPoSt partition's values would take most of the time.
    if (kind != KIND_WINDOW_POST || vanilla_shape(proof)->size < SECTOR_32GIB)
        digest_of_values(proof);
    const status outcome = vanilla_check(proof, &why);
    CHECK(accepted(outcome, &why) || outcome == STATUS_INVALID);
    vanilla_keep_if(outcome, &proof);
    return proof;
}

static void try_file(choices input) {
    const proof_kind kind = (proof_kind)choose(&input, PROOF_KINDS);
    vanilla_close(read_and_check(kind, input.bytes, input.left));
}

// `bytes` has room for one more.
static void edit(choices *input, char *bytes, size_t *size) {
    enum { REPLACE, INSERT, REMOVE, CUT, KINDS };
    const uint64_t kind = choose(input, KINDS);
    const size_t at = choose(input, 1 << 24) % *size;
    const char byte = (char)choose(input, 256);
    trace("edit %d at %zu, with %d", (int)kind, at, byte);
    if (kind == INSERT)
        memmove(bytes + at + 1, bytes + at, (*size)++ - at);
    if (kind == REMOVE)
        memmove(bytes + at, bytes + at + 1, --*size - at);
    else if (kind == CUT)
        *size = at;
    else
        bytes[at] = byte;
}

static void try_edited(choices input) {
    const struct sample *one = &samples[choose(&input, COUNT_OF(samples))];
    const __auto_type file = &one->forms[choose(&input, FORMS)];
    size_t size = file->size;
    char *bytes = malloc(size + EDITS_MAX);
    CHECK(bytes);
    memcpy(bytes, file->bytes, size);
    for (size_t i = 0; i < EDITS_MAX && input.left > 0 && size > 0; i++)
        edit(&input, bytes, &size);
    // Of the exact size, so that a read past its end is seen.
    bytes = realloc(bytes, max_size(size, 1));
    vanilla *proof = read_and_check(one->kind, bytes, size);
    // A list that was ended early is a valid proof of fewer sectors.
    if (proof && (proof->parts == one->made->parts || file == &one->forms[FORM_BARE]))
        CHECK(digest_of_values(proof) == file->digest);
    vanilla_close(proof);
    free(bytes);
}

static void edit_file(choices *input, const char *path) {
    char bytes[2048 + EDITS_MAX + 1];
    int descriptor = open(path, O_RDWR);
    size_t size = (size_t)pread(descriptor, bytes, sizeof bytes, 0);
    CHECK(size < sizeof bytes);
    if (size > 0)
        edit(input, bytes, &size);
    CHECK(pwrite(descriptor, bytes, size, 0) == (ssize_t)size);
    CHECK(ftruncate(descriptor, (off_t)size) == 0);
    close(descriptor);
}

static void try_sealed(choices input) {
    static const char *const names[] = {"sealed", "p_aux", "sc-02-data-tree-r-last.dat"};
    const struct sample *one = &samples[WHOLE_SECTOR];
    char folder[] = P_tmpdir "/assay-sector-XXXXXX", paths[COUNT_OF(names)][PATH_MAX];
    CHECK(mkdtemp(folder));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        snprintf(paths[i], sizeof paths[i], "%s/%s", folder, names[i]);
    write_sealed_sector(folder, one->made, SEED, choose(&input, 2) ? 3 : 6);
    const bool edited = input.left > 0;
    for (size_t i = 0; i < EDITS_MAX && input.left > 0; i++)
        edit_file(&input, paths[choose(&input, COUNT_OF(names))]);
    const sealed_sector sector = {paths[0], folder,
                                  (const uint8_t *)&one->made->post.sectors->comm_r};
    vanilla *proof;
    reason why = {""};
    const status outcome = vanilla_from_sealed(&proof, one->kind, &sector, &context, &why);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unlink(paths[i]);
    rmdir(folder);
    CHECK(accepted(outcome, &why) ? digest_of_values(proof) == one->forms->digest : edited);
    vanilla_close(proof);
}

static void try_spelling(choices input) {
    char *text = calloc(input.left + 1, 1), again[2 * NODE_BYTES + 1];
    uint8_t bytes[NODE_BYTES];
    CHECK(text);
    if (input.left > 0)
        memcpy(text, input.bytes, input.left);
    if (comm_r_from_cid(bytes, text))
        CHECK(strncasecmp(text, "bagboea4b5abc", 13) == 0);
    if (node_from_hex(bytes, text)) {
        for (size_t i = 0; i < NODE_BYTES; i++)
            snprintf(again + 2 * i, 3, "%02x", bytes[i]);
        CHECK(strcasecmp(again, text + strlen(text) - strlen(again)) == 0);
    }
    free(text);
}

static void run(choices input) {
    static void (*const tries[])(choices) = {try_file, try_edited, try_sealed, try_spelling};
    const size_t which = choose(&input, COUNT_OF(tries));
    pretend_cores(2);
    tries[which](input);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    return run_input(run, bytes, size);
}
