// A few large inputs would take nearly all of a fuzzer's time. So a target may have a cheap reading
// of each input, in which counts are cut down and costly steps are left out.
//
// An input gets that reading if it begins with "abridged". If ASSAY_FUZZ_ABRIDGE is set, as it is
// under AFL++, so do most of the others. Their hashes choose which, so every run is the same.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ABRIDGED_HEADER_BYTES = 8 };
// With these odds the whole inputs of most kinds still take half of the time, or more.
enum { WHOLE_ONE_IN = 8 };

// Takes the header off an input.
void abridge_begin(const uint8_t **bytes, size_t *size);
// Decides for that input, once the target knows enough of its cost to give the odds.
void abridge_all_but_one_in(size_t odds);

bool is_abridged(void);
// `value`, or no more than `most` in an abridged input.
size_t abridged_to(size_t value, size_t most);
// Whether inputs with no header may be abridged.
bool abridges_by_hash(void);

// There must be room for it. Gives the new size.
size_t abridge_add_header(uint8_t *bytes, size_t size);
