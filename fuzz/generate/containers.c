#include "generate/containers.h"

#include "circuit/containers.h"
#include "library/library.h"

static const lc_table *theirs;

void use_given_container(void) {
    reason why;
    if (given_library())
        require_to_start(library_container(&theirs, given_library(), &why), &why);
}

#define BOTH_ENTRIES(own, about) {#own, &own##_by_value}, {#own ":moves=place", &own##_in_place},
#define ONE_ENTRY(own, about) {#own, &own##_table},

const lc_table *choose_container(choices *input) {
    static const struct {
        const char *name;
        const lc_table *table;
    } containers[] = {FOR_EACH_CONTAINER(BOTH_ENTRIES, ONE_ENTRY, ONE_ENTRY)};
    size_t which = choose_entry(input, LIST_CONTAINERS, COUNT_OF(containers));
    trace("the container is %s", theirs ? given_library() : containers[which].name);
    return theirs ? theirs : containers[which].table;
}
