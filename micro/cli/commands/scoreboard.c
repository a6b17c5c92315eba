// assay scoreboard: the GPU's headline cases in one run, raced against any peers' libraries.
#include "base/check.h"
#include "cli/session.h"
#include "os/output_file.h"
#include "report/format.h"

#define POREP "circuit=porep sector_size=32GiB "

static const struct {
    const char *title, *case_name, *variant, *sets;
    bool has_peers;
    double gigabytes;
    unsigned partitions; // of a proof, if there are several
} rows[] = {
    {"G1 MSM 2^24", "prover/msm", "cuda", "log_n=24", true},
    {"G1 MSM 2^22", "prover/msm", "cuda", "log_n=22", true},
    {"G1 MSM 2^20", "prover/msm", "cuda", "log_n=20", true},
    {"G1 MSM 2^24, no tables", "prover/msm", "cuda:tables=0", "log_n=24", true},
    {"G1 MSM 2^22, 90% bits", "prover/msm", "cuda", "log_n=22 scalars=witness", true},
    {"G2 MSM 2^22", "prover/msm", "cuda", "log_n=22 group=g2", true},
    {"BN254 G1 MSM 2^24", "prover/msm", "cuda", "log_n=24 curve=bn254", true},
    {"forward NTT 2^24", "prover/ntt", "cuda", "log_n=24", true},
    {"SHA-256 proof, domain 2^22", "prover/prove", "cuda", "blocks=150", true},
    {"upload of 4 GiB", "prover/transfer", "cuda", "mib=4096", .gigabytes = 4.294967296},
    {"32 GiB PoRep, one partition", "prover/pipeline", "cuda", POREP "proofs=1"},
    {"32 GiB PoRep, all ten", "prover/pipeline", "cuda", POREP "proofs=10", .partitions = 10},
};

static status plan_rows(plan *all, reason *why) {
    const text_list *peers = &given.asked.variants;
    case_plan *cases = arena_alloc(COUNT_OF(rows), sizeof *cases);
    text_list raced = {0};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        request asked = {given.asked.options, rows[i].case_name, text_split(rows[i].variant, ','),
                         text_split(rows[i].sets, ' ')};
        if (plan_make(all, &asked, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        for (size_t peer = 0; peer < peers->count && rows[i].has_peers; peer++) {
            const char *name = peers->items[peer];
            if (strchr(name, '/') && variant_fits(all->cases->declared, name) == FITS) {
                text_list_add(&asked.variants, name);
                text_list_add(&raced, name);
            }
        }
        if (plan_make(all, &asked, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        CHECK(all->case_count == 1);
        cases[i] = all->cases[0];
    }
    for (size_t peer = 0; peer < peers->count; peer++)
        if (!text_list_has(&raced, peers->items[peer]))
            return FAIL(why, STATUS_BAD_INPUT,
                        "%s is not the path of a library that exports an MSM or an NTT",
                        peers->items[peer]);
    all->cases = cases;
    all->case_count = COUNT_OF(rows);
    return STATUS_OK;
}

static const char *remark_on(const json_t *one, double gigabytes) {
    const json_t *facts = json_object_get(one, "facts");
    if (gigabytes > 0)
        return text_format("%s GB/s",
                           format_number(gigabytes * 1e9 / get_number(one, "ns_per_unit")));
    if (json_object_get(facts, "idle_%"))
        return text_format("%s GiB on the card, idle %s%%",
                           format_number(get_number(facts, "card_mib") / 1024),
                           format_number(get_number(facts, "idle_%")));
    return get_number(facts, "table_mib") > 0
               ? text_format("tables of %s GiB, built in %s",
                             format_number(get_number(facts, "table_mib") / 1024),
                             format_duration(1e6 * get_number(facts, "table_build_ms")))
               : "";
}

// Its time, or else its gate, or nothing if it had no part in that row.
static const char *cell_of(const json_t *entry, const char *name, unsigned partitions) {
    const json_t *one;
    for (size_t i = 0; (one = case_variant(entry, i)); i++)
        if (strcmp(get_text(one, "name"), name) == 0)
            return is_timed(one)
                       ? format_number(get_number(one, "ns_per_unit") * MAX(partitions, 1) / 1e6)
                       : get_text(one, "gate");
    return entry ? "" : "not run";
}

static void print_rows(FILE *out, const json_t *result) {
    const text_list *peers = &given.asked.variants;
    const char *alignment = "lr";
    for (size_t peer = 0; peer < peers->count; peer++)
        alignment = text_format("%sr", alignment);
    grid table = {text_format("%sl", alignment)};
    grid_add(&table, "ms, on BLS12-381 unless named");
    grid_add(&table, "assay");
    for (size_t peer = 0; peer < peers->count; peer++)
        grid_add(&table, "%s", peers->items[peer]);
    grid_add(&table, "%s", "");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const json_t *entry = result_case(result, i), *ours = case_variant(entry, 0);
        grid_add(&table, "%s", rows[i].title);
        grid_add(&table, "%s", cell_of(entry, rows[i].variant, rows[i].partitions));
        for (size_t peer = 0; peer < peers->count; peer++)
            grid_add(&table, "%s", cell_of(entry, peers->items[peer], rows[i].partitions));
        grid_add(&table, "%s", is_timed(ours) ? remark_on(ours, rows[i].gigabytes) : "");
    }
    fputc('\n', out);
    grid_print(out, &table);
}

static int run(const text_list *operands) {
    (void)operands;
    plan all;
    json_t *result = NULL;
    reason why;
    given.asked.options.kind = RUN_TIME;
    if (plan_rows(&all, &why) != STATUS_OK)
        return complain(why.text);
    int exit_status = session_run(&all, &result);
    if (result_case(result, 0))
        print_rows(given.json && output_is_stdout(given.json) ? stderr : stdout, result);
    return exit_status;
}

const command scoreboard_command = {
    .name = "scoreboard",
    .usage = "",
    .help = "the GPU's headline times",
    .example = "assay scoreboard --json h100.json",
    .run = run,
    .flags = MEASURES,
    .options =
        (const option[]){
            VARIANTS_OPTION("./PEER.so,...", "libraries to race in the rows of their MSM or NTT"),
            TIME_OPTION("to time each row (2)"),
            SEED_OPTION,
            JSON_OPTION,
            STALE_OPTION,
            {0}},
};
