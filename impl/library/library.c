#include "library/library.h"

#include <dlfcn.h>

#include "base/system/user_library.h"

static const struct {
    const char *symbol, *title;
} kinds[EXPORT_KINDS] = {
    [EXPORT_CONTAINER] = {CONTAINER_SYMBOL, "container"},
    [EXPORT_MSM] = {MSM_SYMBOL, "MSM"},
    [EXPORT_NTT] = {NTT_SYMBOL, "NTT"},
};

status library_find(const void **table, const char *path, export_kind kind, reason *why) {
    // Lazily, since a library's own cases call functions that a fuzz target lacks.
    void *library;
    if (user_library_open(&library, path, RTLD_LAZY, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    const assay_export *found = dlsym(library, kinds[kind].symbol);
    for (export_kind other = 0; other < EXPORT_KINDS && !found; other++)
        if (dlsym(library, kinds[other].symbol))
            return FAIL(why, STATUS_UNAVAILABLE, "it exports its %s, and no %s", kinds[other].title,
                        kinds[kind].title);
    if (!found)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s exports no container, MSM or NTT; the second part of assay.h shows how",
                    path);
    if (found->abi != ASSAY_ABI)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s was built for version %d of assay.h, and this is version %d; rebuild it",
                    path, found->abi, ASSAY_ABI);
    *table = found->table;
    return STATUS_OK;
}
