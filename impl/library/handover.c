#include "library/handover.h"

static status open_card(handover *work, reason *why) {
    const device_table *device = work->stages->device;
    const size_t gathered = work->wires ? work->count : 0;
    char *start;
    status outcome =
        device->open(&work->holder, &start, gathered * (sizeof(scalar) + sizeof *work->wires), why);
    if (outcome != STATUS_OK || !work->wires)
        return outcome;
    work->on_card = (scalar *)start;
    uint32_t *wires = (uint32_t *)(work->on_card + gathered);
    outcome = device->copy(work->holder, wires, work->wires, gathered * sizeof *wires, why);
    work->wires = wires;
    return outcome;
}

status handover_open(handover *work, const stage_tables *stages, size_t count,
                     const uint32_t *wires, bool reads_card, reason *why) {
    *work = (handover){stages, count, wires};
    status outcome = stages->device ? open_card(work, why) : STATUS_OK;
    if (outcome != STATUS_OK || count == 0 || (stages->device ? reads_card : !wires))
        return outcome;
    work->on_host.used = count * sizeof(scalar);
    outcome = memory_open(&work->on_host, "a library's scalars", why);
    if (outcome == STATUS_OK && stages->pin) {
        outcome = stages->pin(work->on_host.start, work->on_host.bytes, why);
        work->pinned = outcome == STATUS_OK;
    }
    return outcome;
}

void handover_close(handover *work) {
    if (work->pinned)
        work->stages->unpin(work->on_host.start, &(reason){""});
    memory_close(work->on_host);
    if (work->holder)
        work->stages->device->close(work->holder);
}

status handover_give(const handover *work, const scalar **scalars, reason *why) {
    const device_table *device = work->stages->device;
    scalar *on_host = (scalar *)work->on_host.start;
    status outcome = STATUS_OK;
    if (device && work->wires) {
        outcome =
            device->gather(work->holder, work->on_card, *scalars, work->wires, work->count, why);
        *scalars = work->on_card;
    }
    if (outcome != STATUS_OK || !on_host)
        return outcome;
    if (device)
        outcome = device->copy(work->holder, on_host, *scalars, work->count * sizeof(scalar), why);
    for (size_t i = 0; !device && work->wires && i < work->count; i++)
        on_host[i] = (*scalars)[work->wires[i]];
    *scalars = on_host;
    return outcome;
}

scalar *handover_room(const handover *work, scalar *resident) {
    return work->on_host.start ? (scalar *)work->on_host.start : resident;
}

status handover_take(const handover *work, scalar *resident, reason *why) {
    CHECK(!work->wires);
    return work->on_host.start
               ? work->stages->device->copy(work->holder, resident, work->on_host.start,
                                            work->count * sizeof(scalar), why)
               : STATUS_OK;
}
