#include "probe/profile/sampler.h"

#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/files.h"
#include "probe/processor.h"

// An ordinary user may always lock the smaller ring for each CPU.
enum { LARGE_RING = 4 << 20, SMALL_RING = 512 << 10, STACK_BYTES = 16 << 10, DRAIN_MS = 20 };
// Of the records that wait to be read. Beyond the first no stack is kept, and beyond the second
// nothing.
enum { STACKS_BYTES_MAX = 256 << 20, PENDING_BYTES_MAX = 1 << 30 };
// Not round, so as not to keep step with a program's own timers. Stacks are large, so few have one.
static const double PERIOD_NS = 100003, SAMPLES_A_STACK = 19.7, SAMPLES_A_TURN_MAX = 50000;

#ifdef __x86_64__
#include <asm/perf_regs.h>
static const uint64_t STACK_REGISTERS =
    1 << PERF_REG_X86_BP | 1 << PERF_REG_X86_SP | 1 << PERF_REG_X86_IP;
#else
static const uint64_t STACK_REGISTERS = 0;
#endif

// Each is sampled if the machine has it. The periods are primes that go with PERIOD_NS.
static const struct {
    const char *name;
    uint32_t type;
    uint64_t config;
    double period;
} counted[] = {
    {"page_faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 7},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 4000037},
    {"branch_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, 20011},
    {"last_level_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, 20011},
};

static struct sampler {
    GArray *descriptors;
    GPtrArray *rings;
    GHashTable *events;  // by id
    GByteArray *pending; // NULL if there is no sampler
    size_t ring_bytes;
    double period_ns;
    bool listening, has_gaps;
    struct rlimit usual_files;
} own;

static int open_event(struct perf_event_attr attributes, int cpu, sampled_event meaning) {
    attributes.size = sizeof attributes;
    attributes.sample_period = (uint64_t)meaning.period;
    attributes.disabled = attributes.exclude_hv = attributes.use_clockid = 1;
    attributes.clockid = CLOCK_MONOTONIC;
    int opened = (int)syscall(SYS_perf_event_open, &attributes, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    uint64_t id;
    if (opened < 0)
        return -1;
    g_array_append_val(own.descriptors, opened);
    if (ioctl(opened, PERF_EVENT_IOC_ID, &id) != 0)
        return -1;
    g_hash_table_insert(own.events, GSIZE_TO_POINTER(id), g_memdup2(&meaning, sizeof meaning));
    return opened;
}

static const struct perf_event_attr TIMER = {.type = PERF_TYPE_SOFTWARE,
                                             .config = PERF_COUNT_SW_CPU_CLOCK,
                                             .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                                            PERF_SAMPLE_TIME | PERF_SAMPLE_ID,
                                             .exclude_kernel = 1,
                                             .inherit = 1,
                                             .enable_on_exec = 1,
                                             .sample_id_all = 1};

static bool join_ring(int ring, struct perf_event_attr attributes, int cpu, sampled_event meaning) {
    int opened = open_event(attributes, cpu, meaning);
    return opened >= 0 && ioctl(opened, PERF_EVENT_IOC_SET_OUTPUT, ring) == 0;
}

static bool add_stacks(int ring, int cpu, bool in_kernel) {
    struct perf_event_attr stacks = TIMER;
    stacks.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    stacks.sample_regs_user = STACK_REGISTERS;
    stacks.sample_stack_user = STACK_BYTES;
    stacks.exclude_kernel = !in_kernel;
    return join_ring(ring, stacks, cpu,
                     (sampled_event){SAMPLE_STACK, NULL, own.period_ns * SAMPLES_A_STACK});
}

// On a hybrid processor only the PMU of this CPU's type takes a hardware event.
static void add_counts(int ring, int cpu, const processor *here) {
    for (size_t i = 0; i < COUNT_OF(counted); i++) {
        sampled_event meaning = {SAMPLE_COUNT, counted[i].name,
                                 round(counted[i].period * own.period_ns / PERIOD_NS)};
        struct perf_event_attr count = TIMER;
        count.type = counted[i].type;
        for (size_t type = 0; type == 0 || (type < CORE_TYPES_MAX && here->core_pmus[type]);
             type++) {
            uint64_t pmu = count.type == PERF_TYPE_HARDWARE ? here->core_pmus[type] : 0;
            count.config = counted[i].config | pmu << 32;
            if (join_ring(ring, count, cpu, meaning))
                break;
        }
    }
}

static size_t mapped_bytes(void) {
    return (size_t)getpagesize() + own.ring_bytes;
}

static bool open_cpu(int cpu, const processor *here) {
    struct perf_event_attr timer = TIMER;
    timer.mmap = timer.comm = timer.task = timer.context_switch = 1;
    int first = open_event(timer, cpu, (sampled_event){SAMPLE_TIME, NULL, own.period_ns});
    void *ring = first < 0
                     ? MAP_FAILED
                     : mmap(NULL, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, first, 0);
    if (ring == MAP_FAILED)
        return false;
    g_ptr_array_add(own.rings, ring);
    add_counts(first, cpu, here);
    return !STACK_REGISTERS || add_stacks(first, cpu, true) || add_stacks(first, cpu, false);
}

// Gives an errno, or 0.
static int open_cpus(double period_ns, size_t ring_bytes) {
    own = (struct sampler){g_array_new(false, false, sizeof(int)),
                           g_ptr_array_new(),
                           g_hash_table_new_full(NULL, NULL, NULL, g_free),
                           g_byte_array_new(),
                           ring_bytes,
                           period_ns};
    // A large machine needs more descriptors than the usual 1024.
    getrlimit(RLIMIT_NOFILE, &own.usual_files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){own.usual_files.rlim_max, own.usual_files.rlim_max});
    processor here = processor_here();
    cpu_set_t allowed;
    // An event that is not inherited keeps the kernel from swapping ours with a child's copies,
    // after which no later child would be sampled.
    const struct perf_event_attr anchor = {
        .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .exclude_kernel = 1};
    bool opened = sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
                  open_event(anchor, -1, (sampled_event){0}) >= 0;
    for (int cpu = 0; opened && cpu < CPU_SETSIZE; cpu++)
        opened = !CPU_ISSET((size_t)cpu, &allowed) || open_cpu(cpu, &here);
    return opened ? 0 : errno;
}

static const char *remedy(int error, bool opened_any) {
    if (error == EPERM && opened_any)
        return "it needs 516 KiB of locked memory for each CPU; end other profilers, or raise "
               "`ulimit -l`";
    long level = strtol(read_first_line("/proc/sys/kernel/perf_event_paranoid"), NULL, 10);
    if (error == EACCES && level > 2)
        return text_format("kernel.perf_event_paranoid is %ld; `sudo sysctl "
                           "kernel.perf_event_paranoid=2` allows it",
                           level);
    return error == EACCES || error == EPERM || error == ENOSYS
               ? "perf_event_open is blocked, as by a container's seccomp filter; `docker run "
                 "--cap-add PERFMON` allows it"
               : "perf_event_open fails";
}

status sampler_open(double turn_cpu_ns, reason *why) {
    // Above this rate the kernel leaves samples out.
    double rate = strtod(read_first_line("/proc/sys/kernel/perf_event_max_sample_rate"), NULL),
           period_ns = round(
               fmax(fmax(PERIOD_NS, turn_cpu_ns / SAMPLES_A_TURN_MAX), rate > 0 ? 2e9 / rate : 0));
    for (size_t bytes = LARGE_RING; bytes >= SMALL_RING; bytes /= 2) {
        int error = open_cpus(period_ns, bytes);
        if (!error)
            return STATUS_OK;
        (void)FAIL(why, STATUS_UNAVAILABLE, "the kernel refuses to sample (%s): %s",
                   strerror(error), remedy(error, own.descriptors->len > 0));
        sampler_close();
    }
    return STATUS_UNAVAILABLE;
}

bool sampler_close(void) {
    for (size_t i = 0; i < own.rings->len; i++)
        munmap(own.rings->pdata[i], mapped_bytes());
    for (size_t i = 0; i < own.descriptors->len; i++)
        close(g_array_index(own.descriptors, int, i));
    setrlimit(RLIMIT_NOFILE, &own.usual_files);
    g_array_unref(own.descriptors);
    g_ptr_array_unref(own.rings);
    g_hash_table_unref(own.events);
    g_byte_array_unref(g_steal_pointer(&own.pending));
    return !own.has_gaps;
}

const sampled_event *sampler_event(const sample_record *sample) {
    return g_hash_table_lookup(own.events, GSIZE_TO_POINTER(sample->event_id));
}

int sampler_patience_ms(int usual_ms) {
    return own.pending ? MIN(DRAIN_MS, usual_ms) : usual_ms;
}

static bool is_wanted(const struct perf_event_header *record) {
    if (record->type == PERF_RECORD_SAMPLE &&
        (!own.listening ||
         (record->size > sizeof(sample_record) && own.pending->len > STACKS_BYTES_MAX)))
        return false;
    bool is_gap = record->type == PERF_RECORD_LOST || own.pending->len > PENDING_BYTES_MAX;
    own.has_gaps |= is_gap;
    return !is_gap;
}

// Records are aligned to the size of their header, so only the rest may wrap around.
static void drain_ring(struct perf_event_mmap_page *ring) {
    const uint8_t *data = (uint8_t *)ring + ring->data_offset;
    uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = ring->data_tail; tail < head;) {
        size_t start = tail % own.ring_bytes;
        const struct perf_event_header *record = (const struct perf_event_header *)(data + start);
        guint before_end = (guint)MIN(record->size, own.ring_bytes - start);
        if (is_wanted(record)) {
            g_byte_array_append(own.pending, data + start, before_end);
            g_byte_array_append(own.pending, data, record->size - before_end);
        }
        tail += record->size;
    }
    __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
}

void sampler_drain(void) {
    for (size_t i = 0; own.pending && i < own.rings->len; i++)
        drain_ring(own.rings->pdata[i]);
}

void sampler_listen(void) {
    sampler_drain();
    own.listening = true;
}

record_origin origin_of(const struct perf_event_header *record) {
    const sample_record *sample = (const sample_record *)record;
    return record->type == PERF_RECORD_SAMPLE
               ? (record_origin){sample->process, sample->thread, sample->time_ns}
               : ((const record_origin *)((const char *)record + record->size))[-1];
}

static int by_time(const void *left, const void *right) {
    uint64_t a = origin_of(*(void *const *)left).time_ns,
             b = origin_of(*(void *const *)right).time_ns;
    return (a > b) - (a < b);
}

void sampler_read(void (*take)(void *context, const struct perf_event_header *record),
                  void *context) {
    sampler_drain();
    own.listening = false;
    g_autoptr(GPtrArray) records = g_ptr_array_new();
    for (size_t at = 0; at < own.pending->len;
         at += ((struct perf_event_header *)(own.pending->data + at))->size)
        g_ptr_array_add(records, own.pending->data + at);
    g_ptr_array_sort(records, by_time);
    for (size_t i = 0; i < records->len; i++)
        take(context, records->pdata[i]);
    g_byte_array_set_size(own.pending, 0);
}
