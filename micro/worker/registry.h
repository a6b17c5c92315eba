// The cases that this worker knows: assay's own and those of loaded libraries.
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

// Why a case was turned away, or NULL.
const char *registry_refusal(void);

// For the declarations alone. `path` must outlive the registry.
status registry_load(const char *path, reason *why);
// To run one of its cases. The worker may start again; see user_library_open.
status registry_load_to_run(const char *path, reason *why);
