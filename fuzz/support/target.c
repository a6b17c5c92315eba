#include "support/target.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static bool trace_wanted;

// Before main, so that the first input takes no path of its own.
__attribute__((constructor)) static void read_environment(void) {
    trace_wanted = getenv("ASSAY_FUZZ_TRACE") != NULL;
}

bool tracing(void) {
    return trace_wanted;
}

void trace(const char *format, ...) {
    if (!trace_wanted)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

void expect(status outcome, const reason *why) {
    if (outcome == STATUS_OK)
        return;
    fprintf(stderr, "fault: %s\n", why->text);
    abort();
}
