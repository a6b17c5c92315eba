// JSON as people really save it.
#pragma once

#include <jansson.h>

#include "base/status.h"

// Takes UTF-8, and ignores a byte-order mark and trailing NULs. A key
// that comes twice is refused, since readers differ on which counts. `name`, and `what` the file
// should be, are for messages.
status json_text_parse(json_t **parsed, const char *name, const char *what, const void *bytes,
                       size_t size, reason *why);
