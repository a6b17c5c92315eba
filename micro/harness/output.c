#include "harness/output.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/numbers.h"

enum { EXCERPT_BYTES = 60, EXCERPT_LEAD = 20, TAIL_BYTES = 4096 };

typedef struct {
    FILE *file;
    char *text;
    size_t capacity, length; // the length is 0 at the end
} line_source;

static status next_kept_line(line_source *source, phase_reader *reader, figures *phases,
                             reason *why) {
    for (bool matched = true; matched;) {
        ssize_t length = getline(&source->text, &source->capacity, source->file);
        source->length = length > 0 ? (size_t)length : 0;
        if (length <= 0)
            return STATUS_OK;
        char *end = source->text + strcspn(source->text, "\r\n"), ending = *end;
        *end = '\0';
        if (phases_read(reader, &matched, phases, source->text, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        *end = ending;
    }
    return STATUS_OK;
}

static const char *excerpt(const line_source *line, size_t from) {
    if (line->length == 0)
        return "missing";
    size_t end = line->length - (line->text[line->length - 1] == '\n');
    return text_format("'%s%s%s'%s", from ? "..." : "",
                       text_as_utf8(line->text + from, min_size(end - from, EXCERPT_BYTES)),
                       end - from > EXCERPT_BYTES ? "..." : "",
                       end == line->length ? " with no newline" : "");
}

static const char *difference(const line_source *got, const line_source *wanted, size_t number) {
    size_t same = 0;
    while (same < got->length && same < wanted->length && got->text[same] == wanted->text[same])
        same++;
    if (same == got->length && same == wanted->length)
        return NULL;
    size_t from = same > EXCERPT_BYTES - EXCERPT_LEAD ? same - EXCERPT_LEAD : 0;
    return text_format("line %zu is %s, not %s", number, excerpt(got, from), excerpt(wanted, from));
}

status output_read(output_summary *summary, phase_reader *reader, const char *path,
                   const char *expected, reason *why) {
    line_source got = {fopen(path, "re")}, wanted = {expected ? fopen(expected, "re") : NULL};
    figures ignored = {0};
    status outcome = STATUS_OK;
    if (!got.file || (expected && !wanted.file))
        outcome = FAIL(why, STATUS_BAD_INPUT, "cannot read back the output: %s", strerror(errno));
    summary->digest = DIGEST_START;
    for (summary->lines = 0; outcome == STATUS_OK; summary->lines++) {
        outcome = next_kept_line(&got, reader, &summary->phases, why);
        if (outcome == STATUS_OK && expected && !summary->difference) {
            outcome = next_kept_line(&wanted, reader, &ignored, why);
            summary->difference = difference(&got, &wanted, summary->lines + 1);
        }
        if (got.length == 0)
            break;
        summary->digest = digest_bytes(summary->digest, got.text, got.length);
    }
    line_source *sources[] = {&got, &wanted};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        free(sources[i]->text);
        if (sources[i]->file)
            fclose(sources[i]->file);
    }
    return outcome;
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
