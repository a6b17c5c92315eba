#include "cli/arguments.h"

#include <stdlib.h>
#include <string.h>

#include "base/threads.h"

enum {
    MEASURING = COMMAND_CHECK | COMMAND_RUN | COMMAND_CACHEGRIND,
    ANY = ~0,
    SEED_FALLBACK = 42,
};
static const double SECONDS_MAX = 1e7;

static const struct {
    command id;
    const char *name, *operand, *help, *example;
    size_t files; // if not 0, it takes exactly this many operands
} commands[] = {
    {COMMAND_LIST, "list", "[PATTERN]", "cases, parameters, variants and switches",
     "assay list prover"},
    {COMMAND_CHECK, "check", "[PATTERN]", "the gate alone",
     "assay check alloc --variants ./my-malloc.so"},
    {COMMAND_RUN, "run", "[PATTERN]", "gate, then time",
     "assay run alloc/fixed --set size=16,256 --variants system,slab,slab:cache=0"},
    {COMMAND_CACHEGRIND, "cachegrind", "[PATTERN]", "gate, then simulated counts",
     "assay cachegrind lc/sha256 --variants vec,inline2"},
    {COMMAND_FUZZ, "fuzz", "TARGET", "fuzz with AFL++, and stop at a fault",
     "assay fuzz alloc --time 60"},
    {COMMAND_RECORD, "record", "-o FILE -- COMMAND", "save a program's allocation calls",
     "assay record -o cc.rec -- cc -O2 -c big.c"},
    {COMMAND_PROVE, "prove", "KEY.zkey WITNESS.wtns PROOF.json PUBLIC.json", "make a Groth16 proof",
     "assay prove circuit.zkey witness.wtns proof.json public.json", 4},
    {COMMAND_VERIFY, "verify", "VERIFICATION_KEY.json PUBLIC.json PROOF.json",
     "check a Groth16 proof", "assay verify verification_key.json public.json proof.json", 3},
    {COMMAND_UNSAFE_SETUP, "unsafe-setup", "CIRCUIT.r1cs KEY.zkey VERIFICATION_KEY.json",
     "keys for benchmarks only: anyone can forge their proofs",
     "assay unsafe-setup circuit.r1cs circuit.zkey verification_key.json", 3},
    {COMMAND_SCOREBOARD, "scoreboard", "", "the GPU's headline times, beside the peers'",
     "assay scoreboard --json h100.json"},
};

typedef enum {
    VARIANTS,
    SET,
    SEED,
    TIME,
    JSON,
    LOAD,
    TIMEOUT,
    CPUS,
    CLAUSE,
    FAIL_IF_SLOWER,
    CACHE,
    JOBS,
    REPLAY,
    OUT,
    OUTPUT,
    DEVICE,
    ALLOW_STALE,
    VERBOSE,
    HELP,
    OPTION_COUNT,
} option_id;

static const struct {
    const char *name, *value, *help;
    int commands;
} options[OPTION_COUNT] = {
    [VARIANTS] = {"--variants", "A,B,...", "NAME[:SWITCH=VALUE]... each; the first is the baseline",
                  MEASURING},
    [SET] = {"--set", "NAME=VALUE", "a parameter; repeats, and VALUE may be a list", MEASURING},
    [SEED] = {"--seed", "N", "for the inputs (42)",
              MEASURING | COMMAND_UNSAFE_SETUP | COMMAND_SCOREBOARD},
    [TIME] = {"--time", "SECONDS", "to time each case (1 a variant, 2 at least), or to fuzz (60)",
              MEASURING | COMMAND_FUZZ | COMMAND_SCOREBOARD},
    [JSON] = {"--json", "FILE", "write the result file; - for stdout",
              MEASURING | COMMAND_SCOREBOARD},
    [LOAD] = {"--load", "LIBRARY", "add the cases of a shared object; repeats",
              MEASURING | COMMAND_LIST},
    [TIMEOUT] = {"--timeout", "SECONDS",
                 "when a step counts as hung (15, or more for large inputs)", MEASURING},
    [CPUS] = {"--cpus", "LIST", "the cores for the workers, such as 2,4-7", MEASURING},
    [CLAUSE] = {"--clause", "NAME", "run only this clause of the gate", COMMAND_CHECK},
    [FAIL_IF_SLOWER] = {"--fail-if-slower", NULL, "exit with 3 if any verdict is slower",
                        COMMAND_RUN},
    [CACHE] = {"--cache", "NAME", "the simulated caches: zen4 (the default), zen5 or l2",
               COMMAND_CACHEGRIND},
    [JOBS] = {"--jobs", "N", "fuzzers to run side by side (1)", COMMAND_FUZZ},
    [REPLAY] = {"--replay", "FILE", "run one input and print its calls", COMMAND_FUZZ},
    [OUT] = {"--out", "FOLDER", "for the files that it keeps (beside the program)",
             COMMAND_CACHEGRIND | COMMAND_FUZZ},
    [OUTPUT] = {"-o", "FILE", "the recording, for alloc/replay", COMMAND_RECORD},
    [DEVICE] = {"--device", "NAME", "cpu, cuda, or auto for the GPU if there is one (auto)",
                COMMAND_PROVE},
    [ALLOW_STALE] = {"--allow-stale", NULL, "run although the sources are newer",
                     MEASURING | COMMAND_FUZZ | COMMAND_RECORD | COMMAND_PROVE | COMMAND_VERIFY |
                         COMMAND_UNSAFE_SETUP | COMMAND_SCOREBOARD},
    [VERBOSE] = {"--verbose", NULL, "show what the variants print", MEASURING},
    [HELP] = {"--help", NULL, "this text", ANY},
};

