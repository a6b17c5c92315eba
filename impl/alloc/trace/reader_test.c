#include <sys/mman.h>
#include <unistd.h>

#include "alloc/trace/reader.h"
#include "base/testing.h"

// Version 1, byte for byte: one thread allocates 300 bytes, and another waits and frees them.
static const uint8_t sample[] = {
    'a', 's', 's', 'a', 'y', 'r', 'e', 'c', 1,    0,    0,    0, 1, 0, 0, 0, // one process
    2,   0,   0,   0,   2,   0,   0,   0,   2,    0,    0,    0, 0, 0, 0, 0,
    22,  0,   0,   0,   0,   0,   0,   0,                     // lanes, slots, calls, bytes
    0,   0,   0,   0,   3,   0,   0,   0,   0x08, 0xac, 0x02, // malloc
    1,   0,   0,   0,   3,   0,   0,   0,   0x05, 0x01, 0x0c, // wait, free
};

static status validate(recording_summary *summary, size_t size, size_t changed_at, uint8_t value,
                       reason *why) {
    int file = memfd_create("recording", 0);
    cr_assert_eq(write(file, sample, size), (ssize_t)size);
    if (changed_at < size)
        cr_assert_eq(pwrite(file, &value, 1, (off_t)changed_at), 1);
    status outcome = recording_validate(summary, file, "it", why);
    close(file);
    return outcome;
}

Test(recording, version_1_is_read) {
    recording_summary summary;
    reason why;
    ASSERT_OK(validate(&summary, sizeof sample, SIZE_MAX, 0, &why));
    cr_assert(summary.calls == 2 && summary.lanes == 2 && summary.processes == 1);
}

Test(recording, every_cut_is_refused) {
    recording_summary summary;
    reason why;
    for (size_t size = 0; size < sizeof sample; size++)
        ASSERT_FAILS(validate(&summary, size, SIZE_MAX, 0, &why), STATUS_BAD_INPUT,
                     size < 16 ? "not a recording" : "cut short");
}

Test(recording, damage_is_named) {
    static const struct {
        size_t at;
        uint8_t value;
        const char *words;
    } changes[] = {{8, 2, "version 2"},
                   {16, 65, "out of range"},
                   {24, 3, "number of calls"},
                   {48, 0x10, "out of range"},
                   {48, 0x0b, "out of turn"},
                   {50, 0x82, "cut short"},
                   {60, 2, "wait for each other"},
                   {60, 0, "race"},
                   {59, 0x15, "not there"}};
    recording_summary summary;
    reason why;
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        ASSERT_FAILS(validate(&summary, sizeof sample, changes[i].at, changes[i].value, &why),
                     STATUS_BAD_INPUT, changes[i].words);
}
