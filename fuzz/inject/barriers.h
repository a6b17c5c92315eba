// A kernel without membarrier. The target is linked with --wrap=syscall.
#pragma once

#include <stdbool.h>

extern bool barriers_fail;
