// Vanilla proofs are made, written, read and taken from a sealed sector.
#include <stdlib.h>

#include "filecoin/vanilla/sealed_testing.h"
#include "generate/files/scratch.h"
#include "targets/failures/scenes.h"

typedef struct {
    filecoin_shape shape;
    vanilla_context context;
    uint64_t seed;
    vanilla *made;
    vanilla_form form;
    char *bytes;
    size_t size;
    sealed_sector sector;
} job;

static status make(void *opaque, reason *why) {
    job *work = opaque;
    vanilla_close(work->made);
    return EXPOSED(vanilla_make(&work->made, &work->shape, &work->context, work->seed, why));
}

// Closes it.
static void expect_same(const job *work, vanilla *read) {
    char *bytes;
    size_t size;
    reason why;
    expect(vanilla_write(read, work->form, &bytes, &size, &why), &why);
    CHECK(size == work->size && memcmp(bytes, work->bytes, size) == 0);
    free(bytes);
    vanilla_close(read);
}

static status pass_through_file(void *opaque, reason *why) {
    const job *work = opaque;
    char *bytes;
    size_t size;
    vanilla *read;
    status outcome = EXPOSED(vanilla_write(work->made, work->form, &bytes, &size, why));
    if (outcome != STATUS_OK)
        return outcome;
    const scratch_name path = scratch_put("proof", bytes, size);
    free(bytes);
    CHECK(vanilla_file_is_wrapped(path.text) == (work->form == FORM_WRAPPED));
    outcome = EXPOSED(vanilla_read(&read, work->shape.kind, path.text, &work->context, why));
    CHECK(!read == (outcome != STATUS_OK));
    if (read)
        expect_same(work, read);
    return outcome;
}

void pass_vanilla(subject *on, rng *generator) {
    job work = {filecoin_shape_of((proof_kind)choose(&on->input, PROOF_KINDS), SECTOR_2KIB),
                {DEFAULT_MINER_ID},
                rng_next(generator)};
    work.form = (vanilla_form)choose(&on->input, FORM_BARE + 1);
    expect(sweep(&on->input, make, &work, &on->why), &on->why);
    expect(vanilla_check(work.made, &on->why), &on->why);
    expect(vanilla_write(work.made, work.form, &work.bytes, &work.size, &on->why), &on->why);
    CHECK(!vanilla_file_is_wrapped(scratch_open()));
    expect(sweep(&on->input, pass_through_file, &work, &on->why), &on->why);
    scratch_close();
    free(work.bytes);
    vanilla_close(work.made);
}

static status read_sector(void *opaque, reason *why) {
    const job *work = opaque;
    vanilla *read;
    const status outcome =
        EXPOSED(vanilla_from_sealed(&read, work->shape.kind, &work->sector, &work->context, why));
    CHECK(!read == (outcome != STATUS_OK));
    if (read)
        expect_same(work, read);
    return outcome;
}

static void try_mistakes(const job *sound, reason *why) {
    job work = *sound;
    work.shape.kind = KIND_SNAP;
    expect_refused(read_sector(&work, why), STATUS_BAD_INPUT, "only window-post", why);
    work = *sound;
    work.context.registered_proof = "none";
    expect_refused(read_sector(&work, why), STATUS_BAD_INPUT, "'none'", why);
    work = *sound;
    work.context.randomness[NODE_BYTES - 1] = 0xff;
    expect_refused(read_sector(&work, why), STATUS_BAD_INPUT, "not a field element", why);
    work = *sound;
    work.sector.comm_r = (const uint8_t *)&work.made->post.sectors->comm_c;
    expect_refused(read_sector(&work, why), STATUS_INVALID, "of another sector", why);
    work.sector.cache = work.sector.sealed;
    expect_refused(read_sector(&work, why), STATUS_BAD_INPUT, "p_aux: Not a directory", why);
    work.sector.sealed = sound->sector.cache;
    expect_refused(read_sector(&work, why), STATUS_BAD_INPUT, "not a regular file", why);
    work = *sound;
    unlink(scratch_path("sc-02-data-tree-r-last.dat").text);
    unlink(scratch_path("sc-02-data-tree-r-last-7.dat").text);
    expect_refused(read_sector(&work, why), STATUS_BAD_INPUT, ".dat: No such file", why);
}

void open_sealed(subject *on, rng *generator) {
    job work = {filecoin_shape_of(KIND_WINDOW_POST, (sector_size)choose(&on->input, SECTOR_SIZES)),
                {DEFAULT_MINER_ID, .sectors = 1},
                rng_next(generator)};
    const unsigned lowest = choose(&on->input, 2) ? 6 : 3;
    expect(make(&work, &on->why), &on->why);
    expect(vanilla_write(work.made, work.form, &work.bytes, &work.size, &on->why), &on->why);
    const char *folder = scratch_open();
    const scratch_name sealed = scratch_path("sealed");
    write_sealed_sector(folder, work.made, work.seed, lowest);
    work.sector = (sealed_sector){sealed.text, folder};
    expect(sweep(&on->input, read_sector, &work, &on->why), &on->why);
    try_mistakes(&work, &on->why);
    scratch_close();
    free(work.bytes);
    vanilla_close(work.made);
}
