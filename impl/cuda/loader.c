#include "cuda/module.h"

#include <dlfcn.h>
#include <unistd.h>

status cuda_module_load(const cuda_module **module, const char *path, const char *sources,
                        reason *why) {
    if (access(path, F_OK) != 0)
        return FAIL(why, STATUS_UNAVAILABLE,
                    "the CUDA module is not built (`ninja cuda` builds it, and needs nvcc)");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return FAIL(why, STATUS_FAULT, "the CUDA module does not load: %s", dlerror());
    const cuda_module *(*entry)(void);
    *(void **)&entry = dlsym(library, "assay_cuda_module");
    if (!entry)
        return FAIL(why, STATUS_FAULT, "%s is not assay's CUDA module", path);
    *module = entry();
    if (strcmp((*module)->sources, sources) != 0)
        return FAIL(why, STATUS_FAULT,
                    "the CUDA module is stale: it was built from other sources (%.12s) than assay "
                    "(%.12s); run `ninja all cuda`",
                    (*module)->sources, sources);
    return STATUS_OK;
}
