#include "cluster/shipment.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "cluster/program.h"
#include "cuda/module.h"
#include "fuzzing/afl.h"
#include "os/files.h"
#include "plan/suite.h"
#include "process/interrupt.h"

static const off_t COPIED_BYTES_MAX = (off_t)1 << 30;

// Files that go into one folder, which is named by the hash of them all.
typedef struct {
    text_list names, sources;
} parcel;

// Gives whether the name is new.
static bool parcel_add(parcel *all, const char *name, const char *source) {
    bool is_new = text_list_add_new(&all->names, name);
    if (is_new)
        text_list_add(&all->sources, source);
    return is_new;
}

static const char *name_of(const char *path) {
    return arena_own(g_path_get_basename(path), g_free);
}

static const char *folder_of(const char *path) {
    return arena_own(g_path_get_dirname(path), g_free);
}

static const char *absolute(const char *path) {
    return *path == '/'
               ? path
               : text_format("%s/%s", (char *)arena_own(g_get_current_dir(), g_free), path);
}

// Gives an errno, or 0.
static int copy_bytes(const char *to, const char *from) {
    enum { STEP_BYTES = 1 << 24 };
    int source = open(from, O_RDONLY | O_CLOEXEC), copy = -1;
    ssize_t sent = -1;
    struct stat facts;
    if (source >= 0 && fstat(source, &facts) == 0 && g_mkdir_with_parents(folder_of(to), 0777) == 0)
        copy = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, facts.st_mode & 0555);
    while (copy >= 0 && (sent = sendfile(copy, source, NULL, STEP_BYTES)) > 0 && !interrupted()) {
    }
    int error = sent > 0 ? EINTR : sent < 0 ? errno : 0;
    if (copy >= 0 && close(copy) != 0 && !error)
        error = errno;
    if (source >= 0)
        close(source);
    return error;
}

