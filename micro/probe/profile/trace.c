#include "probe/profile/trace.h"

#include <math.h>

#include "probe/profile/code.h"
#include "result/profile.h"

typedef enum { GONE, BLOCKED, READY, RUNNING, STATES } thread_state;

// The threads of one child of ours, and of all that descends from it.
typedef struct {
    int threads[STATES];
} family;

typedef struct {
    family *kin;
    GArray *mappings;
} process;

struct trace {
    GHashTable *files, *processes, *states; // the last two by id

    // Of the turn.
    const trace_tally *tally;
    family *watched; // a reference, or NULL
    pid_t worker;
    uint64_t start_ns, end_ns, reached_ns;
    double unsampled_ns;  // of the elapsed time in which a thread ran
    double threadless_ns; // elapsed before the first thread is seen, and after the last
    double running_ns;    // the CPU time of the threads that were seen
};

typedef struct {
    struct perf_event_header header;
    uint32_t process, thread;
    uint64_t start, size, offset;
    char path[];
} mapping_record;

typedef struct {
    struct perf_event_header header;
    uint32_t process, parent, thread;
} fork_record;

static void free_process(void *block) {
    process *one = block;
    g_rc_box_release(one->kin);
    g_array_unref(one->mappings);
    g_free(one);
}

trace *trace_new(void) {
    trace *own = g_new0(trace, 1);
    own->files = code_files_new();
    own->processes = g_hash_table_new_full(NULL, NULL, NULL, free_process);
    own->states = g_hash_table_new(NULL, NULL);
    return own;
}

void trace_free(trace *own) {
    g_hash_table_unref(own->files);
    g_hash_table_unref(own->processes);
    g_hash_table_unref(own->states);
    g_free(own);
}

static process *process_of(const trace *own, uint32_t id) {
    return g_hash_table_lookup(own->processes, GUINT_TO_POINTER(id));
}

// `parent` is NULL for a child of ours.
static process *add_process(trace *own, uint32_t id, const process *parent) {
    process *one = g_new(process, 1);
    one->kin = parent ? g_rc_box_acquire(parent->kin) : g_rc_box_new0(family);
    one->mappings =
        parent ? g_array_copy(parent->mappings) : g_array_new(false, false, sizeof(code_mapping));
    g_hash_table_insert(own->processes, GUINT_TO_POINTER(id), one);
    return one;
}

static void watch(trace *own, const process *member) {
    g_clear_pointer(&own->watched, g_rc_box_release);
    own->watched = member ? g_rc_box_acquire(member->kin) : NULL;
}

static thread_state state_of(const trace *own, uint32_t thread) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(own->states, GUINT_TO_POINTER(thread)));
}

static void set_state(trace *own, const process *owner, uint32_t thread, thread_state state) {
    owner->kin->threads[state_of(own, thread)]--;
    owner->kin->threads[state]++;
    g_hash_table_insert(own->states, GUINT_TO_POINTER(thread), GUINT_TO_POINTER(state));
}

// Time in which its threads only lacked a CPU is no part of the program's.
static void pass_time(trace *own, uint64_t until_ns) {
    until_ns = CLAMP(until_ns, own->reached_ns, own->end_ns);
    double passed_ns = (double)(until_ns - own->reached_ns);
    own->reached_ns = until_ns;
    const int *threads = own->watched ? own->watched->threads : (const int[STATES]){0};
    own->running_ns += threads[RUNNING] * passed_ns;
    if (threads[RUNNING] > 0)
        own->unsampled_ns += passed_ns;
    else if (threads[READY] + threads[BLOCKED] == 0)
        own->threadless_ns += passed_ns;
    else if (threads[READY] == 0 && passed_ns > 0)
        tally_add(own->tally->functions, PROFILE_WAITING, passed_ns);
}

