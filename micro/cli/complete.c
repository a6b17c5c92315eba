// For a shell's completion. The last word is the one being typed. Printing nothing leaves it to the
// names of files.
#include <string.h>

#include "cli/commands.h"
#include "cli/fuzz/target.h"
#include "cli/syntax.h"
#include "harness/contender.h"

enum {
    TAKING_CASES = COMMAND_LIST | COMMAND_CHECK | COMMAND_RUN | COMMAND_CACHEGRIND |
                   COMMAND_ABLATE | COMMAND_TRIAGE | COMMAND_CALIBRATE
};

// `typed` ends in the part that is being completed, which follows one of `separators`.
static const char *stem_of(const char *typed, const char *separators) {
    size_t length = strlen(typed);
    while (length > 0 && !strchr(separators, typed[length - 1]))
        length--;
    return text_format("%.*s", (int)length, typed);
}

// NAME= for each option, or once that has been typed, its words.
static void add_settings(text_list *found, const char *stem, const char *typed,
                         const assay_option *option) {
    for (; option && option->name; option++) {
        const char *named = text_format("%s%s=", stem, option->name);
        text_list words = option->words ? text_split(option->words, '|') : (text_list){0};
        if (!text_starts_with(typed, named))
            text_list_add_new(found, named);
        for (size_t i = 0; i < words.count && text_starts_with(typed, named); i++)
            text_list_add_new(found, text_format("%s%s", named, words.items[i]));
    }
}

static void add_variants(text_list *found, const assay_case *declared, const char *typed) {
    const char *stem = stem_of(typed, ","), *last = typed + strlen(stem);
    const assay_variant *chosen = registry_variant(declared, text_split(last, ':').items[0]);
    text_list names = variant_names(declared);
    if (chosen && strchr(last, ':'))
        add_settings(found, stem_of(typed, ":"), typed, chosen->switches);
    for (size_t i = 0; i < names.count; i++)
        text_list_add_new(found, text_format("%s%s", stem, names.items[i]));
}

static text_list of_cases(const char *pattern, const char *option, const char *typed) {
    registered_case *cases;
    size_t count = 0;
    text_list found = {0};
    plan_match(&cases, &count, pattern, &(reason){""});
    for (size_t i = 0; i < count; i++) {
        const assay_case *declared = cases[i].declared;
        if (!option)
            text_list_add(&found, declared->name);
        else if (strcmp(option, "--variants") == 0)
            add_variants(&found, declared, typed);
        else if (strcmp(option, "--set") == 0)
            add_settings(&found, "", typed, declared->params);
        else if (strcmp(option, "--clause") == 0)
            for (const assay_clause *clause = declared->clauses; clause && clause->name; clause++)
                text_list_add_new(&found, clause->name);
    }
    return found;
}

static text_list candidates(int count, char **words) {
    text_list found = {0};
    const char *typed = words[count - 1];
    const command_syntax *own = syntax_named(words[0]);
    if (count == 1)
        for (own = commands; own->name; own++)
            text_list_add(&found, own->name);
    if (count == 1 || !own)
        return found;
    const char *awaiting = NULL;
    for (const option_syntax *option = options; option < options + OPTION_COUNT; option++) {
        if (!(option->commands & (int)own->id))
            continue;
        text_list_add(&found, option->name);
        if (option->value && strcmp(words[count - 2], option->name) == 0)
            awaiting = option->name;
    }
    if (typed[0] == '-')
        return found;
    if ((int)own->id & TAKING_CASES)
        return of_cases(awaiting && words[1][0] != '-' ? words[1] : "*", awaiting, typed);
    return own->id == COMMAND_FUZZ && !awaiting ? fuzz_target_names() : (text_list){0};
}

int command_complete(int count, char **words) {
    text_list found = count > 0 ? candidates(count, words) : (text_list){0};
    for (size_t i = 0; i < found.count; i++)
        if (text_starts_with(found.items[i], words[count - 1]))
            puts(found.items[i]);
    return EXIT_FINE;
}
