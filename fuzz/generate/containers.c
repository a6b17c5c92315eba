#include "generate/containers.h"

#include "library/library.h"

static const lc_table *theirs;

void use_given_container(void) {
    reason why;
    if (given_library())
        require_to_start(library_container(&theirs, given_library(), &why), &why);
}

const lc_table *choose_container(choices *input) {
    static const struct {
        const char *name;
        const lc_table *table;
    } containers[] = {
        {"vec", &vec_by_value},         {"vec:moves=place", &vec_in_place},
        {"inline1", &inline1_by_value}, {"inline1:moves=place", &inline1_in_place},
        {"inline2", &inline2_by_value}, {"inline2:moves=place", &inline2_in_place},
        {"inline4", &inline4_by_value}, {"inline4:moves=place", &inline4_in_place},
        {"pooled", &pooled_table},      {"arena", &arena_table},
        {"compiled", &compiled_table},
    };
    size_t which = choose_entry(input, LIST_CONTAINERS, COUNT_OF(containers));
    trace("the container is %s", theirs ? given_library() : containers[which].name);
    return theirs ? theirs : containers[which].table;
}
