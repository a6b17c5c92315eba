// What the kernel says about this machine that bears on its timings.
#pragma once

#include "os/text.h"

typedef struct {
    const char *topic, *state;
    const char *remedy; // NULL if all is well
} diagnosis;

#define NOISE_UNSEEN "cannot be seen from here"

enum { NOISE_SOURCES = 6 };

// `root` goes before /proc and /sys, and is "" but in tests.
void noise_diagnose(diagnosis found[NOISE_SOURCES], const char *root);

// Of transparent huge pages, for this process and its children: always, madvise or never.
const char *noise_huge_page_mode(const char *root);

// The time of a small fixed loop, which shows how fast the machine is just now. It keeps the core's
// pipeline full, so a busy sibling slows it too.
double noise_reference_loop_ns(void);
// Times that loop for a quarter of a second.
diagnosis noise_measure(void);
