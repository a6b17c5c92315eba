#include "worker/mailbox.h"

#include <string.h>

#include "base/numbers.h"

#define TERMINATE(array) ((array)[sizeof(array) - 1] = '\0')

static void distrust_readings(readings *list) {
    list->count = min_size(list->count, READINGS_MAX);
    for (size_t i = 0; i < list->count; i++)
        TERMINATE(list->items[i].name);
}

void mailbox_distrust(mailbox *box) {
    if (box->outcome != GATE_PASS && box->outcome != GATE_SKIPPED)
        box->outcome = GATE_FAIL;
    TERMINATE(box->why.text);
    TERMINATE(box->warning.text);
    TERMINATE(box->activity);
    TERMINATE(box->malloc_path);
    for (size_t i = 0; i < min_size(box->variables_read.count, VARIABLES_MAX); i++)
        TERMINATE(box->variables_read.names[i]);
    distrust_readings(&box->phases);
    distrust_readings(&box->facts);
    for (size_t i = 0; i < CONTEXT_MAX; i++) {
        TERMINATE(box->context[i].key);
        TERMINATE(box->context[i].text);
    }
}
