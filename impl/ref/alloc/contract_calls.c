// The clauses about single calls, each of which the ledger judges.
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/numbers.h"
#include "base/pages.h"
#include "base/rng.h"
#include "ref/alloc/contract.h"

enum { SLOTS = 1 << 15, EVERY_SIZE_MAX = 8192, ALIGNMENT_LOG_MAX = 21, NEIGHBOURS = 3 };
static const size_t LARGE = (size_t)1 << 20, LARGEST = (size_t)1 << 26;

// After the first fault every call does nothing, so a clause reads as a plain list of calls.
typedef struct {
    contract_run *run;
    ledger book;
    status outcome;
    uint32_t turn;
} examiner;

static examiner begin(contract_run *run) {
    examiner exam = {.run = run};
    exam.outcome = ledger_open(&exam.book, run->table, SLOTS, &run->why);
    exam.book.activity = run->activity;
    exam.book.dense_bytes = 32 << 10;
    return exam;
}

// Gives whether the slot then holds a block.
static bool call(examiner *exam, call_kind kind, uint32_t slot, size_t size, size_t extra) {
    if (exam->outcome == STATUS_OK && !call_takes_block(kind) && exam->book.blocks[slot].start)
        call(exam, CALL_FREE, slot, 0, 0);
    if (exam->outcome == STATUS_OK) {
        exam->outcome =
            ledger_call(&exam->book, (alloc_call){kind, slot, size, extra}, &exam->run->why);
        exam->run->refused = exam->outcome == STATUS_OK ? 0 : exam->book.refused;
        exam->run->progress(exam->run->context);
    }
    return exam->outcome == STATUS_OK && exam->book.blocks[slot].start;
}

static void free_all(examiner *exam) {
    for (uint32_t slot = 0; slot < SLOTS && exam->outcome == STATUS_OK && exam->book.live; slot++)
        if (exam->book.blocks[slot].start)
            call(exam, CALL_FREE, slot, 0, 0);
}

static status end(examiner *exam) {
    free_all(exam);
    ledger_close(&exam->book);
    return exam->outcome;
}

// Several at once, among the last few dozen, so that blocks have live neighbours to spoil.
static void allocate_neighbours(examiner *exam, call_kind kind, size_t size, size_t extra) {
    bool large = max_size(size, extra) > LARGE;
    for (int i = 0; i < (large ? 2 : NEIGHBOURS); i++)
        call(exam, kind, exam->turn++ % (large ? 4 : 61), size, extra);
}

// Every small size, then both sides of each eighth of a doubling, with room for a header too.
static void for_each_size(examiner *exam, void visit(examiner *, size_t)) {
    static const int sides[] = {-16, -8, -1, 0, 1};
    for (size_t size = 0; size <= EVERY_SIZE_MAX; size++)
        visit(exam, size);
    for (size_t base = EVERY_SIZE_MAX; base < LARGEST; base *= 2)
        for (size_t edge = 2 * base; edge > base; edge -= base < 4 * LARGE ? base / 8 : base)
            for (size_t i = 0; i < COUNT_OF(sides); i++)
                visit(exam, edge + (size_t)sides[i]);
}

status contract_first_call(contract_run *run) {
    examiner exam = begin(run);
    call(&exam, CALL_MALLOC, 0, 4 * LARGEST, 0);
    call(&exam, CALL_FREE, 1, 0, 0);
    call(&exam, CALL_MALLOC, 1, 1, 0);
    return end(&exam);
}

static void visit_malloc(examiner *exam, size_t size) {
    allocate_neighbours(exam, CALL_MALLOC, size, 0);
}

status contract_sizes(contract_run *run) {
    examiner exam = begin(run);
    for_each_size(&exam, visit_malloc);
    return end(&exam);
}

// The ledger has written to the block that is freed just before, which is the likeliest to return.
static void visit_calloc(examiner *exam, size_t size) {
    call(exam, CALL_MALLOC, 0, size, 0);
    call(exam, CALL_CALLOC, 0, size, 1);
    call(exam, CALL_CALLOC, 1, size / 7, 7);
}

status contract_calloc(contract_run *run) {
    examiner exam = begin(run);
    for_each_size(&exam, visit_calloc);
    return end(&exam);
}

