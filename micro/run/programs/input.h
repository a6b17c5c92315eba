// The standard input of whole programs. Every run gets the same bytes from their start.
#pragma once

#include "os/binary.h"
#include "run/programs/launch.h"

typedef struct {
    const binary *file; // NULL if there is no input, or none yet
    const char *name;   // of the user's file, or NULL if it came through a pipe
    // Our stdin is a pipe that has said nothing yet. It may be a slow producer's, or one that was
    // merely inherited and will never close, so it is waited for only once a program reads it.
    bool is_pending;
    const char *copy; // where piped input is kept
    uint64_t bytes_max;
} program_input;

// `given` is the value of --input, or NULL. `folder` is for scratch files.
status input_open(program_input *input, const char *given, const char *folder, uint64_t bytes_max,
                  reason *why);

// `launch`, with the input as stdin.
launch_result input_launch(program_input *input, process_spec spec, launch_options options);

// assay's own command line, with what it needs to give the same input again.
const char *input_replay(const program_input *input, const char *line);
