#include "groth16/pool.h"

#include <pthread.h>
#include <stdlib.h>

struct prover_pool {
    const device_table *device;
    card_list cards;
    prover *provers[CARDS_MAX];

    pthread_mutex_t lock; // over the rest
    pthread_cond_t changed;
    bool taken[CARDS_MAX];
    size_t arrived, served;
};

static status use_card(const prover_pool *pool, size_t place, reason *why) {
    return pool->device ? pool->device->use(pool->cards.numbers[place], why) : STATUS_OK;
}

// Among several, an error must say whose it is.
static status blame_card(const prover_pool *pool, size_t place, status outcome, reason *why) {
    if (outcome == STATUS_OK || pool->cards.count < 2)
        return outcome;
    const reason cause = *why;
    return FAIL(why, outcome, "on card %u, %s", pool->cards.numbers[place], cause.text);
}

status prover_pool_open(prover_pool **opened, const proving_key *key, const stage_tables *stages,
                        const prover_options *options, const card_list *cards, reason *why) {
    CHECK(cards->count <= (stages->device ? CARDS_MAX : 1));
    prover_pool *pool;
    if (memory_allocate((void **)&pool, sizeof *pool, "the provers", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    *pool = (prover_pool){stages->device, *cards, .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER};
    status outcome = STATUS_OK;
    // One at a time, since each upload keeps all of the host's cores busy.
    for (size_t place = 0; place < card_list_size(cards) && outcome == STATUS_OK; place++) {
        outcome = use_card(pool, place, why);
        if (outcome == STATUS_OK)
            outcome = prover_open(&pool->provers[place], key, stages, options, why);
        outcome = blame_card(pool, place, outcome, why);
    }
    if (outcome == STATUS_OK)
        *opened = pool;
    else
        prover_pool_close(pool);
    return outcome;
}

void prover_pool_close(prover_pool *pool) {
    for (size_t place = 0; pool && place < CARDS_MAX; place++)
        prover_close(pool->provers[place]);
    free(pool);
}

static bool find_free(const prover_pool *pool, size_t *place) {
    for (*place = 0; *place < card_list_size(&pool->cards); ++*place)
        if (!pool->taken[*place])
            return true;
    return false;
}

status prover_pool_run(prover_pool *pool, prover_task *task, void *context, reason *why) {
    size_t place = 0;
    pthread_mutex_lock(&pool->lock);
    for (const size_t ticket = pool->arrived++; ticket != pool->served || !find_free(pool, &place);)
        pthread_cond_wait(&pool->changed, &pool->lock);
    pool->served++;
    pool->taken[place] = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);

    status outcome = use_card(pool, place, why);
    if (outcome == STATUS_OK)
        outcome = task(context, pool->provers[place], why);

    pthread_mutex_lock(&pool->lock);
    pool->taken[place] = false;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    return blame_card(pool, place, outcome, why);
}
