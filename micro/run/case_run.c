#include "run/case_run.h"

#include <string.h>
#include <sys/wait.h>

#include "elf/file.h"
#include "process/layouts.h"
#include "result/memory.h"
#include "result/read.h"
#include "run/variables.h"

variant_run variant_begin(const variant_plan *planned) {
    return (variant_run){planned,
                         {planned->missing ? GATE_SKIPPED : GATE_PASS, planned->missing},
                         json_own(json_object()),
                         .uses_gpu = planned->declared && planned->declared->flags & ASSAY_GPU};
}

bool variant_note_peak(variant_run *one, double bytes) {
    return memory_note(one->findings, &memory_measures[MEMORY_PEAK], bytes);
}

const char *ending_of(int wait_status, bool hung) {
    return hung                     ? "hung"
           : WIFEXITED(wait_status) ? text_format("status %d", WEXITSTATUS(wait_status))
                                    : "crashed";
}

static const binary *own_binary(void) {
    const binary *running;
    if (binary_open(&running, "/proc/self/exe", &(reason){""}) != STATUS_OK)
        return NULL;
    binary *named = arena_alloc(1, sizeof *named);
    *named = *running;
    named->path = executable_path();
    return named;
}

static const binary *worker_of(const case_run *run, const variant_run *one) {
    const binary *hosted;
    if (!variant_host(run, one))
        return one->planned->command ? NULL : catalog_worker();
    return binary_open(&hosted, beside_executable(WORKER_LIBRARY), &(reason){""}) == STATUS_OK
               ? hosted
               : NULL;
}

static json_t *binaries_of(const case_run *run, const variant_run *one) {
    const variant_plan *planned = one->planned;
    const binary *files[] = {own_binary(),  variant_library(run, one), planned->preload,
                             one->provider, planned->module,           worker_of(run, one)};
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i])
            json_array_append_new(list, json_pack("{so ss}", "path", text_or_null(files[i]->path),
                                                  "sha256", files[i]->sha256));
    return list;
}

// Of the user's library or program, if it runs one.
static void describe_build(json_t *fields, const case_run *run, const variant_run *one) {
    const binary *file = one->planned->command        ? one->provider
                         : variant_file(one->planned) ? variant_file(one->planned)
                                                      : variant_library(run, one);
    const char *compiler = file && !binary_changed(file) ? elf_compiler(file->path) : NULL;
    set_text(fields, "compiler", compiler);
    set_flag(fields, "unaligned_code",
             compiler && !layout_varies(file) && !elf_aligns_code(file->path));
    if (file && !one->planned->command && !variant_host(run, one) && !one->uses_gpu)
        set_text(fields, "layout", layout_varies(file) ? "varied" : "fixed");
}

static json_t *variant_fields(const case_run *run, const variant_run *one) {
    json_t *fields = json_object();
    set_text(fields, "name", one->planned->label ? one->planned->label : one->planned->name);
    if (one->planned->command && strcmp(one->planned->command, one->planned->name) != 0 &&
        !run->planned->stage)
        set_text(fields, "command", one->planned->command);
    set_text(fields, "gate", gate_name(one->gate.outcome));
    set_text(fields, "reason", one->gate.reason);
    set_text(fields, "replay", one->gate.replay);
    set_texts(fields, "warnings", &one->gate.warnings);
    if (one->gate.outcome == GATE_FAIL) {
        set_text(fields, "ending", one->gate.ending);
        set_text(fields, "last_words", one->gate.last_words);
    }
    if (run->planned->declared != &program_case && !one->planned->missing) {
        text_list inherited = variables_inherited(one);
        set_texts(fields, "environment", &inherited);
    }
    if (one->gate.outcome == GATE_PASS)
        json_object_update(fields, one->findings);
    describe_build(fields, run, one);
    json_object_set_new(fields, "binaries", binaries_of(run, one));
    if (one->output)
        set_text(fields, "output", text_as_utf8(one->output->bytes, one->output->length));
    if (one->output && one->output->dropped)
        set_integer(fields, "output_dropped", (double)one->output->dropped);
    return fields;
}

json_t *case_result(const case_run *run, const char *repeat) {
    json_t *entry = case_entry(run->planned), *variants = json_array();
    set_integer(entry, "cores", (double)run->cores);
    if (run->cores_wanted > run->cores)
        set_integer(entry, "cores_wanted", (double)run->cores_wanted);
    set_flag(entry, "outputs_may_differ", run->planned->declared->flags & ASSAY_OUTPUTS_MAY_DIFFER);
    set_flag(entry, "empty", run->empty);
    set_text(entry, "repeat", repeat);
    FOR_EACH_VARIANT (one, run)
        json_array_append_new(variants, variant_fields(run, one));
    json_object_set_new(entry, "variants", variants);
    memory_conclude(entry);
    if (case_baseline(entry))
        set_number(entry, "margin", case_standard(run).margin);
    return entry;
}
