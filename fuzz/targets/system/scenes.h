// The scenes of the target `system`, by the file that has them. The scratch folder is open.
#pragma once

#include "base/check.h"
#include "base/numbers.h"
#include "base/rng.h"
#include "engine/target.h"
#include "generate/scratch.h"

typedef void system_scene(rng *generator);

system_scene read_cgroups, read_kernel_file;                                    // kernel_files.c
system_scene obey_limits, map_pages;                                            // memory.c
system_scene read_switches, choose_device;                                      // settings.c
system_scene load_library, preload_library;                                     // loader.c
system_scene tear_pool;                                                         // torn_pool.c
system_scene poison_pools;                                                      // poison.c
system_scene return_bursts, keep_survivors, share_among_threads, obey_switches; // slab_memory.c

static inline bool one_in(rng *generator, uint32_t count) {
    return rng_below(generator, count) == 0;
}
