#include "probe/events.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/binary.h"
#include "probe/pfm.h"
#include "testing/run.h"

USER_SUITE(events);

static const char *scratch_folder(void) {
    return text_format("%s", getenv("DIR"));
}

static processor model_of(const char *vendor, long family, long model) {
    return processor_of(vendor, family, model, scratch_folder());
}

#define HASWELL model_of("GenuineIntel", 6, 0x3c)
#define SKYLAKE model_of("GenuineIntel", 6, 0x55)
#define RAPHAEL model_of("AuthenticAMD", 0x19, 0x61)

static event_list chosen_on(processor cpu, const char *names) {
    event_list events;
    reason why;
    ASSERT_OK(events_choose(&events, &cpu, names, &why));
    return events;
}

static void assert_encodes_as(processor_design design, const char *plain, const char *native) {
    event ours, theirs;
    cr_assert(plain_event(&ours, design, plain), "%s", plain);
    cr_assert(pfm_event(&theirs, native), "libpfm4 does not know %s", native);
    cr_assert(ours.type == PERF_TYPE_RAW && ours.configs[0] == theirs.configs[0],
              "%s is %lx, and %s is %lx", plain, ours.configs[0], native, theirs.configs[0]);
}

// Each test is a process of its own, so libpfm4 starts with this set.
static void load_every_table(void) {
    reason why;
    setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
    ASSERT_OK(pfm_load(NULL, &why));
    event ignored;
    if (!pfm_event(&ignored, "amd64_fam19h_zen4::RETIRED_INSTRUCTIONS"))
        cr_skip_test("this libpfm4 has no tables for Zen 4");
}

Test(events, zen_encodings_are_those_of_libpfm4, .init = load_every_table) {
    static const char *const zens[] = {[DESIGN_ZEN1] = "amd64_fam17h_zen1",
                                       [DESIGN_ZEN2] = "amd64_fam17h_zen2",
                                       [DESIGN_ZEN3] = "amd64_fam19h_zen3",
                                       [DESIGN_ZEN4] = "amd64_fam19h_zen4"};
    for (processor_design zen = DESIGN_ZEN1; zen <= DESIGN_ZEN4; zen++) {
        assert_encodes_as(
            zen, "l2_misses",
            text_format("%s::CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS:LS_RD_BLK_C", zens[zen]));
        assert_encodes_as(
            zen, "tlb_misses",
            text_format("%s::L1_DTLB_MISS:TLB_RELOAD_1G_L2_MISS:TLB_RELOAD_2M_L2_MISS:"
                        "TLB_RELOAD_COALESCED_PAGE_MISS:TLB_RELOAD_4K_L2_MISS",
                        zens[zen]));
    }
    static const char *const fills[][3] = {
        [DESIGN_ZEN2] = {"DATA_CACHE_REFILLS_FROM_SYSTEM", "MABRESP_LCL_L2:LS_MABRESP_LCL_CACHE",
                         "LS_MABRESP_LCL_DRAM:LS_MABRESP_RMT_CACHE:LS_MABRESP_RMT_DRAM"},
        [DESIGN_ZEN3] = {"DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM", "LCL_L2:INT_CACHE",
                         "EXT_CACHE_LCL:MEM_IO_LCL:EXT_CACHE_RMT:MEM_IO_RMT"},
        [DESIGN_ZEN4] =
            {"DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM", "LCL_L2:LOCAL_CCX",
             "NEAR_CACHE_NEAR_FAR:DRAM_IO_NEAR:FAR_CACHE_NEAR_FAR:DRAM_IO_FAR:ALT_MEM_NEAR_FAR"},
    };
    for (processor_design zen = DESIGN_ZEN2; zen <= DESIGN_ZEN4; zen++) {
        const char *beyond_l3 = text_format("%s::%s:%s", zens[zen], fills[zen][0], fills[zen][2]);
        assert_encodes_as(zen, "l3_misses", beyond_l3);
        assert_encodes_as(zen, "l1_data_misses", text_format("%s:%s", beyond_l3, fills[zen][1]));
    }
    static const char *const sources[][2] = {
        {"fills_own_l2", "LCL_L2"},
        {"fills_own_ccx", "LOCAL_CCX"},
        {"fills_other_caches", "NEAR_CACHE_NEAR_FAR:FAR_CACHE_NEAR_FAR"},
        {"fills_dram", "DRAM_IO_NEAR:DRAM_IO_FAR"}};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        assert_encodes_as(
            DESIGN_ZEN4, sources[i][0],
            text_format("%s::%s:%s", zens[DESIGN_ZEN4], fills[DESIGN_ZEN4][0], sources[i][1]));
}

