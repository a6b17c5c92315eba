// A life's numbers and calls.
#include "cases/alloc/model/life.h"

#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "base/pages.h"

static const size_t GROWN_MAX = 48 << 20, NEVER_GIVEN = (size_t)1 << 62;
static const size_t size_bands[SIZES][2] = {[TO_16] = {1, 16},
                                            [TO_128] = {17, 128},
                                            [TO_1K] = {129, 1 << 10},
                                            [TO_8K] = {1 << 10, 8 << 10},
                                            [TO_64K] = {8 << 10, 64 << 10},
                                            [TO_512K] = {64 << 10, 512 << 10},
                                            [TO_4M] = {512 << 10, 4 << 20},
                                            [TO_40M] = {4 << 20, 40 << 20}};

static const extension *operator_of(const life *plan) {
    return plan->has[BIRTH] >= BY_OPERATOR ? &extensions[plan->has[BIRTH] - BY_OPERATOR] : NULL;
}

static bool takes_alignment(const life *plan) {
    unsigned birth = plan->has[BIRTH];
    return (birth >= CALL_MEMALIGN && birth <= CALL_ALIGNED_ALLOC) ||
           birth >= BY_OPERATOR + NEW_ALIGNED;
}

// NULL for `free`, and for a size that the block cannot be freed with.
static const extension *releaser_of(const life *plan) {
    // Plain, sized, and what the compiler calls if a constructor throws.
    static const extension_id deletes[NEW_FORMS][3] = {
        [NEW_PLAIN] = {DELETE_PLAIN, DELETE_SIZED, DELETE_PLAIN},
        [NEW_ARRAY] = {DELETE_ARRAY, DELETE_SIZED_ARRAY, DELETE_ARRAY},
        [NEW_NOTHROW] = {DELETE_PLAIN, DELETE_SIZED, DELETE_NOTHROW},
        [NEW_ARRAY_NOTHROW] = {DELETE_ARRAY, DELETE_SIZED_ARRAY, DELETE_ARRAY_NOTHROW},
        [NEW_ALIGNED] = {DELETE_ALIGNED, DELETE_SIZED_ALIGNED, DELETE_ALIGNED},
        [NEW_ALIGNED_ARRAY] = {DELETE_ALIGNED_ARRAY, DELETE_SIZED_ALIGNED_ARRAY,
                               DELETE_ALIGNED_ARRAY},
        [NEW_ALIGNED_NOTHROW] = {DELETE_ALIGNED, DELETE_SIZED_ALIGNED, DELETE_ALIGNED_NOTHROW},
        [NEW_ALIGNED_ARRAY_NOTHROW] = {DELETE_ALIGNED_ARRAY, DELETE_SIZED_ALIGNED_ARRAY,
                                       DELETE_ALIGNED_ARRAY_NOTHROW}};
    unsigned birth = plan->has[BIRTH];
    bool sized = plan->has[DEATH] == FREED_WITH_SIZE;
    if (birth >= BY_OPERATOR) {
        const extension_id *forms = deletes[birth - BY_OPERATOR];
        const bool unwinds = plan->seed % 2 == 1 && extensions[forms[2]].address;
        return &extensions[forms[sized ? 1 : unwinds ? 2 : 0]];
    }
    if (sized && birth == CALL_ALIGNED_ALLOC && plan->has[RESIZE] == KEPT)
        return &extensions[FREE_ALIGNED_SIZED];
    return sized && (birth <= CALL_CALLOC || birth >= CALL_REALLOC) ? &extensions[FREE_SIZED]
                                                                    : NULL;
}

static bool has_legal_calls(const life *plan) {
    const uint8_t *has = plan->has;
    const extension *maker = operator_of(plan), *releaser = releaser_of(plan);
    if (takes_alignment(plan) != (has[ALIGNMENT] != UNALIGNED) ||
        (releaser ? !releaser->address : has[DEATH] == FREED_WITH_SIZE))
        return false;
    if (!maker)
        return true;
    bool may_throw = !strchr(maker->arguments, 't') &&
                     (has[ALIGNMENT] == AT_64M || has[INTERLUDE] == ADDRESS_LIMIT);
    return maker->address && !may_throw && has[RESIZE] == KEPT && has[DEATH] != RESIZED_TO_NOTHING;
}

