// The recorder's entry points must each be recorded as the call that a replay would make.
#pragma once

#include "base/rng.h"

void call_recorder(rng *generator);
