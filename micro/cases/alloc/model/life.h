// The model from which the long clauses draw their calls. A life is what happens to some blocks:
// how they are born, resized and freed, on which threads, and what else the program does meanwhile.
// Each of those is a feature with a few values, of which 0 is the plainest.
#pragma once

#include "assay.h"
#include "base/rng.h"
#include "ref/alloc/ledger.h"

typedef enum {
    BIRTH, // a call_kind, or BY_OPERATOR and then a form of `new`
    SIZE,
    ALIGNMENT,
    SPREAD,
    NUMBER,
    BORN_ON,
    RESIZE,
    RESIZE_AGAIN,
    RESIZED_ON,
    DEATH,
    DIES_ON,
    ORDER,
    ENDING,
    INTERLUDE,
    FEATURES,
} feature;

enum { BY_OPERATOR = CALL_FREE, BIRTHS = BY_OPERATOR + NEW_FORMS };
enum { TO_128, TO_16, TO_1K, TO_8K, TO_64K, TO_512K, TO_4M, TO_40M, NO_BYTES, SIZES };
enum { UNALIGNED, AT_16, AT_256, AT_4K, AT_64K, AT_2M, AT_64M, ALIGNMENTS };
enum { ONE_SIZE, MANY_SIZES, SPREADS };
enum { ONE, FEW, MANY, NUMBERS };
typedef enum {
    SAME_THREAD, // as the step before; for a birth, the main thread
    MAIN_THREAD,
    THREAD_1, // these two last as long as the process
    THREAD_2,
    NEW_THREAD,     // which exits after its steps
    EXITING_THREAD, // in the destructor of a thread-specific key
    EXITING_UNUSED, // the same, in a thread that made no call before
    PLACES,
    LAST_MOMENT, // no life's: as EXITING_UNUSED, but in the last round of destructors
} place;
enum {
    KEPT,
    TO_SAME_SIZE,
    GROWN_A_LITTLE,
    DOUBLED,
    GROWN_FAR,
    SHRUNK_A_LITTLE,
    HALVED,
    SHRUNK_FAR,
    GROWN_IN_VAIN, // to a size that must be refused
    RESIZES,
};
enum { FREED, FREED_WITH_SIZE, RESIZED_TO_NOTHING, DEATHS };
enum { OLDEST_FIRST, NEWEST_FIRST, SCATTERED, ORDERS };
enum {
    ALL_DIE,
    HALF_REPLACED, // before all die
    CALLOC_FOLLOWS,
    SOME_SURVIVE, // one in SURVIVAL is never freed
    ENDINGS,
};
enum {
    NO_INTERLUDE,
    TRIM,
    FORK,
    CLOCK_LEAP,
    OWN_MAPPINGS,
    LOCKED_PAGES,
    ADDRESS_LIMIT,
    INTERLUDES
};

enum { SURVIVAL = 64, BLOCKS_MAX = 1536, VALUES_MAX = 17 };

typedef struct {
    uint8_t has[FEATURES];
    uint64_t seed;
    // What life_settle makes of those.
    size_t size, alignment;
    uint32_t count;
} life;

// A bit for each value that a feature may have.
typedef struct {
    uint32_t allows[FEATURES];
} life_range;

// Every value but ADDRESS_LIMIT that this process can give. `births` has a bit for each call_kind.
life_range life_range_whole(uint32_t births, bool can_trim);
// A part of the range, at random. Faults that need much of one thing show when the others are
// absent.
life_range life_range_narrowed(const life_range *whole, rng *generator);

bool life_is_legal(const life *plan);
void life_settle(life *plan);
// The range must have a legal life.
life life_draw(const life_range *range, rng *generator);
// Lives in which every two values of the range that can meet do meet. Gives their number.
enum { COVER_MAX = 512 };
size_t life_cover(life lives[COVER_MAX], const life_range *range, rng *generator);

// Whether its ADDRESS_LIMIT is on writable memory alone, which makes mprotect fail too.
static inline bool life_limits_data(const life *plan) {
    return plan->seed >> 12 & 1;
}

// The size of one of its blocks at birth.
size_t life_block_size(const life *plan, rng *generator);
// The most that one of its blocks holds, and that they all do at once, with their alignment.
size_t life_largest_block(const life *plan);
size_t life_bytes(const life *plan);

// The calls for a block of that size, in slot 0.
alloc_call life_birth(const life *plan, size_t size);
alloc_call life_resize(const life *plan, feature which, size_t size);
alloc_call life_death(const life *plan, size_t size);
// The bytes that such a call asks for.
size_t call_bytes(alloc_call call);

void life_describe(char text[ASSAY_ACTIVITY_SIZE], const life *plan);
