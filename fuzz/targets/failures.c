// Whole operations while their allocations, system calls, device and user's library fail, one call
// in each run; and the estimates by which a lack of memory is foreseen.
//
// Input formats 1 and 2: the scene, the curve, the processor, the cores and a seed, and then the
// scene's own choices. corpus/failures depends on them.
#include "inject/failing_device.h"
#include "inject/failing_stages.h"
#include "targets/failures/scenes.h"

static void run(choices input) {
    static void (*const scenes[])(subject *, rng *) = {
        prove_from_files, prove_with_guests, prove_netlist,   misuse_library,    synthesise,
        grow_outputs,     pass_vanilla,      open_sealed,     prove_sector,      refuse_sector_keys,
        plan_msm,         plan_card,         weigh_prover,    record_calls,      share_work,
        run_stages,       weigh_card,        estimate_hosts,  count_allocations, cross_blocks,
        spread_wires,     share_netlist,     divide_long_rows};
    enum { FIRST_SCENES = 16 };
    subject on = {input};
    size_t which;
    if (!choose_scene(&which, &on.input, FIRST_SCENES, COUNT_OF(scenes)))
        return;
    choose_processor(&on, NULL);
    on.stages = on.stages->device ? &failing_module(on.curve)->curves[on.curve] : on.stages;
    pretend_cores(1 + choose(&on.input, 4));
    rng generator = rng_stream(choose(&on.input, 256), 0);
    scenes[which](&on, &generator);
    CHECK(failing_stages_pinned() == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    return run_slow_input(run, bytes, size);
}
