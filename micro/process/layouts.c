#include "process/layouts.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/rng.h"
#include "elf/file.h"
#include "os/files.h"
#include "os/places.h"
#include "process/process.h"

// Gaps of up to a page move a function over all the address bits that the loader leaves fixed. With
// many functions they are smaller, or the code would outgrow the caches, but they add up.
enum { GAP_MAX = 4096, GAP_MIN = 64, GAPS_MAX = 1 << 16 };

// Not in the arena, part of which may be released.
typedef struct object {
    const binary *file;
    char *folder, *library;
    GStrv sections;
    uint64_t seed;
    struct object *earlier;
} object;

static object *latest;

static object *object_of(const binary *file) {
    object *one = latest;
    while (one && one->file != file)
        one = one->earlier;
    return one;
}

bool layout_varies(const binary *file) {
    return object_of(file) != NULL;
}

const char *layout_path(const binary *file) {
    return layout_varies(file) ? object_of(file)->library : file->path;
}

const char *layout_source(const char *loaded) {
    for (const object *one = latest; one; one = one->earlier)
        if (g_strcmp0(one->library, loaded) == 0)
            return one->file->path;
    return loaded;
}

static char *linker_script(const object *one) {
    GString *script = g_string_new("SECTIONS { .text.moved : {\n");
    rng generator = rng_stream(one->seed, 0);
    uint32_t limit = CLAMP(GAPS_MAX / g_strv_length(one->sections), GAP_MIN, GAP_MAX);
    for (size_t i = 0; one->sections[i]; i++)
        g_string_append_printf(script, ". += %u; *(\"%s\")\n",
                               one->seed ? rng_below(&generator, i ? limit : GAP_MAX) : 0,
                               one->sections[i]);
    g_string_append(script, "} } INSERT AFTER .text;\n");
    return arena_own(g_string_free(script, false), g_free);
}

// The linker removes the last library before it writes, so nobody sees a mixture.
static status link_object(const object *one, reason *why) {
    const char *script = text_format("%s/script", one->folder);
    const char *log = text_format("%s/log", one->folder);
    g_autoptr(GError) error = NULL;
    unlink(script); // or GLib would wait for the disk
    if (!g_file_set_contents(script, linker_script(one), -1, &error))
        return FAIL(why, STATUS_BAD_INPUT, "%s", error->message);
    const char *words[] = {"sh",
                           "-c",
                           "exec ${CC:-cc} -shared -o \"$1\" -T \"$2\" \"$3\" $LDLIBS -lm",
                           "sh",
                           one->library,
                           script,
                           arena_own(g_canonicalize_filename(one->file->path, NULL), g_free)};
    process_spec spec = {"/bin/sh", .environment = text_split("LD_PRELOAD", ' ')};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        text_list_add(&spec.arguments, words[i]);
    int output = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    spec.descriptors[STDOUT_FILENO] = spec.descriptors[STDERR_FILENO] = output;
    pid_t child = process_start(&spec);
    close(output);
    if (child > 0 && process_wait(child, NULL) == 0)
        return STATUS_OK;
    g_autofree char *said = NULL;
    g_file_get_contents(log, &said, NULL, NULL);
    return FAIL(why, STATUS_BAD_INPUT, "cannot link %s: %s", one->file->path,
                said && *said ? g_strchomp(said) : "the linker did not run");
}

void layouts_close(void) {
    for (const object *one = latest; one; one = one->earlier)
        remove_folder(one->folder);
}

status layout_open(const binary **file, const char *path, reason *why) {
    text_list sections;
    const char *folder;
    if (binary_open(file, path, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (layout_varies(*file) || !elf_is_object((*file)->path))
        return STATUS_OK;
    if (!elf_function_sections(&sections, (*file)->path))
        return FAIL(why, STATUS_BAD_INPUT,
                    "the functions of %s cannot be moved apart; compile it with "
                    "-ffunction-sections and without -flto, or link it with -shared yourself",
                    path);
    if (scratch_folder(&folder, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    g_autofree char *name = g_path_get_basename((*file)->path);
    object made = {*file, g_strdup(folder), g_strdup_printf("%s/%s.so", folder, name),
                   g_new0(char *, sections.count + 1), .earlier = latest};
    for (size_t i = 0; i < sections.count; i++)
        made.sections[i] = g_strdup(sections.items[i]);
    latest = g_memdup2(&made, sizeof made);
    return link_object(latest, why);
}

status layout_renew(const binary *file, uint64_t seed, reason *why) {
    object *one = object_of(file);
    if (!one || one->seed == seed)
        return STATUS_OK;
    one->seed = seed;
    size_t mark = arena_mark();
    status outcome = link_object(one, why);
    arena_release(mark);
    return outcome;
}