bool life_is_legal(const life *plan) {
    const uint8_t *has = plan->has;
    if (has[RESIZE] == KEPT && (has[RESIZE_AGAIN] != KEPT || has[RESIZED_ON] != SAME_THREAD))
        return false;
    if (has[NUMBER] == ONE && has[ORDER] != OLDEST_FIRST)
        return false;
    // A new thread cannot do without memory.
    if (has[INTERLUDE] == ADDRESS_LIMIT &&
        (has[BORN_ON] >= NEW_THREAD || has[RESIZED_ON] >= NEW_THREAD))
        return false;
    // Only where any allocator can fill the gaps between survivors: with their like, on their
    // thread.
    if (has[ENDING] == SOME_SURVIVE &&
        (has[NUMBER] != MANY || has[SPREAD] != ONE_SIZE || has[RESIZE] != KEPT ||
         has[BORN_ON] >= NEW_THREAD || has[SIZE] > TO_8K || has[ALIGNMENT] > AT_256))
        return false;
    return has_legal_calls(plan);
}

// Half are at a likely edge of a size class, perhaps less a header.
static size_t draw_size(unsigned band, rng *generator) {
    static const int sides[] = {0, 0, 0, 1, -1, -8, -16, -32, -64, 8};
    size_t least = size_bands[band][0], most = size_bands[band][1];
    size_t reach = (most - least) >> rng_below(generator, 3);
    size_t size = least + rng_below(generator, (uint32_t)reach + 1);
    if (size <= 16 || rng_below(generator, 2))
        return size;
    size_t step = (size_t)1 << (bit_length(size) - 1 - rng_below(generator, 3));
    size_t edge = align_up(size, step) + (size_t)sides[rng_below(generator, COUNT_OF(sides))];
    return edge >= least && edge <= most + 8 ? edge : size;
}

size_t life_block_size(const life *plan, rng *generator) {
    return plan->has[SPREAD] == MANY_SIZES ? draw_size(plan->has[SIZE], generator) : plan->size;
}

static size_t resized(const life *plan, feature which, size_t size) {
    uint64_t luck = rng_mix(plan->seed + which);
    size_t little = 1 + luck % ((size >> (3 + (luck >> 32) % 8)) + 16), far = 3 + luck % 6,
           most = max_size(GROWN_MAX, size);
    switch (plan->has[which]) {
    case GROWN_A_LITTLE:
        return size + little;
    case DOUBLED:
        return min_size(2 * size + (size == 0), most);
    case GROWN_FAR:
        return min_size((size + 1) << far, min_size(most, 2 * size + (2 << 20)));
    case SHRUNK_A_LITTLE:
        return max_size(excess_over(size, little), 1);
    case HALVED:
        return size / 2 + 1;
    case SHRUNK_FAR:
        return (size >> 2 * far) + 1 + luck % (min_size(size, 63) + 1);
    case GROWN_IN_VAIN:
        return NEVER_GIVEN + size;
    default:
        return max_size(size, 1);
    }
}

size_t life_largest_block(const life *plan) {
    size_t size = plan->has[SPREAD] == MANY_SIZES ? size_bands[plan->has[SIZE]][1] : plan->size;
    size_t largest = size += alloc_call_alignment(life_birth(plan, size), size);
    for (feature which = RESIZE; which <= RESIZE_AGAIN; which++)
        if (plan->has[which] != GROWN_IN_VAIN)
            largest = max_size(largest, size = resized(plan, which, size));
    return largest;
}

size_t life_bytes(const life *plan) {
    return plan->count * life_largest_block(plan);
}

// Each number has a stream of its own, so that it stays as it is when another feature changes.
void life_settle(life *plan) {
    static const unsigned alignment_logs[ALIGNMENTS + 1] = {0, 3, 5, 9, 13, 17, 22, 27};
    static const size_t BYTES_MAX = 4 << 20;
    rng sizes = rng_stream(plan->seed, SIZE);
    const unsigned *logs = &alignment_logs[plan->has[ALIGNMENT]];
    uint64_t luck = rng_mix(plan->seed);
    plan->size = draw_size(plan->has[SIZE], &sizes);
    plan->alignment = (size_t)1 << (logs[0] + luck % (logs[1] - logs[0]));
    size_t wanted = plan->has[NUMBER] == FEW
                        ? 2 + luck / 8 % 15
                        : SURVIVAL + luck / 8 % (BLOCKS_MAX - SURVIVAL) / (1 + luck / 65536 % 4);
    size_t fitting = max_size(BYTES_MAX / life_largest_block(plan), plan->has[NUMBER] + 1U);
    plan->count = plan->has[NUMBER] == ONE ? 1 : (uint32_t)min_size(wanted, fitting);
}

