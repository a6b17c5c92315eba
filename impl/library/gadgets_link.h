// Between assay and the copy of the gadgets that a user's container is compiled with.
#pragma once

#include "circuit/circuit.h"

// Changes with the layout of `builder`, of `circuit` or of the structs below, and with the rows
// that a gadget makes.
// Version 2 added netlists, at the end of `circuit`.
enum { GADGETS_VERSION = 2, GADGETS_VERSION_FOR_NETLISTS = 2 };

// What the copy calls and does not contain.
typedef struct {
    void *(*resize)(builder *work, void *block, size_t bytes);
    // Assay chooses the new size, so that every container's outputs grow alike.
    bool (*grow_variables)(builder *work);
    bool (*grow_rows)(builder *work);
    void (*multiply)(const scalar_field *field, scalar *out, const scalar *a, const scalar *b);
} gadgets_host;

typedef struct {
    int version;
    gadgets_host *host; // for assay to fill
    void (*build)(builder *work, const circuit *wanted);
} gadgets_copy;