Test(events, intel_encodings_are_those_of_libpfm4, .init = load_every_table) {
    text_list loads =
        text_split("hsw::MEM_LOAD_UOPS_RETIRED bdw::MEM_LOAD_UOPS_RETIRED skx::MEM_LOAD_RETIRED "
                   "icx::MEM_LOAD_RETIRED spr::MEM_LOAD_RETIRED",
                   ' ');
    for (size_t i = 0; i < loads.count; i++) {
        assert_encodes_as(DESIGN_INTEL_CORE, "l1_data_misses",
                          text_format("%s:L1_MISS", loads.items[i]));
        assert_encodes_as(DESIGN_INTEL_CORE, "l2_misses",
                          text_format("%s:L2_MISS", loads.items[i]));
        assert_encodes_as(DESIGN_INTEL_CORE, "l3_misses",
                          text_format("%s:L3_MISS", loads.items[i]));
    }
}

Test(events, processors_are_told_apart) {
    cr_assert_eq(model_of("AuthenticAMD", 0x19, 0x01).design, DESIGN_ZEN3); // Milan
    cr_assert_eq(model_of("AuthenticAMD", 0x19, 0x11).design, DESIGN_ZEN4); // Genoa
    cr_assert_eq(model_of("AuthenticAMD", 0x19, 0x61).design, DESIGN_ZEN4); // Raphael
    cr_assert_eq(model_of("AuthenticAMD", 0x1a, 0x02).design, DESIGN_ZEN4); // Turin
    cr_assert_eq(model_of("GenuineIntel", 6, 0x8f).design, DESIGN_INTEL_CORE);
    cr_assert_eq(model_of("GenuineIntel", 6, 0xaf).design, DESIGN_OTHER); // an Atom
    cr_assert_eq(model_of("", 0, 0).design, DESIGN_OTHER);
}

static int roomy_pmu(const event *group, size_t count) {
    return group && count <= 6 ? 0 : EINVAL;
}

static int small_pmu(const event *group, size_t count) {
    return strcmp(group[count - 1].name, "l2_misses") == 0 ? ENOENT : count <= 2 ? 0 : EINVAL;
}

// Each group's first name starts with '['.
static const char *groups_of(processor cpu, const char *names, group_probe *probe) {
    event_list events = chosen_on(cpu, names);
    events_fit(&events, cpu.group_size, probe);
    text_list parts = {0};
    for (size_t i = 0; i < events.set.count; i++)
        text_list_add(&parts, text_format("%s%s", events.set.items[i].leads ? "[" : "",
                                          events.set.items[i].name));
    return text_format("%s / %s", text_join(&parts, " "), text_join(&events.missing, " "));
}

Test(events, groups_fit_the_pmu) {
    cr_assert_str_eq(
        groups_of(RAPHAEL, "", roomy_pmu),
        "[cycles instructions branch_misses tlb_misses l1_data_misses [l2_misses l3_misses "
        "fills_own_l2 fills_own_ccx fills_other_caches [fills_dram / ");
    cr_assert_str_eq(
        groups_of(SKYLAKE, "", small_pmu),
        "[cycles instructions [branch_misses tlb_misses [l1_data_misses l3_misses / l2_misses");
    cr_assert_str_eq(groups_of(SKYLAKE, "l3_misses,ipc,fills_dram,page_faults", small_pmu),
                     "[cycles instructions [l3_misses / fills_dram");
}

Test(events, haswell_gets_groups_of_two_though_the_kernel_opens_more) {
    cr_assert_str_eq(groups_of(HASWELL, "", roomy_pmu),
                     "[cycles instructions [branch_misses tlb_misses [l1_data_misses l2_misses "
                     "[l3_misses / ");
}

Test(events, a_hybrid_processor_gets_a_generic_event_for_each_type_of_core) {
    cr_assert_eq(counter_config(&chosen_on(SKYLAKE, "instructions").set.items[0], 0), 1);
    run_shell("mkdir cpu_core cpu_atom; echo 4 >cpu_core/type; echo 10 >cpu_atom/type");
    event_list events = chosen_on(model_of("GenuineIntel", 6, 0x97), "instructions,l2_misses");
    cr_assert_eq(counter_config(&events.set.items[0], 0), 0x400000001);
    cr_assert_eq(counter_config(&events.set.items[0], 1), 0xa00000001);
    cr_assert_eq(events.set.items[0].core_pmus[2], 0);
    cr_assert(counter_config(&events.set.items[1], 0) == 0x10d1 &&
              !events.set.items[1].core_pmus[1]);
}

static int counter_that_reads(event_reading reading) {
    int file = memfd_create("counter", MFD_CLOEXEC);
    cr_assert_eq(pwrite(file, &reading, sizeof reading, 0), sizeof reading);
    return file;
}

Test(events, the_types_of_core_add_up_and_are_not_scaled) {
    counter_set set = {1,
                       {{counter_that_reads((event_reading){700, 100, 60}),
                         counter_that_reads((event_reading){300, 100, 40}), -1}}};
    event_reading sum;
    counters_read(&set, &sum);
    counters_close(&set);
    cr_assert(sum.value == 1000 && sum.enabled_ns == 100 && sum.running_ns == 100);
}

