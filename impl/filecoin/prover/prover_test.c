#include "filecoin/prover/prover.h"

#include <glob.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/testing.h"
#include "base/threads.h"
#include "filecoin/prover/setup.h"
#include "filecoin/prover/verifier.h"
#include "ref/filecoin_answers.h"

static const char *name_of(key_path *path, const filecoin_shape *shape) {
    reason why;
    ASSERT_OK(key_path_of(path, "/", shape, KEY_PARAMS, &why));
    return path->text + 1;
}

Test(filecoin_keys, have_the_networks_names) {
    key_path path;
    for (proof_kind kind = 0; kind < PROOF_KINDS; kind++) {
        for (sector_size size = 0; size < SECTOR_SIZES; size++) {
            const filecoin_shape shape = filecoin_shape_of(kind, size);
            const char *name = name_of(&path, &shape);
            cr_assert_arr_eq(strrchr(name, '-') + 1, known_key_hashes[kind][size], 8, "%s", name);
        }
    }
}

Test(filecoin_keys, are_all_in_upstreams_list) {
    glob_t found;
    if (glob("~/.cargo/registry/src/*/filecoin-proofs-19*/parameters.json", GLOB_TILDE, NULL,
             &found) != 0)
        cr_skip("Cargo has not fetched filecoin-proofs");
    json_t *list = json_load_file(found.gl_pathv[0], 0, NULL);
    key_path path;
    for (proof_kind kind = 0; kind < PROOF_KINDS; kind++) {
        for (sector_size size = 0; size < SECTOR_SIZES; size++) {
            const filecoin_shape shape = filecoin_shape_of(kind, size);
            json_t *entry = json_object_get(list, name_of(&path, &shape));
            cr_assert_eq(json_integer_value(json_object_get(entry, "sector_size")),
                         (json_int_t)NODE_BYTES << shape.node_bits, "%s", path.text);
        }
    }
    json_decref(list);
    globfree(&found);
}

static status write_stream(void *stream, const void *bytes, size_t size, reason *why) {
    return fwrite(bytes, 1, size, stream) == size ? STATUS_OK
                                                  : FAIL(why, STATUS_FAULT, "a write failed");
}

typedef struct {
    filecoin_prover *work;
    vanilla *input;
    uint8_t proofs[2][BELLMAN_PROOF_BYTES];
} job;

static status prove_partition(void *opaque, size_t partition, reason *why) {
    job *all = opaque;
    return filecoin_prove(all->work, all->proofs[partition], all->input, partition, &(readings){0},
                          why);
}

Test(filecoin_prover, threads_share_one_key_that_may_have_been_removed) {
    const filecoin_shape shape = filecoin_shape_of(KIND_WINDOW_POST, SECTOR_2KIB);
    const proving_device cpu = {0};
    char folder[] = "/tmp/assay-keys-XXXXXX";
    key_path params, vk;
    keyed_circuit own;
    reason why;
    cr_assert(mkdtemp(folder));
    ASSERT_OK(key_path_of(&params, folder, &shape, KEY_PARAMS, &why));
    ASSERT_OK(key_path_of(&vk, folder, &shape, KEY_VK, &why));
    ASSERT_OK(keyed_circuit_open(&own, &shape, &why));
    FILE *stream = fopen(params.text, "wxe");
    ASSERT_OK(filecoin_setup(&(byte_sink){write_stream, stream}, &own, &shape, 1, &cpu, &why));
    // As long as upstream's.
    cr_assert_eq(ftell(stream), 11501496);
    cr_assert(fclose(stream) == 0 && link(params.text, vk.text) == 0);
    keyed_circuit_close(&own);

    job all;
    filecoin_verifier *verifier;
    ASSERT_OK(filecoin_prover_open(&all.work, &shape, folder, &cpu, &why));
    ASSERT_OK(filecoin_verifier_open(&verifier, &shape, folder, &why));
    cr_assert(unlink(params.text) == 0 && unlink(vk.text) == 0 && rmdir(folder) == 0);
    ASSERT_OK(vanilla_make(&all.input, &shape, &(vanilla_context){.sectors = 3}, 1, &why));
    ASSERT_OK(threads_try(2, prove_partition, &all, 2, &why));
    const uint8_t *bytes = (const uint8_t *)all.proofs;
    ASSERT_OK(filecoin_verify(verifier, all.input, bytes, sizeof all.proofs, &why));
    memcpy(all.proofs[1], all.proofs[0], BELLMAN_PROOF_BYTES);
    ASSERT_FAILS(filecoin_verify(verifier, all.input, bytes, sizeof all.proofs, &why),
                 STATUS_INVALID, "partition 1: its equation does not hold");
    vanilla_close(all.input);
    filecoin_verifier_close(verifier);
    filecoin_prover_close(all.work);
}
