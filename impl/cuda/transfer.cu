#include <memory>

#include "cuda/device.cuh"
#include "cuda/module.h"

namespace {

struct Plan {
    Device device;
    transfer_method method = TRANSFER_PAGEABLE;
    const void *source = nullptr;
    size_t bytes = 0;
    char *destination = nullptr;
};

status transfer_open(void **opened, transfer_method method, const void *source, size_t bytes,
                     reason *why) {
    auto plan = std::make_unique<Plan>();
    plan->method = method;
    plan->source = source;
    plan->bytes = bytes;
    plan->destination = plan->device.allocate<char>(bytes);
    if (method == TRANSFER_PIN_ONCE)
        plan->device.pin(source, bytes);
    status outcome = plan->device.finish(nullptr, why);
    if (outcome == STATUS_OK)
        *opened = plan.release();
    return outcome;
}

status transfer_clear(void *opaque, reason *why) {
    Plan &plan = *static_cast<Plan *>(opaque);
    plan.device.zero(plan.destination, plan.bytes);
    return plan.device.finish(nullptr, why);
}

status transfer_send(void *opaque, readings *phases, reason *why) {
    Plan &plan = *static_cast<Plan *>(opaque);
    if (plan.method == TRANSFER_RING) {
        plan.device.upload(plan.destination, plan.source, plan.bytes, phases);
        return plan.device.finish(nullptr, why);
    }
    uint64_t mark = clock_wall_ns();
    if (plan.method == TRANSFER_PIN_EACH) {
        plan.device.pin(plan.source, plan.bytes);
        readings_lap(phases, "pin", &mark);
    }
    plan.device.begin_phase("copy");
    plan.device.copy(plan.destination, plan.source, plan.bytes);
    status outcome = plan.device.finish(phases, why);
    if (plan.method != TRANSFER_PIN_EACH)
        return outcome;
    mark = clock_wall_ns();
    plan.device.unpin(plan.source);
    readings_lap(phases, "release", &mark);
    return plan.device.finish(nullptr, why);
}

status transfer_read(void *opaque, void *to, size_t offset, size_t bytes, reason *why) {
    Plan &plan = *static_cast<Plan *>(opaque);
    plan.device.copy(to, plan.destination + offset, bytes);
    return plan.device.finish(nullptr, why);
}

void transfer_close(void *opaque) {
    auto *plan = static_cast<Plan *>(opaque);
    if (plan->method == TRANSFER_PIN_ONCE)
        plan->device.unpin(plan->source);
    delete plan;
}

} // namespace

extern const transfer_table cuda_transfer = {transfer_open, transfer_clear, transfer_send,
                                             transfer_read, transfer_close};