Test(events, every_zen_4_gets_its_native_names_and_no_other_processors) {
    reason why;
    ASSERT_OK(pfm_load(RAPHAEL.pfm_table, &why));
    cr_assert_null(getenv("LIBPFM_ENCODE_INACTIVE"));
    text_list names = pfm_event_names();
    event found;
    if (run_shell("grep -q amd64_fam19h_zen4 \"$(cc -print-file-name=libpfm.so.4)\"").status != 0)
        cr_skip_test("this libpfm4 has no tables for Zen 4");
    cr_assert(text_list_has(&names, "DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:LCL_L2"));
    event_list events = chosen_on(RAPHAEL, "DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:LCL_L2,r0243");
    cr_assert(events.set.items[0].configs[0] == 0x0143 && events.set.items[1].configs[0] == 0x0243);
    cr_assert_not(pfm_event(&found, "amd64_k7::RETIRED_INSTRUCTIONS"));
    cr_assert_null(model_of("AuthenticAMD", 0x1a, 0x02).pfm_table);
}

Test(events, perfs_names_are_asked_of_perf) {
    if (!find_program("perf") || run_shell("perf --version").status != 0)
        cr_skip_test("perf is not installed");
    run_shell("mkdir -p bus/event_source/devices/cpu/format; ln -s bus/event_source/devices .; "
              "cd devices/cpu; echo 4 >type; echo config:0-7,32-35 >format/event; "
              "echo config:8-15 >format/umask");
    setenv("SYSFS_PATH", scratch_folder(), 1);
    setenv("PERF_CPUID", "AuthenticAMD-25-1-1", 1);
    processor milan = model_of("AuthenticAMD", 0x19, 0x01);
    event_list events = chosen_on(milan, "ls_dmnd_fills_from_sys.lcl_l2,ex_ret_brn_misp:k");
    const event *fills = &events.set.items[0], *misses = &events.set.items[1];
    cr_assert(fills->type == PERF_TYPE_RAW && fills->configs[0] == 0x0143 && !fills->in_kernel);
    cr_assert(misses->configs[0] == 0xc3 && misses->in_kernel && misses->not_in_user);
    reason why;
    cr_assert_eq(events_choose(&events, &milan, "ls_dmnd_fills.none", &why), STATUS_BAD_INPUT);
}

Test(events, without_perf_a_refusal_says_that_its_names_need_it) {
    processor cpu = SKYLAKE;
    event_list events;
    reason why;
    const char *path = text_format("%s", getenv("PATH"));
    setenv("PATH", scratch_folder(), 1);
    cr_assert_eq(events_choose(&events, &cpu, "ex_ret_brn_misp", &why), STATUS_BAD_INPUT);
    setenv("PATH", path, 1);
    ASSERT_HAS(why.text, "perf, which knows its own names, is not installed");
}

static int closed_pmu(const event *group, size_t count) {
    return group && count ? EACCES : 0;
}

Test(events, kernel_mode_needs_a_lower_paranoia_than_user_mode) {
    static const char *const levels[][2] = {
        {"cycles", "paranoid=2"}, {"TASK-CLOCK:k", "paranoid=1"}, {"CPU-MIGRATIONS", "paranoid=1"}};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        event_list events = chosen_on(SKYLAKE, levels[i][0]);
        events_fit(&events, 4, closed_pmu);
        ASSERT_HAS(events.advice, levels[i][1]);
    }
}

static count_list counts_from(const event_reading *warm, const event_reading *last) {
    event_list events = chosen_on(RAPHAEL, "ipc,l2_misses,l3_misses");
    events_fit(&events, 2, roomy_pmu);
    event_tally tally = {0};
    events_begin(&tally, warm);
    events_add(&tally, last, &(batch_cost){.units = 10, .page_faults = 5});
    count_list counts;
    events_conclude(&counts, &events, &tally);
    return counts;
}

Test(events, multiplexed_counts_are_scaled_and_those_that_never_ran_are_missing) {
    event_reading warm[EVENTS_MAX] = {{7, 100, 100}, {7, 100, 100}, {7, 100, 100}, {0, 100, 0}};
    event_reading last[EVENTS_MAX] = {
        {1007, 500, 300}, {3007, 500, 300}, {57, 500, 200}, {0, 500, 0}};
    count_list counts = counts_from(warm, last);
    cr_assert_str_eq(counts.source, "hardware");
    cr_assert(counts_find(&counts, "cycles")->value == 200 &&
              counts_find(&counts, "ipc")->value == 3);
    cr_assert(counts_find(&counts, "l2_misses")->value == 20 &&
              counts_find(&counts, "l2_misses")->share == 0.25);
    cr_assert(counts_find(&counts, "page_faults")->value == 0.5);
    cr_assert_null(counts_find(&counts, "l3_misses"));
    cr_assert_str_eq(text_join(&counts.missing, " "), "l3_misses");
}

Test(events, a_pmu_that_never_moves_gives_no_zeros) {
    event_reading warm[EVENTS_MAX] = {0},
                  last[EVENTS_MAX] = {{0, 9, 9}, {0, 9, 9}, {0, 9, 9}, {0, 9, 9}};
    count_list counts = counts_from(warm, last);
    cr_assert_str_eq(counts.source, "software");
    cr_assert_str_eq(text_join(&counts.missing, " "), "cycles instructions l2_misses l3_misses");
}
