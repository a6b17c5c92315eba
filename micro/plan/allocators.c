#include "plan/allocators.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "elf/file.h"
#include "process/layouts.h"
#include "process/shell.h"

// The loader splits its list at spaces and colons, so such a path goes by a descriptor of ours.
const char *path_for_loader(const char *path) {
    const char *absolute = arena_own(g_canonicalize_filename(path, NULL), g_free);
    return strpbrk(absolute, " :$")
               ? text_format("/proc/%d/fd/%d", getpid(), open(path, O_RDONLY | O_CLOEXEC))
               : absolute;
}

status allocator_check(const variant_plan *one, reason *why) {
    return one->preload && !elf_exports(one->preload->path, "malloc")
               ? FAIL(why, STATUS_BAD_INPUT, "%s does not export malloc%s", one->preload->path,
                      layout_varies(one->preload) ? "; link it with -shared" : "")
               : STATUS_OK;
}

static status read_allocator(variant_plan *read, const case_info *preloading, const char *written,
                             reason *why) {
    const char *name = text_split(written, ':').items[0];
    text_list valid = variant_names(preloading);
    if (variant_fits(preloading, written) == FITS_NOT)
        return strstr(name, ".so")
                   ? FAIL(why, STATUS_BAD_INPUT, "a library's path needs a slash: write ./%s", name)
                   : FAIL(why, STATUS_BAD_INPUT, "there is no allocator '%s'; %s", name,
                          text_suggest(name, &valid));
    if (variant_read(read, preloading, written, why) != STATUS_OK ||
        allocator_check(read, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    text_list_add(&read->environment,
                  read->preload ? text_format("LD_PRELOAD=%s", path_for_loader(read->preload->path))
                                : "LD_PRELOAD");
    return STATUS_OK;
}

status plan_under_allocators(plan *made, const plan *of_one_command, const text_list *allocators,
                             reason *why) {
    const char *command = of_one_command->cases->variants->command,
               *program = shell_program(command, "", "");
    if (text_has_word(command, strlen(command), "LD_PRELOAD"))
        return FAIL(why, STATUS_BAD_INPUT,
                    "--allocators sets LD_PRELOAD itself, so take that out of the command");
    if (program && elf_exports(program, "malloc"))
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s has a malloc of its own, which a preloaded one cannot replace", program);
    const case_info *preloading = catalog_cases();
    while (!(preloading->flags & ASSAY_PRELOADS))
        preloading++;
    variant_plan *variants = arena_alloc(allocators->count, sizeof *variants);
    for (size_t i = 0; i < allocators->count; i++) {
        if (read_allocator(&variants[i], preloading, allocators->items[i], why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        variants[i].command = command;
    }
    plan_derive(made, of_one_command, variants, allocators->count);
    return STATUS_OK;
}
