#include "process/backtrace.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>

#include "os/files.h"

enum { FRAMES_SHOWN = 16 };

// NOLINTNEXTLINE(*-reserved-*): the C++ runtime's, which has no header for C
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

static const char *demangled(const char *name) {
    const char *plain = name && g_str_has_prefix(name, "_Z")
                            ? arena_own(__cxa_demangle(name, NULL, NULL, NULL), free)
                            : NULL;
    return plain ? plain : name ? name : "?";
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &value);
    return value;
}

// A line for the function, and for each that it is inlined in. Gives false without debug
// information.
static bool add_source_frames(text_list *frames, Dwfl_Module *module, Dwarf_Addr address,
                              const char *object) {
    // clang writes no index of addresses, so every unit is asked.
    Dwarf_Addr bias;
    Dwarf_Die *unit = NULL, *scopes = NULL, *chain = NULL;
    while ((unit = dwfl_module_nextcu(module, unit, &bias)) &&
           dwarf_haspc(unit, address - bias) <= 0) {
    }
    Dwarf_Line *place = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    Dwarf_Files *files;
    int line;
    if (!place || dwarf_lineno(place, &line) != 0 || dwarf_getsrcfiles(unit, &files, NULL) != 0 ||
        dwarf_getscopes(unit, address - bias, &scopes) <= 0)
        return false;
    const char *file = dwarf_linesrc(place, NULL, NULL);
    int depth = dwarf_getscopes_die(scopes, &chain);
    size_t before = frames->count;
    for (int i = 0; i < depth && file; i++) {
        int kind = dwarf_tag(&chain[i]);
        if (kind != DW_TAG_subprogram && kind != DW_TAG_inlined_subroutine)
            continue;
        Dwarf_Attribute attribute;
        const char *name =
            dwarf_formstring(dwarf_attr_integrate(&chain[i], DW_AT_linkage_name, &attribute));
        text_list_add(frames, text_format("%s at %s:%d, in %s",
                                          demangled(name ? name : dwarf_diename(&chain[i])),
                                          basename(file), line, object));
        line = (int)number_of(&chain[i], DW_AT_call_line);
        file = kind == DW_TAG_subprogram
                   ? NULL
                   : dwarf_filesrc(files, number_of(&chain[i], DW_AT_call_file), NULL, NULL);
    }
    free(scopes);
    free(chain);
    return frames->count > before;
}

static void add_frame(text_list *frames, const char *offset, const char *symbol, const char *path) {
    static const Dwfl_Callbacks local_files = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    Dwarf_Addr address = strtoull(offset, NULL, 16);
    Dwfl *files = dwfl_begin(&local_files);
    Dwfl_Module *module = dwfl_report_elf(files, path, path, -1, 0, true);
    dwfl_report_end(files, NULL, NULL);
    if (!module || !add_source_frames(frames, module, address, basename(path))) {
        const char *name = *symbol ? symbol : dwfl_module_addrname(module, address);
        text_list_add(frames, text_format("%s at %s+0x%s", demangled(name),
                                          *path ? basename(path) : "0", offset));
    }
    dwfl_end(files);
}

text_list backtrace_read(const char *log) {
    text_list lines = read_lines(log), frames = {0};
    for (size_t i = 0; i < lines.count && frames.count < FRAMES_SHOWN; i++) {
        text_list fields = text_split(lines.items[i], '\t');
        if (fields.count == 3)
            add_frame(&frames, fields.items[0], fields.items[1], fields.items[2]);
        // What lies beyond is the worker's loop, or libc's start.
        for (size_t at = 0; at < frames.count; at++) {
            const char *frame = frames.items[at];
            bool is_main = g_str_has_prefix(frame, "main at ");
            if (is_main || (at > 0 && strstr(frame, " at serve.c:")))
                return (text_list){frames.items, at + is_main};
        }
    }
    return frames;
}