// One block creeps upward, one leaps up and down, and one is made and ended by realloc alone.
static void visit_realloc(examiner *exam, size_t size) {
    call(exam, CALL_REALLOC, 0, size, 0);
    call(exam, CALL_REALLOC, 1, size / 3 + 1, 0);
    call(exam, CALL_REALLOCARRAY, 1, size / 2 + 1, 2);
    call(exam, CALL_REALLOC, 2, size, 0);
    call(exam, CALL_REALLOC, 2, 0, 0);
    call(exam, CALL_FREE, 2, 0, 0);
}

status contract_realloc(contract_run *run) {
    examiner exam = begin(run);
    for_each_size(&exam, visit_realloc);
    return end(&exam);
}

static status check_aligned(contract_run *run, call_kind kind) {
    examiner exam = begin(run);
    for (size_t alignment = sizeof(void *); alignment <= 1 << ALIGNMENT_LOG_MAX; alignment *= 2) {
        const size_t sizes[] = {1,
                                24,
                                1000,
                                alignment / 2,
                                alignment - 1,
                                alignment,
                                alignment + 1,
                                3 * alignment,
                                100000,
                                3 * LARGE};
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            // C11 lets aligned_alloc refuse a size that is no multiple of the alignment.
            exam.book.may_fail = kind == CALL_ALIGNED_ALLOC && sizes[i] % alignment != 0;
            for (size_t round = 0; round < (alignment <= 4096 && sizes[i] <= 16384 ? 20 : 1);
                 round++)
                allocate_neighbours(&exam, kind, sizes[i], alignment);
            exam.book.may_fail = false;
            call(&exam, CALL_REALLOC, (exam.turn - 1) % 61, sizes[i] + 100, 0);
        }
    }
    call(&exam, kind, 0, (size_t)1 << 26, (size_t)1 << 26);
    call(&exam, kind, 0, SIZE_MAX - 63, 64);
    call(&exam, kind, 0, SIZE_MAX - LARGE + 1, LARGE);
    return end(&exam);
}

status contract_memalign(contract_run *run) {
    return check_aligned(run, CALL_MEMALIGN);
}

status contract_aligned_alloc(contract_run *run) {
    return check_aligned(run, CALL_ALIGNED_ALLOC);
}

status contract_posix_memalign(contract_run *run) {
    static const size_t invalid[] = {0, 4, 24};
    void *block = NULL;
    status outcome = check_aligned(run, CALL_POSIX_MEMALIGN);
    for (size_t i = 0; i < COUNT_OF(invalid) && outcome == STATUS_OK; i++) {
        snprintf(run->activity, CALL_TEXT_SIZE, "posix_memalign(&p, %zu, 48)", invalid[i]);
        if (run->table->posix_memalign(&block, invalid[i], 48) != EINVAL)
            reason_set(&run->warning, "%s does not give EINVAL, though %zu is %s", run->activity,
                       invalid[i], invalid[i] == 4 ? "less than a pointer" : "no power of two");
    }
    return outcome;
}

static status check_paged(contract_run *run, call_kind kind) {
    examiner exam = begin(run);
    const size_t page = page_size(), sizes[] = {1,      page - 1,  page,     page + 1,
                                                100000, 3 * LARGE, SIZE_MAX, SIZE_MAX - page};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        call(&exam, kind, 0, sizes[i], 0);
        call(&exam, CALL_FREE, 0, 0, 0);
        allocate_neighbours(&exam, kind, sizes[i], 0);
    }
    return end(&exam);
}

status contract_valloc(contract_run *run) {
    return check_paged(run, CALL_VALLOC);
}

status contract_pvalloc(contract_run *run) {
    return check_paged(run, CALL_PVALLOC);
}

