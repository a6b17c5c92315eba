// Reads a recording through small buffers, never calling malloc.
#pragma once

#include "alloc/trace/format.h"
#include "base/compiler.h"
#include "base/status.h"

typedef struct {
    int file;
    uint32_t lane;
    uint64_t offset, end; // of the process's chunks that are still to come
    const uint8_t *at, *stop;
    // The zeros after a chunk end any record that runs over it.
    uint8_t buffer[CHUNK_BYTES_MAX + 2 * RECORD_BYTES_MAX];
} lane_reader;

// `offset` is that of a process's header. Gives the next one's, or 0 if this one cannot be read.
uint64_t recording_read_process(process_header *header, int file, uint64_t offset);
void lane_open(lane_reader *reader, int file, uint64_t offset, const process_header *header,
               uint32_t lane);
// Loads the lane's next chunk. Gives false at the end; `offset` is then `end` unless it is damaged.
bool lane_refill(lane_reader *reader);

static ALWAYS_INLINE uint64_t lane_number(lane_reader *reader) {
    uint64_t number = *reader->at++;
    for (unsigned shift = 7; UNLIKELY(number >> shift) && shift < 63; shift += 7)
        number = (number ^ UINT64_C(1) << shift) | (uint64_t)*reader->at++ << shift;
    return number;
}

static ALWAYS_INLINE bool lane_next(lane_reader *reader, record *next) {
    if (UNLIKELY(reader->at >= reader->stop) && !lane_refill(reader))
        return false;
    uint64_t head = lane_number(reader);
    *next = (record){(record_kind)(head & 7), head >> 3, 0, 0};
    if (next->kind != RECORD_FREE)
        next->amount = lane_number(reader);
    if (next->kind == RECORD_MEMALIGN)
        next->alignment = lane_number(reader);
    return true;
}

// A program seldom uses all of a larger block than this.
enum { BLOCK_USED_MAX = 64 << 20 };

typedef struct {
    uint32_t processes, lanes, slots; // the last two are the most of any process
    uint64_t calls;
    // The most that a process has live, in one order that its threads allow, with no block counted
    // beyond BLOCK_USED_MAX.
    uint64_t live_bytes;
} recording_summary;

// Proves that a replay can trust the file: every record is whole, every slot is used in turn, and
// the lanes neither race nor wait for ever. `name` is for messages.
status recording_validate(recording_summary *summary, int file, const char *name, reason *why);
