// Filecoin's prover and verifier, on a WindowPoSt of 2 KiB. A real key would take too long, so this
// one is hollow: the points of its lists are at infinity. Any witness then gives a proof that
// verifies, so this judges all but the sums, which the target `filecoin` does.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "ec/encoding.h"
#include "filecoin/prover/prover.h"
#include "filecoin/prover/setup.h"
#include "filecoin/prover/verifier.h"
#include "generate/files/scratch.h"
#include "inject/failing_device.h"
#include "targets/failures/statement.h"

enum { PARTITIONS_MAX = 2 };

static const cpu_curve *const curve = &bls12_381_cpu;

typedef struct {
    filecoin_shape shape;
    const char *folder;
    proving_device device;
    keyed_circuit own;
    filecoin_prover *prover;
    vanilla *input;
    uint8_t proofs[PARTITIONS_MAX * BELLMAN_PROOF_BYTES];
} job;

static uint8_t *put_hollow_list(uint8_t *at, group_id group, size_t count) {
    at = mempcpy(at, &(uint32_t){__builtin_bswap32((uint32_t)count)}, sizeof(uint32_t));
    for (size_t i = 0; i < count; i++, at += curve->groups[group].point_bytes)
        *at = ENCODED_INFINITE;
    return at;
}

typedef enum { KEY_SOUND, KEY_OF_OTHER_SECRETS, KEY_OFF_THE_CURVE } key_state;

// Under the names of both of the shape's files.
static void put_key(const filecoin_shape *shape, const key_size *size, int label, key_state state) {
    const trapdoor secret = label == NO_LABEL ? trapdoor_of(&curve->scalars, 1)
                                              : bellman_trapdoor(&curve->scalars, 1, label);
    proving_key key = {{curve}};
    uint8_t *bytes = calloc(bellman_params_bytes(size), 1);
    CHECK(bytes);
    trapdoor_write_points(&key, &secret);
    if (state == KEY_OF_OTHER_SECRETS)
        key.beta1 = key.delta1;
    key.beta1.limbs[0] ^= state == KEY_OFF_THE_CURVE;
    uint8_t *at = put_hollow_list(bytes + bellman_write_head(bytes, &key), GROUP_G1, size->inputs);
    for (size_t i = 0; i < QUERIES; i++)
        at = put_hollow_list(at, query_group(bellman_queries[i]), size->points[bellman_queries[i]]);
    for (key_file_kind kind = 0; kind < KEY_FILES; kind++) {
        key_path name;
        CHECK(key_path_of(&name, ".", shape, kind, &(reason){""}) == STATUS_OK);
        const scratch_name path = scratch_put(
            name.text, bytes, kind == KEY_VK ? bellman_vk_bytes(size) : (size_t)(at - bytes));
        CHECK(filecoin_setup_made(path.text) == (label != NO_LABEL));
    }
    free(bytes);
}

static status open_prover(void *opaque, reason *why) {
    job *work = opaque;
    filecoin_prover_close(work->prover);
    return EXPOSED(
        filecoin_prover_open(&work->prover, &work->shape, work->folder, &work->device, why));
}

static size_t reported;

static void note_progress(size_t done, size_t partitions) {
    CHECK(done == ++reported && done <= partitions);
}

static status prove(void *opaque, reason *why) {
    job *work = opaque;
    readings phases = {0};
    const uint64_t start = clock_wall_ns();
    reported = 0;
    const status outcome = EXPOSED(
        filecoin_prove_all(work->prover, work->proofs, work->input, note_progress, &phases, why));
    if (outcome == STATUS_OK) {
        CHECK(reported == vanilla_partitions(work->input));
        expect_proving_phases(&phases, true, PARTITIONS_MAX * (double)(clock_wall_ns() - start));
        expect_reading(&phases, "synthesis", true);
        expect_reading(&phases, "card_busy", work->device.gpu);
    }
    return outcome;
}

static status verify(void *opaque, reason *why) {
    const job *work = opaque;
    filecoin_verifier *verifier;
    status outcome = EXPOSED(filecoin_verifier_open(&verifier, &work->shape, work->folder, why));
    if (outcome == STATUS_OK) {
        CHECK(filecoin_verifier_key(verifier)->inputs == filecoin_input_count(&work->shape));
        outcome =
            EXPOSED(filecoin_verify(verifier, work->input, work->proofs,
                                    vanilla_partitions(work->input) * BELLMAN_PROOF_BYTES, why));
    }
    filecoin_verifier_close(verifier);
    return outcome;
}

static job job_open(subject *on) {
    job work = {filecoin_shape_of(KIND_WINDOW_POST, SECTOR_2KIB), scratch_open()};
    if (on->stages->device)
        work.device = (proving_device){failing_module(curve->id), .cards = {2, {1, 2}}};
    expect(keyed_circuit_open(&work.own, &work.shape, &on->why), &on->why);
    return work;
}

static void job_close(job *work) {
    filecoin_prover_close(work->prover);
    vanilla_close(work->input);
    keyed_circuit_close(&work->own);
    scratch_close();
}

