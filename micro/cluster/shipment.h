// Copies what a run needs into its folder, under the hashes of the bytes, so that nodes need
// nothing else and a rebuild changes nothing.
#pragma once

#include "cluster/folder.h"
#include "fuzzing/target.h"

// These add "program" and "files" to the run's description.
status ship_plan(json_t *described, const char *folder, const plan *whole, reason *why);
status ship_fuzzer(json_t *described, const char *folder, const fuzz_target *target,
                   const fuzz_request *given, reason *why);

// On a node: puts the copies in the place of the user's paths. Fails if a file that was too large
// to copy has changed.
status shipment_unpack(const cluster_run *run, reason *why);
