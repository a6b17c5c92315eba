// The recorder's writer is told of calls, and each lane must read back as those calls. Once it has
// failed, its file must show that.
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#include "alloc/trace/writer.h"
#include "generate/files/recordings.h"
#include "generate/files/scratch.h"
#include "groth16/circom/sections.h"
#include "targets/failures/scenes.h"

enum { CALLS_MAX = 1 << 15, BLOCKS = 1 << 12, LANES = 3 };

typedef struct {
    rng generator;
    size_t wanted, blocks, count;
    struct {
        unsigned lane;
        record call; // whose slot is a number for the block
    } calls[CALLS_MAX];
    size_t most_live;
} job;

static void make_call(job *work, rng *generator, bool *is_live, size_t *live) {
    const unsigned lane = rng_below(generator, 2) ? 0 : rng_below(generator, LANES);
    const size_t which = rng_below(generator, (uint32_t)work->blocks);
    void *block = (void *)(16 * (which + 1));
    record call = {(record_kind)rng_below(generator, RECORD_WAIT), which,
                   rng_next(generator) >> (17 + rng_below(generator, 47))};
    if (is_live[which] && call.kind != RECORD_FREE)
        call.kind = RECORD_REALLOC;
    call.alignment = call.kind == RECORD_MEMALIGN ? 8U << rng_below(generator, 20) : 0;
    call.amount = call.kind == RECORD_FREE ? 0 : call.amount;
    writer_note(lane, call.kind, call.kind == RECORD_FREE ? NULL : block,
                call.kind >= RECORD_REALLOC ? block : NULL, call.amount, call.alignment);
    // A block from before the recording is not known.
    if (!is_live[which] && call.kind == RECORD_FREE)
        return;
    call.kind = !is_live[which] && call.kind == RECORD_REALLOC ? RECORD_MALLOC : call.kind;
    *live += (size_t)(call.kind != RECORD_FREE) - is_live[which];
    is_live[which] = call.kind != RECORD_FREE;
    work->most_live = max_size(work->most_live, *live);
    work->calls[work->count].lane = lane;
    work->calls[work->count++].call = call;
}

static status make_calls(job *work) {
    bool is_live[BLOCKS] = {0};
    rng generator = work->generator;
    size_t live = work->count = work->most_live = 0;
    while (work->count < work->wanted)
        make_call(work, &generator, is_live, &live);
    return STATUS_OK;
}

static void check_lane(const job *work, int file, const process_header *header, unsigned lane,
                       uint32_t *slots) {
    static lane_reader reader;
    record next;
    lane_open(&reader, file, AT_PROCESS, header, lane);
    for (size_t i = 0; i < work->count; i++) {
        const record *call = &work->calls[i].call;
        if (work->calls[i].lane != lane)
            continue;
        do
            CHECK(lane_next(&reader, &next));
        while (next.kind == RECORD_WAIT);
        CHECK(next.kind == call->kind && next.amount == call->amount &&
              next.alignment == call->alignment);
        slots[i] = (uint32_t)next.slot;
    }
    CHECK(!lane_next(&reader, &next));
}

static void check_chunks(const job *work, cursor chunks) {
    static recording whole;
    static uint32_t slots[CALLS_MAX], of_block[BLOCKS];
    recording_begin(&whole);
    for (const uint8_t *at = chunks.at; at < chunks.at + chunks.left; at += CHUNK_SPACING) {
        const chunk_header *chunk = (const chunk_header *)at;
        recording_add_chunk(&whole, chunk->lane, chunk + 1, chunk->bytes);
    }
    // Slots are reused, each within its lane.
    recording_end(&whole, LANES, (uint32_t)min_size(LANES * work->most_live, work->count) + 1,
                  work->count);
    FIGURES("a recording", whole.size, chunks.left);
    const int file = recording_as_file(&whole);
    process_header header;
    reason why;
    expect(recording_validate(&(recording_summary){0}, file, "it", &why), &why);
    CHECK(recording_read_process(&header, file, AT_PROCESS) == whole.size);
    for (unsigned lane = 0; lane < LANES; lane++)
        check_lane(work, file, &header, lane, slots);
    close(file);
    for (size_t i = 0; i < work->count; i++) {
        const record *call = &work->calls[i].call;
        CHECK(call->kind < RECORD_REALLOC || of_block[call->slot] == slots[i]);
        of_block[call->slot] = slots[i];
    }
}

static status record_once(void *opaque, reason *why) {
    job *work = opaque;
    glob_t found;
    cursor chunks;
    EXPOSED(make_calls(work));
    writer_restart(false);
    CHECK(glob(scratch_path("*").text, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    expect(file_map(&chunks, found.gl_pathv[0], why), why);
    CHECK((chunks.left % CHUNK_SPACING != 0) == failure_struck());
    if (!failure_struck())
        check_chunks(work, chunks);
    file_unmap(chunks);
    unlink(found.gl_pathv[0]);
    globfree(&found);
    return STATUS_OK;
}

void record_calls(subject *on, rng *generator) {
    // Not by setenv, which keeps every value that it was given.
    static char setting[sizeof RECORDING_FOLDER_VARIABLE + PATH_MAX];
    static job work;
    work.generator = *generator;
    work.wanted = (size_t)1 << choose(&on->input, bit_length(CALLS_MAX));
    work.blocks = (size_t)1 << choose(&on->input, bit_length(BLOCKS));
    const char *folder = scratch_open();
    // With no folder to write to, nothing is mapped or left behind.
    make_calls(&work);
    writer_restart(true);
    stpcpy(stpcpy(setting, RECORDING_FOLDER_VARIABLE "="), folder);
    putenv(setting);
    expect(sweep(&on->input, record_once, &work, &on->why), &on->why);
    unsetenv(RECORDING_FOLDER_VARIABLE);
    scratch_close();
}
