#include <openssl/evp.h>

#include "base/testing.h"
#include "filecoin/vanilla/protocol/hashes.h"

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
