#include "filecoin/vanilla/protocol/challenges.h"

#include <string.h>

#include "base/numbers.h"
#include "filecoin/vanilla/protocol/hashes.h"

// Words of a ChaCha20 stream whose key binds the replica to `other`. They lie in one block.
static void synthetic_words(void *words, size_t first, size_t count, const char *purpose,
                            const scalar *replica_id, const scalar *other) {
    const scalar message[] = {*replica_id, *other};
    scalar key;
    uint32_t block[CHACHA_WORDS];
    blake2b_short(&key, sizeof key, purpose, (byte_span){message, sizeof message});
    chacha_block(block, 20, &key, "synth-porep", (uint32_t)(first / CHACHA_WORDS));
    memcpy(words, block + first % CHACHA_WORDS, count * sizeof *block);
}

static scalar synthetic_draw(size_t nodes, const scalar *replica_id, const scalar *comm_r,
                             const scalar *seed, size_t index) {
    enum { LISTED_MAX = 1 << 18, WORDS = NODE_BYTES / 4 };
    uint32_t pick;
    scalar draw;
    synthetic_words(&pick, index, 1, "filecoin.io|PoRep|1|Synthetic|1|Selection", replica_id, seed);
    synthetic_words(&draw, pick % min_size(nodes, LISTED_MAX) * WORDS, WORDS,
                    "filecoin.io|PoRep|1|Synthetic|1|Generation", replica_id, comm_r);
    return draw;
}

uint32_t porep_challenge(const registered_proof *type, const scalar *replica_id,
                         const scalar *comm_r, const scalar *seed, size_t index) {
    static const char tag[] = "filecoin.io|PoRep|1|NonInteractive|1";
    const size_t nodes = (size_t)1 << type->shape.node_bits;
    const uint32_t number = (uint32_t)index;
    const scalar draw =
        type->rule == DRAWN_SYNTHETICALLY ? synthetic_draw(nodes, replica_id, comm_r, seed, index)
        : type->rule == DRAWN_FROM_SEED
            ? SHA256_OF({replica_id, NODE_BYTES}, {seed, NODE_BYTES}, {&number, sizeof number})
            : SHA256_OF({tag, strlen(tag)}, {replica_id, NODE_BYTES}, {comm_r, NODE_BYTES},
                        {&number, sizeof number});
    unsigned __int128 remainder = 0;
    for (size_t limb = SCALAR_LIMBS; limb-- > 0;)
        remainder = (remainder << 64 | draw.limbs[limb]) % (nodes - 1);
    return (uint32_t)remainder + 1;
}

uint32_t post_challenge(const registered_proof *type, const scalar *randomness, uint64_t sector_id,
                        size_t position, size_t index) {
    const uint64_t numbers[] = {
        sector_id,
        index + (type->rule == DRAWN_BY_POSITION ? position * type->shape.challenges : 0)};
    const scalar draw = SHA256_OF({randomness, NODE_BYTES}, {numbers, sizeof numbers});
    return (uint32_t)(draw.limbs[0] % ((uint64_t)1 << type->shape.node_bits));
}

static scalar randomness_of(const scalar *first, scalar second) {
    return poseidon_of_plain(filecoin_hash(HASH_FOR_RANDOMNESS), (const scalar[]){*first, second});
}

uint32_t snap_challenge(const filecoin_shape *shape, const scalar *comm_r_new, size_t partition,
                        size_t index) {
    const size_t bits = shape->node_bits - shape->partition_bits;
    const size_t in_digest = (filecoin_field()->bits - 1) / bits;
    const size_t number = partition * divide_up(shape->challenges, in_digest) + index / in_digest;
    const scalar digest = randomness_of(comm_r_new, (scalar){{number}});
    uint32_t node = (uint32_t)partition;
    for (size_t bit = bits; bit-- > 0;)
        node = node << 1 | scalar_bit(&digest, index % in_digest * bits + bit);
    return node;
}

scalar snap_encode(const filecoin_shape *shape, const scalar *comm_d_new, const scalar *comm_r_old,
                   uint32_t node, const scalar *old_leaf, const scalar *data_leaf) {
    const scalar_field *field = filecoin_field();
    const scalar phi = randomness_of(comm_d_new, *comm_r_old);
    scalar value =
        randomness_of(&phi, (scalar){{node >> (shape->node_bits - snap_high_bits(shape))}});
    scalar_from_plain(field, &value, &value);
    scalar_mul(field, &value, &value, data_leaf);
    scalar_add(field, &value, &value, old_leaf);
    return value;
}
