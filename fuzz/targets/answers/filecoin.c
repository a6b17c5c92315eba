// What a prover and its check would agree on even if it were wrong: hashes, challenges and names.
#include <stdlib.h>

#include "base/digest.h"
#include "field/scalar_math.h"
#include "filecoin/prover/key_files.h"
#include "filecoin/vanilla/protocol/challenges.h"
#include "filecoin/vanilla/protocol/sealing.h"
#include "filecoin/vanilla/spelling.h"
#include "filecoin/vanilla/vanilla.h"
#include "ref/filecoin_answers.h"
#include "targets/answers/scenes.h"

void hash_as_upstream(size_t which, rng *generator) {
    static poseidon spec;
    static scalar wires[POSEIDON_BATCH][POSEIDON_WIRES_MAX];
    const __auto_type known = &known_poseidons[which % COUNT_OF(known_poseidons)];
    const scalar_field *field = filecoin_field();
    const size_t count = 1 + rng_below(generator, POSEIDON_BATCH);
    poseidon_job jobs[POSEIDON_BATCH];
    for (size_t job = 0; job < count; job++) {
        jobs[job].out = wires[job];
        for (size_t i = 0; i < POSEIDON_ARITY_MAX; i++)
            jobs[job].values[i] = scalar_of(field, i);
    }
    // The arities on either side of each step in neptune's table of partial rounds.
    const unsigned rounds[][2] = {{3, 56}, {6, 56}, {7, 57}}, *step = rounds[which % 3];
    poseidon_derive(&spec, field, step[0], 0);
    CHECK(spec.partial_rounds == step[1]);
    poseidon_derive(&spec, field, known->arity, poseidon_tree_tag(known->arity));
    for (int all_wires = 0; all_wires < 2; all_wires++) {
        scalar hash;
        poseidon_batch(&spec, jobs, count, all_wires);
        scalar_to_plain(field, &hash, &wires[count - 1][all_wires ? known->rows - 1 : 0]);
        CHECK(hash.limbs[0] == known->low && hash.limbs[3] == known->high);
    }
}

static scalar from_hex(const char *text) {
    scalar value;
    CHECK(node_from_hex((uint8_t *)&value, text));
    return value;
}

static registered_proof type_named(proof_kind kind, sector_size size, const char *name) {
    registered_proof type;
    reason why;
    expect(registered_proof_find(&type, kind, size, name, &why), &why);
    return type;
}

static void spell_commitments(void) {
    char cid[] = "bagboea4b5abcaaabaibqibiga4eascqlbqgq4dyqcejbgfavcylrqgi2dmob2hq7";
    char hex[] = "0X000102030405060708090A0B0C0D0E0F101112131415161718191a1b1c1d1e1f";
    uint8_t from_cid[NODE_BYTES], from_digits[NODE_BYTES];
    CHECK(comm_r_from_cid(from_cid, cid) && node_from_hex(from_digits, hex));
    for (size_t i = 0; i < NODE_BYTES; i++)
        CHECK(from_cid[i] == i && from_digits[i] == i);
    CHECK(!node_from_hex(from_digits, hex + 3) && !comm_r_from_cid(from_cid, ""));
    hex[9] = 'g';
    cid[3] = 'a';
    CHECK(!node_from_hex(from_digits, hex) && !comm_r_from_cid(from_cid, cid));
    cid[3] = 'b';
    cid[40] = '1';
    CHECK(!comm_r_from_cid(from_cid, cid));
}

void draw_as_upstream(size_t which, rng *generator) {
    const __auto_type known = &known_challenges[which % COUNT_OF(known_challenges)];
    const registered_proof type = type_named(KIND_POREP, SECTOR_SIZES, known->type),
                           current = type_named(KIND_WINDOW_POST, SECTOR_32GIB, NULL),
                           first = type_named(KIND_WINDOW_POST, SECTOR_32GIB,
                                              "StackedDrgWindow32GiBV1");
    const scalar replica_id = from_hex(known->replica_id), comm_r = from_hex(known->comm_r),
                 seed = from_hex(known->seed), zeros = {{0}};
    const sector_graph graph = graph_of(&type);
    uint32_t parents[PARENTS];
    CHECK(type.partitions * type.shape.challenges == known->index + 1);
    CHECK(porep_challenge(&type, &replica_id, &comm_r, &seed, known->index) == known->node);
    graph_parents(&graph, parents, known->node);
    CHECK(memcmp(parents, known->parents, sizeof parents) == 0);
    for (size_t i = 0; i < COUNT_OF(known_post_nodes); i++) {
        const size_t position = rng_below(generator, 100);
        CHECK(post_challenge(&current, &zeros, 1, position, i) == known_post_nodes[i]);
        CHECK(post_challenge(&first, &zeros, 1, position, i) ==
              post_challenge(&current, &zeros, 1, 0, 10 * position + i));
    }
    spell_commitments();
}

void seal_as_upstream(size_t which, rng *generator) {
    (void)generator;
    const __auto_type known = &known_files[which % COUNT_OF(known_files)];
    const filecoin_shape shape = filecoin_shape_of(known->kind, known->size);
    vanilla *made;
    char *bytes;
    size_t size;
    reason why;
    expect(vanilla_make(&made, &shape, &(vanilla_context){1000, .registered_proof = known->type},
                        42, &why),
           &why);
    expect(vanilla_write(made, FORM_WRAPPED, &bytes, &size, &why), &why);
    CHECK(digest_bytes(DIGEST_START, bytes, size) == known->digest);
    free(bytes);
    vanilla_close(made);
}

void size_as_upstream(size_t which, rng *generator) {
    (void)generator;
    const __auto_type known = &known_circuits[which % COUNT_OF(known_circuits)];
    filecoin_shape shape = filecoin_shape_of(known->kind, known->size);
    netlist *made;
    reason why;
    expect(filecoin_netlist(&made, &shape, &why), &why);
    const netlist_size *size = netlist_size_of(made);
    CHECK(size->inputs == known->inputs && size->variables == known->variables &&
          size->rows == known->rows && size->values == filecoin_value_count(&shape));
    netlist_close(made);
    for (sector_size each = 0; each < SECTOR_SIZES; each++) {
        key_path path;
        shape = filecoin_shape_of(known->kind, each);
        expect(key_path_of(&path, "/", &shape, KEY_PARAMS, &why), &why);
        const char *hash = strrchr(path.text, '-') + 1;
        CHECK(!strncmp(hash, known_key_hashes[known->kind][each], 8) &&
              !strcmp(hash + 64, ".params"));
    }
}
