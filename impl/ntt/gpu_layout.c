#include "ntt/gpu_layout.h"

enum { STREAMED_CHUNKS = 64, CHUNK_MIN = 2 * RUN_TERMS };

quotient_arrays quotient_lay_out(memory_block *scratch, unsigned log_n, const matrices_size *rows,
                                 bool streams_rows, bool borrowed) {
    size_t size = (size_t)1 << log_n, twiddles = twiddle_room(divide_up(size, 2));
    quotient_arrays arrays = {0};
    arrays.a = memory_take(scratch, size, sizeof(scalar));
    arrays.b = memory_take(scratch, size, sizeof(scalar));
    arrays.twiddles = memory_take(scratch, twiddles, sizeof(scalar));
    arrays.inverse_twiddles =
        borrowed ? arrays.twiddles : memory_take(scratch, twiddles, sizeof(scalar));
    arrays.chunk = max_size(rows->rows, max_size(rows->terms[SIDE_A], rows->terms[SIDE_B]));
    if (streams_rows)
        arrays.chunk = max_size(divide_up(arrays.chunk, STREAMED_CHUNKS), CHUNK_MIN);
    arrays.run_sums = memory_take(scratch, arrays.chunk / RUN_TERMS, sizeof(scalar));
    for (size_t i = 0; i < COUNT_OF(arrays.slots) && streams_rows; i++) {
        arrays.slots[i].starts = memory_take(scratch, arrays.chunk + 1, sizeof(uint32_t));
        arrays.slots[i].terms = memory_take(scratch, arrays.chunk, sizeof(matrix_term));
    }
    return arrays;
}
