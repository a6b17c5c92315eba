// One command, or one library in a case, at several revisions. Each is built in a tree of its own.
#pragma once

#include <sched.h>

#include "run/run.h"
#include "study/bisect/repository.h"

// The first two that are built stay, since they are the ends of a search.
enum { TREES_KEPT = 7, TREES_PINNED = 2 };

// As the user wrote it. Paths are relative to the current folder, as it is in each revision.
typedef struct {
    request asked; // for a library, it also has the case and its parameters
    program_options programs;
    const char *command, *library; // one of them; the library may have switches
} revision_subject;

typedef struct {
    const char *commit, *tree;
    variant_plan variant;
    size_t last_use;
} built_revision;

typedef struct {
    repository repo;
    revision_subject subject;
    plan model; // enough for a workspace; it has a library's case only once one is built
    built_revision kept[TREES_KEPT];
    size_t uses, builds;
    text_list copied; // the untracked files that the user has been told of
    cpu_set_t cpus;   // for builds, which --cpus does not confine
} revisions;

// Whatever it gives, `revisions_close` must follow.
status revisions_open(revisions *all, const revision_subject *subject, reason *why);
void revisions_close(revisions *all);

// Builds each commit unless it is built, and plans their race. NULL stands for the working tree.
// Gives STATUS_FAULT if one does not build. The plan holds until the next call.
status revisions_plan(revisions *all, plan *made, const char *const *commits, size_t count,
                      reason *why);

// For `--against`: REVISION or REVISION... and the working tree, or the two of OLD..NEW.
status revisions_plan_against(revisions *all, plan *made, const char *against, reason *why);

// As people write it.
const char *commit_name(const char *commit);
