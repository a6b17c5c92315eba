#include "harness/mailbox.h"

#include <string.h>

#include "base/numbers.h"

#define TERMINATE(array) ((array)[sizeof(array) - 1] = '\0')

double *figures_at(figures *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return &list->items[i].value;
    size_t size = strlen(name) + 1;
    if (list->count == FIGURES_MAX || size > FIGURE_NAME_SIZE)
        return NULL;
    memcpy(list->items[list->count].name, name, size);
    list->items[list->count].value = 0;
    return &list->items[list->count++].value;
}

void figures_add(figures *list, const figures *more) {
    for (size_t i = 0; i < more->count; i++) {
        double *total = figures_at(list, more->items[i].name);
        if (total)
            *total += more->items[i].value;
    }
}

static void distrust_figures(figures *list) {
    list->count = min_size(list->count, FIGURES_MAX);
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
    distrust_figures(&box->phases);
    distrust_figures(&box->facts);
    for (size_t i = 0; i < CONTEXT_MAX; i++) {
        TERMINATE(box->context[i].key);
        TERMINATE(box->context[i].text);
    }
}
