// The cases that this process knows: assay's own and those of loaded libraries.
#pragma once

#include "assay.h"
#include "base/status.h"

typedef struct {
    const assay_case *declared;
    const char *library; // the path that it was loaded from, or NULL
} registered_case;

// In order of name.
const registered_case *registry_cases(size_t *count);
const assay_case *registry_find(const char *name);
// The path that the case was loaded from, or NULL.
const char *registry_library(const assay_case *declared);
// NULL if it has none of that name.
const assay_variant *registry_variant(const assay_case *declared, const char *name);

// For the declarations alone. `path` must outlive the registry.
status registry_load(const char *path, reason *why);
// For a worker, which may start again; see user_library_open.
status registry_load_to_run(const char *path, reason *why);

// Finds mistakes in the declarations, so that the rest of the harness can trust them.
status registry_validate(reason *why);
