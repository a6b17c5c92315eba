#include "cli/arguments.h"

#include <stdlib.h>
#include <string.h>

#include "base/threads.h"

enum {
    OF_CASES = COMMAND_CHECK | COMMAND_RUN | COMMAND_CACHEGRIND,
    MEASURING = OF_CASES | COMMAND_ABLATE,
    JUDGING = COMMAND_RUN | COMMAND_ABLATE | COMMAND_CMD,
    WITH_RESULTS = MEASURING | COMMAND_CMD | COMMAND_CALIBRATE,
    ANY = ~0,
    SEED_FALLBACK = 42,
    REPEATS_MAX = 1000000,
    OPERAND_WIDTH = 28,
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
    {COMMAND_ABLATE, "ablate", "CASE --variants A,B", "which switch made the difference",
     "assay ablate alloc/random_mixed --variants slab,slab:cache=4:direct_refill=0"},
    {COMMAND_CMD, "cmd", "'COMMAND' 'COMMAND'...", "race whole programs, gated on equal output",
     "assay cmd './old in.txt' './new in.txt' --phase '^(\\w+) took'\n"
     "         assay cmd ./prog --ablate SIMD=0,1 --ablate POOL=0,1 --build 'make -B'"},
    {COMMAND_COMPARE, "compare", "OLD.json NEW.json", "two result files; status 3 on a regression",
     "assay compare main.json branch.json --threshold 10 --markdown summary.md", 2},
    {COMMAND_REPORT, "report", "RESULTS.json -o FILE", "as HTML, CSV or Google Benchmark's JSON",
     "assay report build/results.json -o report.html", 1},
    {COMMAND_CALIBRATE, "calibrate", "[CASE]", "how often verdicts are wrong on this machine",
     "assay calibrate --trials 10"},
    {COMMAND_DOCTOR, "doctor", "", "what can be measured here, and what adds noise",
     "assay doctor"},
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
     "assay unsafe-setup circuit.r1cs unsafe.zkey unsafe_key.json", 3},
    {COMMAND_SCOREBOARD, "scoreboard", "", "the GPU's headline times, beside the peers'",
     "assay scoreboard --json h100.json"},
};

typedef enum {
    VARIANTS,
    TWO_VARIANTS,
    ONE_VARIANT,
    SET,
    SEED,
    TIME,
    WHOLE_TIME,
    TRIAL_TIME,
    TRIALS,
    MARGIN,
    COUNTERS,
    CHECK,
    PREPARE,
    WARM_UP,
    PHASE,
    PHASE_UNIT,
    ABLATE,
    BUILD,
    CACHEGRIND,
    THRESHOLD,
    COUNT_THRESHOLD,
    MARKDOWN,
    FORMAT,
    JSON,
    LOAD,
    TIMEOUT,
    RUN_TIMEOUT,
    CPUS,
    CLAUSE,
    FAIL_IF_SLOWER,
    CACHE,
    JOBS,
    REPLAY,
    OUT,
    OUTPUT,
    REPORT_OUTPUT,
    DEVICE,
    ALLOW_STALE,
    VERBOSE,
    HELP,
    OPTION_COUNT,
} option_id;