status contract_impossible(contract_run *run) {
    static const size_t sizes[] = {SIZE_MAX,        SIZE_MAX - 8,         SIZE_MAX - 16,
                                   SIZE_MAX - 4096, SIZE_MAX - (4 << 20), SIZE_MAX / 2 + 1,
                                   SIZE_MAX / 2,    SIZE_MAX / 4};
    static const size_t factors[][2] = {{SIZE_MAX / 2 + 2, 2},
                                        {2, SIZE_MAX / 2 + 2},
                                        {SIZE_MAX, SIZE_MAX},
                                        {(size_t)1 << 32, (size_t)1 << 32},
                                        {((size_t)1 << 60) + 1, 16}};
    examiner exam = begin(run);
    const size_t live[] = {24, 100000, 8 * LARGE};
    for (uint32_t slot = 0; slot < COUNT_OF(live); slot++) {
        call(&exam, CALL_MALLOC, slot, live[slot], 0);
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            call(&exam, CALL_MALLOC, 9, sizes[i], 0);
            call(&exam, CALL_CALLOC, 9, sizes[i], 1);
            call(&exam, CALL_REALLOC, slot, sizes[i], 0);
        }
        for (size_t i = 0; i < COUNT_OF(factors); i++) {
            call(&exam, CALL_CALLOC, 9, factors[i][0], factors[i][1]);
            call(&exam, CALL_REALLOCARRAY, slot, factors[i][0], factors[i][1]);
        }
        // If a failed realloc freed the block, these get it again.
        for (uint32_t other = 10; other < 20; other++)
            call(&exam, CALL_MALLOC, other, live[slot], 0);
    }
    errno = 0;
    if (exam.outcome == STATUS_OK && !run->table->malloc(SIZE_MAX / 4) && errno != ENOMEM)
        reason_set(&run->warning, "malloc gives NULL without setting errno to ENOMEM");
    return end(&exam);
}

size_t process_bytes(bool resident) {
    char text[128] = "", *rest;
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file >= 0 && read(file, text, sizeof text - 1) < 0)
        text[0] = '\0';
    if (file >= 0)
        close(file);
    size_t mapped = strtoul(text, &rest, 10);
    return page_size() * (resident ? strtoul(rest, NULL, 10) : mapped);
}

// An allocator that reserved its addresses in advance never meets the limit, and passes.
status contract_exhaustion(contract_run *run) {
    static const size_t sizes[] = {16 << 20, 1 << 20, 60000, 3000, 200};
    if (HAVE_ASAN)
        return FAIL(&run->why, STATUS_UNAVAILABLE,
                    "AddressSanitizer cannot run under a limit on addresses");
    examiner exam = begin(run);
    exam.book.dense_bytes = 256;
    call(&exam, CALL_MALLOC, 0, 1000, 0);
    struct rlimit before, tight;
    getrlimit(RLIMIT_AS, &before);
    tight = (struct rlimit){min_size(before.rlim_cur, process_bytes(false) + 2 * LARGEST),
                            before.rlim_max};
    setrlimit(RLIMIT_AS, &tight);

    exam.book.may_fail = true;
    uint32_t slot = 1;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t most = min_size(SLOTS / COUNT_OF(sizes) - 1, 16 * LARGEST / sizes[i]);
        for (size_t count = 0; count < most && call(&exam, CALL_MALLOC, slot, sizes[i], 0); count++)
            slot++;
        call(&exam, CALL_REALLOC, 0, 2 * sizes[i], 0);
    }
    exam.book.may_fail = false;
    free_all(&exam);
    call(&exam, CALL_MALLOC, 0, 200, 0);
    setrlimit(RLIMIT_AS, &before);
    return end(&exam);
}

// The live set swells and shrinks, and sizes drift, so that pages fill, empty and change hands.
status contract_endurance(contract_run *run) {
    enum { CALLS = 2000000, PHASE_CALLS = 100000 };
    examiner exam = begin(run);
    exam.book.dense_bytes = 256;
    exam.book.samples = 2;
    rng generator = rng_stream(run->seed, 0);
    for (uint32_t phase = 0; exam.book.calls < CALLS && exam.outcome == STATUS_OK; phase++) {
        uint32_t slots = SLOTS >> phase % 4 * 3, usual_size = 64U << phase % 5;
        for (uint32_t i = 0; i < PHASE_CALLS / 2; i++) {
            uint32_t slot = rng_below(&generator, slots), luck = rng_below(&generator, 1000);
            size_t size = 1 + rng_below(&generator, luck == 0   ? 1 << 19
                                                    : luck < 20 ? 1 << 14
                                                                : usual_size);
            static const call_kind kinds[] = {CALL_MALLOC, CALL_MALLOC, CALL_MALLOC, CALL_MALLOC,
                                              CALL_MALLOC, CALL_FREE,   CALL_FREE};
            call(&exam, kinds[rng_below(&generator, COUNT_OF(kinds))], slot, size, 0);
        }
        if (phase % 3 == 2)
            free_all(&exam);
    }
    return end(&exam);
}
