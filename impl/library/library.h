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

// Of an MSM or an NTT that library_find gave.
bool library_uses_gpu(const void *table, export_kind kind);

// Replaces the MSMs or the NTT of `stages`, which are by curve_id. If those are a GPU's, scalars
// and vectors then come in its memory, as a prover's guests get them. An MSM heeds no option but
// `wires` and `encoded`, and has no `sum_ones`. What the library does not support gives
// STATUS_UNAVAILABLE when it is opened.
status library_stages(stage_tables *stages, const char *path, export_kind kind, reason *why);
