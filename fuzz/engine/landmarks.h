// Steers a target whose inputs are seeds, from which it makes up a long run. The target names the
// places that a run comes to, and later runs go back to the rarest and take another way from there.
//
// Such an input is an eight-byte seed that begins with 1, and then branches.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/rng.h"

// At that position of the run, however the target counts, its random numbers begin anew.
typedef struct {
    uint32_t position, seed;
} branch;

// Set by such a target, before main.
extern bool follows_landmarks;

// Each group gets an equal share of the runs, however many landmarks it has. Within a group, one
// that is n times as dull gets 1 / n of them.
enum { LANDMARK_GROUPS = 2 };
typedef struct {
    uint8_t group, dullness;
} landmark_rank;

// For the target to call, after its input's last branch.
void landmark_note(uint64_t name, uint32_t position, landmark_rank rank);

// For the driver, before each run in a child process, and after it.
size_t landmarks_draw_input(uint8_t *bytes, rng *generator);
void landmarks_collect(const uint8_t *bytes, size_t size, rng *generator);
