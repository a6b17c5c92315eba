// Writes a recording of one process from its description, with none of the recorder's code.
#pragma once

#include "alloc/trace/reader.h"

typedef struct {
    uint8_t bytes[1 << 20];
    size_t size;
} recording;

// Places in it.
enum { AT_PROCESS = sizeof(recording_header), AT_CHUNKS = AT_PROCESS + sizeof(process_header) };

void recording_begin(recording *file);
void recording_add_chunk(recording *file, uint32_t lane, const void *records, size_t bytes);
// In a chunk of its own.
void recording_add(recording *file, uint32_t lane, record next);
void recording_end(recording *file, uint32_t lanes, uint32_t slots, uint64_t calls);

// Gives a descriptor to close.
int recording_as_file(const recording *file);
