// Steers a target whose inputs are seeds, from which it makes up a long run. The target names the
// places that a run comes to, and later runs go back to the least tried and take another way from
// there. Nothing here reads a clock, so a search repeats.
//
// Such an input is SECOND_FORMAT, an eight-byte seed that begins with 1, and then branches.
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

// Each group gets a fixed share of the time, however many landmarks it has.
typedef enum { FIRST_PAUSES, SECOND_PAUSES, NEAR_MISSES, LANDMARK_GROUPS } landmark_group;

// A group's time is shared evenly among its families, and a family's among its variants, but one
// that is n times as dull gets 1 / n as much.
typedef struct {
    landmark_group group;
    uint32_t family, variant, dullness;
    uint32_t sites[2]; // of the code that it is about; those that few runs reach get more time
} landmark_name;

// For the target to call, after its input's last branch. The position may be an earlier one.
void landmark_note(landmark_name name, uint32_t position);
// Adds to the run's cost, in about the time that one access to memory takes under the scheduler.
void landmarks_charge(size_t cost);

bool landmarks_are_searched(void);

// For the driver, before each run in a child process, and after it.
size_t landmarks_draw_input(uint8_t *bytes, rng *generator);
void landmarks_collect(const uint8_t *bytes, size_t size, rng *generator);
