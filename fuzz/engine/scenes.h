// For the targets that are made of scenes.
#pragma once

#include <stdio.h>

#include "engine/random_inputs.h"
#include "engine/target.h"

// In format 1 an input is one of the `first_count` scenes that its target had at first. In format 2
// its byte is the scene's own number, so more can be added. Gives false if there is no such scene.
static inline bool choose_scene(size_t *scene, choices *input, size_t first_count, size_t count) {
    const size_t mark = strlen(SECOND_FORMAT);
    const bool is_second = input->left >= mark && memcmp(input->bytes, SECOND_FORMAT, mark) == 0;
    input->bytes += is_second ? mark : 0;
    input->left -= is_second ? mark : 0;
    *scene = choose(input, is_second ? 256 : first_count);
    return *scene < count;
}

static inline bool one_in(rng *generator, uint32_t count) {
    return rng_below(generator, count) == 0;
}

// Traces what the code chose where no one choice is right, for scripts/verdicts to keep a record
// of. The figures must be the same on every run and machine.
#define FIGURES(name, ...)                                                                         \
    trace_figures(name, (const size_t[]){__VA_ARGS__}, COUNT_OF(((const size_t[]){__VA_ARGS__})))

static inline void trace_figures(const char *name, const size_t *figures, size_t count) {
    char text[1024], *end = text;
    for (size_t i = 0; i < count && tracing(); i++)
        end += sprintf(end, " %zu", figures[i]);
    trace("figures of %s:%.*s", name, (int)(end - text), text);
}
