// The cases that this process knows: assay's own and those of loaded libraries.
#pragma once

#include "base/status.h"
#include "harness/assay.h"

typedef struct {
    const assay_case *declared;
    const char *library; // the path that it was loaded from, or NULL
} registered_case;

// In order of name.
const registered_case *registry_cases(size_t *count);
const assay_case *registry_find(const char *name);

// `path` must outlive the registry.
status registry_load(const char *path, reason *why);

// Finds mistakes in the declarations, so that the rest of the harness can trust them.
status registry_validate(reason *why);
