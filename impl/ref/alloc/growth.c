#include "ref/alloc/growth.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/pages.h"
#include "base/system/kernel_file.h"
#include "ref/alloc/clocks.h"
#include "ref/alloc/contract.h"

enum { RESIDENT, ADDRESSES, MAPPINGS, GAUGES };
// Growth that would not pass its bound within the first is not followed. Growth that has passed it
// gets until the second to show that it is a cache being filled.
static const double PURSUIT_SECONDS = 12, GRACE_SECONDS = 1;
// What a block may cost, as a multiple of its size.
enum { OVERHEAD = 4 };

static const struct {
    const char *name, *unit;
    size_t bound, ceiling; // no cache is taken to be larger than the second
    unsigned shift;
} gauges[GAUGES] = {
    [RESIDENT] = {"resident memory", " MiB", GROWTH_ALLOWED, (size_t)512 << 20, 20},
    [ADDRESSES] = {"address space", " GiB", (size_t)32 << 30, (size_t)256 << 30, 30},
    [MAPPINGS] = {"the number of mappings", "", 8192, 24576, 0}};

typedef struct {
    size_t of[GAUGES];
} reading;

static bool count_line(char *line, void *count) {
    (void)line;
    ++*(size_t *)count;
    return false;
}

size_t mapping_count(void) {
    size_t count = 0;
    kernel_file_find("/proc/self/maps", count_line, &count);
    return count;
}

static reading read_gauges(const repeated_work *work, const reading *last) {
    size_t kept = work->kept_bytes ? *work->kept_bytes * OVERHEAD : 0;
    size_t addresses = process_bytes(false);
    // Counting is slow, and a new mapping has new addresses.
    bool same = last && addresses == last->of[ADDRESSES];
    return (reading){{excess_over(process_bytes(true), kept), addresses,
                      same ? last->of[MAPPINGS] : mapping_count()}};
}

// An allocator that keeps freed memory for some seconds is bounded, however much that comes to. So
// once the process is large, a second passes for each round.
static void repeat(const repeated_work *work, size_t rounds, bool time_passes) {
    while (rounds-- > 0) {
        work->round(work->context);
        clocks_advance(time_passes ? 1000 : 0);
    }
}

status growth_judge(const repeated_work *work, reason *why) {
    repeat(work, work->rounds, false);
    reading first = read_gauges(work, NULL), last = first, earlier_gain = {0};
    unsigned slackening[GAUGES] = {0}; // windows in a row whose gain did not keep pace
    bool is_large = false;
    uint64_t start = clock_cpu_ns();
    for (size_t window = work->rounds, done = 0, rising = 1; rising; window *= 2) {
        uint64_t window_start = clock_cpu_ns();
        repeat(work, window, is_large);
        done += window;
        uint64_t end = clock_cpu_ns();
        double seconds = (double)(end - window_start) / 1e9;
        reading now = read_gauges(work, &last);
        bool had_time = is_large;
        rising = 0;
        for (size_t i = 0; i < GAUGES; i++) {
            size_t total = excess_over(now.of[i], first.of[i]),
                   gain = excess_over(now.of[i], last.of[i]);
            size_t room = i == MAPPINGS ? 0 : OVERHEAD * work->live_bytes;
            bool steady = had_time && gain >= total / 3 && earlier_gain.of[i] >= total / 8;
            is_large |= total > gauges[i].bound / 8;
            if (steady && total > gauges[i].bound + room &&
                (total > gauges[i].ceiling + room || (double)(end - start) / 1e9 > GRACE_SECONDS))
                return FAIL(why, STATUS_FAULT,
                            "%s grew by %zu%s and was still growing after %zu repeats, though no "
                            "more than %zu KiB were in use at once",
                            gauges[i].name, total >> gauges[i].shift, gauges[i].unit, done,
                            divide_up(work->live_bytes, 1024));
            slackening[i] = gain < earlier_gain.of[i] / 2 * 3 ? slackening[i] + 1 : 0;
            rising += slackening[i] < 2 && gain > (i == MAPPINGS ? 1 : work->noise_bytes) &&
                      (double)gain * PURSUIT_SECONDS > (double)(gauges[i].bound + room) * seconds;
            earlier_gain.of[i] = gain;
        }
        if (rising && memory_check(3 * earlier_gain.of[RESIDENT], "following the growth of memory",
                                   why) != STATUS_OK)
            return STATUS_NO_MEMORY;
        last = now;
    }
    return STATUS_OK;
}
