// A schedule as a list of turns, which is what an input stores. Any list is valid: a turn of a
// thread that cannot run is skipped, and after the last, whatever is unfinished runs to its end.
#pragma once

#include "base/rng.h"
#include "engine/choices.h"
#include "engine/landmarks.h"
#include "schedule/scheduler.h"

enum { WORK_BYTES = 5 };

// The thread runs until it comes to that point of this turn, or until it must wait or has finished.
typedef struct {
    uint8_t thread;
    uint8_t point[2];         // counted from 1, the high byte first; 0 for no pause
    uint8_t work[WORK_BYTES]; // for the target to begin, if the thread was resting
} turn;

// Makes turns up as the threads run. Each is spelt out, so that a finding does not depend on this.
typedef struct {
    // Gives false when it has no more.
    bool (*next)(turn *drawn, const schedule_point *stopped_at);
    bool (*pauses)(const schedule_point *before);
    // Called just before that at each of the input's branches, to drop what had been planned.
    void (*branch)(void);
} turn_source;

// A source's only random numbers.
extern rng turn_luck;
// Whether the seed followed SECOND_FORMAT. Any other must go on giving the turns that it always
// has.
extern bool turns_are_guided;

// Of the point that `pauses` is being asked about.
uint32_t turns_position(void);
// Ignored until the last branch, since so far the run only repeats an earlier one.
void turns_note_landmark(landmark_name name, uint32_t position);
// The same in every run, unlike its address.
uint32_t turns_site_number(const void *site);

// Before main. `anchor` is any function of the code under test.
void turns_prepare(const void *anchor);

// If the header's first byte is not a multiple of 16, it is a seed, and branches follow it in the
// place of turns. It is then changed to the header of the turns that will be spelt out.
// SECOND_FORMAT may come before a seed.
bool turns_read_header(uint8_t header[sizeof(turn)], choices *input);

// Starts the scheduler with the rest of the input. `source` is for a seed, and otherwise NULL.
// Nothing pauses until the first turn ends.
void turns_begin(choices rest, const turn_source *source);
// Starts a thread that takes work. The caller, thread 0, is one too.
void turns_add_worker(void *run(void *));
// Rests until this thread has a turn. Gives NULL to thread 0 once there are no more.
const uint8_t *turns_await_work(void);

bool thread_can_continue(size_t thread);
// Whether any worker is in the middle of its work.
bool turns_have_unfinished_work(void);
