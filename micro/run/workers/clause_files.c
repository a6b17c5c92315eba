#include "run/workers/clause_files.h"

#include <stdlib.h>

#include "process/interrupt.h"
#include "result/read.h"

// A clause's identity differs from one process to the next, but the first case that has it does
// not.
static const char *first_owner(const clause_info *clause) {
    for (const case_info *one = catalog_cases(); one->name; one++)
        for (const clause_info *own = one->clauses; own->name; own++)
            if (own->identity == clause->identity)
                return text_format("%s %s", one->name, own->name);
    return clause->name;
}

static const char *path_of(const workspace *shared, const clause_info *clause,
                           const variant_plan *one) {
    return text_format(
        "%s/%.32s.json", shared->clause_folder,
        text_sha256(text_format("%s %s %s", first_owner(clause),
                                one->preload ? one->preload->sha256 : "", one->name)));
}

static const char *text_if_any(const json_t *kept, const char *key) {
    return json_string_value(json_object_get(kept, key));
}

bool clause_recall(gate_report *report, const workspace *shared, const clause_info *clause,
                   const variant_plan *one) {
    json_t *kept = shared->clause_folder
                       ? json_own(json_load_file(path_of(shared, clause, one), 0, NULL))
                       : NULL;
    if (!*get_text(kept, "gate"))
        return false;
    *report = (gate_report){
        variant_result_of(kept)->gate, text_if_any(kept, "reason"), text_if_any(kept, "replay"),
        .last_words = text_if_any(kept, "last_words"), .warnings = get_texts(kept, "warnings")};
    return true;
}

void clause_keep(const gate_report *report, const workspace *shared, const clause_info *clause,
                 const variant_plan *one) {
    // A skip may be from this job's limits, and a crash from its being stopped.
    if (!shared->clause_folder || interrupted() || report->outcome == GATE_SKIPPED ||
        report->ending)
        return;
    json_t *kept = json_own(json_object());
    set_text(kept, "gate", gate_name(report->outcome));
    set_text(kept, "reason", report->reason);
    set_text(kept, "replay", report->replay);
    set_text(kept, "last_words", report->last_words);
    set_texts(kept, "warnings", &report->warnings);
    g_mkdir_with_parents(shared->clause_folder, 0777);
    g_file_set_contents(path_of(shared, clause, one), arena_own(json_dumps(kept, 0), free), -1,
                        NULL);
}
