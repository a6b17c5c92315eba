#include "cases/lc/containers.h"

#include "base/threads.h"
#include "cases/memory_limits.h"
#include "circuit/containers.h"
#include "library/library.h"
#include "ref/curve.h"
#include "ref/lc/script.h"

enum { SCRIPTS = 600, STARVED_SCRIPTS = 12, MESSAGE_BYTES_MAX = 56 };

// By `moves`.
static const void *open_baseline(assay_job *job, const lc_table *by_value,
                                 const lc_table *in_place) {
    return assay_word(job, "moves") == 0 ? by_value : in_place;
}

#define LEFT_OUT(own, about)
#define DEFINE_OPEN(own, about)                                                                    \
    static const void *open_##own(assay_job *job) {                                                \
        return open_baseline(job, &own##_by_value, &own##_in_place);                               \
    }
FOR_EACH_CONTAINER(DEFINE_OPEN, LEFT_OUT, LEFT_OUT)

static const void *open_library(assay_job *job) {
    const lc_table *table = NULL;
    reason why;
    require(job, library_container(&table, assay_module_path(job), &why), &why);
    return table;
}

#define OUTPUT_SWITCHES                                                                            \
    {.name = "presize",                                                                            \
     .fallback = "0",                                                                              \
     .help = "make room for a, b, c and the witness at once",                                      \
     .max = 1},                                                                                    \
        {.name = "huge_pages",                                                                     \
         .fallback = "1",                                                                          \
         .help = "ask for huge pages under a, b, c and the witness",                               \
         .max = 1},                                                                                \
        {.name = "growth",                                                                         \
         .fallback = "32",                                                                         \
         .help = "the factor by which those grow while they are small",                            \
         .min = GROWTH_MIN,                                                                        \
         .max = GROWTH_MAX},                                                                       \
    {                                                                                              \
        .name = "allocator", .fallback = "system", .help = "the malloc underneath",                \
        .words = "system|slab", .kind = ASSAY_MALLOC                                               \
    }

// Later variants take a tail of this list.
static const assay_option switches[] = {
    {.name = "moves",
     .fallback = "value",
     .help = "how operators pass the struct",
     .words = "value|place"},
    OUTPUT_SWITCHES,
    {0},
};

static const assay_option netlist_switches[] = {
    {.name = "threads",
     .fallback = "all",
     .help = "that share the circuit",
     .words = "all",
     .min = 1,
     .max = THREADS_MAX},
    {.name = "rows",
     .fallback = "1",
     .help = "evaluate a, b and c; 0 stops at a witness with its bits packed",
     .max = 1},
    OUTPUT_SWITCHES,
    {0},
};

