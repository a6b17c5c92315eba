// The running total of a Montgomery product of N-word numbers.
//
// A wide multiply-add needs an aligned pair of registers, so the total is the sum of two arrays:
// one takes the products that start at even words, the other those that start at odd words.
// Row i touches words i to i + N. Nothing carries out of word i + N as long as the multiplicands
// of one row, with the modulus, sum to less than 2^(32 N).
#pragma once

#include "cuda/arithmetic/chain.cuh"

template <int N>
class Columns {
  public:
    Columns() = default;

    // Starts from N words.
    explicit SHARED Columns(const uint32_t *low) {
        UNROLLED
        for (int j = 0; j < N; j++)
            words_[0][j] = low[j];
    }

    // total += a * b * 2^(32 row), leaving out the words of `a` below `first`.
    SHARED void add_row(int row, const uint32_t *a, uint32_t b, int first = 0) {
        uint32_t *aligned = words_[row & 1] + row, *offset = words_[~row & 1] + row;
        Chain odd, even;
        UNROLLED
        for (int j = 1; j < N; j += 2)
            if (j >= first)
                odd.add_product(offset + j, a[j], b);
        UNROLLED
        for (int j = 0; j < N; j += 2)
            if (j >= first)
                even.add_product(aligned + j, a[j], b);
        if (first < N - 1)
            offset[N] = even.add(offset[N], 0);
    }

    // Adds the multiple of the modulus that clears word `row`.
    SHARED void reduce(int row, const uint32_t *modulus, uint32_t minus_inverse) {
        uint32_t *aligned = words_[row & 1] + row, *offset = words_[~row & 1] + row;
        Chain odd, even;
        if (row > 0)
            aligned[0] = odd.add(aligned[0], offset[0]);
        uint32_t times = aligned[0] * minus_inverse;
        UNROLLED
        for (int j = 1; j < N; j += 2)
            odd.add_product(offset + j, modulus[j], times);
        UNROLLED
        for (int j = 0; j < N; j += 2)
            even.add_product(aligned + j, modulus[j], times);
        offset[N] = even.add(offset[N], 0);
    }

    // For a modulus p whose low words are 1 and 2^32 - 1, as BLS12-381's r has. Word `row`, t, is
    // cleared by t (2^(32 N) - p), whose low words are -t and +t and need no multiplier. The caller
    // takes the excess t 2^(32 N) off the upper half, as word `row` of what these calls return.
    SHARED uint32_t reduce_by_complement(int row, const uint32_t *modulus) {
        uint32_t *aligned = words_[row & 1] + row, *offset = words_[~row & 1] + row;
        Chain odd, even;
        uint32_t times = row > 0 ? even.add(aligned[0], offset[0]) : aligned[0];
        aligned[1] = even.add(aligned[1], times);
        UNROLLED
        for (int j = 2; j < N; j += 2)
            even.add_product(aligned + j, ~modulus[j], times);
        offset[N] = even.add(offset[N], 0);
        UNROLLED
        for (int j = 3; j < N; j += 2)
            odd.add_product(offset + j, ~modulus[j], times);
        return times;
    }

    SHARED void upper_half(uint32_t *out) const {
        Chain chain;
        UNROLLED
        for (int j = 0; j < N; j++)
            out[j] = chain.add(words_[0][N + j], words_[1][N + j]);
    }

    // All 2 N words, if none was reduced. Below word `first` one of the arrays must be empty.
    SHARED void whole(uint32_t *out, int first = 1) const {
        Chain chain;
        UNROLLED
        for (int j = 0; j < first; j++)
            out[j] = words_[0][j] | words_[1][j];
        UNROLLED
        for (int j = first; j < 2 * N; j++)
            out[j] = chain.add(words_[0][j], words_[1][j]);
    }

  private:
    uint32_t words_[2][2 * N] = {};
};

// The same for a sum of products modulo 2^(32 N).
template <int N>
class LowColumns {
  public:
    SHARED void add_row(int row, const uint32_t *a, uint32_t b, int first = 0) {
        UNROLLED
        for (int parity = 0; parity < 2; parity++) {
            Chain chain;
            UNROLLED
            for (int word = parity; word < N; word += 2) {
                if (word < row + first)
                    continue;
                if (word + 1 < N)
                    chain.add_product(words_[parity] + word, a[word - row], b);
                else
                    words_[parity][word] =
                        chain.add_low_product(words_[parity][word], a[word - row], b);
            }
        }
    }

    SHARED void whole(uint32_t *out) const {
        Chain chain;
        out[0] = words_[0][0];
        UNROLLED
        for (int j = 1; j < N; j++)
            out[j] = chain.add(words_[0][j], words_[1][j]);
    }

  private:
    uint32_t words_[2][N] = {};
};
