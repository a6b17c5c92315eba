// Simulated counts for the measured region alone, from Valgrind's cachegrind.
#pragma once

#include "harness/worker.h"

typedef struct {
    const char *name, *description;
    const char *instruction, *data, *last; // as cachegrind takes them: bytes,ways,line
} cache_geometry;

// Ends at one with no name. The first is the default.
extern const cache_geometry cache_geometries[];

typedef struct {
    const char *valgrind; // its path
    const cache_geometry *geometry;
    const char *folder; // for the raw files
} cachegrind_setup;

// For a contender that passed the gate.
void cachegrind_count(crew *team, contender *one, const cachegrind_setup *setup);

// How the paths of a contender's files begin.
char *cachegrind_stem(const cachegrind_setup *setup, const trial *run, const contender *one);
// The command to run a program under. Valgrind expands `suffix`, which follows the path.
text_list cachegrind_words(const cachegrind_setup *setup, const char *path, const char *suffix);
