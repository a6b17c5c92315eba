#include "harness/pfm.h"

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>

#define FOR_EACH_FUNCTION(X)                                                                       \
    X(initialize)                                                                                  \
    X(get_os_event_encoding)                                                                       \
    X(get_pmu_info) X(get_event_next) X(get_event_info) X(get_event_attr_info)

#define DECLARE(name) __typeof__(pfm_##name) *(name);
static struct { FOR_EACH_FUNCTION(DECLARE) } pfm;

status pfm_load(reason *why) {
    void *library = dlopen("libpfm.so.4", RTLD_NOW);
    bool whole = library != NULL;
#define LOOK_UP(name) whole = whole && (pfm.name = dlsym(library, "pfm_" #name));
    FOR_EACH_FUNCTION(LOOK_UP)
    if (!whole || pfm.initialize() != PFM_SUCCESS)
        return FAIL(why, STATUS_UNAVAILABLE,
                    "libpfm4, which knows the counters' native names, is not installed");
    return STATUS_OK;
}

bool pfm_event(event *found, const char *name) {
    struct perf_event_attr attributes = {0};
    pfm_perf_encode_arg_t encoding = {.attr = &attributes, .size = sizeof encoding};
    if (pfm.get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &encoding) != PFM_SUCCESS)
        return false;
    // These two happen only in the kernel, so without it they would read zero.
    bool scheduling = attributes.type == PERF_TYPE_SOFTWARE &&
                      (attributes.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                       attributes.config == PERF_COUNT_SW_CPU_MIGRATIONS);
    *found = (event){.name = name,
                     .type = attributes.type,
                     .configs = {attributes.config, attributes.config1, attributes.config2},
                     .in_kernel = scheduling || !attributes.exclude_kernel,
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
        if (pfm.get_pmu_info(pmu, &about) != PFM_SUCCESS || !about.is_present)
            continue;
        for (int index = about.first_event; index != -1; index = pfm.get_event_next(index))
            add_names(&names, index);
    }
    return names;
}