void prove_sector(subject *on, rng *generator) {
    reason *why = &on->why;
    job work = job_open(on);
    const key_state state = (key_state)choose(&on->input, KEY_OFF_THE_CURVE + 1);
    const vanilla_context context = {.sectors = 1 + choose(&on->input, 2 * PARTITIONS_MAX)};
    expect(vanilla_make(&work.input, &work.shape, &context, rng_next(generator), why), why);
    put_key(&work.shape, &work.own.size, key_label(&work.shape), state);
    expect(sweep(&on->input, open_prover, &work, why), why);
    CHECK(filecoin_prover_width(work.prover) == (work.device.gpu ? 4 : 1));
    CHECK(filecoin_prover_key(work.prover)->unsafe);
    if (state == KEY_SOUND) {
        expect(sweep(&on->input, prove, &work, why), why);
        expect(sweep(&on->input, verify, &work, why), why);
        work.proofs[0] = 0;
        expect_refused(verify(&work, why), STATUS_INVALID, "partition 0: pi_a", why);
    } else {
        expect_refused(prove(&work, why), STATUS_BAD_INPUT,
                       state == KEY_OFF_THE_CURVE ? "not on the curve" : "for another circuit",
                       why);
    }
    job_close(&work);
}

static status refuse_bytes(void *context, const void *bytes, size_t size, reason *why) {
    (void)context, (void)bytes, (void)size;
    return FAIL(why, STATUS_UNAVAILABLE, "the disk is full");
}

static status set_up(void *opaque, reason *why) {
    const job *work = opaque;
    const status outcome =
        EXPOSED(filecoin_setup_check(&work->own, &work->shape, &work->device, why));
    if (outcome != STATUS_OK)
        return outcome;
    return EXPOSED(filecoin_setup(&(byte_sink){refuse_bytes}, &work->own, &work->shape, 1,
                                  &work->device, why));
}

static void expect_no_prover(job *work, const char *words) {
    reason why;
    expect_refused(open_prover(work, &why), STATUS_BAD_INPUT, words, &why);
}

static void try_folders(job *work) {
    static char too_long[PATH_MAX];
    const char *const folder = work->folder;
    const scratch_name absent = scratch_path("absent/"), file = scratch_put("file", "", 0);
    const char *const cases[][2] = {{"", "is empty"},
                                    {memset(too_long, 'x', sizeof too_long - 1), "too long"},
                                    {absent.text, "absent/v28-"},
                                    {absent.text, "so is the folder"},
                                    {file.text, "Not a directory"},
                                    {folder, "no such file for any circuit"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        work->folder = cases[i][0];
        expect_no_prover(work, cases[i][1]);
    }
    CHECK(!filecoin_setup_made(absent.text) && !filecoin_setup_made(file.text));
}

// The alpha after the last marked one is anyone's.
static void try_labels(void) {
    const group_math *g1 = &curve->groups[GROUP_G1];
    const int labels[] = {0, BELLMAN_LABELS - 1, BELLMAN_LABELS};
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        const scalar factor = bellman_marked_alpha(labels[i]);
        any_point alpha;
        g1->combine(&alpha, &g1->generator, &factor, 1);
        points_encode(g1, &alpha, 1);
        CHECK(bellman_label(&(bellman_file){.head = (uint8_t *)&alpha, .size = {curve}}) ==
              (labels[i] < BELLMAN_LABELS ? labels[i] : NO_LABEL));
    }
}

void refuse_sector_keys(subject *on, rng *generator) {
    (void)generator;
    job work = job_open(on);
    const filecoin_shape own = work.shape, snap = filecoin_shape_of(KIND_SNAP, SECTOR_8MIB),
                         larger = filecoin_shape_of(KIND_WINDOW_POST, SECTOR_8MIB);
    const key_size tiny = {curve, .inputs = 1};
    expect_refused(sweep(&on->input, set_up, &work, &on->why), STATUS_UNAVAILABLE, "is full",
                   &on->why);
    try_folders(&work);
    try_labels();
    put_key(&larger, &work.own.size, NO_LABEL, KEY_SOUND);
    put_key(&snap, &tiny, NO_LABEL, KEY_SOUND);
    expect_no_prover(&work, "only for window-post at 8MiB, snap at 8MiB");
    work.shape = larger;
    expect_no_prover(&work, "but it is one for window-post at 2KiB");
    work.shape = snap;
    expect_no_prover(&work, "one for another circuit, with 1 inputs");
    // Only the number of inputs tells whose a .vk is.
    put_key(&snap, &(key_size){curve, .inputs = work.own.size.inputs}, NO_LABEL, KEY_SOUND);
    expect_refused(verify(&work, &on->why), STATUS_BAD_INPUT,
                   "one for window-post at 2KiB or window-post at 8MiB or window-post at 512MiB",
                   &on->why);
    key_path params, vk;
    CHECK(key_path_of(&params, work.folder, &snap, KEY_PARAMS, &on->why) == STATUS_OK &&
          key_path_of(&vk, work.folder, &snap, KEY_VK, &on->why) == STATUS_OK &&
          rename(vk.text, params.text) == 0);
    expect_no_prover(&work, "it is a .vk file");
    work.shape = own;
    put_key(&own, &(key_size){curve, .inputs = work.own.size.inputs}, key_label(&snap), KEY_SOUND);
    expect_no_prover(&work, "one for snap at 8MiB");
    job_close(&work);
}
