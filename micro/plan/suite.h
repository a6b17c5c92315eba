// The case that runs a suite of real programs under each allocator. No worker can serve it, so it
// is declared here, and joins the catalog with the workers' cases.
#pragma once

#include "plan/plan.h"

#define SUITE_CASE "alloc/programs"
// Beside the executable. Its script NAME.sh writes a program's inputs.
#define SUITE_FOLDER "programs"

typedef struct {
    const char *name, *package;
    const char *needs;       // programs, between spaces. The first is the one that is measured
    const char *command;     // plain words, run in the folder of its inputs
    const char *environment; // changes to it, between spaces; or NULL
    bool is_held_out;        // slab is not tuned on it
    bool is_threaded;        // so it takes `threads` as its last word, and prints in any order
    bool is_server;          // the command starts a client too
} suite_program;

// It has the variants of `preloading`.
case_info suite_declare(const case_info *preloading);

// Those that a value of the parameter `program` stands for. The list ends with NULL.
const suite_program **suite_choose(const char *word);
// The case, whose `program` may stand for several, for that one. It loses a `threads` that the
// program does not take.
case_plan suite_narrow(const case_plan *one, const suite_program *chosen);

// Of a case that has been narrowed. A parameter that it lacks is 1.
const suite_program *suite_program_of(const case_plan *one);
int64_t suite_number(const case_plan *one, const char *param);
