#include "generate/ages/multitudes.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/check.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/pages.h"
#include "engine/target.h"
#include "generate/ages/numbered.h"

enum { HELD_MAX = 1 << 12, HOARD_MAX = 1 << 25, CROWD_MAX = 1 << 11, STACK_BYTES = 256 << 10 };
static const uint64_t CPU_NS_MAX = 3000000000;
static const size_t MEMORY_MAX = (size_t)2 << 30;

static size_t touched_bytes;

bool multitude_has_room(size_t bytes) {
    enum { BYTES_A_LOOK = 1 << 20 };
    static size_t unlooked, allowed;
    allowed = allowed ? allowed : min_size(MEMORY_MAX, memory_free_bytes() / 4);
    if ((unlooked += bytes + 256) < BYTES_A_LOOK)
        return true;
    const bool has = clock_cpu_ns() < CPU_NS_MAX && touched_bytes < allowed;
    unlooked = has ? 0 : unlooked;
    // On a busy machine that CPU time can take longer than a hang is given.
    if (has)
        restart_hang_limit();
    return has;
}

// Only its ends are written.
static size_t cost_of(size_t size) {
    return min_size(size, 8192) + sizeof(numbered_block);
}

// Lack of addresses is fair, once there are so many.
static numbered_block make_block(size_t size) {
    static uint32_t made;
    return numbered_take(malloc(max_size(size, 4)), size, ++made, touched_bytes > 0);
}

void multitude_churn(size_t count, size_t size, size_t held) {
    static numbered_block ring[HELD_MAX];
    held = min_size(held, min_size(HELD_MAX, 1 + MEMORY_MAX / 8 / (size + 1)));
    for (size_t i = 0, at = 0; i < count && multitude_has_room(cost_of(size)); i++) {
        numbered_free(&ring[at]);
        ring[at] = make_block(size);
        at = at + 1 == held ? 0 : at + 1;
    }
    for (size_t at = 0; at < held; at++)
        numbered_free(&ring[at]);
}

static numbered_block *hoard;
static size_t hoarded, hoarded_bytes;

void multitude_hoard(size_t count, size_t size) {
    static const size_t ADDRESSES_MAX = (size_t)6 << 30;
    hoard = hoard ? hoard : pages_map(HOARD_MAX * sizeof *hoard, 0);
    for (; hoard && count > 0 && hoarded < HOARD_MAX && hoarded_bytes < ADDRESSES_MAX &&
           multitude_has_room(cost_of(size));
         count--) {
        hoard[hoarded++] = make_block(size);
        hoarded_bytes += size;
        touched_bytes += cost_of(size);
    }
}

void multitude_release(size_t stride) {
    for (size_t i = 0; i < hoarded && (stride == 1 || multitude_has_room(0)); i += stride)
        numbered_free(&hoard[i]);
    if (stride == 1)
        hoarded = hoarded_bytes = touched_bytes = 0;
}

static struct member {
    pthread_t id;
    sem_t leave;
    numbered_block own;
} crowd[CROWD_MAX];
static size_t crowd_count, wanted_size;
static sem_t has_block;

static bool start_thread(pthread_t *id, void *run(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    return multitude_has_room(STACK_BYTES) && pthread_create(id, &attributes, run, argument) == 0;
}

static void *replace_block(void *last) {
    numbered_block fresh = make_block(wanted_size);
    numbered_free(last);
    *(numbered_block *)last = fresh;
    return NULL;
}

void multitude_pass_threads(size_t count, size_t size) {
    numbered_block last = {0};
    wanted_size = size;
    for (pthread_t id; count > 0 && start_thread(&id, replace_block, &last); count--)
        pthread_join(id, NULL);
    numbered_free(&last);
}

static void *stay(void *member) {
    struct member *own = member;
    own->own = make_block(wanted_size);
    sem_post(&has_block);
    TEMP_FAILURE_RETRY(sem_wait(&own->leave));
    numbered_free(&(own == crowd ? &crowd[crowd_count - 1] : own - 1)->own);
    return NULL;
}

void multitude_gather_threads(size_t count, size_t size) {
    wanted_size = min_size(size, 1 << 20);
    sem_init(&has_block, 0, 0);
    for (; count > 0 && crowd_count < CROWD_MAX; count--, crowd_count++) {
        sem_init(&crowd[crowd_count].leave, 0, 0);
        if (!start_thread(&crowd[crowd_count].id, stay, &crowd[crowd_count]))
            return;
        TEMP_FAILURE_RETRY(sem_wait(&has_block));
    }
}

void multitude_dismiss_threads(void) {
    for (size_t i = 0; i < crowd_count; i++) {
        sem_post(&crowd[i].leave);
        pthread_join(crowd[i].id, NULL);
    }
    crowd_count = 0;
}
