#include "inject/failing_device.h"

#include "inject/failing_stages.h"
#include "inject/sweep.h"

static const device_table *real;

#define UNLESS_IT_FAILS(call)                                                                      \
    (sweep_strikes(STATUS_FAULT) ? FAIL(why, STATUS_FAULT, "the card failed") : (status)(call))

static status use(unsigned card, reason *why) {
    return UNLESS_IT_FAILS(real->use(card, why));
}

static status free_bytes(size_t *bytes, reason *why) {
    return UNLESS_IT_FAILS(real->free_bytes(bytes, why));
}

static status copy(void *holder, void *to, const void *from, size_t bytes, reason *why) {
    return UNLESS_IT_FAILS(real->copy(holder, to, from, bytes, why));
}

static status gather(void *holder, scalar *to, const scalar *from, const uint32_t *places,
                     size_t count, reason *why) {
    return UNLESS_IT_FAILS(real->gather(holder, to, from, places, count, why));
}

static status load_packed(void *plan, const scalar **resident, const void *packed, reason *why) {
    return UNLESS_IT_FAILS(real->netlist->load(plan, resident, packed, why));
}

const cuda_module *failing_module(curve_id curve) {
    static cuda_module module;
    static device_table device;
    static netlist_table netlists;
    const stage_tables *stages = &assay_cuda_module()->curves[curve];
    real = stages->device;
    netlists = *real->netlist;
    netlists.load = load_packed;
    device = *real;
    device.use = use;
    device.free_bytes = free_bytes;
    device.copy = copy;
    device.gather = gather;
    device.netlist = &netlists;
    module = *assay_cuda_module();
    module.curves[curve] = *failing_stages(stages);
    module.curves[curve].device = &device;
    return &module;
}

// NOLINTBEGIN(*-reserved-*): the linker's names

void *__real_dlopen(const char *path, int flags);

void *__wrap_dlopen(const char *path, int flags) {
    return __real_dlopen(strcmp(path, THIS_PROGRAM) == 0 ? NULL : path, flags);
}

// NOLINTEND(*-reserved-*)
