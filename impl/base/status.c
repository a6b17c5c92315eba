#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

void reason_set(reason *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why->text, sizeof why->text, format, arguments);
    va_end(arguments);
}
