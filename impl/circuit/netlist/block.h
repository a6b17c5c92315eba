// The rows of one gadget for one pattern of operands, over its own numbering of the variables: the
// constant 1, then the operands, and then those that it adds. Of these the bits come first.
#pragma once

#include "circuit/netlist/sha256_words.h"
#include "circuit/netlist/steps.h"
#include "lc/flat.h"

typedef enum { OPERAND_FALSE, OPERAND_TRUE, OPERAND_BIT, OPERAND_SCALAR } operand_kind;

enum { BIT_ROW_WIRES = 5, GENERAL_ROW = UINT16_MAX };

// A row over a few bits is a lookup in its truth table. Any other is a GENERAL_ROW.
typedef struct {
    uint16_t table;
    uint16_t wires[BIT_ROW_WIRES]; // padded with the constant
} bit_row;

typedef struct {
    int8_t coefficients[SIDES][1 + BIT_ROW_WIRES]; // the constant's, and then the wires'
    uint8_t values[1 << BIT_ROW_WIRES][4];         // of each side, plus SMALL_SUM_MAX
} truth_table;

typedef struct {
    uint8_t operand_kinds[COMPRESS_OPERANDS];
    size_t first_own, own_bits, own_scalars, row_count, terms[SIDES];
    flat_rows rows;
    uint64_t *density[SIDE_C];
    variable results[RESULTS_MAX];
    size_t result_count;
    sha256_layout layout; // of GADGET_COMPRESS

    bit_row *bit_rows;      // one for each row
    uint32_t *general_rows; // where each one's cells start
    truth_table *tables;
    size_t table_count;
} net_block;

static inline size_t block_variables(const net_block *of) {
    return of->first_own + of->own_bits + of->own_scalars;
}

// `made` is zeroed but for its operands' kinds. Whatever this gives, block_close must follow.
bool block_open(net_block *made, const gadget *applied, const scalar_field *field,
                const allocator *memory);
void block_close(net_block *made, const allocator *memory);

// block_open's first half, which is compiled with the gadgets: fills all above `bit_rows`.
bool block_record(net_block *made, const gadget *applied, const scalar_field *field,
                  const allocator *memory);

// For a row with these cells in B. Where a gadget computed its variables to make A * 1 = C hold, C
// gives A too. That skips the long sums: the operands of SHA-256's additions, and Poseidon's state.
static inline bool row_a_is_c(const gadget *applied, const cell *b, size_t length) {
    return applied->kind < GADGET_EQUAL && length == 1 && b->which == VARIABLE_ONE &&
           b->code == CODE_ONE;
}