static void take_stack(trace *own, const process *owner, const stack_record *stack, double weight) {
    if (stack->abi != PERF_SAMPLE_REGS_ABI_64)
        return;
    bool in_kernel =
        (stack->sample.header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
    const char *caller, *function = in_kernel
                                        ? PROFILE_KERNEL
                                        : code_place_at(owner->mappings, stack->address)->function;
    g_autoptr(GString) frames = code_unwind(owner->mappings, stack, function, &caller);
    g_string_append(frames, in_kernel ? ";" PROFILE_KERNEL : "");
    tally_add(tally_within(own->tally->stacks, function), frames->str, weight);
    if (caller)
        tally_add(tally_within(own->tally->callers, function), caller, weight);
}

static void take_sample(trace *own, const process *owner, const sample_record *sample) {
    const sampled_event *meaning = sampler_event(sample);
    if (!meaning || !own->watched || owner->kin != own->watched ||
        sample->time_ns < own->start_ns || sample->time_ns >= own->end_ns)
        return;
    // Threads that run at once share the time that elapses.
    double weight = 1 / fmax(owner->kin->threads[RUNNING], 1), ns = weight * meaning->period;
    if (meaning->kind == SAMPLE_STACK) {
        take_stack(own, owner, (const stack_record *)sample, weight);
        return;
    }
    const code_place *place = code_place_at(owner->mappings, sample->address);
    if (meaning->kind == SAMPLE_COUNT) {
        tally_add(tally_within(own->tally->events, place->function), meaning->name, 1);
        if (!json_object_get(own->tally->periods, meaning->name))
            tally_add(own->tally->periods, meaning->name, meaning->period);
        return;
    }
    own->unsampled_ns -= ns;
    tally_add(own->tally->functions, place->function, ns);
    if (place->line)
        tally_add(tally_within(own->tally->lines, place->function), place->line, ns);
}

// A child of ours is first heard of here. Its id may be that of a process which has ended.
static void take_exec(trace *own, record_origin from) {
    process *owner = process_of(own, from.process);
    if (!owner || state_of(own, from.thread) == GONE) {
        owner = add_process(own, from.process, NULL);
        if (own->worker
                ? (pid_t)from.process == own->worker
                : !own->watched && from.time_ns >= own->start_ns && from.time_ns < own->end_ns)
            watch(own, owner);
    }
    g_array_set_size(owner->mappings, 0);
    set_state(own, owner, from.thread, RUNNING);
}

static void take_record(void *context, const struct perf_event_header *record) {
    trace *own = context;
    record_origin from = origin_of(record);
    pass_time(own, from.time_ns);
    if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC)
        take_exec(own, from);
    const process *owner = process_of(own, from.process);
    const mapping_record *mapped = (const mapping_record *)record;
    const fork_record *forked = (const fork_record *)record;
    switch (owner ? record->type : 0) {
    case PERF_RECORD_SAMPLE:
        take_sample(own, owner, (const sample_record *)record);
        break;
    case PERF_RECORD_MMAP:
        g_array_append_vals(
            owner->mappings,
            &(code_mapping){mapped->start, mapped->size, mapped->offset,
                            code_file_at(own->files, mapped->path, owner->mappings->len == 0)},
            1);
        break;
    case PERF_RECORD_FORK:
        if (forked->process != from.process)
            add_process(own, forked->process, owner);
        set_state(own, owner, forked->thread, READY);
        break;
    case PERF_RECORD_EXIT:
        set_state(own, owner, from.thread, GONE);
        break;
    case PERF_RECORD_SWITCH:
        if (state_of(own, from.thread) != GONE)
            set_state(own, owner, from.thread,
                      !(record->misc & PERF_RECORD_MISC_SWITCH_OUT)        ? RUNNING
                      : record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? READY
                                                                           : BLOCKED);
        break;
    default:
        break;
    }
}

void trace_turn(trace *own, const trace_tally *tally, const batch_cost *cost, pid_t worker) {
    watch(own, process_of(own, (uint32_t)worker));
    own->tally = tally;
    own->worker = worker;
    own->start_ns = own->reached_ns = cost->start_ns;
    own->end_ns = cost->start_ns + cost->wall_ns;
    own->unsampled_ns = own->threadless_ns = own->running_ns = 0;
    sampler_read(take_record, own);
    pass_time(own, own->end_ns);
    // An ordinary user gets no sample in the kernel, so its time is what remains, which for one
    // turn may be below 0. It also starts and ends a program, in the CPU time that no thread
    // accounts for.
    double unseen_cpu_ns = fmax((double)cost->cpu_ns - own->running_ns, 0);
    if (own->watched)
        tally_add(tally->functions, PROFILE_KERNEL,
                  own->unsampled_ns + fmin(own->threadless_ns, unseen_cpu_ns));
    else
        tally_add(tally->functions, PROFILE_UNSEEN, own->threadless_ns);
    watch(own, NULL);
}
