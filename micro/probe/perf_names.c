#include "probe/perf_names.h"

#include <linux/perf_event.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/files.h"
#include "process/process.h"

enum { WAITS = 2000, WAIT_MS = 5 };

// With -vv it prints each perf_event_attr before it tries to open it, so this needs no permission.
static text_list ask_perf(const char *program, const char *name) {
    int log = memfd_create("perf", MFD_CLOEXEC);
    if (log < 0)
        return (text_list){0};
    process_spec spec = {program, text_split("perf stat -vv", ' '),
                         .descriptors = {[STDERR_FILENO] = log}};
    text_list_add(&spec.arguments, text_format("--event=%s", name));
    text_list_add(&spec.arguments, "true");
    pid_t child = process_start(&spec);
    for (int i = 0; child > 0 && i < WAITS && !process_has_ended(child); i++)
        poll(NULL, 0, WAIT_MS);
    if (child > 0)
        process_reap(child, NULL);
    text_list lines = read_lines(text_format("/proc/self/fd/%d", log));
    close(log);
    return lines;
}

// From the indented lines that start at `line`. perf leaves out the fields that are 0.
static uint64_t field(char *const *line, const char *label) {
    for (const char *start = text_format("  %s ", label); *line && **line == ' '; line++)
        if (g_str_has_prefix(*line, start))
            return strtoull(*line + strlen(start), NULL, 0);
    return 0;
}

bool perf_named_event(event *found, const char *program, const char *name) {
    text_list lines = ask_perf(program, name);
    bool any = false;
    for (size_t i = 0; i < lines.count; i++) {
        char *const *fields = &lines.items[i + 1];
        // perf's probes of the kernel are printed too, but are not inherited.
        if (strcmp(lines.items[i], "perf_event_attr:") != 0 || !field(fields, "inherit"))
            continue;
        // A hybrid processor gets one for each type of core, and the large cores' type is "raw".
        uint32_t type = (uint32_t)field(fields, "type");
        if (any && (type != PERF_TYPE_RAW || found->type == PERF_TYPE_RAW))
            continue;
        // Only a name that chooses its modes, as with ":k", leaves out the hypervisor.
        *found =
            (event){.name = name,
                    .type = type,
                    .configs = {field(fields, "config"), field(fields, "{ bp_addr, config1 }"),
                                field(fields, "{ bp_len, config2 }")},
                    .in_kernel = field(fields, "exclude_hv") && !field(fields, "exclude_kernel"),
                    .not_in_user = field(fields, "exclude_user")};
        any = true;
    }
    return any;
}
