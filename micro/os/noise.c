#include "os/noise.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "os/files.h"
#include "stats/stats.h"

#define CPUS "/sys/devices/system/cpu"

static const char *setting(const char *root, const char *path) {
    return read_first_line(text_format("%s%s", root, path));
}

static diagnosis governor(const char *root) {
    text_list paths =
        matching_paths(text_format("%s" CPUS, root), "cpu[0-9]*/cpufreq/scaling_governor");
    text_list names = {0};
    for (size_t i = 0; i < paths.count; i++)
        text_list_add_new(&names, read_first_line(paths.items[i]));
    if (names.count == 0)
        return (diagnosis){"governor", "none: this system does not set the clock"};
    bool steady = names.count == 1 && strcmp(names.items[0], "performance") == 0;
    return (diagnosis){
        "governor", text_join(&names, ", "),
        steady ? NULL : "the clock follows the load: sudo cpupower frequency-set -g performance"};
}

static diagnosis boost(const char *root) {
    static const char *const controls[][2] = {{CPUS "/intel_pstate/no_turbo", "1"},
                                              {CPUS "/cpufreq/boost", "0"}};
    for (size_t i = 0; i < COUNT_OF(controls); i++) {
        const char *now = setting(root, controls[i][0]);
        if (*now && strcmp(now, controls[i][1]) == 0)
            return (diagnosis){"boost", "off"};
        if (*now)
            return (diagnosis){"boost", "on",
                               text_format("the clock follows the heat: echo %s | sudo tee %s",
                                           controls[i][1], controls[i][0])};
    }
    return (diagnosis){"boost", NOISE_UNSEEN};
}

static diagnosis smt(const char *root) {
    const char *active = setting(root, CPUS "/smt/active");
    if (strcmp(active, "1") != 0)
        return (diagnosis){"SMT", *active ? "off, as far as this system can see" : NOISE_UNSEEN};
    return (diagnosis){"SMT", "on",
                       "a busy sibling slows a core: keep it idle and choose the core with --cpus, "
                       "or echo off | sudo tee " CPUS "/smt/control"};
}

static diagnosis virtualisation(const char *root) {
    text_list flags = text_split(read_field(text_format("%s/proc/cpuinfo", root), "flags"), ' ');
    if (!text_list_has(&flags, "hypervisor") && !*setting(root, "/sys/hypervisor/type"))
        return (diagnosis){"virtualisation", "none seen"};
    return (diagnosis){
        "virtualisation", "this is a virtual machine",
        "other guests share its cores and caches unseen: trust the ratios within one run, and "
        "not times across runs, or use bare metal"};
}

static diagnosis load(const char *root) {
    static const double BUSY = 0.5;
    const char *line = setting(root, "/proc/loadavg");
    if (!*line)
        return (diagnosis){"load", NOISE_UNSEEN};
    double average = strtod(line, NULL);
    return (diagnosis){
        "load", text_format("%.2f over the last minute", average),
        average > BUSY ? "other programs are running: stop them, or choose idle cores with --cpus"
                       : NULL};
}

static diagnosis clock_source(const char *root) {
    const char *source =
        setting(root, "/sys/devices/system/clocksource/clocksource0/current_clocksource");
    text_list slow = text_split("hpet acpi_pm jiffies xen", ' ');
    return (diagnosis){
        "clock", *source ? source : NOISE_UNSEEN,
        text_list_has(&slow, source)
            ? "it is slow to read, which dilutes short batches: boot with clocksource=tsc"
            : NULL};
}

void noise_diagnose(diagnosis found[NOISE_SOURCES], const char *root) {
    diagnosis (*const checks[NOISE_SOURCES])(const char *) = {governor,       boost, smt,
                                                              virtualisation, load,  clock_source};
    for (size_t i = 0; i < NOISE_SOURCES; i++)
        found[i] = checks[i](root);
}

// The file lists the modes, with the one in use in brackets.
const char *noise_huge_page_mode(const char *root) {
    const char *chosen = strchr(setting(root, "/sys/kernel/mm/transparent_hugepage/enabled"), '[');
    bool forbidden =
        strcmp(read_field(text_format("%s/proc/self/status", root), "THP_enabled"), "0") == 0;
    return chosen && !forbidden ? text_split(chosen + 1, ']').items[0] : "never";
}

double noise_reference_loop_ns(void) {
    enum { STEPS = 10000 };
    uint64_t a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, start = clock_wall_ns();
    for (uint64_t i = 0; i < STEPS; i++) {
        a += i, b ^= i, c -= i, d += i, e ^= i, f -= i;
        __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
    }
    return (double)(clock_wall_ns() - start + 1);
}

diagnosis noise_measure(void) {
    enum { BATCHES = 30000 };
    static const double STEADY = 0.02;
    double *times = arena_alloc(BATCHES, sizeof *times);
    for (size_t i = 0; i < BATCHES; i++)
        times[i] = noise_reference_loop_ns();
    double spread = stats_quantile(times, BATCHES, 0.9) / stats_quantile(times, BATCHES, 0.1) - 1;
    return (diagnosis){
        "steadiness",
        text_format("a fixed loop's slow tenth took %.1f%% longer than its fast tenth",
                    100 * spread),
        spread > STEADY
            ? "verdicts need more --time here; `assay calibrate` shows how often they are wrong"
            : NULL};
}
