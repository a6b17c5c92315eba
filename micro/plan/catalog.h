// The cases that there are, as a worker describes them: assay's own and those of users' libraries.
#pragma once

#include "os/binary.h"
#include "os/text.h"
#include "plan/settings.h"

typedef struct {
    const char *name;
    bool advisory, shared;
    int64_t identity; // equal where two cases have the same check
} clause_info;

// An assay_case without its code. Its lists end at an item with no name.
typedef struct {
    const char *name, *help, *unit;
    const char *library; // the path that it was loaded from, or NULL
    const assay_option *params;
    const assay_variant *variants;
    const clause_info *clauses;
    unsigned flags;
    double batch_seconds, worker_seconds;
    bool has_prepare, has_reset;
    bool is_suite; // of whole programs, which no worker serves
} case_info;

#define NEEDS_SANITIZER                                                                            \
    "is built with AddressSanitizer, which a worker cannot start; build it without"

// What stands for a case when whole programs are raced.
extern const case_info program_case;

// Asks the worker program at that path, and finds mistakes in the declarations so that the rest of
// assay can trust them. Until then the catalog is empty.
status catalog_load(const char *worker_path, const text_list *libraries, reason *why);

// Whether the file of cases is a program, such as a benchmark in Rust, and no shared object.
bool catalog_is_program(const char *path);
// The cases of any such file, which do not join the catalog. The list ends at one with no name.
status catalog_of_build(const case_info **cases, const char *path, reason *why);
// NULL if there is none.
const case_info *cases_find(const case_info *cases, const char *name);

// In order of name. The list ends at one with no name.
const case_info *catalog_cases(void);
// NULL if there is none.
const case_info *catalog_find(const char *name);
// `pattern` is a case's name, a subject or a glob, or a list of those with commas. NULL or
// "default" stands for the default set, which is of the libraries if there are any. `matched` ends
// with NULL.
status catalog_match(const case_info ***matched, const char *pattern, reason *why);
// The same for cases that are to run. A subject then leaves out its suite, which takes minutes.
status catalog_choose(const case_info ***matched, const char *pattern, reason *why);

const text_list *catalog_libraries(void);
// The worker program, and a path that leads to those very bytes even after it is rebuilt.
const binary *catalog_worker(void);
const char *catalog_worker_handle(void);
// How a worker's command begins: that of a program of cases, or if that is NULL of assay's own.
text_list catalog_worker_words(const char *program, const char *order_word);
