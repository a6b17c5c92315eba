#include "harness/backtrace.h"

#include <string.h>

#include "harness/binary.h"
#include "harness/files.h"
#include "harness/launch.h"

enum { FRAMES_SHOWN = 16, LOOKUP_SECONDS = 10 };

// A function and then its place, for the frame and for each function that it is inlined in.
static text_list look_up(const char *path, const char *offset, const char *folder) {
    const char *words[] = {find_program("addr2line"), "-fiC", "-e", path, offset};
    const char *output = text_format("%s/lines", folder);
    if (!words[0] || !*path)
        return (text_list){0};
    process_spec spec = {.program = words[0]};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        text_list_add(&spec.arguments, words[i]);
    launch(spec, &(launch_options){.output = output,
                                   .errors = text_format("%s/ignored", folder),
                                   .timeout_seconds = LOOKUP_SECONDS,
                                   .stream_bytes = STREAM_BYTES_FALLBACK});
    return read_lines(output);
}

static const char *base_name(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static void add_frame(text_list *frames, const text_list *fields, const char *folder) {
    const char *offset = fields->items[0], *symbol = fields->items[1], *path = fields->items[2];
    text_list lines = look_up(path, offset, folder);
    size_t before = frames->count;
    for (size_t i = 0; i + 1 < lines.count; i += 2) {
        const char *place = text_split(base_name(lines.items[i + 1]), ' ').items[0];
        if (!strchr(place, '?'))
            text_list_add(frames,
                          text_format("%s at %s, in %s", lines.items[i], place, base_name(path)));
    }
    if (frames->count > before)
        return;
    // Without debug information addr2line gives the nearest symbol, which in a stripped file may be
    // far away.
    if (!*symbol && lines.count > 0 && lines.items[0][0] != '?' && binary_mentions(path, ".symtab"))
        symbol = lines.items[0];
    text_list_add(frames, text_format("%s at %s+0x%s", *symbol ? symbol : "?",
                                      *path ? base_name(path) : "0", offset));
}

text_list backtrace_read(const char *log, const char *folder) {
    text_list lines = read_lines(log), frames = {0};
    for (size_t i = 0; i < lines.count && frames.count < FRAMES_SHOWN; i++) {
        text_list fields = text_split(lines.items[i], '\t');
        if (fields.count == 3)
            add_frame(&frames, &fields, folder);
        // What lies beyond is the worker's loop, or libc's start.
        for (size_t at = 0; at < frames.count; at++) {
            const char *frame = frames.items[at];
            bool is_main = text_starts_with(frame, "main at ");
            if (is_main || (at > 0 && strstr(frame, " at serve.c:")))
                return (text_list){frames.items, at + is_main};
        }
    }
    return frames;
}
