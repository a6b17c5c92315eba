// The recording of a program's allocation calls, version 1. docs/recordings.md describes it.
//
// A file is a header and then each process in turn: its header, then chunks. A chunk holds whole
// records of one lane, which stands for one thread. Blocks are named by slots, which are reused, so
// a replay's memory follows the live set. Where a lane touches a slot that another touched last,
// it first waits until that lane has made so many calls.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RECORDING_MAGIC "assayrec"
// The folder in which each recorded process leaves its chunks, one to every CHUNK_SPACING bytes.
#define RECORDING_FOLDER_VARIABLE "ASSAY_RECORDING"

enum {
    RECORDING_VERSION = 1,
    LANES_MAX = 64,
    SLOTS_MAX = 1 << 28,
    CHUNK_SPACING = 64 << 10,
    RECORD_BYTES_MAX = 24,
};

typedef struct {
    char magic[8];
    uint32_t version, processes;
} recording_header;

typedef struct {
    uint32_t lanes, slots;
    uint64_t calls, bytes; // the bytes of its chunks, with their headers
} process_header;

typedef struct {
    uint32_t lane, bytes;
} chunk_header;

enum { CHUNK_BYTES_MAX = CHUNK_SPACING - sizeof(chunk_header) };

typedef enum {
    RECORD_MALLOC,
    RECORD_CALLOC,
    RECORD_MEMALIGN,
    RECORD_REALLOC,
    RECORD_FREE,
    RECORD_WAIT,
    RECORD_KINDS
} record_kind;

// In the file: slot << 3 | kind; then, but for a free, the amount; then a memalign's alignment.
// Each is a number of seven bits a byte, lowest first, with the top bit set on all but the last.
typedef struct {
    record_kind kind;
    uint64_t slot;   // or the lane to wait for
    uint64_t amount; // bytes, or the calls to wait for
    uint64_t alignment;
} record;

// Which lane touched a slot last, and its count of calls after that.
typedef struct {
    uint64_t calls;
    uint8_t lane;
} last_touch;
