#include "probe/events.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "os/binary.h"
#include "probe/perf_names.h"
#include "probe/pfm.h"

// These need no PMU, and are always given.
#define SOFTWARE_NAMES "cpu_ns,page_faults,context_switches"

enum { NEAREST_SHOWN = 5 };

static status choose_native(event *found, const processor *cpu, const char *name, reason *why) {
    reason absent;
    bool loaded = pfm_load(cpu->pfm_table, &absent) == STATUS_OK;
    const char *perf = find_program("perf");
    if ((loaded && pfm_event(found, name)) || (perf && perf_named_event(found, perf, name)))
        return STATUS_OK;
    text_list known = plain_event_names(), software = text_split("ipc," SOFTWARE_NAMES, ','),
              native = loaded ? pfm_event_names() : (text_list){0};
    text_list_extend(&known, &software);
    text_list_extend(&known, &native);
    text_list nearest = text_nearest(name, &known, NEAREST_SHOWN);
    return FAIL(why, STATUS_BAD_INPUT, "there is no counter '%s' here%s%s; the nearest are %s",
                name, loaded ? "" : text_format(" (%s)", absent.text),
                perf ? "" : " (perf, which knows its own names, is not installed)",
                text_join(&nearest, ", "));
}

static text_list names_wanted(processor_design design, const char *names) {
    text_list wanted = {0}, given = *names ? text_split(names, ',') : plain_event_names();
    text_list software = text_split(SOFTWARE_NAMES, ',');
    // First, so that they share a group and their ratio is sound.
    bool ipc = text_list_has(&given, "ipc") ||
               (text_list_has(&given, "cycles") && text_list_has(&given, "instructions"));
    if (ipc)
        wanted = text_split("cycles,instructions", ',');
    for (size_t i = 0; i < given.count; i++) {
        const char *name = given.items[i];
        if (strcmp(name, "ipc") != 0 && !text_list_has(&software, name) &&
            (*names || plain_event_is_usual(design, name)))
            text_list_add_new(&wanted, name);
    }
    return wanted;
}

static void settle_where_it_counts(event *chosen, const processor *cpu) {
    // These happen only in the kernel, so without it they would read zero.
    chosen->in_kernel |= chosen->type == PERF_TYPE_TRACEPOINT ||
                         (chosen->type == PERF_TYPE_SOFTWARE &&
                          (chosen->configs[0] == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                           chosen->configs[0] == PERF_COUNT_SW_CPU_MIGRATIONS));
    // A raw code means something else on the small cores, and the kernel gives it to the large.
    if (chosen->type == PERF_TYPE_HARDWARE || chosen->type == PERF_TYPE_HW_CACHE) {
        chosen->configs[0] &= UINT32_MAX;
        memcpy(chosen->core_pmus, cpu->core_pmus, sizeof cpu->core_pmus);
    }
}

status events_choose(event_list *chosen, const processor *cpu, const char *names, reason *why) {
    *chosen = (event_list){0};
    text_list wanted = names_wanted(cpu->design, names), plain = plain_event_names();
    if (wanted.count > EVENTS_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "--counters takes at most %d names", EVENTS_MAX);
    for (size_t i = 0; i < wanted.count; i++) {
        const char *name = wanted.items[i];
        event *next = &chosen->set.items[chosen->set.count];
        if (!text_list_has(&plain, name)) {
            if (choose_native(next, cpu, name, why) != STATUS_OK)
                return STATUS_BAD_INPUT;
        } else if (!plain_event(next, cpu->design, name)) {
            text_list_add(&chosen->missing, name);
            chosen->advice = "this processor has no such event";
            continue;
        }
        settle_where_it_counts(next, cpu);
        chosen->set.count++;
    }
    return STATUS_OK;
}

int events_probe_kernel(const event *group, size_t count) {
    int descriptors[EVENTS_MAX];
    size_t opened = 0;
    while (opened < count && (descriptors[opened] = counter_open(
                                  &group[opened], 0, opened ? descriptors[0] : -1, false)) >= 0)
        opened++;
    int error = opened < count ? errno : 0;
    while (opened > 0)
        close(descriptors[--opened]);
    return error;
}

