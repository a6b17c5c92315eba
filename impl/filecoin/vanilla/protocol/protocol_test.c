#include <openssl/evp.h>

#include "base/testing.h"
#include "filecoin/vanilla/protocol/challenges.h"
#include "filecoin/vanilla/protocol/hashes.h"
#include "filecoin/vanilla/protocol/sealing.h"
#include "filecoin/vanilla/spelling.h"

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

// Each is the last challenge of a file that upstream's vanilla verifier has accepted.
Test(filecoin_protocol, porep_challenges_and_parents_are_upstreams) {
    static const struct {
        const char *type, *replica_id, *comm_r, *seed;
        uint32_t index, node, parents[PARENTS];
    } pinned[] = {
        {"StackedDrg32GiBV1",
         "831e1a77fe7bf00626fcc53d3f48a54280469ea07afb703be6a558969ef28e1e",
         "db2c7a1f6a0dcd58549473223f7040c9ee61def4027ad5f24195bd69a97a9969",
         "a7a0c884a76d2a625927ea86432f065ae7f1af168732b771839d4de552537c36",
         179,
         970686338,
         {970592765, 970440499, 970141938, 970684785, 917395877, 970686337, 323161598, 468575974,
          535559234, 495018585, 197275715, 470080405, 455982625, 12001990}},
        {"StackedDrg32GiBV1_1",
         "1e2a2e32fba4167bcc60b86e3dddc1d0f960fad8a44ac4cb2899de9cbcf33237",
         "1240a7a5bf8f268b4163677fd442e2b6f835d5783f96bfc7d8f97f274186320a",
         "a7a0c884a76d2a625927ea86432f065ae7f1af168732b771839d4de552537c36",
         179,
         746251331,
         {746251330, 734822676, 745029219, 746251330, 745829574, 746251330, 606950219, 1035108201,
          285120798, 458124474, 1048920398, 952966287, 331985788, 347115534}},
        {"StackedDrg64GiBV1_1",
         "553c0fa419a5c753dc52e239f2e3c6c6352f96d78c919fe28b0d36f337523b3a",
         "25e754585853371794c9fb8587f6cc3a74bf48d657452cbe9e720b8b508c5e40",
         "a7a0c884a76d2a625927ea86432f065ae7f1af168732b771839d4de552537c36",
         179,
         1530062252,
         {1530062251, 1529246014, 1527019755, 1530059099, 1530042761, 1530051446, 1445224078,
          877268761, 861723010, 1287367428, 1145555024, 271945136, 658020003, 868715127}},
        {"StackedDrg8MiBV1_1_Feat_SyntheticPoRep",
         "f0c4ff83cba3d8fb0b422ad19400ad3567c43ac960c92482a689a31538aea73b",
         "7c47e4558c3d896e416bddcb322bc0ee377267780c88b22692605d2154e53663",
         "a7a0c884a76d2a625927ea86432f065ae7f1af168732b771839d4de552537c36",
         1,
         17804,
         {17803, 12642, 14847, 16268, 17603, 17537, 175623, 69151, 111944, 197613, 41467, 85811,
          83390, 93310}},
        {"StackedDrg2KiBV1_2_Feat_NonInteractivePoRep",
         "ab6db6aedace6465d8a686d16bfafa6855d57a2a74045de2d7c5bab3933d6020",
         "eba6a1fe95b12fa18ea19c59d8c38d41f6868cf1d742af83a4dfb84e6e1eff24",
         "a7a0c884a76d2a625927ea86432f065ae7f1af168732b771839d4de552537c36",
         25,
         24,
         {23, 21, 22, 23, 20, 18, 33, 23, 18, 20, 33, 27, 37, 37}},
    };
    for (size_t i = 0; i < COUNT_OF(pinned); i++) {
        registered_proof type;
        reason why;
        ASSERT_OK(registered_proof_find(&type, KIND_POREP, SECTOR_SIZES, pinned[i].type, &why));
        const scalar replica_id = from_hex(pinned[i].replica_id),
                     comm_r = from_hex(pinned[i].comm_r), seed = from_hex(pinned[i].seed);
        const sector_graph graph = graph_of(&type);
        uint32_t parents[PARENTS];
        cr_assert_eq(type.partitions * type.shape.challenges, pinned[i].index + 1);
        cr_assert_eq(porep_challenge(&type, &replica_id, &comm_r, &seed, pinned[i].index),
                     pinned[i].node);
        graph_parents(&graph, parents, pinned[i].node);
        cr_assert_arr_eq(parents, pinned[i].parents, sizeof parents, "%s", pinned[i].type);
    }
}

// The nodes that upstream opens in sector 1 of 32 GiB, for randomness of zeros.
Test(filecoin_protocol, only_the_first_window_post_counts_challenges_across_sectors) {
    static const uint32_t nodes[] = {707914199, 439148358,  967788220, 548708700,  1061661429,
                                     6202012,   1055504637, 389535735, 1000069704, 600088878};
    const scalar zeros = {{0}};
    registered_proof current, first;
    reason why;
    ASSERT_OK(registered_proof_find(&current, KIND_WINDOW_POST, SECTOR_32GIB, NULL, &why));
    ASSERT_OK(registered_proof_find(&first, KIND_WINDOW_POST, SECTOR_32GIB,
                                    "StackedDrgWindow32GiBV1", &why));
    for (size_t i = 0; i < COUNT_OF(nodes); i++) {
        cr_assert_eq(post_challenge(&current, &zeros, 1, 5, i), nodes[i]);
        cr_assert_eq(post_challenge(&first, &zeros, 1, 0, i), nodes[i]);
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
