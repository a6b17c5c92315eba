#include "cases/lc/whole.h"
#include "ref/curve.h"

enum { PADDING_ROWS = 18682, ROWS_A_BLOCK = 26704, TERMS_A_ROW = 6 };

// The model's synthesis is held to OpenSSL, to a * b = c and to bellpepper's digests. Each variant
// must then equal it bit for bit.
static void prepare(assay_job *job) {
    size_t bytes = 64 * (size_t)assay_number(job, "blocks");
    uint8_t *message = assay_memory(job, bytes);
    ref_sha256_message(message, bytes);
    circuit wanted = {.kind = CIRCUIT_SHA256,
                      .field = &bls12_381_cpu.scalars,
                      .message = message,
                      .message_bytes = bytes};
    size_t rows = PADDING_ROWS + ROWS_A_BLOCK * (bytes / 64);
    synthesis expected =
        model_synthesis(job, &wanted, (circuit_size){rows, rows, TERMS_A_ROW * rows});
    reason why;
    require(job,
            ref_sha256_check(&ref_curve_of(CURVE_BLS12_381)->scalars, &wanted, &expected, &why),
            &why);
    whole_input_create(job, CURVE_BLS12_381, &wanted, &expected);
}

static const assay_case sha256_case = {
    .name = "lc/sha256",
    .help = "synthesis of SHA-256 over BLS12-381: the witness, a, b, c and the densities",
    .unit = "constraint",
    .params = (const assay_option[]){{.name = "blocks",
                                      .fallback = "1",
                                      .help = "of 64 bytes, in the message",
                                      .min = 1,
                                      .max = 5000},
                                     THREADS_PARAM,
                                     {0}},
    .variants = container_variants,
    .prepare = prepare,
    .setup = whole_setup,
    .loop = whole_loop,
    .check = whole_check,
    .clauses = container_clauses,
};
ASSAY_REGISTER(sha256_case)
