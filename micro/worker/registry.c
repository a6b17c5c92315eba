#include "worker/registry.h"

#include <dlfcn.h>
#include <string.h>

#include "base/system/user_library.h"

enum { CASES_MAX = 1024 };

// Static, since registration runs before main, perhaps over a malloc that is being tested.
static registered_case cases[CASES_MAX];
static size_t case_count;
static const char *loading;
static reason refusal;

void assay_register(const assay_case *declared, int abi) {
    if (abi != ASSAY_ABI) {
        reason_set(&refusal,
                   "it was built for version %d of assay.h, and this is version %d; rebuild it",
                   abi, ASSAY_ABI);
    } else if (!declared->name) {
        reason_set(&refusal, "one of its cases has no name");
    } else if (registry_find(declared->name)) {
        reason_set(&refusal, "there already is a case named %s", declared->name);
    } else if (case_count == CASES_MAX) {
        reason_set(&refusal, "there may be at most %d cases", CASES_MAX);
    } else {
        size_t at = case_count++;
        for (; at > 0 && strcmp(cases[at - 1].declared->name, declared->name) > 0; at--)
            cases[at] = cases[at - 1];
        cases[at] = (registered_case){declared, loading};
    }
}

const registered_case *registry_cases(size_t *count) {
    *count = case_count;
    return cases;
}

const assay_case *registry_find(const char *name) {
    for (size_t i = 0; i < case_count; i++)
        if (strcmp(cases[i].declared->name, name) == 0)
            return cases[i].declared;
    return NULL;
}

const char *registry_refusal(void) {
    return refusal.text[0] ? refusal.text : NULL;
}

static status report_refusal(const char *path, reason *why) {
    return refusal.text[0] ? FAIL(why, STATUS_BAD_INPUT, "cannot load %s: %s", path, refusal.text)
                           : STATUS_OK;
}

status registry_load_to_run(const char *path, reason *why) {
    void *library;
    return user_library_open(&library, path, RTLD_NOW, why) == STATUS_OK ? report_refusal(path, why)
                                                                         : STATUS_BAD_INPUT;
}

status registry_load(const char *path, reason *why) {
    size_t before = case_count;
    loading = path;
    if (!dlopen(path, RTLD_NOW | RTLD_LOCAL))
        return FAIL(why, STATUS_BAD_INPUT, "cannot load %s", dlerror());
    if (report_refusal(path, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (case_count == before)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%1$s adds no case; see ASSAY_REGISTER in assay.h, or for a variant of one of "
                    "assay's cases write --variants %1$s",
                    path);
    return STATUS_OK;
}
