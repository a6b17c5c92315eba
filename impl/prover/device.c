#include "prover/device.h"

#include "base/isa.h"
#include "base/threads.h"
#include "stamp/cuda_sources.h"

status proving_device_open(proving_device *device, device_choice choice, const char *module_path,
                           reason *why) {
    reason absent = {""};
    device->card_bytes = 0;
    if (choice != DEVICE_CPU) {
        char card[128];
        status outcome = cuda_module_load(&device->gpu, module_path, CUDA_SOURCES, why);
        if (outcome == STATUS_OK)
            outcome = device->gpu->start(card, sizeof card, why);
        if (outcome == STATUS_OK)
            reason_set(&device->description, "the GPU, %s", card);
        if (outcome == STATUS_OK || choice == DEVICE_CUDA)
            return outcome;
        reason_set(&absent, "; %s", why->text);
    }
    device->gpu = NULL;
    reason_set(&device->description, "the CPU (%zu threads, %s)%s", threads_available(),
               isa_name(isa_in_use), absent.text);
    return STATUS_OK;
}

const stage_tables *proving_device_stages(const proving_device *device, const cpu_curve *curve) {
    return device->gpu ? &device->gpu->curves[curve->id] : &curve->stages;
}

status proving_isa_choose(int word, reason *why) {
    const cpu_isa wanted = word < ISA_COUNT ? (cpu_isa)word : isa_best();
    if (wanted > isa_best())
        return FAIL(why, STATUS_UNAVAILABLE, "this processor does not have %s", isa_name(wanted));
    isa_in_use = wanted;
    return STATUS_OK;
}
