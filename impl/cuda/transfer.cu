#include "cuda/device.cuh"
#include "cuda/module.h"
#include "cuda/plan.cuh"

namespace {

class TransferPlan {
  public:
    ~TransferPlan() {
        reason ignored;
        if (pinned_once_)
            Device::unpin(source_, &ignored);
    }

    status open(transfer_method method, const void *source, size_t bytes, reason *why) {
        method_ = method;
        source_ = source;
        bytes_ = bytes;
        destination_ = device_.allocate<char>(bytes);
        status outcome = device_.finish(nullptr, why);
        if (outcome == STATUS_OK && method == TRANSFER_PIN_ONCE) {
            outcome = Device::pin(source, bytes, why);
            pinned_once_ = outcome == STATUS_OK;
        }
        return outcome;
    }

    status clear(reason *why) {
        device_.zero(destination_, bytes_);
        return device_.finish(nullptr, why);
    }

    status send(readings *phases, reason *why) {
        bool ring = method_ == TRANSFER_RING, pins = method_ == TRANSFER_PIN_EACH;
        uint64_t mark = clock_wall_ns();
        status outcome = pins ? Device::pin(source_, bytes_, why) : STATUS_OK;
        if (outcome != STATUS_OK)
            return outcome;
        if (ring)
            device_.reserve_ring(bytes_);
        if (ring || pins)
            readings_lap(phases, "pin", &mark);

        device_.begin_phase("copy");
        if (ring)
            device_.upload(destination_, source_, bytes_);
        else
            device_.copy(destination_, source_, bytes_);
        outcome = device_.finish(phases, why);
        if (outcome != STATUS_OK || !(ring || pins))
            return outcome;

        mark = clock_wall_ns();
        device_.release_ring();
        outcome = pins ? Device::unpin(source_, why) : device_.finish(nullptr, why);
        readings_lap(phases, "release", &mark);
        return outcome;
    }

    status read(void *to, size_t offset, size_t bytes, reason *why) {
        device_.copy(to, destination_ + offset, bytes);
        return device_.finish(nullptr, why);
    }

  private:
    Device device_;
    transfer_method method_ = TRANSFER_PAGEABLE;
    const void *source_ = nullptr;
    size_t bytes_ = 0;
    char *destination_ = nullptr;
    bool pinned_once_ = false;
};

} // namespace

extern const transfer_table cuda_transfer = {
    open_plan<TransferPlan>, on_plan<&TransferPlan::clear>, on_plan<&TransferPlan::send>,
    on_plan<&TransferPlan::read>, close_plan<TransferPlan>};
