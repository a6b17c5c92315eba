// The scenes of the target `failures`, by the file that has them.
#pragma once

#include "engine/scenes.h"
#include "generate/processors.h"
#include "inject/sweep.h"

typedef void failure_scene(subject *on, rng *generator);

failure_scene prove_from_files;                                            // key_files.c
failure_scene prove_with_guests, misuse_library;                           // guests.c
failure_scene prove_netlist;                                               // pipeline.c
failure_scene synthesise, grow_outputs;                                    // synthesis.c
failure_scene pass_vanilla, open_sealed;                                   // vanilla.c
failure_scene prove_sector, refuse_sector_keys;                            // sectors.c
failure_scene plan_msm, plan_card, weigh_prover;                           // plans.c
failure_scene record_calls;                                                // recorder.c
failure_scene share_work;                                                  // threads.c
failure_scene run_stages;                                                  // stages.c
failure_scene weigh_card, estimate_hosts;                                  // estimates.c
failure_scene count_allocations;                                           // costs.c
failure_scene cross_blocks, spread_wires, share_netlist, divide_long_rows; // long_lists.c