void arguments_print_help(FILE *out, command which) {
    if (which == COMMAND_NONE)
        fputs("assay checks that code is right, then measures whether it is faster.\n\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (which == COMMAND_NONE)
            fprintf(out, "  assay %-10s %-18s  %s\n", commands[i].name, commands[i].operand,
                    commands[i].help);
        if (which != commands[i].id)
            continue;
        fprintf(out, "assay %s [OPTIONS] %s: %s\n\n", commands[i].name, commands[i].operand,
                commands[i].help);
        for (option_id id = 0; id < OPTION_COUNT; id++)
            if (options[id].commands & (int)which)
                fprintf(out, "  %-20s %s\n",
                        text_format("%s %s", options[id].name,
                                    options[id].value ? options[id].value : ""),
                        options[id].help);
        fprintf(out, "\nExample: %s\n", commands[i].example);
    }
    if (which == COMMAND_NONE)
        fputs(
            "\nPATTERN is a case, a subject or a glob. `assay COMMAND --help` lists the options.\n"
            "Exit status: 0 fine, 1 a gate failed or a fault was found, 2 bad usage, 3 slower.\n",
            out);
}

static status read_seconds(double *seconds, option_id id, const char *value, reason *why) {
    char *end;
    *seconds = strtod(value, &end);
    if (*end || !(*seconds > 0 && *seconds <= SECONDS_MAX))
        return FAIL(why, STATUS_BAD_INPUT,
                    "%s takes a number of seconds above 0 and up to %.0f, not '%s'",
                    options[id].name, SECONDS_MAX, value);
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
        for (size_t i = 0; i < parts.count; i++)
            text_list_add(&given->asked.variants, parts.items[i]);
        break;
    case SET:
        text_list_add(&given->asked.sets, value);
        break;
    case LOAD:
        // Without a slash the loader would search the system's folders.
        text_list_add(&given->libraries,
                      text_format("%s%s", strchr(value, '/') ? "" : "./", value));
        break;
    case SEED:
        return read_whole(&given->asked.seed, id, value, 0, INT64_MAX, why);
    case JOBS:
        return read_whole(&given->jobs, id, value, 1, THREADS_MAX, why);
    case TIME:
        return read_seconds(&given->asked.seconds, id, value, why);
    case TIMEOUT:
        return read_seconds(&given->asked.timeout_seconds, id, value, why);
    default: {
        const char **texts[OPTION_COUNT] = {
            [CPUS] = &given->asked.cpus, [CLAUSE] = &given->asked.clause, [JSON] = &given->json,
            [CACHE] = &given->cache,     [OUT] = &given->folder,          [OUTPUT] = &given->output,
            [REPLAY] = &given->replay,   [DEVICE] = &given->device};
        bool *flags[OPTION_COUNT] = {[FAIL_IF_SLOWER] = &given->fail_if_slower,
                                     [VERBOSE] = &given->verbose,
                                     [ALLOW_STALE] = &given->allow_stale,
                                     [HELP] = &given->help};
        if (texts[id])
            *texts[id] = value;
        else if (flags[id])
            *flags[id] = true;
    }
    }
    return STATUS_OK;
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
        if (!options[id].value)
            return take_option(given, id, "", why);
        const char *value = equals ? equals + 1 : words[++*at];
        if (!value || !*value || strncmp(value, "--", 2) == 0)
            return FAIL(why, STATUS_BAD_INPUT, "%s needs a value: %s %s", name, name,
                        options[id].value);
        return take_option(given, id, value, why);
    }
    return FAIL(why, STATUS_BAD_INPUT, "%s has no option %s; %s", words[1], name,
                text_suggest(name, &valid));
}

static status read_command(arguments *given, const char *word, reason *why) {
    text_list valid = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        text_list_add(&valid, commands[i].name);
        if (strcmp(word, commands[i].name) == 0)
            given->command = commands[i].id;
    }
    given->help = !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
    given->version = !strcmp(word, "--version");
    if (given->command == COMMAND_NONE && !given->help && !given->version)
        return FAIL(why, STATUS_BAD_INPUT, "there is no command '%s'; %s", word,
                    text_suggest(word, &valid));
    return STATUS_OK;
}

static status check_operands(arguments *given, reason *why) {
    const text_list *operands = &given->operands;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (commands[i].id != given->command)
            continue;
        if (commands[i].files && operands->count != commands[i].files)
            return FAIL(why, STATUS_BAD_INPUT, "%s takes %zu files, but got %zu: assay %s %s",
                        commands[i].name, commands[i].files, operands->count, commands[i].name,
                        commands[i].operand);
        if (!commands[i].files && operands->count > 1)
            return FAIL(why, STATUS_BAD_INPUT,
                        "%s takes one name, but got '%s' and '%s'; a glob needs quotes",
                        commands[i].name, operands->items[0], operands->items[1]);
    }
    given->asked.pattern = operands->count == 1 ? operands->items[0] : NULL;
    return STATUS_OK;
}

status arguments_parse(arguments *given, int count, char **words, reason *why) {
    *given = (arguments){.asked = {.program = words[0], .seed = SEED_FALLBACK}, .jobs = 1};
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
