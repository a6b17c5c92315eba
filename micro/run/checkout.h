// The repository that the user's code was measured in.
#pragma once

#include "result/result.h"

// Sets the context's "user_commit", "user_dirty" and "user_branch", if the plan runs code of the
// user's. They are of the repository that holds its last library or program, or else of the one
// that holds the working folder.
void checkout_describe(json_t *context, const plan *whole);
