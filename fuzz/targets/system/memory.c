// Memory under mock limits, and pages from the kernel.
#include "base/memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/pages.h"
#include "engine/holdings.h"
#include "inject/advice.h"
#include "lc/builder.h"
#include "targets/system/scenes.h"

static struct {
    bool is_on;
    rlim_t address_space, data;
} mock;

// NOLINTBEGIN(*-reserved-*): the linker's names

int __real_open(const char *path, int flags, mode_t mode);
int __real_getrlimit(int resource, struct rlimit *limit);

int __wrap_open(const char *path, int flags, mode_t mode) {
    return __real_open(mock.is_on ? scratch_path(path).text : path, flags, mode);
}

int __wrap_getrlimit(int resource, struct rlimit *limit) {
    if (!mock.is_on)
        return __real_getrlimit(resource, limit);
    limit->rlim_cur = resource == RLIMIT_AS ? mock.address_space : mock.data;
    return 0;
}

// NOLINTEND(*-reserved-*)

static size_t draw_bytes(rng *generator) {
    return (size_t)(40 + rng_below(generator, 40)) * MIB;
}

static void check_refusals(size_t free_bytes) {
    char words[128];
    reason why;
    void *start;
    snprintf(words, sizeof words, "it needs %zu MiB of host memory, and %zu MiB are free",
             free_bytes / MIB + 1, free_bytes / MIB);
    expect(memory_check(free_bytes, "it", &why), &why);
    expect_refused(memory_check(free_bytes + 1, "it", &why), STATUS_NO_MEMORY, words, &why);
    expect_refused(memory_allocate(&start, free_bytes + 1, "it", &why), STATUS_NO_MEMORY, words,
                   &why);
    expect_refused(memory_open(&(memory_block){.used = free_bytes + 1}, "it", &why),
                   STATUS_NO_MEMORY, words, &why);
}

void obey_limits(rng *generator) {
    enum { MACHINE, GROUP, ADDRESS_SPACE, DATA, COMMIT, BOUNDS };
    static const char *const names[BOUNDS] = {
        [ADDRESS_SPACE] = "ulimit -v", [DATA] = "ulimit -d", [COMMIT] = "overcommit_memory=2"};
    size_t left[BOUNDS], used[BOUNDS], least = SIZE_MAX;
    bool applies[BOUNDS];
    const char *refusing = NULL;
    for (size_t i = 0; i < BOUNDS; i++) {
        left[i] = draw_bytes(generator);
        used[i] = draw_bytes(generator);
        applies[i] = i == MACHINE || one_in(generator, 2);
        least = applies[i] ? min_size(least, left[i]) : least;
        refusing = applies[i] && !refusing ? names[i] : refusing;
    }
    scratch_print("proc/meminfo",
                  "MemAvailable: %zu kB\nCommitLimit: %zu kB\nCommitted_AS: %zu kB\n",
                  left[MACHINE] >> 10, (left[COMMIT] + used[COMMIT]) >> 10, used[COMMIT] >> 10);
    scratch_print("proc/sys/vm/overcommit_memory", "%u\n",
                  applies[COMMIT] ? 2 : rng_below(generator, 2));
    scratch_print("proc/self/status", "VmSize:\t%zu kB\nVmData:\t%zu kB\n",
                  used[ADDRESS_SPACE] >> 10, used[DATA] >> 10);
    scratch_print("proc/self/cgroup", "0::/\n");
    scratch_print("proc/self/mountinfo", "1 1 0:1 / /group rw - cgroup2 cgroup2 rw\n");
    scratch_print("group/memory.max", "%zu\n", applies[GROUP] ? left[GROUP] : SIZE_MAX);
    mock.address_space =
        applies[ADDRESS_SPACE] ? left[ADDRESS_SPACE] + used[ADDRESS_SPACE] : RLIM_INFINITY;
    mock.data = applies[DATA] ? left[DATA] + used[DATA] : RLIM_INFINITY;
    mock.is_on = true;
    const char *named = memory_refusing_limit();
    CHECK(memory_free_bytes() == least);
    CHECK(refusing ? named && strstr(named, refusing) : !named);
    check_refusals(least);
    mock.is_on = false;
}

static bool is_mapped(char *page) {
    return mincore(page, 1, &(unsigned char){0}) == 0;
}

void map_pages(rng *generator) {
    const size_t page = page_size(), bytes = rng_below(generator, 1U << rng_below(generator, 22)),
                 whole = max_size(divide_up(bytes, page), 1) * page,
                 alignment = (size_t)1 << rng_below(generator, 24) >> 1,
                 before = holdings_now().mapped_bytes;
    // With the slack for its alignment, such a size would wrap round to a small one.
    CHECK(!pages_map(SIZE_MAX - bytes, alignment) && !pages_map(bytes, (size_t)1 << 63));
    char *start = pages_map(bytes, alignment);
    CHECK(start && (uintptr_t)start % max_size(alignment, page) == 0);
    CHECK(holdings_now().mapped_bytes == before + (HAVE_ASAN ? whole : 0));
    CHECK(start[0]++ == 0 && start[whole - 1]++ == 0);
    CHECK(!pages_map_at(start, page) && !pages_map_at(start, PTRDIFF_MAX) && start[0] == 1);
    CHECK(!pages_remap(start, bytes, PTRDIFF_MAX));
    char *moved = pages_remap(start, bytes, 2 * whole);
    CHECK(moved && moved[whole - 1] == 1 && moved[2 * whole - 1] == 0);
    CHECK(pages_remap(moved, 2 * whole, bytes) == moved && !is_mapped(moved + whole));
    CHECK(pages_purge(moved, bytes) && moved[0] == 0 && moved[whole - 1] == 0);
    pages_unmap(moved, bytes);
    CHECK(!is_mapped(moved) && !is_mapped(moved + whole - page) && !pages_purge(moved, bytes));
    CHECK(pages_map_at(moved, whole));
    pages_unmap(moved, bytes);
}

static void expect_advice(const void *array, size_t bytes, bool is_huge) {
    CHECK((advice_for(array) == ADVISED_HUGE) == is_huge);
    CHECK((advice_for((const char *)array + bytes - 1) == ADVISED_HUGE) == is_huge);
}

// Large arrays ask for huge pages, unless they are told not to.
void ask_for_huge_pages(rng *generator) {
    const size_t bytes =
                     ((size_t)MIB / 2 << rng_below(generator, 8)) - 64 * rng_below(generator, 2),
                 count = bytes / sizeof(scalar);
    memory_block arrays = {.used = bytes};
    reason why;
    advice_forget();
    expect(memory_open(&arrays, "it", &why), &why);
    expect_advice(arrays.start, bytes, bytes >= HUGE_PAGE_BYTES);
    memory_close(arrays);

    const builder_options options = {&system_allocator, count, count,
                                     .small_pages = one_in(generator, 4)};
    const bool is_huge = !options.small_pages && bytes >= HUGE_PAGE_BYTES / 2;
    builder work;
    builder_open(&work, &(scalar_field){0}, 1, false, &options);
    expect_advice(work.out.assignment, bytes, is_huge);
    for (row_side side = SIDE_A; side < SIDES; side++)
        expect_advice(work.out.sides[side], bytes, is_huge);
    // In a smaller one, the two ends would be much of it.
    CHECK(!is_huge || bytes > (size_t)16 * MIB ||
          (uintptr_t)work.out.assignment % HUGE_PAGE_BYTES == 0);
    builder_close(&work);
    synthesis_free(&work.out, &system_allocator);
}
