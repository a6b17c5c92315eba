#include "base/system/user_library.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <string.h>

#include "base/system/imports.h"
#include "base/system/preload.h"

static char **program_arguments;

__attribute__((constructor)) static void remember_arguments(int count, char **arguments) {
    (void)count;
    program_arguments = arguments;
}

typedef struct {
    void *library;
    const struct link_map *first; // it and the objects after it came with the library
} loaded;

static const struct link_map *object_at(const void *address) {
    Dl_info ignored;
    struct link_map *object = NULL;
    return address && dladdr1(address, &ignored, (void **)&object, RTLD_DL_LINKMAP) ? object : NULL;
}

// The definition that came with the library, if one of the process's hides it.
static void *hidden_definition(loaded user, const char *name) {
    void *ours = dlsym(RTLD_DEFAULT, name), *theirs = ours ? dlsym(user.library, name) : NULL;
    const struct link_map *home = theirs != ours ? object_at(theirs) : NULL, *object = user.first;
    while (home && object && object != home)
        object = object->l_next;
    return home && object ? theirs : NULL;
}

// Blocks pass between libraries, so these must stay the process's. _Zn and _Zd begin C++'s
// operators new and delete.
static bool allocates(const char *name) {
    static const char *const names[] = {"malloc",
                                        "calloc",
                                        "realloc",
                                        "reallocarray",
                                        "free",
                                        "memalign",
                                        "valloc",
                                        "pvalloc",
                                        "posix_memalign",
                                        "aligned_alloc",
                                        "malloc_usable_size"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return strncmp(name, "_Zn", 3) == 0 || strncmp(name, "_Zd", 3) == 0;
}

static void *own_definition(const void *user, const char *name, bool is_own) {
    (void)is_own;
    return allocates(name) ? NULL : hidden_definition(*(const loaded *)user, name);
}

static status rebind_object(loaded user, const struct link_map *object, reason *why) {
    if (!imports_rebind(object, own_definition, &user))
        return FAIL(why, STATUS_BAD_INPUT, "cannot bind %s to its own symbols: %s", object->l_name,
                    strerror(errno));
    return STATUS_OK;
}

status user_program_rebind(void *library, reason *why) {
    struct link_map *ours = NULL;
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &ours) != 0)
        return FAIL(why, STATUS_BAD_INPUT, "the program has not loaded assay's library");
    const struct link_map *program = ours;
    while (program->l_prev)
        program = program->l_prev;
    status outcome = rebind_object((loaded){library, ours}, program, why);
    dlerror();
    return outcome;
}

status user_library_open(void **library, const char *path, int binding, reason *why) {
    const struct link_map *libc = object_at(gnu_get_libc_version()), *last = libc;
    while (last && last->l_next)
        last = last->l_next;
    *library = dlopen(path, binding | RTLD_LOCAL);
    if (!*library)
        return FAIL(why, STATUS_BAD_INPUT, "cannot load %s", dlerror());
    loaded user = {*library, last ? last->l_next : NULL};
    const struct link_map *allocator = object_at(hidden_definition(user, "malloc"));
    if (allocator && object_at(dlsym(RTLD_DEFAULT, "malloc")) == libc) {
        preload_by_restart(allocator->l_name, program_arguments);
        return FAIL(why, STATUS_BAD_INPUT, "cannot load %s: the malloc of %s cannot be preloaded",
                    path, allocator->l_name);
    }
    for (const struct link_map *object = user.first; object; object = object->l_next)
        if (rebind_object(user, object, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    // The lookups that found nothing left a message.
    dlerror();
    return STATUS_OK;
}
