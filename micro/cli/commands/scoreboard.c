// assay scoreboard: the GPU's headline cases in one run, beside the best peers' times.
#include "base/check.h"
#include "cli/session.h"
#include "os/output_file.h"
#include "report/format.h"

// `peer_ms` is the best of sppark, ICICLE and Yrrid's ZPrize 2023 entry on an H100 80GB, or 0.
static const struct {
    const char *title, *case_name, *variant, *sets;
    double peer_ms, gigabytes;
} rows[] = {
    {"G1 MSM 2^24", "prover/msm", "cuda", "log_n=24", 93.1},
    {"G1 MSM 2^22", "prover/msm", "cuda", "log_n=22", 26.3},
    {"G1 MSM 2^20", "prover/msm", "cuda", "log_n=20", 10.9},
    {"G1 MSM 2^24, no tables", "prover/msm", "cuda:tables=0", "log_n=24", 133.4},
    {"G1 MSM 2^22, 90% bits", "prover/msm", "cuda", "log_n=22 scalars=witness", 16.8},
    {"G2 MSM 2^22", "prover/msm", "cuda", "log_n=22 group=g2", 137.9},
    {"BN254 G1 MSM 2^24", "prover/msm", "cuda", "log_n=24 curve=bn254", 65.8},
    {"forward NTT 2^24", "prover/ntt", "cuda", "log_n=24", 4.42},
    {"SHA-256 proof, domain 2^22", "prover/prove", "cuda", "blocks=150"},
    {"upload of 4 GiB", "prover/transfer", "cuda", "mib=4096", .gigabytes = 4.294967296},
};

static status plan_rows(plan *all, reason *why) {
    case_plan *cases = arena_alloc(COUNT_OF(rows), sizeof *cases);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        request asked = {given.asked.options, rows[i].case_name, text_split(rows[i].variant, ','),
                         text_split(rows[i].sets, ' ')};
        if (plan_make(all, &asked, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        CHECK(all->case_count == 1);
        cases[i] = all->cases[0];
    }
    all->cases = cases;
    all->case_count = COUNT_OF(rows);
    return STATUS_OK;
}

static const char *remark_on(const json_t *one, double gigabytes) {
    const json_t *facts = json_object_get(one, "facts");
    if (gigabytes > 0)
        return text_format("%s GB/s",
                           format_number(gigabytes * 1e9 / get_number(one, "ns_per_unit")));
    return get_number(facts, "table_mib") > 0
               ? text_format("tables of %s GiB, built in %s",
                             format_number(get_number(facts, "table_mib") / 1024),
                             format_duration(1e6 * get_number(facts, "table_build_ms")))
               : "";
}

static void print_rows(FILE *out, const json_t *result) {
    grid table = {"lrrl"};
    const char *const heading[] = {"BLS12-381 unless named", "ms", "best peer*", ""};
    for (size_t i = 0; i < COUNT_OF(heading); i++)
        grid_add(&table, "%s", heading[i]);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const json_t *one = case_variant(result_case(result, i), 0);
        bool timed = is_timed(one);
        grid_add(&table, "%s", rows[i].title);
        grid_add(&table, "%s",
                 timed ? format_number(get_number(one, "ns_per_unit") / 1e6)
                 : one ? get_text(one, "gate")
                       : "not run");
        grid_add(&table, "%s", rows[i].peer_ms > 0 ? text_format("%g", rows[i].peer_ms) : "");
        grid_add(&table, "%s", timed ? remark_on(one, rows[i].gigabytes) : "");
    }
    fputc('\n', out);
    grid_print(out, &table);
    print_wrapped(out, 0,
                  "* Not measured in this run: the best of sppark, ICICLE and Yrrid's ZPrize 2023 "
                  "entry on an H100 80GB.");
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
            TIME_OPTION("to time each row (2)"), SEED_OPTION, JSON_OPTION, STALE_OPTION, {0}},
};
