#include "probe/pfm.h"

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>
#include <string.h>

#define FOR_EACH_FUNCTION(X)                                                                       \
    X(initialize)                                                                                  \
    X(get_os_event_encoding)                                                                       \
    X(get_pmu_info) X(get_event_next) X(get_event_info) X(get_event_attr_info)

#define DECLARE(name) __typeof__(pfm_##name) *(name);
static struct { FOR_EACH_FUNCTION(DECLARE) } pfm;
static const char *own_table;

// The tables of absent PMUs are open only to a process that starts libpfm4 with this variable.
static bool initialize(void) {
    static const char variable[] = "LIBPFM_ENCODE_INACTIVE";
    bool borrowed = own_table && !getenv(variable) && setenv(variable, "1", 0) == 0;
    bool started = pfm.initialize() == PFM_SUCCESS;
    if (borrowed)
        unsetenv(variable);
    return started;
}

status pfm_load(const char *table, reason *why) {
    own_table = table;
    void *library = dlopen("libpfm.so.4", RTLD_NOW);
    bool whole = library != NULL;
#define LOOK_UP(name) whole = whole && (pfm.name = dlsym(library, "pfm_" #name));
    FOR_EACH_FUNCTION(LOOK_UP)
    if (!whole || !initialize())
        return FAIL(why, STATUS_UNAVAILABLE,
                    "libpfm4, which knows the counters' native names, is not installed");
    return STATUS_OK;
}

static bool is_here(pfm_pmu_info_t *about, pfm_pmu_t pmu) {
    return pfm.get_pmu_info(pmu, about) == PFM_SUCCESS &&
           (about->is_present || (own_table && strcmp(about->name, own_table) == 0));
}

static bool encode(struct perf_event_attr *attributes, const char *name) {
    *attributes = (struct perf_event_attr){0};
    pfm_perf_encode_arg_t encoding = {.attr = attributes, .size = sizeof encoding};
    pfm_event_info_t about = {.size = sizeof about};
    if (pfm.get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &encoding) != PFM_SUCCESS)
        return false;
    // Opening one table opened them all, and another processor's code would count something else.
    return !own_table || (pfm.get_event_info(encoding.idx, PFM_OS_NONE, &about) == PFM_SUCCESS &&
                          is_here(&(pfm_pmu_info_t){.size = sizeof(pfm_pmu_info_t)}, about.pmu));
}

bool pfm_event(event *found, const char *name) {
    struct perf_event_attr attributes;
    if (!(own_table && encode(&attributes, text_format("%s::%s", own_table, name))) &&
        !encode(&attributes, name))
        return false;
    *found = (event){.name = name,
                     .type = attributes.type,
                     .configs = {attributes.config, attributes.config1, attributes.config2},
                     .in_kernel = !attributes.exclude_kernel,
                     .not_in_user = attributes.exclude_user};
    return true;
}

static void add_names(text_list *names, int index) {
    pfm_event_info_t about = {.size = sizeof about};
    if (pfm.get_event_info(index, PFM_OS_NONE, &about) != PFM_SUCCESS)
        return;
    size_t before = names->count;
    for (int i = 0; i < about.nattrs; i++) {
        pfm_event_attr_info_t part = {.size = sizeof part};
        if (pfm.get_event_attr_info(index, i, PFM_OS_NONE, &part) == PFM_SUCCESS &&
            part.type == PFM_ATTR_UMASK)
            text_list_add(names, text_format("%s:%s", about.name, part.name));
    }
    if (names->count == before)
        text_list_add(names, about.name);
}

text_list pfm_event_names(void) {
    text_list names = {0};
    for (pfm_pmu_t pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++) {
        pfm_pmu_info_t about = {.size = sizeof about};
        if (!is_here(&about, pmu))
            continue;
        for (int index = about.first_event; index != -1; index = pfm.get_event_next(index))
            add_names(&names, index);
    }
    return names;
}
