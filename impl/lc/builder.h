// The state of one synthesis, which every container shares: the variables, the rows that have been
// evaluated, and memory. Running out of memory sets `failed`, and later calls do harmless things,
// so gadgets need no error paths.
#pragma once

#include <stdbool.h>

#include "alloc/allocator.h"
#include "base/compiler.h"
#include "field/scalar.h"

// Inputs come first, then the auxiliary variables.
typedef uint32_t variable;
enum { VARIABLE_ONE = 0 };

typedef enum { SIDE_A, SIDE_B, SIDE_C, SIDES } row_side;

// What comes out. Scalars are in Montgomery form.
typedef struct {
    size_t inputs, variables, rows;
    scalar *assignment;
    scalar *sides[SIDES]; // each row's a, b and c
    // For A and B, a bit for each variable that has a nonzero coefficient in some row. A leaves
    // out the inputs.
    uint64_t *density[SIDE_C];
    uint8_t hash[32]; // of a SHA-256 circuit
} synthesis;

enum { HISTOGRAM_BINS = 5 };

// Of every list that held a term, when it was dropped.
typedef struct {
    size_t lists, spilled;
    size_t by_length[HISTOGRAM_BINS]; // 1, 2, up to 4, up to 8, more
} list_histogram;

// For the compact containers: what is known of a variable without its 32 bytes.
typedef struct {
    uint32_t slot;  // scratch, for merging its terms
    uint8_t value;  // 0, 1 or VALUE_WIDE
    uint8_t wanted; // bit `side` is set while its density is not
} variable_hint;
enum { VALUE_WIDE = 2 };

typedef struct builder {
    synthesis out;
    size_t variable_capacity, row_capacity;
    scalar bits[2];
    scalar_field field;
    variable_hint *hints; // NULL unless `hinted`
    bool hinted, failed, huge_pages;
    uint8_t growth;

    const allocator *memory;
    size_t allocations, allocated_bytes; // by the containers
    list_histogram *histogram;           // NULL unless one is being taken
    void *backend;                       // the container's own state
} builder;

// The C library's.
extern const allocator system_allocator;

enum { GROWTH_MIN = 2, GROWTH_MAX = 32 };

// Every container's outputs are treated alike, and zeros give the defaults.
typedef struct {
    const allocator *memory;
    size_t variables, rows;    // to make room for at once, or 0
    list_histogram *histogram; // to add to, or NULL
    bool small_pages;          // do not ask for huge pages under the outputs
    uint8_t growth;            // the factor by which small outputs grow; 0 for GROWTH_MAX
    uint16_t threads;          // for `compiled` to share one netlist among; 0 for 1
} builder_options;

// Starts with the constant 1. The next `inputs - 1` variables are the other inputs.
void builder_open(builder *work, const scalar_field *field, size_t inputs, bool hinted,
                  const builder_options *options);
// Frees all but `out`.
void builder_close(builder *work);
void synthesis_free(synthesis *made, const allocator *memory);

// These count what they allocate. On failure they set `failed` and give NULL, and the block stays.
void *builder_allocate(builder *work, size_t bytes);
void *builder_resize(builder *work, void *block, size_t bytes);

// For when there is no room for one more.
bool builder_grow_variables(builder *work);
bool builder_grow_rows(builder *work);
void histogram_count(list_histogram *histogram, size_t length, bool spilled);

static inline variable builder_add_variable(builder *work, const scalar *value) {
    size_t next = work->out.variables;
    if (UNLIKELY(next == work->variable_capacity) && !builder_grow_variables(work))
        return VARIABLE_ONE;
    work->out.assignment[next] = *value;
    work->out.variables = next + 1;
    return (variable)next;
}

// Whether there is room for row `out.rows`.
static inline bool builder_reserve_row(builder *work) {
    return LIKELY(work->out.rows < work->row_capacity) || builder_grow_rows(work);
}

static inline void density_set(uint64_t *density, size_t index) {
    density[index / 64] |= UINT64_C(1) << index % 64;
}
