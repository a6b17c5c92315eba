#include "probe/processor.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "os/files.h"

#define READ_MISSES(cache)                                                                         \
    (PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_READ << 8 |                              \
     PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

enum { NO_GENERIC = PERF_TYPE_MAX };

// The kernel's generic cache events mean different things on different designs, so they are only
// the fallback. A raw code is umask << 8 | event. Zen counts demand fills by source (event 0x43):
// 01 own L2, 02 own CCX, 04 and 10 other caches, 08 and 40 DRAM, 80 extension memory.
static const struct {
    const char *name;
    uint32_t generic_type;
    uint64_t generic;
    uint16_t raw[DESIGN_ZEN4 + 1];
} plain_events[] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"branch_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"tlb_misses", PERF_TYPE_HW_CACHE, READ_MISSES(DTLB), {0, 0, 0xf045, 0xf045, 0xf045, 0xf045}},
    {"l1_data_misses",
     PERF_TYPE_HW_CACHE,
     READ_MISSES(L1D),
     {0, 0x08d1, 0, 0x5b43, 0x5f43, 0xdf43}},
    {"l2_misses", NO_GENERIC, 0, {0, 0x10d1, 0x0864, 0x0864, 0x0864, 0x0864}},
    {"l3_misses", PERF_TYPE_HW_CACHE, READ_MISSES(LL), {0, 0x20d1, 0, 0x5843, 0x5c43, 0xdc43}},
    {"fills_own_l2", NO_GENERIC, 0, {[DESIGN_ZEN4] = 0x0143}},
    {"fills_own_ccx", NO_GENERIC, 0, {[DESIGN_ZEN4] = 0x0243}},
    {"fills_other_caches", NO_GENERIC, 0, {[DESIGN_ZEN4] = 0x1443}},
    {"fills_dram", NO_GENERIC, 0, {[DESIGN_ZEN4] = 0x4843}},
};

static bool is_intel_model(const char *vendor, long family, long model, const uint8_t *models,
                           size_t count) {
    return strcmp(vendor, "GenuineIntel") == 0 && family == 6 && model <= UINT8_MAX &&
           memchr(models, (int)model, count);
}

static processor_design design_of(const char *vendor, long family, long model) {
    // Atoms share family 6, and give the same codes other meanings.
    static const uint8_t large_cores[] = {
        0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56, 0x4e, 0x5e, 0x55, 0x8e, 0x9e,
        0xa5, 0xa6, 0x66, 0x6a, 0x6c, 0x7d, 0x7e, 0xa7, 0x8c, 0x8d, 0x8f, 0xcf, 0xad,
        0xae, 0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xaa, 0xac, 0xb5, 0xc5, 0xc6, 0xbd};
    if (is_intel_model(vendor, family, model, large_cores, sizeof large_cores))
        return DESIGN_INTEL_CORE;
    if (strcmp(vendor, "AuthenticAMD") != 0)
        return DESIGN_OTHER;
    if (family == 0x17)
        return model < 0x30 ? DESIGN_ZEN1 : DESIGN_ZEN2;
    if (family == 0x19)
        return model < 0x10 || (model >= 0x20 && model < 0x60) ? DESIGN_ZEN3 : DESIGN_ZEN4;
    return family == 0x1a ? DESIGN_ZEN4 : DESIGN_OTHER;
}

processor processor_of(const char *vendor, long family, long model, const char *pmus) {
    // From Sandy Bridge to Haswell the events 0xd0 to 0xd3 spoil the sibling thread's counts, so
    // beside them the kernel uses only two counters. It opens a larger group, but never runs it.
    static const uint8_t halved[] = {0x2a, 0x2d, 0x3a, 0x3e, 0x3c, 0x3f, 0x45, 0x46};
    static const char *const core_types[CORE_TYPES_MAX] = {"cpu_core", "cpu_atom", "cpu_lowpower"};
    processor found = {design_of(vendor, family, model)};
    found.group_size = found.design >= DESIGN_ZEN1                                    ? 5
                       : is_intel_model(vendor, family, model, halved, sizeof halved) ? 2
                                                                                      : 4;
    if (found.design == DESIGN_ZEN4 && family == 0x19)
        found.pfm_table = "amd64_fam19h_zen4";
    for (size_t i = 0, count = 0; i < CORE_TYPES_MAX; i++) {
        const char *type = read_first_line(text_format("%s/%s/type", pmus, core_types[i]));
        if (*type)
            found.core_pmus[count++] = (uint32_t)strtoul(type, NULL, 10);
    }
    return found;
}

const char *processor_field(const char *name) {
    return read_field("/proc/cpuinfo", name);
}

processor processor_here(void) {
    return processor_of(
        processor_field("vendor_id"), strtol(processor_field("cpu family"), NULL, 10),
        strtol(processor_field("model"), NULL, 10), "/sys/bus/event_source/devices");
}

const char *processor_design_name(processor_design design) {
    return (const char *const[]){
        "generic", "Intel Core", "Zen 1", "Zen 2", "Zen 3", "Zen 4 and 5"}[design];
}

text_list plain_event_names(void) {
    text_list names = {0};
    for (size_t i = 0; i < COUNT_OF(plain_events); i++)
        text_list_add(&names, plain_events[i].name);
    return names;
}

bool plain_event(event *found, processor_design design, const char *name) {
    for (size_t i = 0; i < COUNT_OF(plain_events); i++) {
        if (strcmp(name, plain_events[i].name) != 0)
            continue;
        uint16_t raw = plain_events[i].raw[design];
        *found = (event){plain_events[i].name,
                         raw ? PERF_TYPE_RAW : plain_events[i].generic_type,
                         {raw ? raw : plain_events[i].generic}};
        return found->type != NO_GENERIC;
    }
    return false;
}

bool plain_event_is_usual(processor_design design, const char *name) {
    return design == DESIGN_ZEN4 || !g_str_has_prefix(name, "fills_");
}
