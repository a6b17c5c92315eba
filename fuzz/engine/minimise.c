#include "engine/minimise.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "engine/shared_memory.h"

typedef struct {
    uint8_t *best, *trial;
    size_t size;
    uint64_t deadline;
    unsigned hang_seconds;
} search;

static bool has_time(const search *state) {
    return clock_wall_ns() < state->deadline;
}

// Keeps the trial if it fails.
static bool try_trial(search *state, size_t size) {
    pid_t child = fork();
    if (child == 0) {
        int nowhere = open("/dev/null", O_WRONLY);
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
        alarm(state->hang_seconds);
        // Of its exact size, so that ASan sees a read beyond it.
        uint8_t *exact = HAVE_ASAN ? memcpy(malloc(size + !size), state->trial, size) : NULL;
        LLVMFuzzerTestOneInput(exact ? exact : state->trial, size);
        _exit(0);
    }
    int ending = 0;
    if (child < 0 || waitpid(child, &ending, 0) != child || ending == 0)
        return false;
    memcpy(state->best, state->trial, state->size = size);
    return true;
}

static bool try_without(search *state, size_t first, size_t count) {
    count = min_size(count, state->size - first);
    memcpy(state->trial, state->best, first);
    memcpy(state->trial + first, state->best + first + count, state->size - first - count);
    return try_trial(state, state->size - count);
}

static bool try_byte(search *state, size_t at, unsigned value) {
    if (value >= state->best[at])
        return false;
    memcpy(state->trial, state->best, state->size);
    state->trial[at] = (uint8_t)value;
    return try_trial(state, state->size);
}

// Aligned blocks of halving length. Steps have all lengths, so a short input then has every short
// block tried at every place.
static void drop_blocks(search *state) {
    enum { SHORT_INPUT = 128, SHORT_BLOCK = 8 };
    for (size_t count = (size_t)1 << bit_length(state->size) >> 1; count >= max_size(step_bytes, 1);
         count /= 2)
        for (size_t block = divide_up(state->size, count); block-- > 0 && has_time(state);)
            try_without(state, block * count, count);
    for (size_t count = SHORT_BLOCK; count > step_bytes && state->size <= SHORT_INPUT; count--)
        for (size_t first = 0; first + count <= state->size && has_time(state);)
            first += !try_without(state, first, count);
}

static void lower_bytes(search *state) {
    for (size_t at = 0; at < state->size && has_time(state); at++)
        if (!try_byte(state, at, 0))
            while (has_time(state) && state->best[at] > 1 &&
                   (try_byte(state, at, state->best[at] / 2U) ||
                    try_byte(state, at, state->best[at] - 1U))) {
            }
}

// Nothing here calls malloc, which may be the thing under test.
size_t minimise(uint8_t *bytes, size_t size, double seconds, unsigned hang_seconds) {
    search state = {bytes, shared_memory(SPELLING_MAX), size,
                    clock_wall_ns() + (uint64_t)(1e9 * seconds), hang_seconds};
    spelt_input = shared_memory(sizeof *spelt_input);
    if (!try_without(&state, 0, 0))
        return size;
    size_t spelt = spelt_input->size;
    if (spelt > 0) {
        memcpy(state.trial, spelt_input->bytes, spelt);
        try_trial(&state, spelt);
    }
    size_t before;
    do {
        before = state.size;
        drop_blocks(&state);
        lower_bytes(&state);
    } while (state.size < before && has_time(&state));
    return state.size;
}
