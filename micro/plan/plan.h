// A plan is what to run. It is a value: nothing changes it once it is made, and it can be a file.
// Every mistake of the user's is found in making it, before any work.
#pragma once

#include <jansson.h>

#include "plan/variant.h"

enum { VARIANTS_MAX = 32, CASES_MAX = 1024 };

typedef enum {
    RUN_CHECK,  // the gate alone, in which every clause binds
    RUN_TIME,   // the gate, the race, and any probes
    RUN_PROBES, // the gate and the probes
} run_kind;

typedef struct {
    run_kind kind;
    const char *program, *line; // assay as it was invoked, and its whole command line
    uint64_t seed;
    const char *cpus;   // as they were given, or NULL
    const char *clause; // the only one to run, or NULL
    uint64_t count;     // if not 0, the gate is that many iterations and their check, and no clause
    // A check leaves out the long clauses, as the other kinds do. A race does not go on for
    // verdicts.
    bool is_quick;
    double seconds;         // of timing; 0 if not given
    double timeout_seconds; // for each callback or run; 0 if not given
    double margin;          // of `same`, as a fraction; 0 if not given
    bool needs_verdict;     // however long the rounds for one take
    bool is_rough;          // only a ratio is wanted, so no rounds are added for a verdict
    size_t generations_min; // if not 0, it replaces the usual minimum and the rounds for a verdict

    const char *counters; // the names that were given, "" for the usual ones, or NULL for none
    bool profile;         // a timed race is run again and sampled
    bool cachegrind;
    const char *cache, *folder; // for cachegrind; NULL for the usual ones
} run_options;

// Of what a run may print to each stream, and of piped input, unless the user chooses another.
enum { STREAM_MIB_FALLBACK = 4096 };

typedef struct {
    const char *prepare, *check, *build; // shell commands, or NULL
    const char *input, *phase_unit;      // or NULL
    text_list phases;
    int64_t warm_ups; // after the gate's run; -1 if not given
    int64_t stream_mib;
    bool judges_ending_alone; // and neither its output nor what it leaves running

    // The suite sets these as it runs, so no plan's file has them. Each may be NULL.
    const char *folder; // in which every command runs
    const char *tidy;   // a shell command that rewrites $ASSAY_OUTPUT before it is judged
    const char *server; // the path of what the commands become, once they have started its client
} program_options;

// One case at one choice of parameters, with the variants that race in it.
typedef struct {
    const case_info *declared;
    const binary *library; // that it was loaded from, or NULL
    settings params;       // all of them
    const variant_plan *variants;
    size_t variant_count;

    // The rest may be left zero.
    double seconds;    // of timing, in place of the options'
    const char *stage; // what tells it from others with the same parameters
    // If not 0, the variants meet the baseline one by one, so that only two are ever alive. It is
    // the number of such pairs among which the user's --time is shared.
    size_t pairs;
    const char *expected_of, *expected_digest; // of a variant that passed in an earlier stage
} case_plan;

typedef struct {
    run_options options;
    program_options programs; // if its case is `program_case`
    const case_plan *cases;
    size_t case_count;
    size_t comparisons; // that share the chance of a wrong verdict; 0 for this plan's own
    text_list warnings;
} plan;

// What the user asked for.
typedef struct {
    run_options options;
    const char *pattern; // NULL for the default set
    text_list variants, sets;
    const char *baseline; // another build of the cases' library, or NULL
} request;

status plan_make(plan *made, const request *asked, reason *why);
plan plan_of_programs(const run_options *options, const program_options *programs,
                      const text_list *commands);
// For one with a single case, and a name for each variant.
void plan_name_variants(plan *made, const text_list *names);
// The same options for that case alone, with those variants. It copies the case, and gives the
// copy.
case_plan *plan_derive(plan *made, const plan *model, const variant_plan *variants, size_t count);

// Some of its cases, whose verdicts are as strict as they would be in the whole.
plan plan_part(const plan *whole, const case_plan *cases, size_t count);

static inline bool plan_has_programs(const plan *whole) {
    return whole->cases->declared == &program_case;
}

// Of timing. Unless it was chosen, half a second for each variant and two at least.
double plan_seconds(const plan *whole, const case_plan *one);
// How much longer the variants whose verdicts are then open may go on. 0 if the time was chosen,
// or the run is quick.
double plan_extra_seconds(const plan *whole, const case_plan *one);
size_t plan_comparisons(const plan *whole);

// The values of its parameters that name files.
text_list plan_input_files(const case_plan *one);
// Of the libraries that the variant runs.
const char *plan_hashes(const case_plan *owner, const variant_plan *one);

// Text that is not UTF-8 cannot be written, and gives NULL. The caller releases it.
json_t *plan_to_json(const plan *whole);
// The catalog must hold the file's "libraries". Fails if a file that it names has other bytes now.
status plan_from_json(plan *made, json_t *written, reason *why);
