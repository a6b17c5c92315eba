#include "result/timeline.h"

#include "base/numbers.h"
#include "result/read.h"

static bool is_sound(const span *one) {
    return one->row >= 0 && one->start_ns >= 0 && one->start_ns <= one->end_ns &&
           one->end_ns < 0x1p62;
}

// The worker may have written anywhere in it.
void set_timeline(json_t *variant, const timeline *given) {
    json_t *list = json_array();
    for (size_t i = 0; i < min_size(given->count, SPANS_MAX); i++) {
        __auto_type each = &given->spans[i];
        const span one = {text_format("%.*s", SPAN_NAME_SIZE - 1, each->name), each->row,
                          each->start_ns, each->end_ns};
        if (!is_sound(&one))
            continue;
        json_t *written = json_object();
        set_integer(written, "row", one.row);
        set_text(written, "name", one.name);
        set_integer(written, "start_ns", one.start_ns);
        set_integer(written, "end_ns", one.end_ns);
        json_array_append_new(list, written);
    }
    if (json_array_size(list) > 0)
        json_object_set(variant, "timeline", list);
    json_decref(list);
}

bool span_read(span *read, const json_t *written) {
    *read = (span){get_text(written, "name"), get_number(written, "row"),
                   get_number(written, "start_ns"), get_number(written, "end_ns")};
    return is_sound(read);
}
