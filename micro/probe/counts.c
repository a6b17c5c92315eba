#include "probe/counts.h"

#include <string.h>

const event_count *counts_find(const count_list *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return &list->items[i];
    return NULL;
}

void counts_write(json_t *fields, const count_list *counts) {
    json_t *values = json_object(), *shares = json_own(json_object());
    for (const event_count *one = counts->items; one < counts->items + counts->count; one++) {
        set_number(values, one->name, one->value);
        if (one->share < 1)
            set_number(shares, one->name, one->share);
    }
    json_object_set_new(fields, "counts", values);
    set_text(fields, "counts_source", counts->source);
    if (json_object_size(shares) > 0)
        json_object_set(fields, "counts_scaled", shares);
    set_texts(fields, "counts_missing", &counts->missing);
}
