#include "run/resume.h"

#include "os/files.h"
#include "plan/replay.h"
#include "result/read.h"

const char *resume_key(const plan *whole, const case_plan *one, const json_t *begun) {
    const run_options *options = &whole->options;
    text_list parts = text_split("cpu cores kernel huge_pages", ' '),
              inputs = plan_input_files(one);
    for (size_t i = 0; i < parts.count; i++)
        parts.items[i] =
            (char *)scalar_text(json_object_get(json_object_get(begun, "context"), parts.items[i]));
    const binary *self;
    if (binary_open(&self, "/proc/self/exe", &(reason){""}) == STATUS_OK)
        text_list_add(&parts, self->sha256);
    plan nameless = *whole;
    nameless.options.program = "assay";
    text_list_add(&parts, replay_command(&nameless, one, options->kind, ""));
    text_list_add(&parts,
                  text_format("%s %zu %d %s", catalog_worker()->sha256, plan_comparisons(whole),
                              options->needs_verdict, options->clause ? options->clause : ""));
    for (size_t i = 0; i < one->variant_count; i++)
        text_list_add(&parts, text_format("%s %s", one->variants[i].name,
                                          plan_hashes(one, &one->variants[i])));
    for (size_t i = 0; i < inputs.count; i++)
        text_list_add(&parts, file_stamp(inputs.items[i]));
    return text_format("%.32s", text_sha256(text_join(&parts, "\n")));
}

// Removes the first case with that key from the list, and gives it.
static json_t *take_case(json_t *cases, const char *key) {
    for (size_t i = 0; i < json_array_size(cases); i++) {
        json_t *entry = json_array_get(cases, i);
        if (has_text(entry, RESUME_KEY, key)) {
            json_own(json_incref(entry));
            json_array_remove(cases, i);
            return entry;
        }
    }
    return NULL;
}

json_t *resume_from(plan *remaining, const json_t *earlier, const json_t *begun) {
    json_t *kept = result_new(json_object_get(earlier, "context"), &(text_list){0}),
           *cases = json_own(json_copy(json_object_get(earlier, "cases")));
    case_plan *others = arena_alloc(remaining->case_count, sizeof *others);
    size_t count = 0;
    for (const case_plan *one = remaining->cases; one < remaining->cases + remaining->case_count;
         one++) {
        json_t *entry = take_case(cases, resume_key(remaining, one, begun));
        if (entry)
            json_array_append(json_object_get(kept, "cases"), entry);
        else
            others[count++] = *one;
    }
    *remaining = plan_part(remaining, others, count);
    return kept;
}

void resume_sort(json_t *result, const plan *whole) {
    plan again = *whole;
    json_t *sorted = json_object_get(resume_from(&again, result, result), "cases");
    // An input file that has changed meanwhile has changed its case's key.
    if (json_array_size(sorted) == json_array_size(json_object_get(result, "cases")))
        json_object_set(result, "cases", sorted);
}
