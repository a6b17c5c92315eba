#include "cli/arguments.h"

#include <stdlib.h>
#include <string.h>

#include "base/threads.h"
#include "cli/syntax.h"
#include "harness/launch.h"
#include "harness/shell.h"

enum { SEED_FALLBACK = 42, REPEATS_MAX = 1000000 };
static const double SECONDS_MAX = 1e7;

static status read_seconds(double *seconds, option_id id, const char *value, reason *why) {
    char *end;
    *seconds = strtod(value, &end);
    if (*end || !(*seconds > 0 && *seconds <= SECONDS_MAX))
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s takes a number of seconds above 0 and up to %.0f, not '%s'",
                    options[id].name, SECONDS_MAX, value);
    return STATUS_OK;
}

static status read_percent(double *fraction, option_id id, const char *value, reason *why) {
    char *end;
    *fraction = strtod(value, &end) / 100;
    bool fits =
        id == MARGIN ? *fraction > 0 && *fraction <= 0.5 : *fraction >= 0 && *fraction <= 1e4;
    if (end == value || end[*end == '%'] || !fits)
        return FAIL(why, STATUS_BAD_INPUT, "%s takes a percentage %s, not '%s'", options[id].name,
                    id == MARGIN ? "above 0 and up to 50" : "such as 5 or 0.5", value);
    return STATUS_OK;
}

static status read_whole(uint64_t *number, option_id id, const char *value, int64_t min,
                         int64_t max, reason *why) {
    assay_option range = {.name = options[id].name, .min = min, .max = max};
    *number = strtoull(value, NULL, 10);
    return option_validate(&range, value, why);
}

static status take_option(arguments *given, option_id id, const char *value, reason *why) {
    text_list parts = text_split(value, ',');
    switch (id) {
    case VARIANTS:
    case TWO_VARIANTS:
    case ONE_VARIANT:
    case SUSPECT:
        for (size_t i = 0; i < parts.count; i++)
            text_list_add(&given->asked.variants, parts.items[i]);
        break;
    case SET:
    case TRIAGE_SET:
        text_list_add(&given->asked.sets, value);
        break;
    case PHASE:
    case ABLATE:
    case ENV:
        text_list_add(id == PHASE ? &given->phases
                      : id == ENV ? &given->variables
                                  : &given->ablated,
                      value);
        break;
    case LOAD:
        // Without a slash the loader would search the system's folders.
        text_list_add(&given->libraries,
                      text_format("%s%s", strchr(value, '/') ? "" : "./", value));
        break;
    case SEED:
        return read_whole(&given->asked.seed, id, value, 0, INT64_MAX, why);
    case COUNT:
        return read_whole(&given->asked.count, id, value, 1, INT64_MAX / 16, why);
    case JOBS:
        return read_whole(&given->jobs, id, value, 1, THREADS_MAX, why);
    case TRIALS:
        return read_whole(&given->trials, id, value, 1, REPEATS_MAX, why);
    case STREAM_LIMIT: {
        status outcome = read_whole(&given->stream_bytes, id, value, 1, INT32_MAX, why);
        given->stream_bytes <<= 20;
        return outcome;
    }
    case WARM_UP: {
        uint64_t runs;
        status outcome = read_whole(&runs, id, value, 0, REPEATS_MAX, why);
        given->warm_ups = (int)runs;
        return outcome;
    }
    case MARGIN:
        return read_percent(&given->asked.margin, id, value, why);
    case THRESHOLD:
        return read_percent(&given->threshold, id, value, why);
    case COUNT_THRESHOLD:
        return read_percent(&given->count_threshold, id, value, why);
    case TIME:
    case WHOLE_TIME:
    case TRIAL_TIME:
    case TRIAGE_TIME:
        return read_seconds(&given->asked.seconds, id, value, why);
    case TIMEOUT:
    case RUN_TIMEOUT:
        return read_seconds(&given->asked.timeout_seconds, id, value, why);
    default: {
        const char **texts[OPTION_COUNT] = {[CPUS] = &given->asked.cpus,
                                            [CLAUSE] = &given->asked.clause,
                                            [JSON] = &given->json,
                                            [CACHE] = &given->cache,
                                            [OUT] = &given->folder,
                                            [OUTPUT] = &given->output,
                                            [REPLAY] = &given->replay,
                                            [DEVICE] = &given->device,
                                            [FUZZ_DEVICE] = &given->device,
                                            [LIBRARY] = &given->library,
                                            [UNDER] = &given->under,
                                            [PROGRAM] = &given->program,
                                            [REPORT_OUTPUT] = &given->output,
                                            [COUNTERS] = &given->asked.counters,
                                            [INPUT] = &given->input,
                                            [CHECK] = &given->check,
                                            [PREPARE] = &given->prepare,
                                            [BUILD] = &given->build,
                                            [PHASE_UNIT] = &given->phase_unit,
                                            [MARKDOWN] = &given->markdown,
                                            [FORMAT] = &given->format};
        bool *flags[OPTION_COUNT] = {[FAIL_IF_SLOWER] = &given->fail_if_slower,
                                     [VERBOSE] = &given->verbose,
                                     [ONCE] = &given->once,
                                     [ALLOW_STALE] = &given->allow_stale,
                                     [CACHEGRIND] = &given->cachegrind,
                                     [HELP] = &given->help};
        if (texts[id])
            *texts[id] = value;
        else if (flags[id])
            *flags[id] = true;
    }
    }
    return STATUS_OK;
}

