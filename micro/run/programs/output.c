#include "run/programs/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/numbers.h"

enum { EXCERPT_BYTES = 60, EXCERPT_LEAD = 20, TAIL_BYTES = 4096 };
// A line that does not fit is not a phase.
enum { BUFFER_BYTES = 1 << 16 };

// A file's bytes less its phase lines, a span at a time.
typedef struct {
    int file;
    phase_reader *reader;
    readings *phases;
    reason *why;
    status outcome;
    const char *span;
    size_t span_size;  // 0 only at the end, or after an error
    size_t start, end; // of what is in the buffer beyond the span
    bool ended, within_long_line;
    char buffer[BUFFER_BYTES + 1];
} stream;

static void fail_to_read(stream *from) {
    from->outcome =
        FAIL(from->why, STATUS_BAD_INPUT, "cannot read back the output: %s", strerror(errno));
}

static void refill(stream *from) {
    from->end -= from->start;
    memmove(from->buffer, from->buffer + from->start, from->end);
    from->start = 0;
    while (from->end < BUFFER_BYTES && !from->ended) {
        ssize_t got = read(from->file, from->buffer + from->end, BUFFER_BYTES - from->end);
        if (got < 0)
            fail_to_read(from);
        from->ended = got <= 0;
        from->end += got > 0 ? (size_t)got : 0;
    }
}

static bool is_phase(stream *from, char *line, size_t size) {
    char after = line[size];
    line[size] = '\0';
    char *end = line + strcspn(line, "\r\n"), ending = *end;
    bool matched = false;
    *end = '\0';
    from->outcome = phases_read(from->reader, &matched, from->phases, line, from->why);
    *end = ending;
    line[size] = after;
    return matched;
}

// With no patterns a span is a whole buffer, and otherwise a line.
static void next_span(stream *from) {
    bool by_line = from->reader->count > 0;
    for (from->span_size = 0; from->outcome == STATUS_OK;) {
        if (!by_line || !memchr(from->buffer + from->start, '\n', from->end - from->start))
            refill(from);
        char *line = from->buffer + from->start;
        size_t size = from->end - from->start;
        const char *newline = by_line ? memchr(line, '\n', size) : NULL;
        size = newline ? (size_t)(newline + 1 - line) : size;
        from->start += size;
        bool cut = !newline && !from->ended, whole = !from->within_long_line && !cut;
        from->within_long_line = cut;
        if (from->outcome == STATUS_OK &&
            (size == 0 || !by_line || !whole || !is_phase(from, line, size))) {
            from->span = line;
            from->span_size = size;
            return;
        }
    }
}

static void advance(stream *from, size_t bytes) {
    from->span += bytes;
    from->span_size -= bytes;
    if (from->span_size == 0)
        next_span(from);
}

static void stream_open(stream *from, phase_reader *reader, readings *phases, const char *path,
                        reason *why) {
    memset(from, 0, offsetof(stream, buffer));
    from->file = open(path, O_RDONLY | O_CLOEXEC);
    from->reader = reader;
    from->phases = phases;
    from->why = why;
    if (from->file < 0)
        fail_to_read(from);
    next_span(from);
}

static status stream_close(stream *from) {
    close(from->file);
    return from->outcome;
}

status output_read(readings *phases, uint64_t *digest, phase_reader *reader, const char *path,
                   reason *why) {
    if (!digest && reader->count == 0)
        return STATUS_OK;
    stream from;
    uint64_t running = DIGEST_START;
    for (stream_open(&from, reader, phases, path, why); from.span_size > 0; next_span(&from))
        running = digest ? digest_bytes(running, from.span, from.span_size) : 0;
    if (digest)
        *digest = running;
    return stream_close(&from);
}

// Quotes the line that holds the byte at `offset`, and gives that line's number.
static const char *excerpt(size_t *number, phase_reader *reader, const char *path, size_t offset) {
    stream from;
    readings ignored = {0};
    reason unused;
    // The last bytes of the line so far, in a ring.
    char recent[EXCERPT_BYTES], shown[EXCERPT_BYTES];
    size_t column = 0;
    *number = 1;
    stream_open(&from, reader, &ignored, path, &unused);
    for (; offset > 0 && from.span_size > 0; offset--, advance(&from, 1)) {
        recent[column++ % EXCERPT_BYTES] = *from.span;
        if (*from.span == '\n') {
            column = 0;
            ++*number;
        }
    }
    size_t lead = column > EXCERPT_BYTES - EXCERPT_LEAD ? EXCERPT_LEAD : column, length = 0;
    for (; length < lead; length++)
        shown[length] = recent[(column - lead + length) % EXCERPT_BYTES];
    for (; length < EXCERPT_BYTES && from.span_size > 0 && *from.span != '\n'; advance(&from, 1))
        shown[length++] = *from.span;
    bool ended = from.span_size == 0, goes_on = !ended && *from.span != '\n';
    stream_close(&from);
    if (ended && length == 0)
        return "missing";
    return text_format("'%s%s%s'%s", lead < column ? "..." : "", text_as_utf8(shown, length),
                       goes_on ? "..." : "", ended ? " with no newline" : "");
}

status output_compare(readings *phases, const char **difference, phase_reader *reader,
                      const char *path, const char *expected, reason *why) {
    stream got, wanted;
    readings ignored = {0};
    stream_open(&got, reader, phases, path, why);
    stream_open(&wanted, reader, &ignored, expected, why);
    size_t equal = 0, size;
    while ((size = min_size(got.span_size, wanted.span_size)) > 0 &&
           memcmp(got.span, wanted.span, size) == 0) {
        equal += size;
        advance(&got, size);
        advance(&wanted, size);
    }
    for (size_t i = 0; i < size && got.span[i] == wanted.span[i]; i++)
        equal++;
    status first = stream_close(&got), second = stream_close(&wanted);
    *difference = NULL;
    if (first != STATUS_OK || second != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (got.span_size > 0 || wanted.span_size > 0) {
        size_t number;
        const char *ours = excerpt(&number, reader, path, equal);
        const char *theirs = excerpt(&number, reader, expected, equal);
        *difference = text_format("line %zu is %s, not %s", number, ours, theirs);
    }
    return STATUS_OK;
}

// Reads overlap by more than any line that is looked for.
const char *output_line_with(const char *path, const char *text) {
    enum { REACH = 4096 };
    char buffer[BUFFER_BYTES];
    const char *line = NULL;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = sizeof buffer;
    for (off_t at = 0; !line && got == sizeof buffer; at += BUFFER_BYTES - REACH) {
        got = pread(file, buffer, sizeof buffer, at);
        const char *found = got > 0 ? memmem(buffer, (size_t)got, text, strlen(text)) : NULL;
        if (!found)
            continue;
        const char *start = memrchr(buffer, '\n', (size_t)(found - buffer));
        const char *end = memchr(found, '\n', (size_t)(buffer + got - found));
        start = start ? start + 1 : buffer;
        line = text_as_utf8(start, min_size((size_t)((end ? end : buffer + got) - start), REACH));
    }
    close(file);
    return line;
}

const char *output_tail(const char *path) {
    char bytes[TAIL_BYTES];
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    fseek(file, -TAIL_BYTES, SEEK_END);
    size_t length = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return length ? text_as_utf8(bytes, length) : NULL;
}
