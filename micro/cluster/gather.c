#include "cluster/gather.h"

#include <stdio.h>
#include <unistd.h>

static void add_warning(json_t *result, const char *text) {
    json_array_append_new(json_object_get(result, "warnings"), text_or_null(text));
}

static json_t *fuzzing_list(json_t *result, const char *key) {
    return json_object_get(json_object_get(result, "fuzzing"), key);
}

static void add_absence(gathering *all, const cluster_run *run, size_t task, const char *excuse) {
    const json_t *model = json_object_get(task_piece(run, task), "case");
    json_t *entry = model ? json_deep_copy(model) : json_object();
    set_text(entry, "node", json_string_value(json_object_get(task_place(run, task), "node")));
    set_text(entry, "not_run", excuse);
    FOR_EACH (variant, entry, "variants") {
        set_text(variant, "gate", gate_name(GATE_SKIPPED));
        set_text(variant, "reason", text_format("not run: %s", excuse));
    }
    json_array_append_new(
        model ? json_object_get(all->result, "cases") : fuzzing_list(all->result, "nodes"), entry);
    const char *key = get_text(entry, "not_run");
    set_integer(all->excuses, key,
                1 + (double)json_integer_value(json_object_get(all->excuses, key)));
}

static void add_new_text(json_t *finding, const char *key, const char *text) {
    text_list known = get_texts(finding, key);
    if (text_list_add_new(&known, text))
        set_texts(finding, key, &known);
}

static void add_fuzzer(json_t *result, json_t *fuzzer, const char *node) {
    set_text(fuzzer, "node", node);
    json_array_append(fuzzing_list(result, "nodes"), fuzzer);
    const char *cause = get_text(fuzzer, "cause");
    if (!*cause)
        return;
    json_t *finding = NULL;
    FOR_EACH (known, json_object_get(result, "fuzzing"), "findings")
        finding = has_text(known, "cause", cause) ? known : finding;
    if (!finding) {
        finding = json_pack("{ss sO*}", "cause", cause, "trace", json_object_get(fuzzer, "trace"));
        json_array_append_new(fuzzing_list(result, "findings"), finding);
    }
    add_new_text(finding, "nodes", node);
    add_new_text(finding, "replays", get_text(fuzzer, "replay"));
    if (get_flag(fuzzer, "found_it"))
        add_new_text(finding, "found_by", node);
    json_object_del(fuzzer, "trace");
    json_object_del(fuzzer, "found_it");
}

// Gives why it has no result after all, or NULL.
static const char *add_task(gathering *all, const cluster_run *run, size_t task) {
    const char *path = task_result_path(run, task);
    json_t *own;
    reason why;
    if (results_load(&own, path, &why) != STATUS_OK)
        return access(path, R_OK) == 0 && rename(path, text_format("%s.damaged", path)) == 0
                   ? text_format("%s; it has been set aside", why.text)
                   : text_format("%s", why.text);
    json_own(own);
    if (*get_text(own, "refused"))
        return get_text(own, "refused");
    const char *node = get_text(json_object_get(own, "context"), "node");
    result_merge_node(all->result, own, node);
    if (json_is_object(json_object_get(own, "fuzzer")))
        add_fuzzer(all->result, json_object_get(own, "fuzzer"), node);
    return NULL;
}

// The run's own context keeps only what is true of every node, and nothing of the login node.
static void settle_context(json_t *result) {
    json_t *context = json_object_get(result, "context"),
           *nodes = json_member(result, "nodes", json_object), *own, *value;
    json_t *first = json_object_iter_value(json_object_iter(nodes));
    text_list of_the_run = text_split("commit dirty compiler flags seed started command "
                                      "cluster_run user_commit user_dirty user_branch",
                                      ' ');
    const char *key, *node;
    json_object_update_missing(context, first);
    json_object_del(context, "node");
    json_object_foreach (context, key, value) {
        json_t *common = json_object_get(first, key);
        json_object_foreach (nodes, node, own)
            common = json_equal(common, json_object_get(own, key)) ? common : NULL;
        if (!text_list_has(&of_the_run, key))
            json_object_set(context, key, common ? common : json_null());
    }
}

// Each node's gate holds the variants only to each other.
static void compare_digests(json_t *result) {
    json_t *seen = json_own(json_object());
    FOR_EACH (entry, result, "cases") {
        const char *digest = get_text(case_variant(entry, 0), "digest");
        if (!*digest || *get_text(entry, "stage") || get_flag(entry, "outputs_may_differ"))
            continue;
        const char *subject = case_subject(entry);
        const json_t *first = json_object_get(seen, subject);
        if (!first) {
            json_object_set(seen, subject, entry);
        } else if (json_is_object(first) && !has_text(case_variant(first, 0), "digest", digest)) {
            add_warning(result, text_format("%s has one output%s and another%s", subject,
                                            on_node(first), on_node(entry)));
            json_object_set(seen, subject, json_null());
        }
    }
}

gathering gather(const cluster_run *run, const char *const *excuses) {
    text_list warnings = get_texts(run->described, "warnings");
    gathering all = {result_new(json_object_get(run->described, "context"), &warnings),
                     .excuses = json_own(json_object())};
    set_text(json_object_get(all.result, "context"), "cluster_run", run->name);
    set_flag(all.result, "each_node", get_flag(run->described, "each_node"));
    const json_t *fuzz = json_object_get(run->described, "fuzz");
    if (fuzz)
        json_object_set_new(
            all.result, "fuzzing",
            json_pack("{ss ss* s[] s[]}", "target", get_text(fuzz, "target"), "library",
                      json_string_value(json_object_get(fuzz, "library")), "nodes", "findings"));
    bool *has_result = arena_alloc(run->tasks, sizeof *has_result);
    folder_find_results(has_result, run, &(reason){""});
    for (size_t task = 0; task < run->tasks; task++) {
        const char *excuse = has_result[task] ? add_task(&all, run, task)
                             : excuses[task]  ? excuses[task]
                                              : "it has not finished yet";
        all.finished += !excuse;
        all.unfinished += !has_result[task] && !excuses[task];
        all.retriable += !has_result[task] && excuses[task];
        if (excuse)
            add_absence(&all, run, task, excuse);
    }
    if (run->tasks == 1 && result_ablation(all.result, 0)) {
        json_object_set(all.result, "ablation", (json_t *)result_ablation(all.result, 0));
        json_object_del(all.result, "ablations");
    }
    settle_context(all.result);
    compare_digests(all.result);
    return all;
}
