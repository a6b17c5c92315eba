#include "engine/landmarks.h"

#include <string.h>

#include "base/numbers.h"
#include "engine/random_inputs.h"
#include "engine/shared_memory.h"

enum { NAMES = 1 << 18, FAMILIES = 1 << 16, SITES = 1 << 14, NOTES_MAX = 2048, CANDIDATES = 192 };
// A way begins with the mark and the seed.
enum { FIRST_BRANCH = 2, WAY_MAX = 16 };
enum { PROCESS_COST = 16000, FRESH_SEEDS = LANDMARK_GROUPS };
_Static_assert(sizeof SECOND_FORMAT - 1 == sizeof(branch), "the mark is one step");

typedef struct {
    uint64_t spent; // on the runs that went back to it
    uint32_t runs;  // that came to it
    uint32_t cost;  // of its way
    uint16_t family, sites[2], dullness, length;
    branch way[WAY_MAX]; // the last branch has no seed yet
} landmark;

typedef struct {
    uint32_t name, position, cost;
    uint16_t family, sites[2];
    uint8_t group, dullness;
} note;

// Of one run.
static struct {
    uint64_t cost;
    uint32_t count;
    uint64_t is_noted[NAMES / 64];
    note of[NOTES_MAX];
} * notes;

static struct {
    size_t group;                              // of the last run
    landmark *origin;                          // to which that went back, or NULL
    uint64_t group_spent[LANDMARK_GROUPS + 1]; // with the turns that it passed on
    uint64_t group_tried[LANDMARK_GROUPS], family_spent[FAMILIES];
    uint32_t runs;
    struct site {
        uint32_t runs, last_run;
        float commonness;
    } sites[SITES];
    uint32_t counts[LANDMARK_GROUPS], names[LANDMARK_GROUPS][NAMES];
    landmark landmarks[NAMES];
} * known;

bool follows_landmarks;

void landmark_note(landmark_name name, uint32_t position) {
    const uint64_t family = rng_mix((uint64_t)name.family * LANDMARK_GROUPS + name.group),
                   index = rng_mix(family + name.variant) % NAMES;
    if (!notes || notes->count == NOTES_MAX || notes->is_noted[index / 64] >> index % 64 & 1)
        return;
    notes->is_noted[index / 64] |= UINT64_C(1) << index % 64;
    notes->of[notes->count++] =
        (note){(uint32_t)index,
               position,
               (uint32_t)notes->cost,
               (uint16_t)(family % FAMILIES),
               {(uint16_t)(name.sites[0] % SITES), (uint16_t)(name.sites[1] % SITES)},
               (uint8_t)name.group,
               (uint8_t)min_size(name.dullness, UINT8_MAX)};
}

void landmarks_charge(size_t cost) {
    if (notes)
        notes->cost += cost;
}

bool landmarks_are_searched(void) {
    return notes != NULL;
}

// Whether it has landmarks that have not all been tried hundreds of times.
static bool deserves_more(size_t group) {
    enum { COST_A_LANDMARK = 400 * PROCESS_COST };
    return known->group_tried[group] < (uint64_t)known->counts[group] * COST_A_LANDMARK;
}

// Any other passes its turn on.
static size_t neediest_group(void) {
    static const uint64_t shares[] = {
        [FIRST_PAUSES] = 5, [SECOND_PAUSES] = 4, [NEAR_MISSES] = 2, [FRESH_SEEDS] = 2};
    for (;;) {
        size_t group = FRESH_SEEDS;
        for (size_t other = 0; other < LANDMARK_GROUPS; other++)
            if (known->group_spent[other] * shares[group] <
                known->group_spent[group] * shares[other])
                group = other;
        if (group == FRESH_SEEDS || deserves_more(group))
            return group;
        known->group_spent[group] += PROCESS_COST;
    }
}

static float familiarity(const landmark *place) {
    return (float)(known->family_spent[place->family] + 4 * place->spent + place->cost) *
           (float)place->dullness * known->sites[place->sites[0]].commonness *
           known->sites[place->sites[1]].commonness;
}

static landmark *draw_landmark(size_t group, rng *generator) {
    landmark *best = NULL;
    for (size_t i = 0; i < CANDIDATES; i++) {
        landmark *other =
            &known->landmarks[known->names[group][rng_below(generator, known->counts[group])]];
        best = best && familiarity(best) <= familiarity(other) ? best : other;
    }
    return best;
}

size_t landmarks_draw_input(uint8_t *bytes, rng *generator) {
    if (!notes) {
        notes = shared_memory(sizeof *notes);
        known = shared_memory(sizeof *known);
    }
    notes->cost = PROCESS_COST;
    notes->count = 0;
    memset(notes->is_noted, 0, sizeof notes->is_noted);
    known->group = neediest_group();
    known->origin = known->group == FRESH_SEEDS ? NULL : draw_landmark(known->group, generator);
    if (!known->origin) {
        const uint64_t seed = rng_next(generator) << 8 | 1;
        memcpy(mempcpy(bytes, SECOND_FORMAT, sizeof(branch)), &seed, sizeof seed);
        return FIRST_BRANCH * sizeof(branch);
    }
    landmark *place = known->origin;
    place->way[place->length - 1].seed = (uint32_t)rng_next(generator);
    memcpy(bytes, place->way, place->length * sizeof(branch));
    return place->length * sizeof(branch);
}

// A way is replaced by chance, since the first may lead nowhere. The odds favour cheap ones.
static bool is_better_way(const landmark *place, const note *seen, rng *generator) {
    const double ratio = (double)place->cost / seen->cost;
    return place->runs == 0 || rng_below(generator, 1 << 12) < (1 << 9) * ratio * ratio * ratio;
}

static void count_run(struct site *reached) {
    if (reached->last_run == known->runs)
        return;
    reached->last_run = known->runs;
    // About the fourth root.
    reached->commonness += reached->runs++ ? reached->commonness / 4 / (float)reached->runs : 1;
}

static void collect(const note *seen, const branch *way, size_t length, rng *generator) {
    landmark *place = &known->landmarks[seen->name];
    while (length > FIRST_BRANCH && way[length - 1].position >= seen->position)
        length--;
    for (size_t i = 0; i < COUNT_OF(seen->sites); i++)
        count_run(&known->sites[seen->sites[i]]);
    if (length == WAY_MAX)
        return;
    if (place->runs == 0) {
        known->names[seen->group][known->counts[seen->group]++] = seen->name;
        place->family = seen->family;
    }
    if (is_better_way(place, seen, generator)) {
        memcpy(place->way, way, length * sizeof(branch));
        place->way[length].position = seen->position;
        place->length = (uint16_t)(length + 1);
        place->cost = seen->cost;
        place->dullness = seen->dullness;
        memcpy(place->sites, seen->sites, sizeof place->sites);
    }
    place->runs++;
}

void landmarks_collect(const uint8_t *bytes, size_t size, rng *generator) {
    branch way[WAY_MAX];
    memcpy(way, bytes, size);
    known->runs++;
    known->group_spent[known->group] += notes->cost;
    if (known->origin) {
        known->group_tried[known->group] += notes->cost;
        known->origin->spent += notes->cost;
        known->family_spent[known->origin->family] += notes->cost;
    }
    for (size_t i = 0; i < notes->count; i++)
        collect(&notes->of[i], way, size / sizeof(branch), generator);
}
