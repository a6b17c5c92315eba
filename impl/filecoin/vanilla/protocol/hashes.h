// The hashes and the cipher that Filecoin uses outside its circuits. Scalars here are plain, so
// their bytes are those of upstream's files.
#pragma once

#include "field/scalar_math.h"
#include "filecoin/shape.h"

typedef struct {
    const void *at;
    size_t size;
} byte_span;

// Of the parts, one after another. It may be above the modulus.
scalar sha256_of(const byte_span *parts, size_t count);
#define SHA256_OF(...)                                                                             \
    sha256_of((const byte_span[]){__VA_ARGS__}, COUNT_OF(((const byte_span[]){__VA_ARGS__})))

static inline scalar cut_to_254_bits(scalar value) {
    value.limbs[3] &= UINT64_MAX >> 2;
    return value;
}

scalar poseidon_of_plain(const poseidon *spec, const scalar *values);
// A replica's commitment, comm_r.
scalar replica_commitment(const scalar *comm_c, const scalar *comm_r_last);

enum { BLAKE2B_BLOCK = 128, BLAKE2B_BYTES_MAX = 64, CHACHA_WORDS = 16 };

// Of a message that fills part of one block. `key` is text, and may be empty. These two are not
// libcrypto's: it has no ChaCha8, and its BLAKE2 adds 4 MB to each program that links it in.
void blake2b_short(void *digest, size_t digest_bytes, const char *key, byte_span message);
// One block of the key stream, with a nonce of 12 bytes.
void chacha_block(uint32_t block[CHACHA_WORDS], unsigned rounds, const scalar *key,
                  const void *nonce, uint32_t counter);