// A value in square brackets may be left out.
static const struct {
    const char *name, *value, *help;
    int commands;
} options[OPTION_COUNT] = {
    [VARIANTS] = {"--variants", "A,B,...", "NAME[:SWITCH=VALUE]... each; the first is the baseline",
                  OF_CASES},
    [TWO_VARIANTS] = {"--variants", "BEFORE,AFTER", "one NAME, with different switches",
                      COMMAND_ABLATE},
    [ONE_VARIANT] = {"--variants", "NAME", "to race against itself (the case's first)",
                     COMMAND_CALIBRATE},
    [SET] = {"--set", "NAME=VALUE", "a parameter; repeats, and VALUE may be a list",
             MEASURING | COMMAND_CALIBRATE},
    [SEED] = {"--seed", "N", "for the inputs (42)",
              WITH_RESULTS | COMMAND_UNSAFE_SETUP | COMMAND_SCOREBOARD},
    [TIME] = {"--time", "SECONDS", "to time each case (1 a variant, 2 at least), or to fuzz (60)",
              OF_CASES | COMMAND_FUZZ | COMMAND_SCOREBOARD},
    [WHOLE_TIME] = {"--time", "SECONDS", "for all of it (about 2 a comparison)",
                    COMMAND_ABLATE | COMMAND_CMD},
    [TRIAL_TIME] = {"--time", "SECONDS", "for each trial (2, and 5 for the planted 1%)",
                    COMMAND_CALIBRATE},
    [TRIALS] = {"--trials", "N", "of each planted kind, and thrice that of identical code (100)",
                COMMAND_CALIBRATE},
    [MARGIN] = {"--margin", "PERCENT", "how close counts as the same (1)",
                JUDGING | COMMAND_CALIBRATE},
    [COUNTERS] = {"--counters", "[A,B,...]", "also count the usual hardware events, or those named",
                  JUDGING},
    [CHECK] = {"--check", "COMMAND", "judges each run in place of equal output, which is its stdin",
               COMMAND_CMD},
    [PREPARE] = {"--prepare", "COMMAND", "runs before each run, off the clock", COMMAND_CMD},
    [WARM_UP] = {"--warmup", "N", "untimed runs after the gate's (2, or 0 from 0.2 s a run)",
                 COMMAND_CMD},
    [PHASE] = {"--phase", "REGEX", "lines that give a phase's name and time; repeats", COMMAND_CMD},
    [PHASE_UNIT] = {"--phase-unit", "UNIT", "of phase times that name none: ns, us, ms or s",
                    COMMAND_CMD},
    [ABLATE] = {"--ablate", "NAME=BEFORE,AFTER", "an environment variable of one command; repeats",
                COMMAND_CMD},
    [BUILD] = {"--build", "COMMAND", "builds each combination, at best into $ASSAY_BUILD_DIR",
               COMMAND_CMD},
    [CACHEGRIND] = {"--cachegrind", NULL, "also simulate counts", COMMAND_CMD},
    [THRESHOLD] = {"--threshold", "PERCENT", "beyond which a loss is a regression (5)",
                   COMMAND_COMPARE},
    [COUNT_THRESHOLD] = {"--count-threshold", "PERCENT",
                         "the same for instructions (--threshold if given, or 1)", COMMAND_COMPARE},
    [MARKDOWN] = {"--markdown", "[FILE]", "write a summary in Markdown; by default to stdout",
                  COMMAND_COMPARE},
    [FORMAT] = {"--format", "NAME", "html, csv or gbench (by the file's ending)", COMMAND_REPORT},
    [JSON] = {"--json", "FILE", "write the result file; - for stdout",
              WITH_RESULTS | COMMAND_SCOREBOARD},
    [LOAD] = {"--load", "LIBRARY", "add the cases of a shared object; repeats",
              MEASURING | COMMAND_LIST | COMMAND_CALIBRATE},
    [TIMEOUT] = {"--timeout", "SECONDS",
                 "when a step counts as hung (15, or more for large inputs)", MEASURING},
    [RUN_TIMEOUT] = {"--timeout", "SECONDS", "when a run counts as hung (never)", COMMAND_CMD},
    [CPUS] = {"--cpus", "LIST", "the cores to run on, such as 2,4-7", WITH_RESULTS},
    [CLAUSE] = {"--clause", "NAME", "run only this clause of the gate", COMMAND_CHECK},
    [FAIL_IF_SLOWER] = {"--fail-if-slower", NULL, "exit with 3 if any verdict is slower",
                        COMMAND_RUN | COMMAND_CMD},
    [CACHE] = {"--cache", "NAME", "the simulated caches: zen4 (the default), zen5 or l2",
               COMMAND_CACHEGRIND | COMMAND_CMD},
    [JOBS] = {"--jobs", "N", "fuzzers to run side by side (1)", COMMAND_FUZZ},
    [REPLAY] = {"--replay", "FILE", "run one input and print its calls", COMMAND_FUZZ},
    [OUT] = {"--out", "FOLDER", "for the files that it keeps (beside the program)",
             COMMAND_CACHEGRIND | COMMAND_FUZZ | COMMAND_CMD},
    [OUTPUT] = {"-o", "FILE", "the recording, for alloc/replay", COMMAND_RECORD},
    [REPORT_OUTPUT] = {"-o", "FILE", "where to write it; - for stdout", COMMAND_REPORT},
    [DEVICE] = {"--device", "NAME", "cpu, cuda, or auto for the GPU if there is one (auto)",
                COMMAND_PROVE},
    [ALLOW_STALE] = {"--allow-stale", NULL, "run although the sources are newer",
                     WITH_RESULTS | COMMAND_FUZZ | COMMAND_RECORD | COMMAND_PROVE | COMMAND_VERIFY |
                         COMMAND_UNSAFE_SETUP | COMMAND_SCOREBOARD},
    [VERBOSE] = {"--verbose", NULL, "show what the variants print, and every table",
                 MEASURING | COMMAND_CMD},
    [HELP] = {"--help", NULL, "this text", ANY},
};

