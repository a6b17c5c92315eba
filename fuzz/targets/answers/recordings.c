// A recording that is sound must have the summary that its calls add up to, and one more record
// that is not must be refused.
#include "generate/files/recordings.h"

#include <unistd.h>

#include "targets/answers/scenes.h"

enum { SLOTS = 6 };

static recording file;

typedef struct {
    uint32_t lanes;
    uint64_t calls, of_lane[LANES_MAX], sizes[SLOTS], live_bytes, most_bytes;
    bool is_live[SLOTS];
} history;

static status validate(recording_summary *summary, reason *why) {
    const int descriptor = recording_as_file(&file);
    const status outcome = recording_validate(summary, descriptor, "it", why);
    close(descriptor);
    return outcome;
}

static void expect_flaw(const char *words) {
    reason why;
    expect_refused(validate(&(recording_summary){0}, &why), STATUS_BAD_INPUT, words, &why);
}

// Each call waits for the one before, so they can come in only one order. Slots 0 and 1 are spare.
static void add_calls(history *past, size_t count, rng *generator) {
    for (uint32_t lane, last = 0; past->calls < count; past->calls++, last = lane) {
        lane = rng_below(generator, past->lanes);
        record call = {.slot = 2 + rng_below(generator, SLOTS - 2)};
        call.kind = past->is_live[call.slot] ? RECORD_REALLOC + rng_below(generator, 2)
                                             : rng_below(generator, RECORD_REALLOC);
        call.amount =
            call.kind == RECORD_FREE ? 0 : rng_next(generator) >> (17 + rng_below(generator, 47));
        call.alignment = (uint64_t)8 << rng_below(generator, 40);
        for (uint32_t other = 0; other < past->lanes && lane != last; other++)
            if (other != lane && past->of_lane[other] > 0)
                recording_add(&file, lane, (record){RECORD_WAIT, other, past->of_lane[other]});
        recording_add(&file, lane, call);
        past->of_lane[lane]++;
        past->is_live[call.slot] = call.kind != RECORD_FREE;
        past->live_bytes -= past->sizes[call.slot];
        past->live_bytes += past->sizes[call.slot] = min_size(call.amount, BLOCK_USED_MAX);
        past->most_bytes = max_size(past->most_bytes, past->live_bytes);
    }
}

static void try_records(const history *past) {
    const size_t size = file.size;
    const struct {
        record call; // by lane 0, after lane 1 has allocated slot 1
        const char *words;
    } flaws[] = {{{RECORD_KINDS}, "a record is out of range"},
                 {{RECORD_MALLOC, SLOTS}, "a record is out of range"},
                 {{RECORD_MALLOC, 0, (1UL << 47) + 1}, "a record is out of range"},
                 {{RECORD_MALLOC, 0, 1UL << 47}, "another number of calls"},
                 {{RECORD_MEMALIGN, 0, 1, 24}, "no power of two"},
                 {{RECORD_MEMALIGN, 0, 1, 4}, "no power of two"},
                 {{RECORD_MEMALIGN, 0, 1, 8}, "another number of calls"},
                 {{RECORD_FREE}, "out of turn"},
                 {{RECORD_REALLOC}, "out of turn"},
                 {{RECORD_WAIT, past->lanes}, "one that is not there"},
                 {{RECORD_WAIT, 1, past->of_lane[1] + 2}, "wait for each other"}};
    for (size_t i = 0; i < COUNT_OF(flaws); i++, file.size = size) {
        recording_add(&file, 1, (record){RECORD_MALLOC, 1});
        recording_add(&file, 0, flaws[i].call);
        recording_end(&file, past->lanes, SLOTS, past->calls + 1);
        expect_flaw(flaws[i].words);
    }
    for (uint32_t lane = 0; lane < 2; lane++) {
        recording_add(&file, lane, (record){RECORD_MALLOC, 1});
        recording_add(&file, lane, (record){RECORD_FREE, 1});
    }
    recording_end(&file, past->lanes, SLOTS, past->calls + 4);
    expect_flaw("two threads race");
    for (size_t bytes = 0; bytes < 2; bytes++) {
        file.size = size;
        recording_add_chunk(&file, 0, "", bytes);
        recording_end(&file, past->lanes, SLOTS, past->calls);
        expect_flaw(bytes ? "a record is cut short" : "a chunk has the wrong length");
    }
    file.size = size;
}

static void try_headers(const history *past, rng *generator) {
    const size_t size = file.size;
    recording_end(&file, 0, SLOTS, past->calls);
    expect_flaw("header is out of range");
    recording_end(&file, LANES_MAX + 1, SLOTS, past->calls);
    expect_flaw("header is out of range");
    recording_end(&file, past->lanes, (uint32_t)(size - AT_CHUNKS) + 2, past->calls);
    expect_flaw("header is out of range");
    recording_end(&file, past->lanes, SLOTS, past->calls);
    file.size = size + 1;
    expect_flaw("goes on after its last process");
    file.size = AT_PROCESS + rng_below(generator, (uint32_t)(size - AT_PROCESS));
    expect_flaw("cut short in process 1 of 1");
    file.bytes[offsetof(recording_header, version)]++;
    expect_flaw("of version 2");
    file.size = rng_below(generator, AT_PROCESS);
    expect_flaw("is not a recording");
    recording_begin(&file);
    recording_end(&file, 1, 1, 0);
    expect_flaw("holds no calls");
}

void read_recordings(size_t which, rng *generator) {
    history past = {which % 8 == 7 ? LANES_MAX : 2 + (uint32_t)which % 8};
    recording_summary summary;
    reason why;
    recording_begin(&file);
    add_calls(&past, 1 + rng_below(generator, 40), generator);
    recording_end(&file, past.lanes, SLOTS, past.calls);

    // The same process twice.
    const size_t size = file.size;
    memcpy(file.bytes + size, file.bytes + AT_PROCESS, size - AT_PROCESS);
    file.size += size - AT_PROCESS;
    file.bytes[offsetof(recording_header, processes)]++;
    expect(validate(&summary, &why), &why);
    CHECK(summary.processes == 2 && summary.lanes == past.lanes && summary.slots == SLOTS);
    CHECK(summary.calls == 2 * past.calls && summary.live_bytes == past.most_bytes);
    file.bytes[offsetof(recording_header, processes)]--;
    file.size = size;

    try_records(&past);
    try_headers(&past, generator);
}