#define BASELINE_VARIANT(own, about)                                                               \
    {.name = #own, .help = (about), .open = open_##own, .switches = switches},
#define VARIANT_WITH(own, about, list)                                                             \
    {.name = #own, .help = (about), .table = &own##_table, .switches = (list)},
#define PLAIN_VARIANT(own, about) VARIANT_WITH(own, about, switches + 1)
#define NETLIST_VARIANT(own, about) VARIANT_WITH(own, about, netlist_switches)

#define LIBRARY_VARIANT                                                                            \
    {                                                                                              \
        .name = CONTAINER_SYMBOL, .help = "your own container, built with <assay_gadgets.h>",      \
        .open = open_library, .switches = switches + 1, .flags = ASSAY_LIBRARY                     \
    }

const assay_variant list_variants[] = {
    FOR_EACH_CONTAINER(BASELINE_VARIANT, PLAIN_VARIANT, LEFT_OUT) LIBRARY_VARIANT, {0}};
const assay_variant container_variants[] = {
    FOR_EACH_CONTAINER(BASELINE_VARIANT, PLAIN_VARIANT, PLAIN_VARIANT) LIBRARY_VARIANT, {0}};
const assay_variant netlist_variants[] = {
    FOR_EACH_CONTAINER(BASELINE_VARIANT, PLAIN_VARIANT, NETLIST_VARIANT) LIBRARY_VARIANT, {0}};

builder_options lc_options(assay_job *job, size_t variables, size_t rows) {
    bool presize = assay_number(job, "presize");
    return (builder_options){.memory = &system_allocator,
                             .variables = presize ? variables : 0,
                             .rows = presize ? rows : 0,
                             .small_pages = !assay_number(job, "huge_pages"),
                             .growth = (uint8_t)assay_number(job, "growth")};
}

void lc_require(assay_job *job, status outcome, const reason *why) {
    if (outcome == STATUS_NO_MEMORY)
        skip_if_memory_is_limited(job, 0, why->text);
    require(job, outcome, why);
}

static void check_scripts_on_both_curves(assay_job *job, size_t count, bool starve) {
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++) {
        reason why;
        status outcome = ref_lc_check_scripts(assay_table(job), &ref_curve_of(curve)->scalars,
                                              &cpu_curve_of(curve)->scalars, assay_seed(job), count,
                                              starve, &why);
        // The scripts are tiny, so without a limit nothing excuses running out of memory.
        if (outcome == STATUS_NO_MEMORY)
            skip_if_memory_is_limited(job, 0, why.text);
        if (outcome != STATUS_OK)
            assay_fail(job, "%s", why.text);
    }
}

static void check_scripts(assay_job *job) {
    check_scripts_on_both_curves(job, SCRIPTS, false);
}

static void check_starved(assay_job *job) {
    check_scripts_on_both_curves(job, STARVED_SCRIPTS, true);
}

// The timed message is fixed, so that its digest is known. This one comes from the seed.
static void check_seeded_message(assay_job *job) {
    uint8_t message[MESSAGE_BYTES_MAX], zeros[MESSAGE_BYTES_MAX] = {0};
    rng generator = rng_stream(assay_seed(job), 0);
    for (size_t i = 0; i < sizeof message; i++)
        message[i] = (uint8_t)rng_next(&generator);
    circuit wanted = {.kind = CIRCUIT_SHA256,
                      .field = &bls12_381_cpu.scalars,
                      .message = message,
                      .message_bytes = 1 + rng_below(&generator, MESSAGE_BYTES_MAX - 1)};
    circuit shape = wanted;
    shape.message = zeros;
    reason why;
    lc_require(job, ref_lc_compare(assay_table(job), &wanted, &shape, &why), &why);
}

const assay_clause container_clauses[] = {
    {.name = "scripts", .check = check_scripts, .shared = true},
    {.name = "no-memory", .check = check_starved, .shared = true},
    {.name = "message", .check = check_seeded_message, .shared = true},
    {0},
};

void lc_report_memory(assay_job *job, const void *plan, const circuit *wanted, size_t units) {
    static const char *const lengths[HISTOGRAM_BINS] = {"1_term_%", "2_terms_%", "3-4_terms_%",
                                                        "5-8_terms_%", "9+_terms_%"};
    const lc_table *table = assay_table(job);
    list_histogram histogram = {0};
    synthesis_report report;
    reason why;
    builder_options options = lc_options(job, 0, 0);
    options.histogram = &histogram;
    lc_require(job, table->synthesize(plan, &report, wanted, &options, &why), &why);
    synthesis_free(&report.made, &system_allocator);
    assay_fact(job, "allocations", (double)report.allocations / (double)units);
    assay_fact(job, "bytes", (double)report.allocated_bytes / (double)units);
    if (histogram.lists == 0)
        return;
    assay_fact(job, "spilled_%", 100 * (double)histogram.spilled / (double)histogram.lists);
    // The lengths are the same for every baseline, so only the first of them gives them.
    bool is_vec = table == &vec_by_value || table == &vec_in_place;
    for (size_t bin = 0; bin < HISTOGRAM_BINS && is_vec && wanted->kind != CIRCUIT_SCRIPT; bin++)
        assay_fact(job, lengths[bin],
                   100 * (double)histogram.by_length[bin] / (double)histogram.lists);
}
