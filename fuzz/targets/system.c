// What impl/ asks of the system, on mock files and a mock library: control groups, /proc, limits,
// pages, the environment and the loader. Each answer is known from how the scene was set up.
//
// Input format 1: the scene and eight bytes of seed. corpus/system depends on it.
#include "targets/system/scenes.h"

static void run(choices input) {
    static void (*const scenes[])(rng *) = {read_cgroups, read_kernel_file, obey_limits,
                                            map_pages,    read_switches,    choose_device,
                                            load_library, preload_library,  tear_pool};
    const size_t which = choose(&input, COUNT_OF(scenes));
    rng generator = rng_stream(choose(&input, UINT64_MAX), 0);
    scratch_open();
    // A scene is small, so one input plays it many times.
    for (size_t i = 0; i < 24; i++)
        scenes[which](&generator);
    scratch_close();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    return run_input(run, bytes, size);
}
