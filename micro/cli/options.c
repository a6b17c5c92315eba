#include "cli/options.h"

#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "process/shell.h"

shared_options given = {.asked.options.seed = 42,
                        .cluster.retries = -1,
                        .programs = {.warm_ups = -1, .stream_mib = STREAM_MIB_FALLBACK}};

const option help_option = {"--help", NULL, "this text", OPTION_FLAG, &given.help};

// Stands for the value of an option that was written without one.
#define BARE "\1"

void options_add_inputs(const char *text) {
    text_list words = shell_words(text);
    text_list_add(&given.inputs, text);
    text_list_add(&given.inputs, strchr(text, '=') ? strchr(text, '=') + 1 : text);
    text_list_extend(&given.inputs, &words);
}

static status read_seconds(const option *own, const char *value, reason *why) {
    static const double SECONDS_MAX = 1e7;
    char *end;
    double seconds = *(double *)own->into = strtod(value, &end);
    if (*end || !(seconds > 0 && seconds <= SECONDS_MAX))
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s takes a number of seconds above 0 and up to %.0f, not '%s'", own->name,
                    SECONDS_MAX, value);
    return STATUS_OK;
}

static status read_percent(const option *own, const char *value, reason *why) {
    char *end;
    double percent = strtod(value, &end);
    *(double *)own->into = percent / 100;
    bool fits =
        own->max ? percent > 0 && percent <= (double)own->max : percent >= 0 && percent <= 1e6;
    if (end == value || end[*end == '%'] || !fits)
        return FAIL(why, STATUS_BAD_INPUT, "%s takes a percentage %s, not '%s'", own->name,
                    own->max ? text_format("above 0 and up to %d", (int)own->max)
                             : "such as 5 or 0.5",
                    value);
    return STATUS_OK;
}

static status store(const option *own, const char *value, reason *why) {
    text_list parts = text_split(value, own->kind == OPTION_COMMAS ? ',' : '\0');
    switch (own->kind) {
    case OPTION_FLAG:
        *(bool *)own->into = true;
        return STATUS_OK;
    case OPTION_WHOLE:
        *(int64_t *)own->into = strtoll(value, NULL, 10);
        return option_validate(&(assay_option){.name = own->name, .min = own->min, .max = own->max},
                               value, why);
    case OPTION_SECONDS:
        return read_seconds(own, value, why);
    case OPTION_PERCENT:
        return read_percent(own, value, why);
    case OPTION_TEXTS:
    case OPTION_PASSED_ON:
        text_list_add(own->into, value);
        return STATUS_OK;
    case OPTION_REPEATS:
    case OPTION_COMMAS:
        text_list_extend(own->into, &parts);
        break;
    default:
        *(const char **)own->into = parts.items[0];
    }
    if (own->kind != OPTION_TEXT)
        options_add_inputs(value);
    return STATUS_OK;
}

typedef struct {
    const command *own;
    text_list *operands;
    const option *open; // one whose value was left out, and may still follow
    status outcome;
    reason *why;
} parsing;

static const option *option_named(const command *own, const char *name) {
    for (const option *one = own->options; one && one->name; one++)
        if (strcmp(one->name, name) == 0)
            return one;
    return strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 ? &help_option : NULL;
}

static bool may_be_bare(const option *one) {
    return one && (!one->value || one->value[0] == '[');
}

static status read_option(parsing *state, const option *one, const char *value) {
    bool bare = strcmp(value, BARE) == 0;
    state->open = bare && one->value ? one : NULL;
    if (!one->value && !bare)
        return FAIL(state->why, STATUS_BAD_INPUT, "%s takes no value", one->name);
    if (!bare && one->kind != OPTION_PASSED_ON &&
        (!*value || (g_str_has_prefix(value, "--") && !strchr(value, ' '))))
        return FAIL(state->why, STATUS_BAD_INPUT, "%s needs a value: %s %s", one->name, one->name,
                    one->value);
    return store(one, bare ? "" : value, state->why);
}

// A value that may be left out is the next word only once the command has its operands.
static status read_operand(parsing *state, const char *word) {
    const option *open = state->open;
    const command *own = state->own;
    size_t wanted = own->operands_wanted ? own->operands_wanted() : own->operands_min;
    state->open = NULL;
    if (open && state->operands->count >= MAX(wanted, 1))
        return store(open, word, state->why);
    text_list_add(state->operands, word);
    return STATUS_OK;
}

static gboolean take(const char *name, const char *value, void *context, GError **error) {
    parsing *state = context;
    const option *one = option_named(state->own, name);
    state->outcome = one ? read_option(state, one, value) : read_operand(state, value);
    if (state->outcome != STATUS_OK)
        g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, state->why->text);
    return state->outcome == STATUS_OK;
}

static void add_entry(GOptionGroup *group, const char *name) {
    // A short option needs a long name too, which no word can have.
    bool is_short = name[0] && name[1] != '-';
    GOptionEntry entries[2] = {{is_short ? "=" : name + strspn(name, "-"),
                                (char)(is_short ? name[1] : 0), G_OPTION_FLAG_FILENAME,
                                G_OPTION_ARG_CALLBACK, (void *)take}};
    g_option_group_add_entries(group, entries);
}

