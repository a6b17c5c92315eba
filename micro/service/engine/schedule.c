// Hands out work, the most urgent first, a partition at a time.
#include "service/engine/state.h"

static void fill(engine *own, slot *empty, job *with, size_t partition) {
    *empty = (slot){true, with, with->sequence, with->priority, partition, engine_now(own)};
}

static void start_reading(engine *own, job *unread) {
    slot *reader = &own->readers[unread->priority];
    if (reader->busy)
        return;
    fill(own, reader, unread, 0);
    own->world->assign(FIRST_READER + (size_t)unread->priority, &(task){TASK_READ},
                       unread->input.file);
}

// All keys share the device. A partition does not wait for less urgent ones of other keys, which
// end beside it and are not replaced, since a more urgent one counts as filling its card.
static bool device_has_room(const engine *own, const key *loaded, priority level) {
    const size_t per_card = divide_up(loaded->width, max_size(own->device.card_count, 1));
    size_t taken = 0;
    for (const key *each = own->keys; each < own->keys + CIRCUITS; each++)
        for (const slot *one = each->slots; one < each->slots + each->width; one++)
            if (one->busy && one->priority >= level)
                taken += one->priority > level ? per_card : 1;
    return taken < loaded->width;
}

static slot *free_slot(key *loaded, const job *next) {
    slot *found = NULL;
    for (slot *each = loaded->slots; each < loaded->slots + loaded->width; each++)
        if (!each->busy)
            found = each;
        else if (each->job != next && (next->suspect || (each->job && each->job->suspect)))
            return NULL;
    return found;
}

typedef enum { ALL_STARTED, KEY_FULL, DEVICE_FULL } starting;

static starting start_partitions(engine *own, job *next) {
    key *loaded = &own->keys[next->circuit];
    for (size_t partition = 0; partition < next->partitions; partition++) {
        if (next->started[partition])
            continue;
        if (!device_has_room(own, loaded, next->priority))
            return DEVICE_FULL;
        slot *empty = free_slot(loaded, next);
        if (!empty)
            return KEY_FULL;
        fill(own, empty, next, partition);
        next->running = next->started[partition] = true;
        next->first_started = next->first_started ? next->first_started : empty->began;
        loaded->last_used = empty->began;
        const task asked = {TASK_PROVE, (size_t)(empty - loaded->slots), partition};
        own->world->assign((size_t)next->circuit, &asked, next->input.file);
    }
    return ALL_STARTED;
}

void schedule(engine *own) {
    key_claims claims = {0};
    // Keys differ in width, and no job may overtake one that waits for the same place.
    bool key_full[CIRCUITS] = {0}, device_full = false;
    FOR_QUEUED(job, each, own->live) {
        const circuit_number which = each->circuit;
        each->running |= each == g_queue_peek_head(&own->live);
        if (which == NO_CIRCUIT) {
            start_reading(own, each);
            continue;
        }
        key_claim(own, &claims, which);
        if (own->keys[which].state != KEY_READY || claims.leaving[which] || key_full[which] ||
            device_full)
            continue;
        const starting how_far = start_partitions(own, each);
        key_full[which] = how_far == KEY_FULL;
        device_full = how_far == DEVICE_FULL;
    }
    for (circuit_number which = 0; which < CIRCUITS; which++)
        if (own->keys[which].wanted)
            key_claim(own, &claims, which);
}
