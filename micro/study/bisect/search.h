// Which commits made a program slower or wrong. It knows neither git nor clocks, and the same
// answers always lead to the same questions. docs/bisect.md gives the reasoning.
#pragma once

#include "result/read.h"

typedef enum { COMMIT_RIGHT, COMMIT_WRONG, COMMIT_UNBUILT } commit_state;

// How sure a race must be: the one kind only steers, and the other names a commit.
typedef enum { RACE_TO_STEER, RACE_TO_CONFIRM } race_purpose;

// Commits are known by their names.
typedef struct {
    // From `from` to its descendant `to`, with both, each being a parent of the next.
    text_list (*path)(void *context, const char *from, const char *to);
    text_list (*parents)(void *context, const char *commit);
    // Their latest common ancestor, or NULL.
    const char *(*fork)(void *context, const char *a, const char *b);
    // Unless it is right, `failure` says how. Equal texts are taken for one fault.
    commit_state (*check)(void *context, const char **failure, const char *commit);
    // The time of `after` over that of `before`, from `effort` times the usual time. Gives false if
    // either failed.
    bool (*race)(void *context, interval *ratio, const char *before, const char *after, int effort,
                 race_purpose purpose);
    // Once it is true, the last answer counts for nothing.
    bool (*has_stopped)(void *context);
    // For the user: how many steps of a path are left to choose from. May be NULL.
    void (*narrowed)(size_t steps);
    void *context;
} history;

// Fills in the section "bisection" of docs/result-file.md. Answers are taken from its "steps" as
// far as those go, and new ones are added there, which is how a search is resumed. `good` is right,
// and `bad` builds. A margin of 0 stands for the usual one.
void bisect_search(json_t *section, const history *commits, const char *good, const char *bad,
                   double margin);

// The commits that the section names as sure. The caller releases it.
json_t *bisect_guilty(const json_t *section);