// A value that may be left out is the next word only once the command has its operands.
static bool is_optional_value(const arguments *given, const char *word) {
    bool takes_two = given->command & (COMMAND_CMD | COMMAND_COMPARE) && given->ablated.count == 0;
    return word && (word[0] != '-' || !word[1]) && given->operands.count >= (takes_two ? 2 : 1);
}

// Reads the option at words[*at], and its value, which is the next word or follows an "=".
static status read_option(arguments *given, char **words, int *at, reason *why) {
    const char *word = strcmp(words[*at], "-h") == 0 ? "--help" : words[*at];
    const char *equals = strchr(word, '='), *name = text_split(word, '=').items[0];
    text_list valid = {0};
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        if (!(options[id].commands & (int)given->command))
            continue;
        text_list_add(&valid, options[id].name);
        if (strcmp(name, options[id].name) != 0)
            continue;
        if (!options[id].value && equals)
            return FAIL(why, STATUS_BAD_INPUT, "%s takes no value", name);
        if (!options[id].value ||
            (options[id].value[0] == '[' && !equals && !is_optional_value(given, words[*at + 1])))
            return take_option(given, id, "", why);
        const char *value = equals ? equals + 1 : words[++*at];
        if (!value || !*value || (!equals && text_starts_with(value, "--")))
            return FAIL(why, STATUS_BAD_INPUT, "%s needs a value: %s %s", name, name,
                        options[id].value);
        return take_option(given, id, value, why);
    }
    bool unquoted = given->command == COMMAND_CMD && word[1] != '-';
    return FAIL(why, STATUS_BAD_INPUT, "%s has no option %s; %s", words[1], name,
                unquoted ? "each command goes in quotes, with its arguments"
                         : text_suggest(name, &valid));
}

static status read_command(arguments *given, const char *word, reason *why) {
    text_list valid = {0};
    for (const command_syntax *one = commands; one->name; one++)
        text_list_add(&valid, one->name);
    given->command = syntax_named(word) ? syntax_named(word)->id : COMMAND_NONE;
    given->help = !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
    given->version = !strcmp(word, "--version");
    if (given->command == COMMAND_NONE && !given->help && !given->version)
        return FAIL(why, STATUS_BAD_INPUT, "there is no command '%s'; %s", word,
                    text_suggest(word, &valid));
    return STATUS_OK;
}

static status check_operands(arguments *given, reason *why) {
    const text_list *operands = &given->operands;
    const command_syntax *own = syntax_of(given->command);
    if (!own)
        return STATUS_OK;
    if (own->files && operands->count != own->files)
        return FAIL(why, STATUS_BAD_INPUT, "%s takes %zu file%s, but got %zu: assay %s %s",
                    own->name, own->files, own->files > 1 ? "s" : "", operands->count, own->name,
                    own->operand);
    if (!own->operand[0] && operands->count > 0)
        return FAIL(why, STATUS_BAD_INPUT, "%s takes no operand, but got '%s'", own->name,
                    operands->items[0]);
    if (!own->files && operands->count > 1 && given->command != COMMAND_CMD)
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s takes one name, but got '%s' and '%s'; a glob needs quotes", own->name,
                    operands->items[0], operands->items[1]);
    if (given->asked.count && given->asked.clause)
        return FAIL(why, STATUS_BAD_INPUT, "choose one of --count and --clause");
    given->asked.pattern = operands->count == 1 ? operands->items[0] : NULL;
    return STATUS_OK;
}

status arguments_parse(arguments *given, int count, char **words, reason *why) {
    *given = (arguments){.asked = {.program = words[0], .seed = SEED_FALLBACK},
                         .jobs = 1,
                         .stream_bytes = STREAM_BYTES_FALLBACK,
                         .warm_ups = -1,
                         .threshold = -1,
                         .count_threshold = -1};
    text_list quoted = {0};
    for (int i = 0; i < count; i++)
        text_list_add(&quoted, text_shell_word(words[i]));
    given->line = text_join(&quoted, " ");

    status outcome = count > 1 ? read_command(given, words[1], why) : STATUS_OK;
    for (int at = 2; at < count && given->command != COMMAND_NONE && outcome == STATUS_OK; at++) {
        if (given->command == COMMAND_RECORD && (words[at][0] != '-' || !strcmp(words[at], "--"))) {
            given->command_words = &words[at + (words[at][0] == '-')];
            break;
        }
        if (words[at][0] == '-')
            outcome = read_option(given, words, &at, why);
        else
            text_list_add(&given->operands, words[at]);
    }
    return outcome == STATUS_OK && !given->help ? check_operands(given, why) : outcome;
}

static void add_paths_in(text_list *paths, const char *text) {
    if (!text)
        return;
    text_list words = shell_words(text);
    text_list_add(paths, text);
    text_list_add(paths, strchr(text, '=') ? strchr(text, '=') + 1 : text);
    text_list_extend(paths, &words);
}

text_list arguments_inputs(const arguments *given) {
    const text_list *lists[] = {
        &given->asked.variants, &given->asked.sets,
        &given->libraries,      &given->ablated,
        &given->variables,      given->command == COMMAND_CMD ? &given->operands : &(text_list){0}};
    const char *texts[] = {given->input, given->prepare, given->check, given->build,
                           given->program};
    text_list paths = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t at = 0; at < lists[i]->count; at++)
            add_paths_in(&paths, lists[i]->items[at]);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        add_paths_in(&paths, texts[i]);
    for (char **word = given->command_words; word && *word; word++)
        add_paths_in(&paths, *word);
    text_list_add(&paths, "/dev/stdin");
    return paths;
}