// Each copy is held to the hash that its source had when it was first read, which the plan has too.
static status parcel_send(const char **sent, const char *folder, const parcel *all, reason *why) {
    const binary **files = arena_alloc(all->names.count, sizeof(const binary *)), *copy;
    text_list listing = {0};
    for (size_t i = 0; i < all->names.count; i++) {
        if (binary_open(&files[i], all->sources.items[i], why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        text_list_add(&listing, text_format("%s %s", files[i]->sha256, all->names.items[i]));
    }
    *sent =
        text_format("files/%.16s", all->names.count == 1 ? files[0]->sha256
                                                         : text_sha256(text_join(&listing, "\n")));
    for (size_t i = 0; i < all->names.count; i++) {
        const char *path = text_format("%s/%s/%s", folder, *sent, all->names.items[i]);
        int error = copy_bytes(path, files[i]->path);
        if (error && error != EEXIST)
            return FAIL(why, STATUS_BAD_INPUT, "cannot copy %s into %s: %s", name_of(path), folder,
                        strerror(error));
        if (binary_open(&copy, path, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        if (!binary_equal(copy, files[i]))
            return FAIL(why, STATUS_BAD_INPUT, "%s changed while it was being copied",
                        files[i]->path);
    }
    return STATUS_OK;
}

// Where the loader finds the libraries that the file needs. A script needs none.
static text_list libraries_of(const char *path) {
    text_list words = WORDS("ldd", path), lines = {0}, found = {0};
    program_ask(&lines, &words, &(reason){""});
    for (size_t i = 0; i < lines.count; i++) {
        const char *start = strstr(lines.items[i], " => /"),
                   *end = g_strrstr(lines.items[i], " (0x");
        if (start && end > start)
            text_list_add(&found, text_format("%.*s", (int)(end - start) - 4, start + 4));
    }
    return found;
}

// The C library and the GPU's driver stay the node's own, to match its loader and its kernel.
static void add_libraries(parcel *bundle, const char *program) {
    text_list paths = libraries_of(program);
    for (size_t i = 0; i < paths.count; i++)
        if (!g_regex_match_simple("^(lib(c|cuda|m|dl|pthread|rt|util)\\.so|ld-)",
                                  name_of(paths.items[i]), 0, 0))
            parcel_add(bundle, text_format("lib/%s", name_of(paths.items[i])), paths.items[i]);
}

static parcel bundle_begin(void) {
    parcel bundle = {0};
    parcel_add(&bundle, "assay", "/proc/self/exe");
    add_libraries(&bundle, executable_path());
    return bundle;
}

static status bundle_send(json_t *described, const char *folder, const parcel *bundle,
                          reason *why) {
    const char *sent;
    if (parcel_send(&sent, folder, bundle, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    set_text(described, "program", text_format("%s/assay", sent));
    return STATUS_OK;
}

static bool is_shipped(const json_t *described, const char *given) {
    FOR_EACH (file, described, "files") {
        if (strcmp(path_from_json(json_object_get(file, "given")), given) == 0)
            return true;
    }
    return false;
}

static void note_file(json_t *described, const char *given, const char *used, const char *stamp) {
    json_array_append_new(json_member(described, "files", json_array),
                          json_pack("{so so ss*}", "given", path_to_json(given), "used",
                                    path_to_json(used), "stamp", stamp));
}

// Those that it finds through $ORIGIN come too, and then all keep their whole paths.
static status ship_library(json_t *described, const char *folder, const char *given, reason *why) {
    if (is_shipped(described, given))
        return STATUS_OK;
    const char *path =
                   text_format("%s/%s", (char *)arena_own(realpath(folder_of(given), NULL), free),
                               name_of(given)),
               *origin = text_format("%s/", folder_of(path));
    text_list needed = libraries_of(path);
    parcel own = {0};
    parcel_add(&own, path + 1, given);
    for (size_t i = 0; i < needed.count; i++)
        if (g_str_has_prefix(needed.items[i], origin))
            parcel_add(
                &own, (char *)arena_own(g_canonicalize_filename(needed.items[i], NULL), g_free) + 1,
                needed.items[i]);
    if (own.names.count == 1)
        own.names = WORDS(name_of(given));
    const char *sent;
    if (parcel_send(&sent, folder, &own, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    note_file(described, given, text_format("%s/%s", sent, own.names.items[0]), NULL);
    return STATUS_OK;
}

// A case may look beside its input for another, as for a circuit's witness.
static void link_neighbours(const char *copy, const char *given) {
    enum { NEIGHBOURS_MAX = 1000 };
    text_list others = matching_paths(folder_of(absolute(given)), "*.*");
    for (size_t i = 0; i < MIN(others.count, NEIGHBOURS_MAX); i++)
        if (g_file_test(others.items[i], G_FILE_TEST_IS_REGULAR))
            (void)!symlink(others.items[i],
                           text_format("%s/%s", folder_of(copy), name_of(others.items[i])));
}

static status ship_input(json_t *described, const char *folder, const char *given, reason *why) {
    struct stat facts;
    if (is_shipped(described, given))
        return STATUS_OK;
    if (stat(given, &facts) == 0 && (S_ISDIR(facts.st_mode) || facts.st_size > COPIED_BYTES_MAX)) {
        note_file(described, given, absolute(given),
                  S_ISDIR(facts.st_mode) ? NULL : file_stamp(given));
        return STATUS_OK;
    }
    // Equal files may have different neighbours.
    const char *name = text_format("%.8s/%s", text_sha256(given), name_of(given)), *sent;
    if (parcel_send(&sent, folder, &(parcel){WORDS(name), WORDS(given)}, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    note_file(described, given, text_format("%s/%s", sent, name), NULL);
    link_neighbours(text_format("%s/%s/%s", folder, sent, name), given);
    return STATUS_OK;
}

static bool is_named_by_path(const variant_plan *one, const binary *file) {
    bool named = strcmp(text_split(one->name, ':').items[0], file->path) == 0;
    for (size_t i = 0; i < one->switches.count; i++)
        named |= strcmp(one->switches.items[i].value, file->path) == 0;
    return named;
}

// What a variant finds by its name goes beside assay, where it looks first.
static void sort_files(parcel *bundle, text_list *libraries, const variant_plan *one) {
    const binary *files[] = {one->preload, one->module, one->build};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (!files[i])
            continue;
        const char *module =
            one->declared && files[i] == one->module ? one->declared->module : NULL;
        const char *declared = module ? module : one->declared ? one->declared->preload : NULL;
        if (is_named_by_path(one, files[i]) || (declared && *declared == '/'))
            text_list_add_new(libraries, files[i]->path);
        else if (parcel_add(bundle, module ? module : name_of(files[i]->path), files[i]->path) &&
                 module)
            add_libraries(bundle, files[i]->path);
    }
}

static void add_if_there(parcel *bundle, const char *name) {
    if (access(beside_executable(name), R_OK) == 0)
        parcel_add(bundle, name, beside_executable(name));
}

status ship_plan(json_t *described, const char *folder, const plan *whole, reason *why) {
    parcel bundle = bundle_begin();
    parcel_add(&bundle, WORKER_PROGRAM, catalog_worker_handle());
    const char *pfm = whole->options.counters ? find_library("lib/libpfm.so.4|libpfm.so.4") : NULL;
    if (pfm)
        parcel_add(&bundle, "lib/libpfm.so.4", pfm);
    text_list libraries = {0};
    text_list_extend(&libraries, catalog_libraries());
    for (const case_plan *one = whole->cases; one < whole->cases + whole->case_count; one++) {
        for (const variant_plan *own = one->variants; own < one->variants + one->variant_count;
             own++) {
            sort_files(&bundle, &libraries, own);
            // The prover's cases load it for a user's library that runs on a GPU.
            if (own->module && variant_file(own))
                add_if_there(&bundle, CUDA_MODULE_FILE);
        }
        text_list scripts = one->declared->is_suite
                                ? matching_paths(beside_executable(SUITE_FOLDER), "*")
                                : (text_list){0};
        for (size_t i = 0; i < scripts.count; i++)
            add_if_there(&bundle, text_format(SUITE_FOLDER "/%s", name_of(scripts.items[i])));
        text_list inputs = plan_input_files(one);
        for (size_t i = 0; i < inputs.count; i++)
            if (ship_input(described, folder, inputs.items[i], why) != STATUS_OK)
                return STATUS_BAD_INPUT;
    }
    for (size_t i = 0; i < libraries.count; i++) {
        if (catalog_is_program(libraries.items[i]))
            add_if_there(&bundle, WORKER_LIBRARY);
        if (ship_library(described, folder, libraries.items[i], why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    return bundle_send(described, folder, &bundle, why);
}

status ship_fuzzer(json_t *described, const char *folder, const fuzz_target *target,
                   const fuzz_request *given, reason *why) {
    bool only_gpu = g_strcmp0(given->device, "cuda") == 0;
    parcel bundle = bundle_begin();
    if (!only_gpu && fuzz_check_fresh(target, target->replayer, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (!only_gpu && !target->is->without_afl) {
        if (afl_check_ready(target, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        parcel_add(&bundle, AFL_PROGRAM, afl_program());
        add_libraries(&bundle, afl_program());
    }
    text_list programs =
                  matching_paths(folder_of(target->programs), text_format("%s.*", target->name)),
              corpus = matching_paths(target->corpus, "*");
    for (size_t i = 0; i < programs.count; i++) {
        parcel_add(&bundle, text_format("fuzz/%s", name_of(programs.items[i])), programs.items[i]);
        add_libraries(&bundle, programs.items[i]);
    }
    for (size_t i = 0; i < corpus.count; i++)
        parcel_add(&bundle, text_format("corpus/%s/%s", target->name, name_of(corpus.items[i])),
                   corpus.items[i]);
    if (target->is->own_allocator)
        add_if_there(&bundle, target->is->own_allocator);
    if (target->is->gpu_capable && given->device)
        add_if_there(&bundle, CUDA_MODULE_FILE);
    if (given->library &&
        ship_library(described, folder, text_split(given->library, ':').items[0], why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    return bundle_send(described, folder, &bundle, why);
}

status shipment_unpack(const cluster_run *run, reason *why) {
    FOR_EACH (file, run->described, "files") {
        const char *used = path_from_json(json_object_get(file, "used"));
        if (*get_text(file, "stamp") && !has_text(file, "stamp", file_stamp(used)))
            return FAIL(why, STATUS_BAD_INPUT, "%s was not copied, and %s", used,
                        *file_stamp(used) ? "it has changed since the run began"
                                          : "this node cannot see it");
        path_substitute(path_from_json(json_object_get(file, "given")),
                        *used == '/' ? used : folder_path(run, used));
    }
    return STATUS_OK;
}
