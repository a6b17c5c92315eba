#include "filecoin/vanilla/formats/codec.h"

#include <inttypes.h>
#include <jansson.h>
#include <openssl/evp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "field/scalar_math.h"
#include "filecoin/shape.h"

// libcrypto counts in ints.
enum { BASE64_GROUPS_AT_ONCE = 1 << 20 };

codec codec_reader(bool json, const char *name, cursor bytes, reason *why) {
    const uint8_t *start = bytes.at ? bytes.at : (const uint8_t *)"";
    codec io = {json, false, start, start, start + bytes.left, .name = name, .why = why};
    if (json && bytes.left >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0)
        io.at += 3;
    while (json && io.end > io.at && io.end[-1] == '\0')
        io.end--;
    return io;
}

codec codec_writer(bool json, reason *why) {
    return (codec){json, true, .why = why};
}

static void fail(codec *io, const char *verdict, const char *detail) {
    if (io->outcome == STATUS_OK)
        io->outcome = FAIL(io->why, STATUS_BAD_INPUT, "%s is %s: %s%s%s", io->name, verdict,
                           io->place, *io->place ? ": " : "", detail);
    io->at = io->end;
}

void codec_refuse(codec *io, const char *format, ...) {
    char detail[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    fail(io, "damaged", detail);
}

static const char *field_of(const codec *io) {
    return io->field ? io->field : "its outermost value";
}

static void cut_short(codec *io) {
    char detail[128];
    snprintf(detail, sizeof detail, "it ends after %zu bytes, in %s", (size_t)(io->end - io->start),
             field_of(io));
    fail(io, "cut short", detail);
}

static void expected(codec *io, const char *what) {
    if (codec_peek(io) < 0)
        cut_short(io);
    else
        codec_refuse(io, "expected %s at byte %zu, in %s", what, (size_t)(io->at - io->start),
                     field_of(io));
}

// Room for what is about to be written, or NULL.
static uint8_t *reserve(codec *io, size_t bytes) {
    static const char purpose[] = "writing the vanilla proof";
    if (io->outcome == STATUS_OK && io->size + bytes > io->capacity) {
        const size_t capacity = max_size(io->size + bytes, io->capacity + io->capacity / 2);
        io->outcome = memory_check(capacity - io->capacity, purpose, io->why);
        uint8_t *grown = io->outcome == STATUS_OK ? realloc(io->written, capacity) : NULL;
        if (grown) {
            io->written = grown;
            io->capacity = capacity;
        } else if (io->outcome == STATUS_OK) {
            io->outcome = FAIL(io->why, STATUS_NO_MEMORY, "%s needs %zu MiB of host memory",
                               purpose, divide_up(capacity, 1 << 20));
        }
    }
    return io->outcome == STATUS_OK ? io->written + io->size : NULL;
}

static void put(codec *io, const void *bytes, size_t size) {
    uint8_t *to = reserve(io, size);
    if (to) {
        memcpy(to, bytes, size);
        io->size += size;
    }
}

static void put_text(codec *io, const char *text) {
    put(io, text, strlen(text));
}

// Bytes that stand as they are, in either direction.
static void copy(codec *io, void *bytes, size_t size) {
    if (io->writing) {
        put(io, bytes, size);
    } else if ((size_t)(io->end - io->at) < size) {
        cut_short(io);
    } else {
        memcpy(bytes, io->at, size);
        io->at += size;
    }
}

static inline bool is_space(uint8_t byte) {
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static inline int peek(codec *io) {
    while (io->at < io->end && is_space(*io->at))
        io->at++;
    return io->at < io->end ? *io->at : -1;
}

int codec_peek(codec *io) {
    return peek(io);
}

static inline bool accept(codec *io, char mark) {
    const bool found = peek(io) == mark;
    io->at += found;
    return found;
}

static inline void require(codec *io, char mark) {
    if (!accept(io, mark))
        expected(io, (const char[]){'\'', mark, '\'', '\0'});
}

status codec_finish(codec *io) {
    while (!io->writing && accept(io, '\0')) {
    }
    if (io->at < io->end)
        codec_refuse(io, "there is more after its end, at byte %zu", (size_t)(io->at - io->start));
    return io->outcome;
}

// What lies between its quotes, with any escapes.
static cursor read_string(codec *io) {
    require(io, '"');
    for (const uint8_t *from = io->at; from < io->end;) {
        const uint8_t *quote = memchr(from, '"', (size_t)(io->end - from));
        if (!quote)
            break;
        const uint8_t *escapes = quote;
        while (escapes > from && escapes[-1] == '\\')
            escapes--;
        from = quote + 1;
        if ((quote - escapes) % 2 == 0) {
            const cursor text = {io->at, (size_t)(quote - io->at)};
            io->at = from;
            return text;
        }
    }
    cut_short(io);
    return (cursor){io->end};
}

void codec_skip(codec *io) {
    size_t depth = 0;
    do {
        const int next = peek(io);
        if (next == '"') {
            read_string(io);
        } else if (next == '{' || next == '[') {
            depth++;
            io->at++;
        } else if (next < 0 || (depth == 0 && strchr("]},:", next))) {
            expected(io, "a value");
        } else if (next == '}' || next == ']') {
            depth--;
            io->at++;
        } else {
            do
                io->at++;
            while (io->at < io->end && !strchr(depth ? "\"{}[]" : "\"{}[], \t\r\n", *io->at));
        }
    } while (depth > 0 && io->outcome == STATUS_OK);
}

static bool read_field(codec *io, record *fields) {
    if (!fields->seen)
        require(io, '{');
    for (bool first = !fields->seen; io->outcome == STATUS_OK && !accept(io, '}'); first = false) {
        if (!first && !accept(io, ','))
            expected(io, "',' or '}'");
        const cursor key = read_string(io);
        require(io, ':');
        for (unsigned i = 0; fields->names[i]; i++) {
            if (strlen(fields->names[i]) != key.left ||
                memcmp(fields->names[i], key.at, key.left) != 0)
                continue;
            if (fields->seen >> i & 1)
                codec_refuse(io, "the field %s comes twice", fields->names[i]);
            fields->field = i;
            return true;
        }
        codec_skip(io);
    }
    for (unsigned i = 0; fields->names[i]; i++)
        if (!(fields->seen >> i & 1))
            codec_refuse(io, "the field %s is missing", fields->names[i]);
    return false;
}

static bool pass_field_in_order(codec *io, record *fields) {
    fields->field = bit_length(fields->seen);
    const char *name = fields->names[fields->field];
    if (io->json && name) {
        put_text(io, fields->seen ? ",\"" : "{\"");
        put_text(io, name);
        put_text(io, "\":");
    } else if (io->json) {
        put_text(io, "}");
    }
    return name;
}

bool codec_next_field(codec *io, record *fields) {
    if (!(io->json && !io->writing ? read_field(io, fields) : pass_field_in_order(io, fields)))
        return false;
    fields->seen |= 1U << fields->field;
    io->field = fields->names[fields->field];
    return io->outcome == STATUS_OK;
}

bool codec_more(codec *io, size_t index) {
    if (index == 0)
        require(io, '[');
    if (accept(io, ']'))
        return false;
    if (index > 0 && !accept(io, ','))
        expected(io, "',' or ']'");
    return io->outcome == STATUS_OK;
}

bool codec_item(codec *io, size_t index, size_t count) {
    if (!io->json && index == 0) {
        uint64_t length = count;
        copy(io, &length, sizeof length);
        if (length != count)
            codec_refuse(io, "%s has %" PRIu64 " items, not %zu", field_of(io), length, count);
    } else if (io->json && io->writing) {
        put_text(io, index == 0 ? "[" : index < count ? "," : "]");
    } else if (io->json && codec_more(io, index) != (index < count)) {
        codec_refuse(io, "a list before byte %zu has %s than its %zu items",
                     (size_t)(io->at - io->start), index < count ? "fewer" : "more", count);
    }
    return index < count && io->outcome == STATUS_OK;
}

static inline uint64_t read_decimal(codec *io, uint64_t most, const char *what) {
    peek(io);
    const uint8_t *at = io->at;
    unsigned __int128 value = 0;
    while (at < io->end && *at >= '0' && *at <= '9' && value <= most)
        value = value * 10 + (unsigned)(*at++ - '0');
    if (at == io->at || value > most) {
        expected(io, what);
        return 0;
    }
    io->at = at;
    return (uint64_t)value;
}

void codec_number(codec *io, uint64_t *number, size_t bytes) {
    if (!io->json) {
        copy(io, number, bytes);
    } else if (io->writing) {
        char digits[24];
        put(io, digits, (size_t)snprintf(digits, sizeof digits, "%" PRIu64, *number));
    } else {
        *number = read_decimal(io, UINT64_MAX >> (64 - 8 * bytes), "a whole number in range");
    }
}

static void write_byte_list(codec *io, const uint8_t *bytes) {
    char text[4 * NODE_BYTES + 1], *at = text;
    for (size_t i = 0; i < NODE_BYTES; i++) {
        *at++ = i ? ',' : '[';
        *at = (char)('0' + bytes[i] / 100);
        at += bytes[i] >= 100;
        *at = (char)('0' + bytes[i] / 10 % 10);
        at += bytes[i] >= 10;
        *at++ = (char)('0' + bytes[i] % 10);
    }
    *at++ = ']';
    put(io, text, (size_t)(at - text));
}

void codec_bytes32(codec *io, scalar *bytes) {
    if (!io->json) {
        copy(io, bytes, NODE_BYTES);
    } else if (io->writing) {
        write_byte_list(io, (const uint8_t *)bytes);
    } else {
        for (size_t i = 0; i < NODE_BYTES; i++) {
            if (!accept(io, i ? ',' : '['))
                expected(io, "a list of 32 bytes");
            ((uint8_t *)bytes)[i] = (uint8_t)read_decimal(io, UINT8_MAX, "a number from 0 to 255");
        }
        require(io, ']');
    }
}

void codec_element(codec *io, scalar *element) {
    codec_bytes32(io, element);
    if (!io->writing && !scalar_is_reduced(filecoin_field(), element))
        codec_refuse(io, "a field element in %s is out of range", field_of(io));
}

void codec_variant(codec *io, uint32_t number) {
    uint32_t found = number;
    if (!io->json)
        copy(io, &found, sizeof found);
    if (found != number)
        codec_refuse(io, "a path is of another sector size than the first");
}

void codec_null(codec *io) {
    if (io->writing)
        put_text(io, "null");
    else
        codec_skip(io);
}

void codec_word(codec *io, char *word, size_t size) {
    if (io->writing) {
        put_text(io, "\"");
        put_text(io, word);
        put_text(io, "\"");
        return;
    }
    const cursor text = read_string(io);
    memset(word, 0, size);
    memcpy(word, text.at, min_size(text.left, size - 1));
}

static void write_base64(codec *io, cursor bytes) {
    put_text(io, "\"");
    uint8_t *to = reserve(io, divide_up(bytes.left, 3) * 4 + 1);
    while (to && bytes.left > 0) {
        const size_t part = min_size(bytes.left, (size_t)3 * BASE64_GROUPS_AT_ONCE);
        io->size +=
            (size_t)EVP_EncodeBlock(io->written + io->size, cursor_take(&bytes, part), (int)part);
    }
    put_text(io, "\"");
}

static void decode_base64(codec *io, cursor *bytes, cursor text) {
    uint8_t *to = NULL;
    if (io->outcome == STATUS_OK)
        io->outcome = memory_allocate((void **)&to, text.left / 4 * 3, "decoding base64", io->why);
    *bytes = (cursor){to};
    if (!to)
        return;
    size_t padding = 0;
    while (padding < min_size(text.left, 2) && text.at[text.left - 1 - padding] == '=')
        padding++;
    // libcrypto would read padding elsewhere as zeros.
    const bool is_misplaced = text.at && memchr(text.at, '=', text.left - padding);
    while (text.left > 0) {
        const size_t part = min_size(text.left, (size_t)4 * BASE64_GROUPS_AT_ONCE);
        if (is_misplaced || part % 4 != 0 ||
            EVP_DecodeBlock(to + bytes->left, cursor_take(&text, part), (int)part) !=
                (int)(part / 4 * 3)) {
            codec_refuse(io, "a string in %s is not whole base64", field_of(io));
            return;
        }
        bytes->left += part / 4 * 3;
    }
    bytes->left -= padding;
}

// Some writers escape '/', '+' or '=', and some break lines.
static void decode_escaped_base64(codec *io, cursor *bytes, cursor text) {
    json_t *string = json_loadb((const char *)text.at - 1, text.left + 2, JSON_DECODE_ANY, NULL);
    uint8_t *plain = (uint8_t *)json_string_value(string);
    size_t kept = 0;
    if (!plain)
        codec_refuse(io, "a string in %s is not valid JSON", field_of(io));
    for (const uint8_t *at = plain; at && *at; at++)
        if (!is_space(*at))
            plain[kept++] = *at;
    decode_base64(io, bytes, (cursor){plain, kept});
    json_decref(string);
}

void codec_base64(codec *io, cursor *bytes) {
    if (io->writing) {
        write_base64(io, *bytes);
        return;
    }
    const cursor text = read_string(io);
    if (memchr(text.at, '\\', text.left))
        decode_escaped_base64(io, bytes, text);
    else
        decode_base64(io, bytes, text);
}
