// Results that are known without the code that gives them: upstream's own, and files that are
// written here from their formats' descriptions, whole or with one flaw that a refusal must name.
//
// Input formats 1 and 2: the scene, a byte for its case, and a seed. corpus/answers depends on
// them.
#include "base/isa.h"
#include "engine/scenes.h"
#include "targets/answers/scenes.h"

static void run(choices input) {
    static answer_scene *const scenes[] = {
        hash_as_upstream, draw_as_upstream, seal_as_upstream, size_as_upstream, read_as_snarkjs,
        read_circom,      read_zkeys,       read_json,        read_recordings,  damage_vanilla,
        read_vanilla,     split_snap,       hide_and_pair};
    enum { FIRST_SCENES = 11 };
    size_t scene;
    if (!choose_scene(&scene, &input, FIRST_SCENES, COUNT_OF(scenes)))
        return;
    const size_t which = choose(&input, 256);
    rng generator = rng_stream(choose(&input, UINT64_MAX), 0);
    isa_in_use = (cpu_isa)min_size(rng_below(&generator, ISA_COUNT), isa_best());
    pretend_cores(1 + rng_below(&generator, 3));
    scenes[scene](which, &generator);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    return run_slow_input(run, bytes, size);
}