// What stands in the way of counting, and its remedy, for an errno from the kernel.
static const char *obstacle(const event *refused, int error) {
    if (error == EACCES || error == EPERM || error == ENOSYS)
        return text_format("the kernel does not let this user count them%s; `sudo sysctl "
                           "kernel.perf_event_paranoid=%d`, or CAP_PERFMON in a container, allows "
                           "it, and `assay cachegrind` simulates the counts",
                           refused->in_kernel ? " in kernel mode" : "", refused->in_kernel ? 1 : 2);
    if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP)
        return "this machine has no PMU that counts them, as is usual in a virtual one; `assay "
               "cachegrind` simulates the counts";
    return text_format("the kernel refuses them: %s", strerror(error));
}

void events_fit(event_list *chosen, size_t group_size, group_probe *probe) {
    size_t kept = 0, leader = 0;
    text_list obstacles = {0};
    if (chosen->advice)
        text_list_add(&obstacles, chosen->advice);
    for (size_t i = 0; i < chosen->set.count; i++) {
        event *next = &chosen->set.items[kept];
        *next = chosen->set.items[i];
        int error = probe(next, 1);
        if (error) {
            text_list_add(&chosen->missing, next->name);
            text_list_add_new(&obstacles, obstacle(next, error));
            chosen->advice = text_join(&obstacles, "; and ");
            continue;
        }
        size_t size = ++kept - leader;
        next->leads =
            kept == 1 || size > group_size || probe(&chosen->set.items[leader], size) != 0;
        leader = next->leads ? kept - 1 : leader;
    }
    chosen->set.count = kept;
}

void events_begin(event_tally *tally, const event_reading *counted) {
    memcpy(tally->last, counted, sizeof tally->last);
}

void events_add(event_tally *tally, const event_reading *counted, const batch_cost *cost) {
    for (size_t i = 0; i < EVENTS_MAX; i++) {
        tally->sums[i].value += counted[i].value - tally->last[i].value;
        tally->sums[i].enabled_ns += counted[i].enabled_ns - tally->last[i].enabled_ns;
        tally->sums[i].running_ns += counted[i].running_ns - tally->last[i].running_ns;
    }
    events_begin(tally, counted);
    tally->units += (double)cost->units;
    tally->cpu_ns += (double)cost->cpu_ns;
    tally->page_faults += (double)cost->page_faults;
    tally->context_switches += (double)(cost->waits + cost->preemptions);
}

// Some hypervisors offer a PMU whose counters never move, and no code runs without a cycle.
static bool pmu_is_dead(const event_list *events, const event_tally *tally) {
    for (size_t i = 0; i < events->set.count; i++)
        if (events->set.items[i].type == PERF_TYPE_HARDWARE &&
            events->set.items[i].configs[0] <= PERF_COUNT_HW_INSTRUCTIONS &&
            tally->sums[i].running_ns > 0 && tally->sums[i].value == 0)
            return true;
    return false;
}

void events_conclude(count_list *counts, const event_list *events, const event_tally *tally) {
    *counts = (count_list){.source = "software"};
    text_list_extend(&counts->missing, &events->missing);
    bool dead = pmu_is_dead(events, tally);
    for (size_t i = 0; i < events->set.count; i++) {
        const event *counted = &events->set.items[i];
        const event_reading *sum = &tally->sums[i];
        bool hardware = counted->type != PERF_TYPE_SOFTWARE;
        if (sum->running_ns == 0 || (hardware && dead)) {
            text_list_add(&counts->missing, counted->name);
            continue;
        }
        double share = fmin((double)sum->running_ns / (double)sum->enabled_ns, 1);
        counts_add(counts, counted->name, (double)sum->value / share / tally->units, share);
        counts->source = hardware ? "hardware" : counts->source;
        if (!counted->leads && strcmp(counted->name, "instructions") == 0 &&
            strcmp(counted[-1].name, "cycles") == 0 && sum[-1].value > 0)
            counts_add(counts, "ipc", (double)sum->value / (double)sum[-1].value, 1);
    }
    text_list names = text_split(SOFTWARE_NAMES, ',');
    const double totals[] = {tally->cpu_ns, tally->page_faults, tally->context_switches};
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        counts_add(counts, names.items[i], totals[i] / tally->units, 1);
}
