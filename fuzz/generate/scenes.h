// Programs for a few threads that allocate, pass blocks to each other, exit and fork, made up as
// they run. Each uses few sizes and few kinds of call, so that its threads meet.
#pragma once

#include "schedule/turns.h"

enum { SCENE_THREADS_MAX = 8, SCENE_SLOTS = 1 << 12 };

// Stored inputs depend on this order, and on the count.
typedef enum {
    WORK_NOTHING,
    WORK_MALLOC,
    WORK_FREE,
    WORK_CALLOC,
    WORK_REALLOC,
    WORK_MEMALIGN,
    WORK_TRIM,
    WORK_WAIT, // the size is in milliseconds
    WORK_EXIT,
    WORK_FORK,
    WORK_KINDS = 16,
} work_kind;

typedef struct {
    work_kind kind;
    uint32_t slot;
    size_t size;
    unsigned alignment_log;
} work;

work work_decode(const uint8_t bytes[WORK_BYTES]);

// Slots that a thread is using now, which no other may.
extern bool slot_is_busy[SCENE_SLOTS];

// Gives the number of threads that the scene needs, with thread 0.
size_t scene_begin(void);
extern const turn_source scene_turns;
