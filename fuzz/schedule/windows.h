// A *window* is open while a thread is paused in a call. This watches what the other threads do to
// the memory that the call was using, and notes the landmarks from which a search should go on.
//
// Most races begin when a thread checks something and is paused before it acts. A window is *stale*
// while a word that its thread has read, since it last released anything, holds another value.
#pragma once

#include "schedule/turns.h"

enum { NOBODY = SCHEDULED_MAX };

// A pause that is n times as dull deserves 1 / n of the tries.
typedef struct {
    uint32_t place; // the site with its callers
    uint32_t
        dullness; // of a pause here for the sake of an open or stale window; 0 if there is none
    uint32_t first_dullness; // of one for its own sake
    size_t partner;          // the paused thread that should then go on, or NOBODY
    bool is_update; // whether it is about to write a word that it has just loaded, as a CAS does
} point_view;

// A small number that the target may keep up to date. A landmark has a way for each value, since
// the cheapest ways would otherwise all be alike. For a second pause only its lowest bit counts.
extern uint32_t windows_setting;

// At each point, before it is decided whether the running thread pauses there.
point_view windows_observe(const schedule_point *before);

// When the running thread has stopped, with where. Gives a paused thread for which one word has
// just got its old value back while another has not, as in the ABA problem, or else NOBODY.
size_t windows_end_turn(const schedule_point *stopped_at);
void windows_begin_turn(size_t thread);
