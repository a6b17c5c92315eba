// assay scoreboard: the GPU's headline cases in one run, beside the best peers' times.
#include "base/check.h"
#include "cli/commands.h"
#include "harness/plan.h"
#include "report/format.h"
#include "report/save.h"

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

static status plan_rows(plan *all, const arguments *given, reason *why) {
    *all = (plan){keep(COUNT_OF(rows), sizeof(trial)), COUNT_OF(rows)};
    request *requests = keep(COUNT_OF(rows), sizeof *requests);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        requests[i] = given->asked;
        requests[i].pattern = rows[i].case_name;
        requests[i].variants = text_split(rows[i].variant, ',');
        requests[i].sets = text_split(rows[i].sets, ' ');
        plan one;
        if (plan_make(&one, &requests[i], why) != STATUS_OK)
            return STATUS_BAD_INPUT;
        CHECK(one.count == 1);
        all->trials[i] = one.trials[0];
    }
    return STATUS_OK;
}

static const char *remark_on(const contender *one, double gigabytes) {
    figures facts = one->facts;
    double table_mib = *figures_at(&facts, "table_mib");
    if (gigabytes > 0)
        return text_format("%s GB/s", format_number(gigabytes * 1e9 / one->ns_per_unit));
    return table_mib > 0
               ? text_format("tables of %s GiB, built in %s", format_number(table_mib / 1024),
                             format_duration(1e6 * *figures_at(&facts, "table_build_ms")))
               : "";
}

static void print_rows(FILE *out, const plan *all) {
    grid table = {"lrrl"};
    const char *const heading[] = {"BLS12-381 unless named", "ms", "best peer*", ""};
    for (size_t i = 0; i < COUNT_OF(heading); i++)
        grid_add(&table, "%s", heading[i]);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const contender *one = &all->trials[i].contenders[0];
        bool timed = one->gate == GATE_PASS && one->verdict != VERDICT_NONE;
        grid_add(&table, "%s", rows[i].title);
        grid_add(&table, "%s",
                 timed                       ? format_number(one->ns_per_unit / 1e6)
                 : one->gate == GATE_FAIL    ? "failed"
                 : one->gate == GATE_SKIPPED ? "skipped"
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

int command_scoreboard(const arguments *given) {
    plan all;
    reason why;
    if (plan_rows(&all, given, &why) != STATUS_OK)
        return complain(why.text);
    int exit_status = conduct_plan(given, &all, MEASURE_TIME);
    if (exit_status != EXIT_USAGE)
        print_rows(given->json && output_is_stdout(given->json) ? stderr : stdout, &all);
    return exit_status;
}
