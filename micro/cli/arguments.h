// The command line.
#pragma once

#include <stdio.h>

#include "harness/trial.h"

// As bits, so that an option can name the commands that take it.
typedef enum {
    COMMAND_NONE = 0,
    COMMAND_LIST = 1,
    COMMAND_CHECK = 2,
    COMMAND_RUN = 4,
    COMMAND_CACHEGRIND = 8,
    COMMAND_FUZZ = 16,
    COMMAND_RECORD = 32,
    COMMAND_PROVE = 64,
    COMMAND_VERIFY = 128,
    COMMAND_UNSAFE_SETUP = 256,
    COMMAND_SCOREBOARD = 512,
    COMMAND_ABLATE = 1 << 10,
    COMMAND_CMD = 1 << 11,
    COMMAND_COMPARE = 1 << 12,
    COMMAND_REPORT = 1 << 13,
    COMMAND_CALIBRATE = 1 << 14,
    COMMAND_DOCTOR = 1 << 15,
    COMMAND_TRIAGE = 1 << 16,
} command;

typedef struct {
    command command;
    const char *line; // all of it, quoted for a shell
    request asked;    // its pattern is also fuzz's target
    text_list libraries;
    text_list operands; // as many as the command takes
    const char *json, *cache, *folder, *replay, *output, *device, *library, *under;
    char **command_words; // those after "--"
    const char *input;
    uint64_t stream_bytes;
    size_t jobs, trials;
    bool help, version, verbose, allow_stale, fail_if_slower;

    // For cmd.
    const char *prepare, *check, *build, *phase_unit;
    text_list phases, ablated;
    int warm_ups; // -1 if not given
    bool cachegrind;

    // For triage.
    const char *program;
    text_list variables;
    bool once;

    // For compare and report. A threshold is a fraction, and negative if it was not given.
    const char *markdown, *format;
    double threshold, count_threshold;
} arguments;

status arguments_parse(arguments *given, int count, char **words, reason *why);

// Every path that the command line may name as something to read.
text_list arguments_inputs(const arguments *given);
