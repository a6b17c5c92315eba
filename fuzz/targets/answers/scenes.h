// The scenes of the target `answers`, by the file that has them.
#pragma once

#include "base/check.h"
#include "base/numbers.h"
#include "base/rng.h"
#include "engine/target.h"

// `which` picks one of its cases, round and round.
typedef void answer_scene(size_t which, rng *generator);

answer_scene hash_as_upstream, draw_as_upstream, seal_as_upstream, size_as_upstream; // filecoin.c
answer_scene read_as_snarkjs, read_zkeys, read_json;                                 // snarkjs.c
answer_scene read_circom;                                                            // circom.c
answer_scene read_recordings;                                                        // recordings.c
answer_scene damage_vanilla;                                                         // damage.c
answer_scene split_snap;                                                             // snap.c
answer_scene hide_and_pair;                                                          // secrets.c
answer_scene read_vanilla; // vanilla_files.c
