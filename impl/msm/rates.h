// Field products and point additions with nothing around them: the ceilings of the stages.
#pragma once

#include "base/readings.h"
#include "base/status.h"
#include "ec/group.h"

BEGIN_C

typedef enum { FIELD_FR, FIELD_FP, FIELD_FP2, FIELD_COUNT } field_id;

enum { CHAIN_PRODUCTS = 256, CHAIN_ROUNDS = 5, CHAIN_ADDITIONS = (1 << CHAIN_ROUNDS) - 1 };

// Runs `count` independent chains, whose inputs must outlive the plan.
//
// Of a field: the inputs are a value for each chain and then a factor for each, in Montgomery form.
// A chain multiplies its value by its factor CHAIN_PRODUCTS times.
//
// Of a group: the inputs are a finite point for each chain and then CHAIN_ADDITIONS more, which
// every chain adds to its own. It does so by batched `affine` additions, or by mixed XYZZ ones.
typedef struct {
    status (*open)(void **plan, const void *inputs, size_t count, bool affine, reason *why);
    // Done on return. Adds nanoseconds to `phases`.
    status (*run)(void *plan, readings *phases, reason *why);
    // Writes each chain's element, or affine point, and spoils what the plan held of them.
    status (*read)(void *plan, void *outputs, reason *why);
    void (*close)(void *plan);
} rate_table;

// Writes XYZZ points as affine ones, on all cores.
void rates_normalise(const group_math *group, void *points, const void *xyzz, size_t count);

// What the CPU's tables are filled with. A curve wraps `open` for each field and group.
status cpu_products_open(void **plan, products_function *products, size_t element_bytes,
                         const void *inputs, size_t count, reason *why);
status cpu_additions_open(void **plan, const group_math *group, const void *inputs, size_t count,
                          bool affine, reason *why);
status cpu_rate_run(void *plan, readings *phases, reason *why);
status cpu_rate_read(void *plan, void *outputs, reason *why);
void cpu_rate_close(void *plan);

END_C
