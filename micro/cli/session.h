// What every measuring command does around its trials: the machine's set-up, the result file and
// the exit status.
#pragma once

#include <jansson.h>

#include "cli/commands.h"

typedef struct {
    const arguments *given;
    measurement what;
    cachegrind_setup cachegrind;
    event_list events;
    json_t *results;
    FILE *out; // for tables
    // Where the results stand until they are complete, or NULL if there is no such place.
    const char *partial_path;
    bool wrote_partial;

    size_t recorded, gates[GATE_SKIPPED + 1], slower;
    bool refused;
    bool measured; // something was timed or counted, or checked if that is all that was asked
    int output_error;
} session;

// Prints the warnings. If it fails, there is nothing to close.
status session_open(session *work, const arguments *given, measurement what, text_list warnings,
                    reason *why);
// False after an interrupt or a refused input, when the session should end.
bool session_conduct(session *work, trial *run);
// Counts its outcomes, adds it to the results and saves them.
void session_record(session *work, const trial *run);
void session_save(session *work);
void session_show(session *work, const trial *run);
// Gives the exit status.
int session_close(session *work);
