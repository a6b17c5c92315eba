#include "generate/files/recordings.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/check.h"

static void put(recording *file, const void *bytes, size_t size) {
    CHECK(file->size + size <= sizeof file->bytes);
    memcpy(file->bytes + file->size, bytes, size);
    file->size += size;
}

void recording_begin(recording *file) {
    file->size = 0;
    put(file, "assayrec\1\0\0\0\1\0\0", AT_PROCESS);
    file->size = AT_CHUNKS;
}

void recording_add_chunk(recording *file, uint32_t lane, const void *records, size_t bytes) {
    put(file, &(chunk_header){lane, (uint32_t)bytes}, sizeof(chunk_header));
    put(file, records, bytes);
}

void recording_add(recording *file, uint32_t lane, record next) {
    const uint64_t numbers[] = {8 * next.slot + next.kind, next.amount, next.alignment};
    const size_t count = next.kind == RECORD_FREE ? 1 : next.kind == RECORD_MEMALIGN ? 3 : 2;
    uint8_t bytes[32], *end = bytes;
    for (size_t i = 0; i < count; i++) {
        uint64_t left = numbers[i];
        do
            *end++ = (uint8_t)(left % 128 + (left >= 128 ? 128 : 0));
        while (left /= 128);
    }
    recording_add_chunk(file, lane, bytes, (size_t)(end - bytes));
}

void recording_end(recording *file, uint32_t lanes, uint32_t slots, uint64_t calls) {
    const process_header header = {lanes, slots, calls, file->size - AT_CHUNKS};
    memcpy(file->bytes + AT_PROCESS, &header, sizeof header);
}

int recording_as_file(const recording *file) {
    const int descriptor = memfd_create("recording", MFD_CLOEXEC);
    CHECK(write(descriptor, file->bytes, file->size) == (ssize_t)file->size);
    return descriptor;
}
