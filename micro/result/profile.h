// What those who write a profile and those who show it agree on.
#pragma once

#include "result/read.h"

// The rows that are no function.
#define PROFILE_KERNEL "[kernel]"
#define PROFILE_WAITING "[waiting]"
#define PROFILE_UNSEEN "[not sampled]"
#define PROFILE_NO_PHASE "[outside the phases]"
#define PROFILE_UNNAMED "[unnamed code in " // and then a file, and ]
// The first frame of a stack that is cut short.
#define PROFILE_NO_CALLERS "[unknown callers]"

#define PROFILE_CONFIDENCE 0.99
// Stands for the ends of a share's interval where the gap may be 0.
#define PROFILE_UNBOUNDED 1e6

// Whether the row is what a thread was doing, and not where.
bool profile_is_state(const char *function);
// The name as a frame of a folded stack, which cannot hold a semicolon.
const char *profile_frame(const char *name);
// Of a row, or of one of its lines.
double profile_change_ns(const json_t *row);

// A tally is an object of real numbers, in which an absent one is 0. Its names must be UTF-8. Those
// who only read one take NULL as empty.

// The arena owns it.
json_t *tally_new(void);
// The one that `holder` has under that name, which is made if it is absent.
json_t *tally_within(json_t *holder, const char *name);
void tally_add(json_t *tally, const char *name, double amount);
// Adds `factor` times each of the other's.
void tally_merge(json_t *tally, json_t *other, double factor);
double tally_get(const json_t *tally, const char *name);
double tally_sum(json_t *tally);
// A new one, of its absolute values.
json_t *tally_sizes(json_t *tally);
// Its names, from the largest number down.
text_list tally_ranked(json_t *tally);
