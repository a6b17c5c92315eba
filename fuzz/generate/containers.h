// Our containers, as an input chooses one.
#pragma once

#include "circuit/circuit.h"
#include "engine/target.h"

// From now on the user's library, if one was given, takes the place of them all.
void use_given_container(void);

const lc_table *choose_container(choices *input);
