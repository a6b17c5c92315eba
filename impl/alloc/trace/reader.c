#include "alloc/trace/reader.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/pages.h"

static bool read_at(int file, void *to, size_t bytes, uint64_t offset) {
    return pread(file, to, bytes, (off_t)offset) == (ssize_t)bytes;
}

uint64_t recording_read_process(process_header *header, int file, uint64_t offset) {
    return read_at(file, header, sizeof *header, offset) && header->bytes < INT64_MAX / 2
               ? offset + sizeof *header + header->bytes
               : 0;
}

void lane_open(lane_reader *reader, int file, uint64_t offset, const process_header *header,
               uint32_t lane) {
    reader->file = file;
    reader->lane = lane;
    reader->offset = offset + sizeof *header;
    reader->end = reader->offset + header->bytes;
    reader->at = reader->stop = reader->buffer;
}

bool lane_refill(lane_reader *reader) {
    chunk_header chunk;
    while (reader->offset < reader->end &&
           read_at(reader->file, &chunk, sizeof chunk, reader->offset) && chunk.bytes > 0 &&
           chunk.bytes <= CHUNK_BYTES_MAX) {
        uint64_t body = reader->offset + sizeof chunk;
        if (chunk.lane == reader->lane && !read_at(reader->file, reader->buffer, chunk.bytes, body))
            break;
        reader->offset = body + chunk.bytes;
        if (chunk.lane == reader->lane) {
            memset(reader->buffer + chunk.bytes, 0, sizeof reader->buffer - CHUNK_BYTES_MAX);
            reader->at = reader->buffer;
            reader->stop = reader->buffer + chunk.bytes;
            return true;
        }
    }
    return false;
}

typedef struct {
    lane_reader reader;
    record wait; // the last one that it met
    uint64_t calls, waited_for[LANES_MAX];
    bool ended;
} lane_walk;

typedef struct {
    last_touch touched;
    bool live;
    uint32_t bytes;
} slot_walk;

typedef struct {
    process_header header;
    lane_walk *lanes;
    slot_walk *slots;
    uint64_t live_bytes, most_bytes;
} process_walk;

// These give what is wrong, or NULL.

static const char *walk_call(process_walk *walk, lane_walk *own, record call) {
    if (call.kind >= RECORD_KINDS || call.slot >= walk->header.slots ||
        call.amount > UINT64_C(1) << 47)
        return "a record is out of range";
    if (call.kind == RECORD_MEMALIGN &&
        (count_bits(call.alignment) != 1 || call.alignment < sizeof(void *)))
        return "an alignment is no power of two";
    slot_walk *slot = &walk->slots[call.slot];
    if (slot->touched.lane != own->reader.lane &&
        slot->touched.calls > own->waited_for[slot->touched.lane])
        return "two threads race for a block";
    if (slot->live != (call.kind == RECORD_FREE || call.kind == RECORD_REALLOC))
        return "a block is used out of turn";
    walk->live_bytes -= slot->bytes;
    *slot = (slot_walk){{++own->calls, (uint8_t)own->reader.lane},
                        call.kind != RECORD_FREE,
                        (uint32_t)min_size(call.amount, BLOCK_USED_MAX)};
    walk->live_bytes += slot->bytes;
    walk->most_bytes = max_size(walk->most_bytes, walk->live_bytes);
    return NULL;
}

static const char *walk_until_blocked(process_walk *walk, lane_walk *own, bool *moved) {
    while (!own->ended && walk->lanes[own->wait.slot].calls >= own->wait.amount) {
        record next;
        *moved = true;
        own->waited_for[own->wait.slot] =
            max_size(own->waited_for[own->wait.slot], own->wait.amount);
        own->ended = !lane_next(&own->reader, &next);
        if (own->ended)
            return own->reader.offset == own->reader.end ? NULL : "a chunk has the wrong length";
        if (own->reader.at > own->reader.stop)
            return "a record is cut short";
        if (next.kind == RECORD_WAIT && next.slot >= walk->header.lanes)
            return "a thread waits for one that is not there";
        const char *fault = next.kind == RECORD_WAIT ? NULL : walk_call(walk, own, next);
        if (fault)
            return fault;
        if (next.kind == RECORD_WAIT)
            own->wait = next;
    }
    return NULL;
}