// GLib's messages end with the word that they are about.
static status explain(const command *own, const GError *error, reason *why) {
    const char *name = text_split(strchr(error->message, '-'), '=').items[0];
    const option *known = option_named(own, name);
    if (known)
        return FAIL(why, STATUS_BAD_INPUT, "%s needs a value: %s %s", name, name, known->value);
    text_list valid = text_split(help_option.name, ' ');
    for (const option *one = own->options; one && one->name; one++)
        text_list_add(&valid, one->name);
    bool unquoted = own->operands_max > 4 && name[1] != '-';
    return FAIL(why, STATUS_BAD_INPUT, "%s has no option %s; %s", own->name, name,
                unquoted ? "each command goes in quotes, with its arguments"
                         : text_suggest(name, &valid));
}

static status count_operands(const command *own, const text_list *operands, reason *why) {
    if (operands->count >= own->operands_min && operands->count <= own->operands_max)
        return STATUS_OK;
    if (own->operands_min > 0)
        return FAIL(why, STATUS_BAD_INPUT, "%s takes %zu %s%s, but got %zu: assay %s %s", own->name,
                    own->operands_min, own->list_operands ? "operand" : "file",
                    own->operands_min > 1 ? "s" : "", operands->count, own->name, own->usage);
    if (own->operands_max == 0)
        return FAIL(why, STATUS_BAD_INPUT, "%s takes no operand, but got '%s'", own->name,
                    operands->items[0]);
    if (own->operands_max > 1)
        return FAIL(why, STATUS_BAD_INPUT, "%s takes at most %zu operands, but got %zu", own->name,
                    own->operands_max, operands->count);
    return FAIL(why, STATUS_BAD_INPUT,
                "%s takes one name, but got '%s' and '%s'; a glob needs quotes", own->name,
                operands->items[0], operands->items[1]);
}

// Where a command takes both --on and --cachegrind, its one --out serves whichever was given.
static void assign_out_folder(void) {
    if (given.asked.options.cachegrind && given.cluster.folder && !given.on)
        given.asked.options.folder = g_steal_pointer(&given.cluster.folder);
}

static status check_cluster_options(const command *own, reason *why) {
    cluster_request *asked = &given.cluster;
    const char *stray = asked->slurm.count    ? "--slurm"
                        : asked->each_node    ? "--each-node"
                        : asked->retries >= 0 ? "--retries"
                        : asked->folder       ? "--out"
                        : given.detach        ? "--detach"
                                              : NULL;
    asked->retries = asked->retries < 0 ? RETRIES_FALLBACK : asked->retries;
    asked->json = given.json;
    asked->chose_variants = given.asked.variants.count > 0;
    if (!given.on)
        return stray && option_named(own, "--on")
                   ? FAIL(why, STATUS_BAD_INPUT, "%s is for a cluster; add --on slurm", stray)
                   : STATUS_OK;
    if (strcmp(given.on, "slurm") != 0)
        return FAIL(why, STATUS_BAD_INPUT, "--on takes slurm, not '%s'", given.on);
    if (given.asked.options.cachegrind)
        return FAIL(why, STATUS_BAD_INPUT,
                    "--cachegrind gives the same counts on any node, so run it without --on");
    if (given.detach && (given.reports.count > 0 || given.format))
        return FAIL(why, STATUS_BAD_INPUT,
                    "--detach leaves nothing to report yet; ask `assay collect` for the report");
    if (given.resume)
        return FAIL(
            why, STATUS_BAD_INPUT,
            "--resume is for a local run; `assay collect FOLDER` picks up one on a cluster");
    return given.under ? FAIL(why, STATUS_BAD_INPUT,
                              "--under needs your terminal, so it cannot run on a cluster")
                       : STATUS_OK;
}

status options_parse(text_list *operands, const command *own, char **words, reason *why) {
    // GLib would ignore a flag's value, and take any next word for one that may be left out.
    // Another program's words are not for it at all.
    text_list spelt = text_split(*words++, '\0');
    bool is_value = false;
    for (; *words && strcmp(*words, "--") != 0; words++) {
        if (own->flags & ENDS_IN_COMMAND && **words != '-' && !is_value)
            break;
        const option *one = is_value ? NULL : option_named(own, *words);
        text_list_add(&spelt, may_be_bare(one) ? text_format("%s=" BARE, one->name) : *words);
        is_value = one && !may_be_bare(one);
    }
    parsing state = {own, operands, .why = why};
    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    GOptionGroup *group = g_option_group_new("", "", "", &state, NULL);
    g_option_context_set_main_group(parser, group);
    g_option_context_set_help_enabled(parser, false);
    add_entry(group, G_OPTION_REMAINING);
    add_entry(group, help_option.name);
    for (const option *one = own->options; one && one->name; one++)
        add_entry(group, one->name);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(parser, &(int){(int)spelt.count}, &spelt.items, &error))
        return state.outcome != STATUS_OK ? state.outcome : explain(own, error, why);
    for (words += *words && strcmp(*words, "--") == 0; *words; words++)
        text_list_add(operands, *words);
    if (given.asked.options.count && given.asked.options.clause)
        return FAIL(why, STATUS_BAD_INPUT, "choose one of --count and --clause");
    if (given.asked.options.cachegrind && given.asked.options.counters)
        return FAIL(why, STATUS_BAD_INPUT, "choose one of --counters and --cachegrind");
    assign_out_folder();
    if (check_cluster_options(own, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    return given.help ? STATUS_OK : count_operands(own, operands, why);
}
