// Any preloaded allocator, through the C library's entry points and C++'s operators. A library may
// give no coverage to steer by, so one step can sweep sizes, boundaries or alignments.
//
// Input format 1: the steps of generate/steps.h. corpus/malloc depends on it.
#include <sys/prctl.h>

#include "base/numbers.h"
#include "engine/abridge.h"
#include "engine/target.h"
#include "generate/steps.h"

// The cost is in small calls, and these take about as long as a process takes to start.
enum { ABRIDGED_COST = 4096, ABRIDGED_STEPS_MAX = 256, EXTENT_LOGS = 14, ODDS_MAX = 32 };

__attribute__((constructor)) static void preload(int count, char **words) {
    (void)count;
    steps_prepare(words);
    // Few bytes of a large block are touched, and the kernel would zero 2 MiB for each.
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}

// Roughly. The ledger touches up to five pages of a block, and a fault costs as much as 8 calls.
static size_t cost_of(const call_step *next) {
    const size_t size = step_size(next) % (32 << 20),
                 count = (size_t)2 << next->slot[1] % EXTENT_LOGS,
                 each = 1 + min_size(size, 20 << 10) / 512 + size / (16 << 10);
    switch (next->kind % STEPS) {
    case STEP_FREE_MANY:
        return 1 + count / 32;
    case STEP_BURST:
    case STEP_SIZES:
    case STEP_CHURN:
        return count * each;
    case STEP_BOUNDARIES:
    case STEP_ALIGNMENTS:
    case STEP_FORK:
        return ABRIDGED_COST / 2;
    default:
        return each;
    }
}

static call_step choose_step(choices *input) {
    call_step next;
    for (size_t i = 0; i < sizeof next; i++)
        ((uint8_t *)&next)[i] = (uint8_t)choose(input, 256);
    return next;
}

// The more it costs, the more rarely it runs whole.
static size_t odds_of_whole(choices input) {
    size_t cost = 0;
    while (input.left > 0) {
        const call_step next = choose_step(&input);
        cost += cost_of(&next);
    }
    return min_size(1 + cost / ABRIDGED_COST, ODDS_MAX);
}

// No step over many calls takes more than half of what is left, so that later ones get a turn.
static choices abridge(choices input) {
    static call_step steps[ABRIDGED_STEPS_MAX];
    size_t left = ABRIDGED_COST, count = 0;
    while (left > 0 && input.left > 0 && count < ABRIDGED_STEPS_MAX) {
        call_step *next = &steps[count++];
        *next = choose_step(&input);
        const unsigned kind = next->kind % STEPS;
        if (kind == STEP_BURST || kind == STEP_SIZES || kind == STEP_CHURN)
            while (next->slot[1] % EXTENT_LOGS > 0 && cost_of(next) > left / 2)
                next->slot[1]--;
        left = excess_over(left, cost_of(next));
    }
    return (choices){(const uint8_t *)steps, count * sizeof *steps};
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    abridge_begin(&bytes, &size);
    const choices input = {bytes, size};
    abridge_all_but_one_in(odds_of_whole(input));
    steps_begin(is_abridged() ? abridge(input) : input, NULL);
    steps_take_all();
    preloaded_end();
    return 0;
}
