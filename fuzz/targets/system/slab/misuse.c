// A checked slab must abort on a bad free, and its audit on records that disagree.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "targets/system/slab/rig.h"

enum { COUNT = 200, SIZE = 1 * KIB, MISUSES = 7, DAMAGES = 12 };

static void misuse(size_t way, rng *generator) {
    char *block = blocks[rng_below(generator, COUNT)], *run = slab_allocate(heap, MIB);
    if (way <= 1) // it is then in the cache, or back in its slab
        free_blocks(heap, COUNT);
    if (way == 2)
        slab_free(heap, run);
    void *const wrong[MISUSES] = {blocks[COUNT - 1 - rng_below(generator, 8)],
                                  blocks[rng_below(generator, COUNT / 2)],
                                  run,
                                  run + 16,
                                  run + UNIT_BYTES,
                                  block + 16,
                                  &block};
    slab_free(heap, wrong[way]);
}

static void damage(size_t way, rng *generator) {
    area *home = pool->map.lowest;
    slab *record = slab_of(pool, blocks[COUNT / 2]);
    const size_t run = unit_of(slab_allocate(heap, MIB)), size_class = record->size_class;
    slab_free_slowly(pool, NULL, blocks[0]);
    slab_free(heap, blocks[1]);
    void *const fields[DAMAGES] = {&record->free[0],
                                   &record->words_with_free,
                                   &home->kinds[unit_of(record->start) + record->units - 1],
                                   &home->kinds[run + 1],
                                   &home->kinds[run + MIB / UNIT_BYTES],
                                   &home->idle[AREA_WORDS - 1],
                                   &home->free.bits[AREA_WORDS - 2],
                                   &home->free.tree[1 + rng_below(generator, 2)].head,
                                   &home->free.tree[2 * AREA_WORDS - 1].tail,
                                   (void *)&heap->remote_load,
                                   &heap->classes[size_class].slabs,
                                   &heap->stash.units};
    *(uint8_t *)fields[way] ^= 1;
    slab_audit(pool);
}

static void leave_quietly(int number) {
    _exit(number == SIGABRT ? 0 : 1);
}

void misuse_slab(rng *generator) {
    open_timed_pool(true);
    take_blocks(heap, COUNT, SIZE);
    for (size_t way = 0; way < MISUSES + DAMAGES; way++) {
        int ending;
        const pid_t child = fork();
        if (child == 0) {
            close(STDERR_FILENO);
            signal(SIGABRT, leave_quietly);
            way < MISUSES ? misuse(way, generator) : damage(way - MISUSES, generator);
            _exit(1);
        }
        if (child < 0 || waitpid(child, &ending, 0) != child || ending != 0)
            fault("slab did not notice mistake %zu", way);
    }
}
