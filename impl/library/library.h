// Users' shared objects, as the tables that gates and fuzzers call. assay.h states their side.
#pragma once

#include "assay.h"
#include "circuit/circuit.h"
#include "groth16/stages.h"

#define CONTAINER_SYMBOL "assay_exported_container"
#define MSM_SYMBOL "assay_exported_msm"
#define NTT_SYMBOL "assay_exported_ntt"

typedef enum { EXPORT_CONTAINER, EXPORT_MSM, EXPORT_NTT, EXPORT_KINDS } export_kind;

// Gives STATUS_UNAVAILABLE if the library has only other kinds, and STATUS_BAD_INPUT if it does not
// load, has none at all, or is of another version. It stays loaded.
status library_find(const void **table, const char *path, export_kind kind, reason *why);

// Each of these serves one library in a process.

status library_container(const lc_table **table, const char *path, reason *why);

// Replaces the MSMs or the NTT of `stages`, which are by curve_id. An MSM heeds no option but
// `wires`, and has no `sum_ones`. What the library does not support gives STATUS_UNAVAILABLE when
// it is opened, except that a prover then gets our G2.
status library_stages(stage_tables *stages, bool *uses_gpu, const char *path, export_kind kind,
                      reason *why);
