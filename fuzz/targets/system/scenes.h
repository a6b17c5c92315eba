// The scenes of the target `system`, by the file that has them. The scratch folder is open.
#pragma once

#include "base/check.h"
#include "base/numbers.h"
#include "base/poison.h"
#include "engine/scenes.h"
#include "generate/files/scratch.h"

enum { MIB = 1 << 20 };

typedef void system_scene(rng *generator);

system_scene read_cgroups, read_kernel_file;             // kernel_files.c
system_scene obey_limits, map_pages, ask_for_huge_pages; // memory.c
system_scene read_switches, choose_device;               // settings.c
system_scene load_library, preload_library;              // loader.c
system_scene poison_pools;                               // poison.c

// In slab/.
system_scene tear_pool;                                                         // torn_pool.c
system_scene return_bursts, keep_survivors, share_among_threads, obey_switches; // memory.c
system_scene start_timer, run_timer;                                            // timer.c
system_scene place_blocks;                                                      // places.c
system_scene pass_between_threads;                                              // threads.c
system_scene live_in_phases;                                                    // life.c
system_scene misuse_slab;                                                       // misuse.c
system_scene crowd_extents;                                                     // crowding.c

// Flavours without ASan run the scenes only for their coverage.
static inline bool is_poisoned(const char *byte) {
#if HAVE_ASAN
    return __asan_address_is_poisoned(byte);
#else
    return byte != NULL;
#endif
}
