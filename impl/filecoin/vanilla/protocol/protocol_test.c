#include <openssl/evp.h>

#include "base/testing.h"
#include "filecoin/vanilla/protocol/challenges.h"
#include "filecoin/vanilla/protocol/hashes.h"
#include "filecoin/vanilla/protocol/sealing.h"
#include "filecoin/vanilla/spelling.h"
#include "ref/filecoin_answers.h"

static scalar from_hex(const char *text) {
    scalar value;
    cr_assert(node_from_hex((uint8_t *)&value, text));
    return value;
}

Test(filecoin_protocol, blake2b_and_chacha20_agree_with_libcrypto) {
    rng generator = {1};
    const scalar message[] = {scalar_draw(filecoin_field(), &generator),
                              scalar_draw(filecoin_field(), &generator)};
    uint8_t ours[BLAKE2B_BYTES_MAX], theirs[BLAKE2B_BYTES_MAX];
    for (size_t size = 1; size <= sizeof message; size++) {
        blake2b_short(ours, sizeof ours, "", (byte_span){message, size});
        cr_assert(EVP_Digest(message, size, theirs, NULL, EVP_blake2b512(), NULL));
        cr_assert_arr_eq(ours, theirs, sizeof ours);
    }
    blake2b_short(ours, sizeof ours, "key", (byte_span){message, sizeof message});
    cr_assert(EVP_Q_mac(NULL, "BLAKE2BMAC", NULL, NULL, NULL, "key", 3, (const uint8_t *)message,
                        sizeof message, theirs, sizeof theirs, NULL));
    cr_assert_arr_eq(ours, theirs, sizeof ours);

    const uint32_t counter_and_nonce[] = {7, 1, 2, 3}, zeros[CHACHA_WORDS] = {0};
    uint32_t block[CHACHA_WORDS];
    EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
    chacha_block(block, 20, message, counter_and_nonce + 1, counter_and_nonce[0]);
    cr_assert(EVP_EncryptInit(cipher, EVP_chacha20(), (const uint8_t *)message,
                              (const uint8_t *)counter_and_nonce));
    cr_assert(EVP_EncryptUpdate(cipher, theirs, &(int){0}, (const uint8_t *)zeros, sizeof zeros));
    cr_assert_arr_eq(block, theirs, sizeof block);
    EVP_CIPHER_CTX_free(cipher);
}

Test(filecoin_protocol, porep_challenges_and_parents_are_upstreams) {
    for (size_t i = 0; i < COUNT_OF(known_challenges); i++) {
        registered_proof type;
        reason why;
        ASSERT_OK(
            registered_proof_find(&type, KIND_POREP, SECTOR_SIZES, known_challenges[i].type, &why));
        const scalar replica_id = from_hex(known_challenges[i].replica_id),
                     comm_r = from_hex(known_challenges[i].comm_r),
                     seed = from_hex(known_challenges[i].seed);
        const sector_graph graph = graph_of(&type);
        uint32_t parents[PARENTS];
        cr_assert_eq(type.partitions * type.shape.challenges, known_challenges[i].index + 1);
        cr_assert_eq(porep_challenge(&type, &replica_id, &comm_r, &seed, known_challenges[i].index),
                     known_challenges[i].node);
        graph_parents(&graph, parents, known_challenges[i].node);
        cr_assert_arr_eq(parents, known_challenges[i].parents, sizeof parents, "%s",
                         known_challenges[i].type);
    }
}

Test(filecoin_protocol, only_the_first_window_post_counts_challenges_across_sectors) {
    const scalar zeros = {{0}};
    registered_proof current, first;
    reason why;
    ASSERT_OK(registered_proof_find(&current, KIND_WINDOW_POST, SECTOR_32GIB, NULL, &why));
    ASSERT_OK(registered_proof_find(&first, KIND_WINDOW_POST, SECTOR_32GIB,
                                    "StackedDrgWindow32GiBV1", &why));
    for (size_t i = 0; i < COUNT_OF(known_post_nodes); i++) {
        cr_assert_eq(post_challenge(&current, &zeros, 1, 5, i), known_post_nodes[i]);
        cr_assert_eq(post_challenge(&first, &zeros, 1, 0, i), known_post_nodes[i]);
        cr_assert_eq(post_challenge(&first, &zeros, 1, 5, i),
                     post_challenge(&current, &zeros, 1, 0, 50 + i));
    }
}

Test(filecoin_protocol, a_commitment_is_read_from_hex_or_a_sealed_cid) {
    char cid[] = "bagboea4b5abcaaabaibqibiga4eascqlbqgq4dyqcejbgfavcylrqgi2dmob2hq7";
    char hex[] = "0X000102030405060708090A0B0C0D0E0F101112131415161718191A1B1C1D1E1F";
    uint8_t from_cid[NODE_BYTES], from_digits[NODE_BYTES];
    cr_assert(comm_r_from_cid(from_cid, cid) && node_from_hex(from_digits, hex));
    for (size_t i = 0; i < NODE_BYTES; i++)
        cr_assert(from_cid[i] == i && from_digits[i] == i);
    cr_assert_not(node_from_hex(from_digits, hex + 3));
    cr_assert_not(comm_r_from_cid(from_cid, ""));
    hex[9] = 'g';
    cid[3] = 'a';
    cr_assert_not(node_from_hex(from_digits, hex) || comm_r_from_cid(from_cid, cid));
}
