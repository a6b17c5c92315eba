#include "report/fuzz/edits.h"

#include <string.h>

#include "os/text.h"

// A member of an object, or with no key an element of an array.
typedef struct {
    json_t *holder, *value;
    const char *key;
    size_t index;
} place;

// Gives every place the same chance, in one pass.
static void draw_below(place *drawn, uint32_t *seen, json_t *holder, rng *generator) {
    place next = {holder};
    json_object_foreach (holder, next.key, next.value) {
        *drawn = rng_below(generator, ++*seen) == 0 ? next : *drawn;
        draw_below(drawn, seen, next.value, generator);
    }
    json_array_foreach (holder, next.index, next.value) {
        *drawn = rng_below(generator, ++*seen) == 0 ? next : *drawn;
        draw_below(drawn, seen, next.value, generator);
    }
}

static place draw_place(json_t *root, rng *generator) {
    place drawn = {0};
    draw_below(&drawn, &(uint32_t){0}, root, generator);
    return drawn;
}

static json_t *draw_from(const char *json, rng *generator) {
    json_t *all = json_loads(json, 0, NULL);
    json_t *one =
        json_incref(json_array_get(all, rng_below(generator, (uint32_t)json_array_size(all))));
    json_decref(all);
    return one;
}

// Mostly of the same kind, since the reader refuses or ignores most others.
static json_t *draw_replacement(const json_t *old, rng *generator) {
    static const char numbers[] = "[0, -1, 1, 0.5, 1000, 1e-30, 1e30, 5e-324, 1e308, -1e308,"
                                  " 9223372036854775807]";
    static const char texts[] =
        "[\"\", \"<x-planted a='\\\">&x;\", \"=1+1\", \"a,\\\"b\\\"\\r\\n\","
        " \"`|``\", \"\\u001b[2J\\u202e\", \"%s%n\", \"pass\", \"fail\","
        " \"skipped\", \"baseline\", \"unsure\"]";
    static const char others[] = "[null, true, false, 0, \"\", [], {}, [{}], [[]], [null]]";
    bool keeps_kind = rng_below(generator, 4) > 0;
    return draw_from(keeps_kind && json_is_number(old)   ? numbers
                     : keeps_kind && json_is_string(old) ? texts
                                                         : others,
                     generator);
}

// One edit seldom meets the one text that a writer forgot to escape.
static void spoil_texts(json_t *holder, rng *generator) {
    static const char marks[] = "|`<x-planted>\"',\n\x1b";
    const char *key;
    size_t index;
    json_t *value;
    json_object_foreach (holder, key, value) {
        if (strcmp(key, "gate") != 0)
            spoil_texts(value, generator);
    }
    json_array_foreach (holder, index, value)
        spoil_texts(value, generator);
    if (json_is_string(holder) && rng_below(generator, 2))
        json_string_set(holder, text_format("%s%s", json_string_value(holder), marks));
}

const char *edit_at_random(json_t *root, rng *generator) {
    enum { REMOVE, REPEAT, BORROW, SPOIL, WAYS = 10 };
    place at = draw_place(root, generator);
    if (!at.holder)
        return "nothing is left to edit";
    const char *name = at.key ? text_format("\"%s\"", at.key) : text_format("[%zu]", at.index);
    uint32_t way = rng_below(generator, WAYS);
    if (way == SPOIL) {
        spoil_texts(root, generator);
        return "half of all texts get markup";
    }
    if (way == REMOVE) {
        at.key ? json_object_del(at.holder, at.key) : json_array_remove(at.holder, at.index);
        return text_format("%s is removed", name);
    }
    if (way == REPEAT) {
        json_t *copy = json_deep_copy(at.value);
        at.key ? json_object_set_new(at.holder, "<x-planted>,\"|\n", copy)
               : json_array_append_new(at.holder, copy);
        return text_format("%s is repeated", name);
    }
    json_t *other = way == BORROW ? json_deep_copy(draw_place(root, generator).value)
                                  : draw_replacement(at.value, generator);
    char shown[80] = "";
    json_dumpb(other, shown, sizeof shown - 1, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    at.key ? json_object_set_new(at.holder, at.key, other)
           : json_array_set_new(at.holder, at.index, other);
    return text_format("%s becomes %s", name, shown);
}