void arguments_print_help(FILE *out, command which) {
    if (which == COMMAND_NONE)
        fputs("assay checks that code is right, then measures whether it is faster.\n\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *usage = text_format("%s %s", commands[i].name, commands[i].operand);
        if (which == COMMAND_NONE && strlen(usage) > OPERAND_WIDTH)
            fprintf(out, "  assay %s\n  %*s  %s\n", usage, OPERAND_WIDTH + 6, "", commands[i].help);
        else if (which == COMMAND_NONE)
            fprintf(out, "  assay %-*s  %s\n", OPERAND_WIDTH, usage, commands[i].help);
        if (which != commands[i].id)
            continue;
        fprintf(out, "assay %s [OPTIONS] %s: %s\n\n", commands[i].name, commands[i].operand,
                commands[i].help);
        for (option_id id = 0; id < OPTION_COUNT; id++)
            if (options[id].commands & (int)which)
                fprintf(out, "  %-26s %s\n",
                        text_format("%s %s", options[id].name,
                                    options[id].value ? options[id].value : ""),
                        options[id].help);
        fprintf(out, "\nExample: %s\n", commands[i].example);
    }
    if (which == COMMAND_NONE)
        fputs(
            "\nPATTERN is a case, a subject or a glob. `assay COMMAND --help` lists the options.\n"
            "Exit status: 0 fine, 1 a failed gate, fault or invalid proof, 2 bad usage, 3 "
            "slower.\n",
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
        for (size_t i = 0; i < parts.count; i++)
            text_list_add(&given->asked.variants, parts.items[i]);
        break;
    case SET:
    case PHASE:
    case ABLATE:
        text_list_add(id == SET     ? &given->asked.sets
                      : id == PHASE ? &given->phases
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
    case JOBS:
        return read_whole(&given->jobs, id, value, 1, THREADS_MAX, why);
    case TRIALS:
        return read_whole(&given->trials, id, value, 1, REPEATS_MAX, why);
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
                                            [REPORT_OUTPUT] = &given->output,
                                            [COUNTERS] = &given->asked.counters,
                                            [CHECK] = &given->check,
                                            [PREPARE] = &given->prepare,
                                            [BUILD] = &given->build,
                                            [PHASE_UNIT] = &given->phase_unit,
                                            [MARKDOWN] = &given->markdown,
                                            [FORMAT] = &given->format};
        bool *flags[OPTION_COUNT] = {[FAIL_IF_SLOWER] = &given->fail_if_slower,
                                     [VERBOSE] = &given->verbose,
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
            return FAIL(why, STATUS_BAD_INPUT, "%s takes %zu file%s, but got %zu: assay %s %s",
                        commands[i].name, commands[i].files, commands[i].files > 1 ? "s" : "",
                        operands->count, commands[i].name, commands[i].operand);
        if (!commands[i].operand[0] && operands->count > 0)
            return FAIL(why, STATUS_BAD_INPUT, "%s takes no operand, but got '%s'",
                        commands[i].name, operands->items[0]);
        if (!commands[i].files && operands->count > 1 && given->command != COMMAND_CMD)
            return FAIL(why, STATUS_BAD_INPUT,
                        "%s takes one name, but got '%s' and '%s'; a glob needs quotes",
                        commands[i].name, operands->items[0], operands->items[1]);
    }
    given->asked.pattern = operands->count == 1 ? operands->items[0] : NULL;
    return STATUS_OK;
}

status arguments_parse(arguments *given, int count, char **words, reason *why) {
    *given = (arguments){.asked = {.program = words[0], .seed = SEED_FALLBACK},
                         .jobs = 1,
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
