// What a case says of when its work happened, in the mailbox.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { SPANS_MAX = 256, SPAN_NAME_SIZE = 16 };

typedef struct {
    size_t count;
    struct {
        char name[SPAN_NAME_SIZE];
        uint32_t row;
        double start_ns, end_ns;
    } spans[SPANS_MAX];
} timeline;
