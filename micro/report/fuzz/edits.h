// Changes to parsed JSON. Changing its bytes would nearly always break its syntax instead.
#pragma once

#include <jansson.h>

#include "base/rng.h"

// Replaces, removes or repeats one value below the root, or adds markup to many. Says what it did.
const char *edit_at_random(json_t *root, rng *generator);
