// Blocks of the C library's own malloc, which a plug-in that was loaded with RTLD_DEEPBIND calls.
#pragma once

#include "alloc/libc.h"

size_t libc_usable_size(void *block);
