#include "process/backtrace.h"

#include <stdlib.h>
#include <string.h>

#include "elf/symbols.h"
#include "os/files.h"

enum { FRAMES_SHOWN = 16 };

// A line for the function, and for each that it is inlined in.
static void add_frame(text_list *frames, const char *offset, const char *symbol, const char *path) {
    Dwarf_Addr address = strtoull(offset, NULL, 16);
    symbol_file *file = symbols_open(path);
    source_frame found[INLINED_MAX];
    size_t count = symbols_frames(found, file, address);
    for (size_t i = 0; i < count; i++)
        text_list_add(frames, text_format("%s at %s:%d, in %s", symbols_demangle(found[i].symbol),
                                          basename(found[i].file), found[i].line, basename(path)));
    if (count == 0) {
        const char *name = *symbol ? symbol : symbols_at(file, address);
        text_list_add(frames, text_format("%s at %s+0x%s", symbols_demangle(name),
                                          *path ? basename(path) : "0", offset));
    }
    symbols_close(file);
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
