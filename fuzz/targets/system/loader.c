// A user's library is loaded, and a restart with it preloaded is asked for but not carried out.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/system/imports.h"
#include "base/system/preload.h"
#include "base/system/user_library.h"
#include "curves/curves.h"
#include "inject/own_library.h"
#include "library/library.h"
#include "targets/system/scenes.h"

static const char *own_path(void) {
    static char path[PATH_MAX + sizeof OWN_LIBRARY_FILE];
    if (!path[0]) {
        CHECK(readlink("/proc/self/exe", path, PATH_MAX) > 0);
        stpcpy(strrchr(path, '/') + 1, OWN_LIBRARY_FILE);
    }
    return path;
}

static int parent_one(void) {
    return -1;
}

static int parent_two(void) {
    return -2;
}

static void try_version(own_exports *own, int version) {
    const lc_table *table;
    synthesis_report report;
    reason why;
    own->container.version = version;
    *own->container.host = (gadgets_host){0};
    const status outcome = library_container(&table, own_path(), &why);
    if (version < 1 || version > GADGETS_VERSION) {
        expect_refused(outcome, STATUS_BAD_INPUT, "rebuild it", &why);
        return;
    }
    expect(outcome, &why);
    CHECK(own->container.host->grow_rows == builder_grow_rows);
    for (circuit_kind kind = CIRCUIT_ROWS; kind <= CIRCUIT_NETLIST; kind++) {
        const status made =
            table->synthesize(NULL, &report, &(circuit){kind, &bn254_cpu.scalars, .inputs = 1},
                              &(builder_options){&system_allocator}, &why);
        CHECK(made == (kind == CIRCUIT_NETLIST && version == 1 ? STATUS_UNAVAILABLE : STATUS_OK));
        if (made == STATUS_OK)
            synthesis_free(&report.made, &system_allocator);
    }
}

void load_library(rng *generator) {
    void *library;
    reason why;
    expect(user_library_open(&library, own_path(), RTLD_NOW, &why), &why);
    own_exports *own = dlsym(library, "own_library");
    void *block = own->call_valloc(1);
    CHECK(own->call_ttyslot() == OWN_TTYSLOT && block && "it keeps all but its allocator");
    free(block);

    const bool is_first = one_in(generator, 2);
    const redirection list[] = {{"ttyslot", (void *)parent_one},
                                {"getppid", is_first ? (void *)parent_one : (void *)parent_two},
                                {"getppid", (void *)abort}};
    imports_redirect(list, COUNT_OF(list));
    CHECK(own->call_getppid() == (is_first ? -1 : -2) && getppid() >= 0);
    CHECK(own->call_ttyslot() == OWN_TTYSLOT);

    try_version(own, (int)rng_below(generator, GADGETS_VERSION + 2));
    expect_refused(user_program_rebind(NULL, &why), STATUS_BAD_INPUT, "has not loaded", &why);
}

static struct {
    size_t count;
    char **arguments;
} restarts;

int __wrap_execv(const char *path, char **arguments) { // NOLINT(*-reserved-*): the linker's name
    CHECK(access(path, X_OK) == 0);
    restarts.count++;
    restarts.arguments = arguments;
    return -1;
}

static void try_restart(const char *name) {
    char *arguments[] = {NULL};
    const scratch_name path = scratch_path(name);
    unlink(path.text);
    CHECK(symlink(own_path(), path.text) == 0);
    // A fixed name for a plain one, since setenv keeps every value that it was given.
    const char *given = strchr(name, ' ') ? path.text : own_path();
    restarts.count = 0;
    preload_by_restart(given, arguments);
    preload_by_restart(given, arguments);
    const char *preloaded = getenv("LD_PRELOAD");
    CHECK(restarts.count == 1 && restarts.arguments == arguments);
    CHECK(preloaded && !strchr(preloaded, ' ') && access(preloaded, R_OK) == 0);
    if (strcmp(preloaded, given) != 0)
        close((int)strtol(strrchr(preloaded, '/') + 1, NULL, 10));
    unsetenv("LD_PRELOAD");
    unsetenv("ASSAY_PRELOADED");
}

void preload_library(rng *generator) {
    const scratch_name absent = scratch_path("absent");
    void *library;
    reason why;
    expect(user_library_open(&library, own_path(), RTLD_NOW, &why), &why);
    const own_exports *own = dlsym(library, "own_library");
    CHECK(preload_contains(own_path(), own) && !preload_contains(own_path(), &why));
    CHECK(!preload_contains(absent.text, own) && !preload_contains("/dev/null", own));
    CHECK(strstr(preload_provider("getppid"), "libc.so") && !*preload_provider("no such symbol"));
    CHECK(preload_provides(preload_provider("getppid"), "ttyslot"));
    expect_refused(preload_verify(own_path(), &why), STATUS_FAULT, "does not replace malloc", &why);
    expect_refused(preload_verify("/dev/null", &why), STATUS_FAULT, "cannot be preloaded", &why);
    try_restart(one_in(generator, 2) ? "plain" : "with space");
    expect(user_program_rebind(library, &why), &why);
    CHECK(ttyslot() == OWN_TTYSLOT);
}
