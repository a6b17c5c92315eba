// Serde's JSON and bincode, read or written by one description of a structure. Nothing is built in
// between: a 32 GiB PoRep has ten million numbers, and a tree of them would be slow and large.
//
// The first failure is kept, and after it every call does nothing and every loop ends.
#pragma once

#include "base/status.h"
#include "field/scalar.h"
#include "groth16/circom/sections.h"

typedef struct {
    bool json, writing;
    const uint8_t *start, *at, *end; // what is read
    uint8_t *written;                // for `free`
    size_t size, capacity;
    const char *name, *field; // for messages: the file, and the latest field
    char place[64];           // and such as "partition 1, challenge 2", or empty
    status outcome;
    reason *why;
} codec;

// For JSON, it passes a byte-order mark.
codec codec_reader(bool json, const char *name, cursor bytes, reason *why);
codec codec_writer(bool json, reason *why);
// Only white space and NULs may be left. Gives the outcome.
status codec_finish(codec *io);

// Says that the file is damaged in this way, and where.
PRINTF_LIKE(2) void codec_refuse(codec *io, const char *format, ...);
// The next byte of JSON that is not white space, or -1.
int codec_peek(codec *io);

typedef struct {
    const char *const *names; // ends with NULL
    unsigned field;           // the place among them of the value that comes next
    unsigned seen;            // a bit for each
} record;

// Each field comes once. In JSON that is read they come in any order, and others are passed over.
bool codec_next_field(codec *io, record *fields);
// NOLINTBEGIN(bugprone-macro-parentheses): a declaration
#define FOR_FIELDS(io, fields, ...)                                                                \
    for (record fields = {(const char *const[]){__VA_ARGS__, NULL}}; codec_next_field(io, &fields);)
// NOLINTEND(bugprone-macro-parentheses)

// Whether a list of exactly `count` items has one at `index`, which counts up from 0.
bool codec_item(codec *io, size_t index, size_t count);
// The same for reading a JSON list of any length.
bool codec_more(codec *io, size_t index);

// `bytes` is its width in bincode.
void codec_number(codec *io, uint64_t *number, size_t bytes);
void codec_bytes32(codec *io, scalar *bytes);
// The same, below the modulus.
void codec_element(codec *io, scalar *element);
// Which of an enum's variants comes next. JSON names it by a field instead.
void codec_variant(codec *io, uint32_t number);

// These are for JSON alone.
void codec_null(codec *io);
// A name, which is written with no escapes. One that is too long is cut.
void codec_word(codec *io, char *word, size_t size);
// Bytes that are read are for `free`, even after a failure.
void codec_base64(codec *io, cursor *bytes);
// Reads past any value.
void codec_skip(codec *io);
