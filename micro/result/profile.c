#include "result/profile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool profile_is_state(const char *function) {
    return strcmp(function, PROFILE_KERNEL) == 0 || strcmp(function, PROFILE_WAITING) == 0 ||
           strcmp(function, PROFILE_UNSEEN) == 0;
}

const char *profile_frame(const char *name) {
    return text_replace(text_printable(name), ';', ",");
}

double profile_change_ns(const json_t *row) {
    return tally_get(row, "ns") - tally_get(row, "baseline_ns");
}

json_t *tally_new(void) {
    return json_own(json_object());
}

json_t *tally_within(json_t *holder, const char *name) {
    return json_member(holder, name, json_object);
}

void tally_add(json_t *tally, const char *name, double amount) {
    json_t *held = json_object_get(tally, name);
    if (held)
        json_real_set(held, json_real_value(held) + amount);
    else
        json_object_set_new(tally, name, json_real(amount));
}

void tally_merge(json_t *tally, json_t *other, double factor) {
    const char *name;
    json_t *value;
    json_object_foreach (other, name, value)
        tally_add(tally, name, factor * json_number_value(value));
}

json_t *tally_sizes(json_t *tally) {
    json_t *sizes = tally_new(), *value;
    const char *name;
    json_object_foreach (tally, name, value)
        tally_add(sizes, name, fabs(json_number_value(value)));
    return sizes;
}

double tally_get(const json_t *tally, const char *name) {
    return json_number_value(json_object_get(tally, name));
}

double tally_sum(json_t *tally) {
    double sum = 0;
    const char *name;
    json_t *value;
    json_object_foreach (tally, name, value)
        sum += json_number_value(value);
    return sum;
}

static int by_amount(const void *left, const void *right, void *tally) {
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    double x = tally_get(tally, a), y = tally_get(tally, b);
    return x != y ? (x < y) - (x > y) : strcmp(a, b);
}

text_list tally_ranked(json_t *tally) {
    text_list names = {0};
    const char *name;
    json_t *value;
    json_object_foreach (tally, name, value)
        text_list_add(&names, name);
    if (names.count > 1)
        qsort_r(names.items, names.count, sizeof *names.items, by_amount, tally);
    return names;
}