static const char *walk_process(process_walk *walk) {
    const lane_walk *end = walk->lanes + walk->header.lanes;
    for (bool moved = true; moved;) {
        moved = false;
        for (lane_walk *own = walk->lanes; own < end; own++) {
            const char *fault = walk_until_blocked(walk, own, &moved);
            if (fault)
                return fault;
        }
    }
    uint64_t calls = 0;
    for (const lane_walk *own = walk->lanes; own < end; own++) {
        if (!own->ended)
            return "its threads wait for each other";
        calls += own->calls;
    }
    return calls == walk->header.calls ? NULL
                                       : "it has another number of calls than its header says";
}

static status validate_process(recording_summary *summary, const process_header *header, int file,
                               uint64_t offset, const char *name, reason *why) {
    const char *fault = "a process's header is out of range";
    if (header->lanes - 1 < LANES_MAX && header->slots <= min_size(SLOTS_MAX, header->bytes + 1)) {
        size_t bytes = header->lanes * sizeof(lane_walk) + header->slots * sizeof(slot_walk);
        process_walk walk = {*header, pages_map(bytes, 0), NULL};
        if (!walk.lanes)
            return FAIL(why, STATUS_NO_MEMORY, "checking %s needs %zu MiB", name, bytes >> 20);
        walk.slots = (slot_walk *)(walk.lanes + header->lanes);
        for (uint32_t lane = 0; lane < header->lanes; lane++)
            lane_open(&walk.lanes[lane].reader, file, offset, header, lane);
        fault = walk_process(&walk);
        summary->live_bytes = max_size(summary->live_bytes, walk.most_bytes);
        pages_unmap(walk.lanes, bytes);
    }
    return fault ? FAIL(why, STATUS_BAD_INPUT, "%s is damaged: %s", name, fault) : STATUS_OK;
}

status recording_validate(recording_summary *summary, int file, const char *name, reason *why) {
    recording_header header;
    struct stat facts;
    if (fstat(file, &facts) != 0 || !read_at(file, &header, sizeof header, 0) ||
        memcmp(header.magic, RECORDING_MAGIC, sizeof header.magic) != 0)
        return FAIL(why, STATUS_BAD_INPUT, "%s is not a recording; `assay record` makes one", name);
    if (header.version != RECORDING_VERSION)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s is a recording of version %" PRIu32 ", and this assay reads version %d",
                    name, header.version, RECORDING_VERSION);
    *summary = (recording_summary){.processes = header.processes};
    uint64_t offset = sizeof header;
    for (uint32_t i = 0; i < header.processes; i++) {
        process_header process;
        uint64_t next = recording_read_process(&process, file, offset);
        if (next == 0 || next > (uint64_t)facts.st_size)
            return FAIL(why, STATUS_BAD_INPUT, "%s is cut short in process %" PRIu32 " of %" PRIu32,
                        name, i + 1, header.processes);
        status outcome = validate_process(summary, &process, file, offset, name, why);
        if (outcome != STATUS_OK)
            return outcome;
        summary->lanes = (uint32_t)max_size(summary->lanes, process.lanes);
        summary->slots = (uint32_t)max_size(summary->slots, process.slots);
        summary->calls += process.calls;
        offset = next;
    }
    if (offset != (uint64_t)facts.st_size)
        return FAIL(why, STATUS_BAD_INPUT, "%s is damaged: it goes on after its last process",
                    name);
    return summary->calls > 0 ? STATUS_OK : FAIL(why, STATUS_BAD_INPUT, "%s holds no calls", name);
}
