#include "engine/landmarks.h"

#include <string.h>
#include <sys/mman.h>

#include "base/check.h"
#include "base/numbers.h"

enum { NAMES = 1 << 16, NOTES_MAX = 2048, WAY_MAX = 12, CANDIDATES = 16 };

typedef struct {
    uint32_t runs, tries;
    uint16_t length, dullness;
    branch way[WAY_MAX]; // the seed comes first, and the last branch has no seed yet
} landmark;

typedef struct {
    uint32_t count;
    struct {
        uint16_t name;
        landmark_rank rank;
        uint32_t position;
    } of[NOTES_MAX];
} notebook;

bool follows_landmarks;
static notebook *notes; // shared with the child, or NULL
static landmark *landmarks;
static struct group {
    uint32_t count;
    uint16_t names[NAMES];
} groups[LANDMARK_GROUPS];

void landmark_note(uint64_t name, uint32_t position, landmark_rank rank) {
    static uint64_t noted[NAMES / 64];
    name = rng_mix(name) % NAMES;
    if (!notes || notes->count == NOTES_MAX || noted[name / 64] >> name % 64 & 1)
        return;
    noted[name / 64] |= UINT64_C(1) << name % 64;
    notes->of[notes->count].name = (uint16_t)name;
    notes->of[notes->count].rank = rank;
    notes->of[notes->count++].position = position;
}

// Shared, since a fork then has no pages to copy.
static void *map_shared(size_t bytes) {
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED);
    return start;
}

static uint64_t familiarity(const landmark *place) {
    return (bit_length(place->runs) + 4 * (uint64_t)place->tries + 1) * place->dullness;
}

size_t landmarks_draw_input(uint8_t *bytes, rng *generator) {
    if (!notes) {
        notes = map_shared(sizeof *notes);
        landmarks = map_shared(NAMES * sizeof *landmarks);
    }
    notes->count = 0;
    const struct group *known = &groups[rng_below(generator, LANDMARK_GROUPS)];
    if (known->count == 0 || rng_below(generator, 5) == 0) {
        const uint64_t seed = rng_next(generator) << 8 | 1;
        memcpy(bytes, &seed, sizeof seed);
        return sizeof seed;
    }
    landmark *rarest = NULL;
    for (size_t i = 0; i < CANDIDATES; i++) {
        landmark *other = &landmarks[known->names[rng_below(generator, known->count)]];
        rarest = rarest && familiarity(rarest) <= familiarity(other) ? rarest : other;
    }
    rarest->tries++;
    rarest->way[rarest->length - 1].seed = (uint32_t)rng_next(generator);
    memcpy(bytes, rarest->way, rarest->length * sizeof(branch));
    return rarest->length * sizeof(branch);
}

// A landmark's way is sometimes replaced, since the first may lead nowhere. Short ones cost less.
void landmarks_collect(const uint8_t *bytes, size_t size, rng *generator) {
    for (size_t i = 0; i < notes->count && size < WAY_MAX * sizeof(branch); i++) {
        landmark *place = &landmarks[notes->of[i].name];
        struct group *known = &groups[notes->of[i].rank.group];
        const bool is_shorter =
            place->runs > 0 && notes->of[i].position < place->way[place->length - 1].position;
        if (place->runs++ == 0)
            known->names[known->count++] = notes->of[i].name;
        else if (rng_below(generator, is_shorter ? 2 : 16) != 0)
            continue;
        memcpy(place->way, bytes, size);
        place->dullness = notes->of[i].rank.dullness;
        place->length = (uint16_t)(size / sizeof(branch) + 1);
        place->way[place->length - 1].position = notes->of[i].position;
    }
}
