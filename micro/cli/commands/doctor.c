// `assay doctor`: what can be measured here, and what adds noise.
#include <string.h>
#include <unistd.h>

#include "base/threads.h"
#include "cli/command.h"
#include "os/files.h"
#include "os/noise.h"
#include "os/places.h"
#include "probe/events.h"
#include "probe/pfm.h"
#include "probe/profile/sampler.h"
#include "report/format.h"

enum { INDENT = 23 };

static void print_diagnosis(diagnosis found) {
    printf("  %s", found.remedy                             ? styled(stdout, YELLOW, "note")
                   : strcmp(found.state, NOISE_UNSEEN) == 0 ? "?   "
                                                            : styled(stdout, GREEN, "ok  "));
    print_continued(stdout, 6, INDENT, text_format("  %-15s%s", found.topic, found.state));
    if (found.remedy)
        print_wrapped(stdout, INDENT, text_format("-> %s", found.remedy));
}

static diagnosis hardware_counters(void) {
    processor cpu = processor_here();
    event_list events;
    reason ignored;
    events_choose(&events, &cpu, "", &ignored);
    events_fit(&events, cpu.group_size, events_probe_kernel);
    text_list names = {0};
    for (size_t i = 0; i < events.set.count; i++)
        text_list_add(&names, events.set.items[i].name);
    if (events.set.count == 0)
        return (diagnosis){"counters", "only CPU time, page faults and context switches",
                           text_format("hardware events: %s", events.advice)};
    return (diagnosis){
        "counters",
        text_format("%s (%s)", text_join(&names, ", "), processor_design_name(cpu.design)),
        events.missing.count
            ? text_format("not %s: %s", text_join(&events.missing, ", "), events.advice)
            : NULL};
}

static diagnosis native_names(void) {
    reason why;
    if (pfm_load(processor_here().pfm_table, &why) != STATUS_OK)
        return (diagnosis){"native events", "libpfm4 is not installed",
                           "install the package libpfm4"};
    return (diagnosis){"native events",
                       text_format("libpfm4 knows %zu names here", pfm_event_names().count)};
}

static diagnosis sampling(void) {
    reason why;
    if (sampler_open(0, &why) != STATUS_OK)
        return (diagnosis){"profiles", "there are none", text_format("%s", why.text)};
    sampler_close();
    return (diagnosis){"profiles", "the kernel allows sampling"};
}

// From the driver's files, since the parent never starts CUDA.
static diagnosis gpu(void) {
    text_list cards = matching_paths("/proc/driver/nvidia/gpus", "*/information"), models = {0};
    for (size_t i = 0; i < cards.count; i++)
        text_list_add(&models, read_field(cards.items[i], "Model"));
    if (models.count == 0 && !has_gpu_driver())
        return (diagnosis){"GPU", "no NVIDIA driver is loaded, so GPU variants are skipped",
                           "`ninja bundle` makes a folder to copy to a host that has one"};
    return (diagnosis){
        "GPU", models.count ? text_join(&models, ", ") : "a driver is loaded",
        "its clock follows heat and power: lock it with `sudo nvidia-smi -lgc MHZ`, and see that "
        "`nvidia-smi` lists no other process"};
}

// Whatever the cases' variants load, so that this knows no subject.
static void print_libraries(void) {
    text_list seen = {0};
    for (const case_info *one = catalog_cases(); one->name; one++) {
        for (const assay_variant *variant = one->variants; variant->name; variant++) {
            const char *wanted = variant->preload ? variant->preload : variant->module;
            if (!wanted || !text_list_add_new(&seen, wanted))
                continue;
            const char *path = variant->preload ? find_library(wanted) : beside_executable(wanted);
            if (path && access(path, R_OK) == 0)
                print_diagnosis((diagnosis){variant->name, path});
            else
                print_diagnosis((diagnosis){variant->name,
                                            text_format("there is no %s, so it is skipped",
                                                        text_replace(wanted, '|', " or ")),
                                            variant->preload
                                                ? install_advice("that has it", "micro")
                                                : "install the CUDA Toolkit and run `ninja cuda`"});
        }
    }
}

static diagnosis tool(const char *topic, const char *program, const char *package,
                      const char *target) {
    const char *path = find_program(program);
    return path ? (diagnosis){topic, path}
                : (diagnosis){topic, text_format("%s is not installed", program),
                              install_advice(package, target)};
}

static int run(const text_list *operands) {
    (void)operands;
    puts(styled(stdout, BOLD, "What can be measured"));
    const char *model = processor_field("model name");
    print_diagnosis((diagnosis){
        "time", text_format("on %zu cores%s%s", threads_available(), *model ? " of " : "", model)});
    print_diagnosis(hardware_counters());
    print_diagnosis(native_names());
    print_diagnosis(sampling());
    print_diagnosis(tool("cachegrind", "valgrind", "valgrind", "cachegrind"));
    print_diagnosis(tool("fuzzing", "afl-fuzz", "afl++", "fuzz"));
    print_diagnosis(gpu());
    print_libraries();

    printf("\n%s\n", styled(stdout, BOLD, "What adds noise"));
    diagnosis found[NOISE_SOURCES];
    noise_diagnose(found, "");
    for (size_t i = 0; i < NOISE_SOURCES; i++)
        print_diagnosis(found[i]);
    print_diagnosis(noise_measure());
    return EXIT_FINE;
}

const command doctor_command = {
    .name = "doctor",
    .usage = "",
    .help = "what can be measured here, and what adds noise",
    .example = "assay doctor",
    .run = run,
    .flags = NEEDS_CATALOG,
};