// As two factors, where the size has a small one.
static alloc_call as_array(call_kind kind, size_t size, uint64_t luck) {
    size_t factor = 1 + luck % 16;
    while (size % factor != 0)
        factor--;
    return luck & 16 ? (alloc_call){kind, 0, size / factor, factor}
                     : (alloc_call){kind, 0, factor, size / factor};
}

size_t call_bytes(alloc_call call) {
    return call.kind == CALL_CALLOC || call.kind == CALL_REALLOCARRAY ? call.size * call.extra
                                                                      : call.size;
}

alloc_call life_birth(const life *plan, size_t size) {
    call_kind kind = !operator_of(plan)      ? (call_kind)plan->has[BIRTH]
                     : takes_alignment(plan) ? CALL_MEMALIGN
                                             : CALL_MALLOC;
    if (kind == CALL_CALLOC || kind == CALL_REALLOCARRAY)
        return as_array(kind, size, plan->seed);
    if (kind == CALL_ALIGNED_ALLOC)
        size = align_up(size, plan->alignment);
    return (alloc_call){kind, 0, size, plan->alignment, operator_of(plan)};
}

alloc_call life_resize(const life *plan, feature which, size_t size) {
    size = resized(plan, which, size);
    return plan->seed >> 8 & 3 ? (alloc_call){CALL_REALLOC, 0, size}
                               : as_array(CALL_REALLOCARRAY, size, plan->seed);
}

alloc_call life_death(const life *plan, size_t size) {
    if (plan->has[DEATH] == RESIZED_TO_NOTHING)
        return (alloc_call){CALL_REALLOC};
    return (alloc_call){CALL_FREE, 0, size, plan->alignment, releaser_of(plan)};
}

void life_describe(char text[ASSAY_ACTIVITY_SIZE], const life *plan) {
    static const char *const places[PLACES] = {"",
                                               " on the main thread",
                                               " on thread 1",
                                               " on thread 2",
                                               " on a new thread",
                                               " in a thread's destructor",
                                               " in an unused thread's destructor"};
    static const char *const orders[ORDERS] = {"", ", newest first", ", scattered"};
    static const char *const endings[ENDINGS] = {"", ", half replaced first", "; calloc",
                                                 ", but for 1 in 64"};
    static const char *const interludes[INTERLUDES] = {
        "",
        "; malloc_trim",
        "; fork",
        "; time passes",
        "; mmap and sbrk",
        "; mlock on some pages, and calloc after the free",
        " under ulimit -"};
    const uint8_t *has = plan->has;
    char whole[8 * CALL_TEXT_SIZE], call[CALL_TEXT_SIZE], *end = whole;
    alloc_call next = life_birth(plan, plan->size);
    size_t size = call_bytes(next);
    alloc_call_spell(call, next);
    end += sprintf(end, "%u x %s%s%s%s%s", plan->count, call, has[SPREAD] ? " or so" : "",
                   places[has[BORN_ON]], interludes[has[INTERLUDE]],
                   has[INTERLUDE] != ADDRESS_LIMIT ? ""
                   : life_limits_data(plan)        ? "d"
                                                   : "v");
    for (feature which = RESIZE; which <= RESIZE_AGAIN && has[which] != KEPT; which++) {
        alloc_call_spell(call, next = life_resize(plan, which, size));
        size = has[which] == GROWN_IN_VAIN ? size : call_bytes(next);
        end += sprintf(end, "; %s%s", call, which == RESIZE ? places[has[RESIZED_ON]] : "");
    }
    alloc_call_spell(call, life_death(plan, size));
    sprintf(end, "; %s%s%s%s", call, places[has[DIES_ON]], orders[has[ORDER]],
            endings[has[ENDING]]);
    *(char *)mempcpy(text, whole, strnlen(whole, ASSAY_ACTIVITY_SIZE - 1)) = '\0';
}
