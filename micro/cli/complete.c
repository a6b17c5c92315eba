#include "cli/complete.h"

#include <string.h>

#include "cli/command.h"
#include "worker/mailbox.h"

// `typed` ends in the part that is being completed, which follows one of `separators`.
static const char *stem_of(const char *typed, const char *separators) {
    size_t length = strlen(typed);
    while (length > 0 && !strchr(separators, typed[length - 1]))
        length--;
    return text_format("%.*s", (int)length, typed);
}

// NAME= for each option, or once that has been typed, its words.
static void add_settings(text_list *found, const char *stem, const char *typed,
                         const assay_option *one) {
    for (; one && one->name; one++) {
        const char *named = text_format("%s%s=", stem, one->name);
        text_list words = one->words ? text_split(one->words, '|') : (text_list){0};
        if (!g_str_has_prefix(typed, named))
            text_list_add_new(found, named);
        for (size_t i = 0; i < words.count && g_str_has_prefix(typed, named); i++)
            text_list_add_new(found, text_format("%s%s", named, words.items[i]));
    }
}

static void add_variants(text_list *found, const case_info *declared, const char *typed) {
    const char *stem = stem_of(typed, ","), *last = typed + strlen(stem);
    const assay_variant *chosen = variant_find(declared->variants, text_split(last, ':').items[0]);
    text_list names = variant_names(declared);
    if (chosen && strchr(last, ':'))
        add_settings(found, stem_of(typed, ":"), typed, chosen->switches);
    for (size_t i = 0; i < names.count; i++)
        text_list_add_new(found, text_format("%s%s", stem, names.items[i]));
}

static text_list of_cases(const char *pattern, const char *awaiting, const char *typed) {
    const case_info **cases;
    text_list found = {0};
    reason ignored;
    if (catalog_load(beside_executable(WORKER_PROGRAM), &found, &ignored) != STATUS_OK ||
        catalog_match(&cases, pattern, &ignored) != STATUS_OK)
        return found;
    for (; *cases; cases++) {
        const case_info *declared = *cases;
        if (!awaiting)
            text_list_add(&found, declared->name);
        else if (strcmp(awaiting, "--variants") == 0)
            add_variants(&found, declared, typed);
        else if (strcmp(awaiting, "--set") == 0)
            add_settings(&found, "", typed, declared->params);
        else if (strcmp(awaiting, "--clause") == 0)
            for (const clause_info *clause = declared->clauses; clause && clause->name; clause++)
                text_list_add_new(&found, clause->name);
    }
    return found;
}

static text_list candidates(int count, char **words) {
    text_list found = {0};
    const char *typed = words[count - 1];
    const command *own = command_named(words[0]);
    for (const command *const *row = commands; count == 1 && *row; row++)
        text_list_add(&found, (*row)->name);
    if (count == 1 || !own)
        return found;
    if (own->subcommands && count == 2)
        return subcommand_words(own);
    const command *inner = subcommand_named(own, words[1]);
    const char *awaiting = NULL;
    own = inner ? inner : own;
    for (const option *one = own->options; one && one->name; one++) {
        text_list_add(&found, one->name);
        if (one->value && strcmp(words[count - 2], one->name) == 0)
            awaiting = one->name;
        if (one->words && strcmp(words[count - 2], one->name) == 0)
            return text_split(one->words, '|');
    }
    text_list_add(&found, help_option.name);
    if (typed[0] == '-')
        return found;
    if (own->flags & TAKES_CASE)
        return of_cases(awaiting && words[1][0] != '-' ? words[1] : "*", awaiting, typed);
    // A subcommand's later operands are files.
    bool listed = own->list_operands && !awaiting && (!inner || count == 3);
    return listed ? own->list_operands() : (text_list){0};
}

int complete(int count, char **words) {
    text_list found = count > 0 ? candidates(count, words) : (text_list){0};
    for (size_t i = 0; i < found.count; i++)
        if (g_str_has_prefix(found.items[i], words[count - 1]))
            puts(found.items[i]);
    return EXIT_FINE;
}
