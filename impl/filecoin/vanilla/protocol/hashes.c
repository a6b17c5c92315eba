#include "filecoin/vanilla/protocol/hashes.h"

#include <openssl/sha.h>
#include <string.h>

#include "base/check.h"

scalar sha256_of(const byte_span *parts, size_t count) {
    SHA256_CTX state;
    scalar digest = {{0}};
    SHA256_Init(&state);
    for (size_t i = 0; i < count; i++)
        SHA256_Update(&state, parts[i].at, parts[i].size);
    SHA256_Final((unsigned char *)&digest, &state);
    return digest;
}

scalar poseidon_of_plain(const poseidon *spec, const scalar *values) {
    scalar converted[POSEIDON_ARITY_MAX];
    for (unsigned i = 0; i + 1 < spec->width; i++)
        scalar_from_plain(&spec->field, &converted[i], &values[i]);
    scalar hash = poseidon_hash(spec, converted);
    scalar_to_plain(&spec->field, &hash, &hash);
    return hash;
}

scalar replica_commitment(const scalar *comm_c, const scalar *comm_r_last) {
    return poseidon_of_plain(filecoin_hash(HASH_OF_2), (const scalar[]){*comm_c, *comm_r_last});
}

// A round of either function mixes the columns of a square of words, and then its diagonals. This
// is the word of `row` in the mix numbered `step`.
static inline unsigned mixed_word(unsigned step, unsigned row) {
    return 4 * row + (step + step / 4 * row) % 4;
}

// RFC 7693's constants.
static const uint64_t BLAKE2B_START[8] = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};
// Each hex digit, from the left, picks a word of the block.
static const uint64_t BLAKE2B_ORDERS[10] = {
    0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8,
    0x905724afe1bc683d, 0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a,
    0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0};

static inline uint64_t turn_right(uint64_t word, unsigned bits) {
    return word >> bits | word << (64 - bits);
}

static void blake2b_compress(uint64_t state[8], byte_span part, uint64_t bytes_so_far, bool last) {
    enum { ROUNDS = 12 };
    uint64_t block[16] = {0}, square[16];
    CHECK(part.size <= sizeof block);
    memcpy(block, part.at, part.size);
    memcpy(square, state, sizeof BLAKE2B_START);
    memcpy(square + 8, BLAKE2B_START, sizeof BLAKE2B_START);
    square[12] ^= bytes_so_far;
    square[14] ^= last ? UINT64_MAX : 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint64_t order = BLAKE2B_ORDERS[round % COUNT_OF(BLAKE2B_ORDERS)];
        UNROLLED
        for (unsigned half = 0; half < 16; half++, order <<= 4) {
            uint64_t *a = &square[mixed_word(half / 2, 0)], *b = &square[mixed_word(half / 2, 1)];
            uint64_t *c = &square[mixed_word(half / 2, 2)], *d = &square[mixed_word(half / 2, 3)];
            *a += *b + block[order >> 60];
            *d = turn_right(*d ^ *a, half % 2 ? 16 : 32);
            *c += *d;
            *b = turn_right(*b ^ *c, half % 2 ? 63 : 24);
        }
    }
    for (unsigned i = 0; i < 8; i++)
        state[i] ^= square[i] ^ square[8 + i];
}

void blake2b_short(void *digest, size_t digest_bytes, const char *key, byte_span message) {
    enum { SEQUENTIAL_MODE = 0x01010000 };
    const size_t key_bytes = strlen(key);
    uint64_t state[8];
    CHECK(message.size > 0 && digest_bytes <= sizeof state && key_bytes <= sizeof state);
    memcpy(state, BLAKE2B_START, sizeof state);
    state[0] ^= SEQUENTIAL_MODE | key_bytes << 8 | digest_bytes;
    if (key_bytes)
        blake2b_compress(state, (byte_span){key, key_bytes}, BLAKE2B_BLOCK, false);
    blake2b_compress(state, message, (key_bytes ? BLAKE2B_BLOCK : 0) + message.size, true);
    memcpy(digest, state, digest_bytes);
}

static inline uint32_t turn_left(uint32_t word, unsigned bits) {
    return word << bits | word >> (32 - bits);
}

void chacha_block(uint32_t block[CHACHA_WORDS], unsigned rounds, const scalar *key,
                  const void *nonce, uint32_t counter) {
    uint32_t start[CHACHA_WORDS] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574, [12] = counter};
    memcpy(start + 4, key, sizeof *key);
    memcpy(start + 13, nonce, 3 * sizeof *start);
    memcpy(block, start, sizeof start);
    for (unsigned round = 0; round < rounds; round += 2) {
        UNROLLED
        for (unsigned half = 0; half < 16; half++) {
            uint32_t *a = &block[mixed_word(half / 2, 0)], *b = &block[mixed_word(half / 2, 1)];
            uint32_t *c = &block[mixed_word(half / 2, 2)], *d = &block[mixed_word(half / 2, 3)];
            *a += *b;
            *d = turn_left(*d ^ *a, half % 2 ? 8 : 16);
            *c += *d;
            *b = turn_left(*b ^ *c, half % 2 ? 7 : 12);
        }
    }
    for (unsigned i = 0; i < CHACHA_WORDS; i++)
        block[i] += start[i];
}
