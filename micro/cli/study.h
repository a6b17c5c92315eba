// The trials of an ablation, for a case or a whole program alike.
#pragma once

#include "cli/commands.h"
#include "harness/ablation.h"

typedef struct study study;

struct study {
    ablation found; // only its switches are set beforehand
    trial model;    // all but the contenders
    // Makes the contender for a combination.
    status (*enter)(const study *work, contender *one, combination chosen, reason *why);
    const char *stem; // for that function: what all combinations have in common
};

// Gives the exit status.
int study_conduct(study *work, const arguments *given);
