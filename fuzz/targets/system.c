// What impl/ asks of the system, on mock files and a mock library: control groups, /proc, limits,
// pages, the environment, the loader, and slab's memory. Each answer is known from how the scene
// was set up.
//
// Input formats 1 and 2: the scene and eight bytes of seed. corpus/system depends on them.
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "targets/system/scenes.h"

static void play_in_child(system_scene *play, rng generator) {
    int ending;
    const pid_t child = fork();
    if (child == 0) {
        play(&generator);
        // Coverage is written at exit, where ASan would take long to look for leaks.
        (HAVE_ASAN ? _exit : exit)(0);
    }
    CHECK(child > 0 && waitpid(child, &ending, 0) == child && ending == 0);
}

static void run(choices input) {
    static const struct {
        system_scene *play;
        size_t rounds;
        bool leaves_pool; // which cannot be closed
    } scenes[] = {{read_cgroups, 24},
                  {read_kernel_file, 24},
                  {obey_limits, 24},
                  {map_pages, 24},
                  {read_switches, 24},
                  {choose_device, 64},
                  {load_library, 24},
                  {preload_library, 8},
                  {tear_pool, 12, true},
                  {return_bursts, 1, true},
                  {keep_survivors, 1, true},
                  {share_among_threads, 1, true},
                  {obey_switches, 6, true},
                  {poison_pools, 1, true},
                  {ask_for_huge_pages, 48},
                  {start_timer, 2, true},
                  {run_timer, 4, true},
                  {place_blocks, 2, true},
                  {pass_between_threads, 4, true},
                  {live_in_phases, 4, true},
                  {misuse_slab, 1, true},
                  {crowd_extents, 1, true}};
    enum { FIRST_SCENES = 14 };
    size_t which;
    if (!choose_scene(&which, &input, FIRST_SCENES, COUNT_OF(scenes)))
        return;
    const __auto_type scene = &scenes[which];
    rng generator = rng_stream(choose(&input, UINT64_MAX), 0);
    scratch_open();
    for (size_t i = 0; i < scene->rounds; i++)
        if (scene->leaves_pool)
            play_in_child(scene->play, (rng){rng_next(&generator)});
        else
            scene->play(&generator);
    scratch_close();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    return run_input(run, bytes, size);
}
