#include "run/programs/preloads.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/files.h"
#include "process/shell.h"
#include "run/programs/launch.h"
#include "run/programs/output.h"

#define COMPLAINT "from LD_PRELOAD cannot be preloaded"
#define LOG_NAME "loader"

status preloads_check_own(reason *why) {
    const char *list = getenv("LD_PRELOAD");
    text_list names = text_split(text_replace(list ? list : "", ' ', ":"), ':');
    for (size_t i = 0; i < names.count; i++)
        if (*names.items[i] && !dlopen(names.items[i], RTLD_LAZY))
            return FAIL(why, STATUS_BAD_INPUT, "LD_PRELOAD cannot be loaded: %s", dlerror());
    return STATUS_OK;
}

void preloads_trace(process_spec *spec, const char *folder) {
    text_list environment = {0};
    text_list_extend(&environment, &spec->environment);
    text_list_add(&environment, "LD_DEBUG=files");
    text_list_add(&environment, text_format("LD_DEBUG_OUTPUT=%s/" LOG_NAME, folder));
    spec->environment = environment;
}

// The log has "file=NAME [0];  needed by ..." for each library that is looked for, and then
// "file=NAME [0];  generating link map" if it is loaded.
static void add_unloaded(text_list *names, const char *log) {
    text_list lines = read_lines(log);
    for (size_t i = 0; i < lines.count; i++) {
        const char *name = strstr(lines.items[i], "file="),
                   *end = strstr(lines.items[i], " [0];  needed by ");
        if (!name || !end || end < name ||
            (i + 1 < lines.count && strstr(lines.items[i + 1], "generating link map")))
            continue;
        name += strlen("file=");
        text_list_add_new(names, text_format("%.*s", (int)(end - name), name));
    }
}

static const char *ask_loader(const char *library, const char *folder) {
    const char *answer = text_format("%s/answer", folder);
    process_spec spec = shell_process(":", true);
    text_list_add(&spec.environment, text_format("LD_PRELOAD=%s", library));
    launch(spec, &(launch_options){.output = answer, .stream_bytes = UINT64_MAX});
    return output_line_with(answer, COMPLAINT);
}

const char *preloads_failure(const char *errors, const char *folder) {
    size_t mark = arena_mark();
    text_list logs = matching_paths(folder, LOG_NAME ".*"), unloaded = {0};
    for (size_t i = 0; i < logs.count; i++) {
        add_unloaded(&unloaded, logs.items[i]);
        unlink(logs.items[i]);
    }
    // The logs are long, and what we hold counts in the next program's peak memory.
    if (unloaded.count == 0)
        arena_release(mark);
    const char *words = output_line_with(errors, COMPLAINT);
    for (size_t i = 0; i < unloaded.count && !words; i++)
        words = ask_loader(unloaded.items[i], folder);
    return words;
}

bool program_ignores_preloads(const char *path) {
    Elf64_Ehdr header;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool is_static = read(file, &header, sizeof header) == sizeof header &&
                     memcmp(header.e_ident, ELFMAG "\2", SELFMAG + 1) == 0;
    for (size_t i = 0; is_static && i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        is_static = pread(file, &segment, sizeof segment,
                          (off_t)(header.e_phoff + i * sizeof segment)) == sizeof segment &&
                    segment.p_type != PT_INTERP;
    }
    close(file);
    return is_static;
}
