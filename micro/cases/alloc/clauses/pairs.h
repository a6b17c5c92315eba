// Every pair of features. Each life has a fresh process, and is repeated there until memory
// settles.
#pragma once

#include "cases/alloc/model/life.h"

void live_every_pair(const life_range *range);
