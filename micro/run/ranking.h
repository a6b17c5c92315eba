// Which of three or more variants is the fastest.
#pragma once

#include "run/samples.h"

// Once they have their verdicts, gives each its "rank", and races the first against each of the
// others over the rounds that they shared. It is the "winner" only if it is faster than them all.
void ranking_conclude(const sample_log *log);
