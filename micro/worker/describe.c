#include "worker/describe.h"

#include <jansson.h>
#include <string.h>

#include "stamp/worker_sources.h"
#include "worker/mailbox.h"
#include "worker/registry.h"

// A path or a help text need not be UTF-8, so each byte stands as the character of its number.
static json_t *text(const char *value) {
    char *wide = value ? malloc(2 * strlen(value) + 1) : NULL, *end = wide;
    if (!wide)
        return json_null();
    for (const uint8_t *byte = (const uint8_t *)value; *byte; byte++) {
        if (*byte >= 0x80)
            *end++ = (char)(0xc0 | *byte >> 6);
        *end++ = (char)(*byte >= 0x80 ? *byte & 0xbf : *byte);
    }
    json_t *string = json_stringn(wide, (size_t)(end - wide));
    free(wide);
    return string;
}

static json_t *describe_options(const assay_option *option) {
    json_t *list = json_array();
    for (; option && option->name; option++)
        json_array_append_new(list, json_pack("{so so so so sI sI si}", "name", text(option->name),
                                              "fallback", text(option->fallback), "help",
                                              text(option->help), "words", text(option->words),
                                              "min", (json_int_t)option->min, "max",
                                              (json_int_t)option->max, "kind", (int)option->kind));
    return list;
}

static json_t *describe_variants(const assay_variant *variant) {
    json_t *list = json_array();
    for (; variant && variant->name; variant++)
        json_array_append_new(list, json_pack("{so so so so so so si}", "name", text(variant->name),
                                              "help", text(variant->help), "switches",
                                              describe_options(variant->switches), "env_prefix",
                                              text(variant->env_prefix), "preload",
                                              text(variant->preload), "module",
                                              text(variant->module), "flags", (int)variant->flags));
    return list;
}

static json_t *describe_clauses(const assay_clause *clause) {
    json_t *list = json_array();
    for (; clause && clause->name; clause++)
        json_array_append_new(list,
                              json_pack("{so sb sb sI}", "name", text(clause->name), "advisory",
                                        clause->advisory, "shared", clause->shared, "identity",
                                        (json_int_t)(uintptr_t)clause->check));
    return list;
}

static json_t *describe_case(const registered_case *registered) {
    const assay_case *own = registered->declared;
    return json_pack(
        "{so so so so so so so si sf sf sb sb sb sb}", "name", text(own->name), "help",
        text(own->help), "unit", text(own->unit), "library", text(registered->library), "params",
        describe_options(own->params), "variants", describe_variants(own->variants), "clauses",
        describe_clauses(own->clauses), "flags", (int)own->flags, "batch_seconds",
        own->batch_seconds, "worker_seconds", own->worker_seconds, "prepare", own->prepare != NULL,
        "reset", own->reset != NULL, "loop", own->loop != NULL, "check", own->check != NULL);
}

int describe_cases(char **libraries) {
    json_t *cases = json_array(),
           *answer = json_pack("{ss so}", "sources", WORKER_SOURCES, "cases", cases);
    reason why;
    if (registry_refusal())
        json_object_set_new(answer, "error", text(registry_refusal()));
    for (; *libraries; libraries++) {
        if (registry_load(*libraries, &why) != STATUS_OK) {
            json_object_set_new(answer, "error", text(why.text));
            break;
        }
    }
    size_t count;
    const registered_case *all = registry_cases(&count);
    for (size_t i = 0; i < count; i++)
        json_array_append_new(cases, describe_case(&all[i]));
    char *written = json_dumps(answer, JSON_COMPACT);
    int exit_status = written && dprintf(DESCRIPTION_FD, "%s", written) > 0 ? 0 : 2;
    free(written);
    json_decref(answer);
    return exit_status;
}
