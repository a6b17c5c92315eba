// What needs no real Slurm: resuming, what is asked for, and the run's folder. scripts/test-cluster
// has the rest.
#include "testing/run.h"

USER_SUITE(cluster);

#define SUM " test/sum --load \"$FIXTURES/cases.so\" "
#define SUBMIT "\"$ASSAY\" check" SUM "--on slurm --detach --out run "
// Runs an element of each batch, as a node would.
#define NODE                                                                                       \
    "node() { for batch in run/batches/*.json; do SLURMD_NODENAME=$1 SLURM_ARRAY_TASK_ID=$2 sh "   \
    "run/job.sh \"$PWD/run\" \"$(cd run; echo files/*/assay)\" \"$(basename \"$batch\" .json)\"; " \
    "done; }; "

static outcome on_fake_slurm(const char *command) {
    return run_shell(
        text_format("mkdir -p fake; for name in sbatch scancel scontrol sinfo squeue; do ln -sf "
                    "\"$KEPT/fake-slurm\" fake/$name; done; PATH=$PWD/fake:$PATH; " NODE "%s",
                    command));
}

Test(cluster, an_interrupted_local_run_goes_on_where_it_stopped) {
    static const char command[] = "\"$ASSAY\" check test/sum --load ./cases.so --variants held "
                                  "--set count=1,2,3 --json a.json --resume";
    outcome ran =
        run_shell(text_format("cp \"$FIXTURES/cases.so\" .; touch hold-2; %s & until grep -qs ^2 "
                              "begun; do sleep 0.05; done; kill -INT $!; wait $!; rm hold-2",
                              command));
    ASSERT_HAS(ran.out, "Stopped after 1 of 3 cases. The same command with --resume");
    ran = run_shell(text_format("cp a.json kept; %s --seed 7; echo >>cases.so; %s; cmp a.json kept",
                                command, command));
    ASSERT_STATUS(ran, 0);
    cr_assert_str_eq(run_shell("cut -c1 begun").out, "1\n2\n",
                     "other options or bytes are refused");
    ran = run_shell(text_format("cp \"$FIXTURES/cases.so\" .; %s && cp a.json r.json", command));
    ASSERT_STATUS(ran, 0);
    cr_assert(json_is_true(json_at(ran.results, "complete")));
    cr_assert_eq(json_array_size(json_at(ran.results, "cases")), 3);
    cr_assert_str_eq(run_shell("cut -c1 begun").out, "1\n2\n2\n3\n");
}

Test(cluster, the_scripts_of_the_real_programs_are_shipped) {
    outcome ran = on_fake_slurm(
        "printf '#!/bin/sh\\ngrep -q check-sat $1' >fake/z3; chmod +x fake/z3; \"$ASSAY\" check "
        "alloc/programs --set program=z3 --variants system --on slurm --detach --out run && node "
        "n1 "
        "0 && \"$ASSAY\" collect run --json r.json");
    ASSERT_STATUS(ran, 0);
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "gate"), "pass");
}

Test(cluster, resumed_cases_take_their_places_in_the_plan) {
    outcome ran = run_shell("\"$ASSAY\" check" SUM
                            "--variants held --set count=2 --json r.json; \"$ASSAY\" check" SUM
                            "--variants held --set count=1,2,2 --json r.json --resume");
    cr_assert_eq(number_at(ran.results, "cases/0/params/count"), 1);
    cr_assert_eq(json_array_size(json_at(ran.results, "cases")), 3);
    cr_assert_str_eq(run_shell("cut -c1 begun").out, "2\n1\n2\n");
}

Test(cluster, mistakes_are_named_before_anything_is_submitted) {
    static const char *const mistakes[][2] = {
        {"run --on pbs", "--on takes slurm, not 'pbs'"},
        {"run --each-node", "add --on slurm"},
        {"run --on slurm --resume", "assay collect"},
        {"run --on slurm --under gdb", "needs your terminal"},
        {"run lc/sha256 --resume", "needs the --json FILE"},
        {"run --on slurm --slurm big", "but got 'big'"},
        {"run --on slurm --slurm '--qos=low job.sh'", "but got 'job.sh'"},
        {"run --on slurm --slurm \"--comment='a\"", "open quote"},
        {"run --on slurm --slurm -Jmine", "cannot pass --job-name"},
        {"run --on slurm --out fake", "fake is not empty"},
        {"run --on slurm --out /dev/null/run", "cannot write in /dev/null/run"},
        {"run --on slurm --json none/r.json", "cannot write none/r.json"},
        {"collect none", "cannot read none"},
        {"collect fake", "has no run.json"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        outcome ran = on_fake_slurm(text_format("\"$ASSAY\" %s", mistakes[i][0]));
        ASSERT_STATUS(ran, 2);
        ASSERT_HAS(ran.err, mistakes[i][1]);
    }
    ASSERT_LACKS(run_shell("cat fake/calls").out, "sbatch");
    ASSERT_HAS(run_shell("PATH=/none \"$ASSAY\" run --on slurm").err, "no sbatch on the PATH");
    cr_assert_str_eq(run_shell("ls").out, "fake\n");
}

Test(cluster, a_job_asks_for_what_its_case_needs) {
    static const char *const requests[][2] = {
        {"run alloc/fixed --variants system", "--requeue --exclusive --mem=0 --time="},
        {"check prover/msm --set log_n=24 --variants cpu", "--mem=18433 --time=286 --array"},
        {"run prover/msm --set log_n=26 --variants cpu,cuda",
         "--mem=100353 --time=2289 --gres=gpu:1"},
        {"check prover/ntt --variants cuda --each-node", "--gres=gpu:1 --nodelist=n1"},
    };
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        outcome ran = on_fake_slurm(text_format(
            "rm -rf run fake/calls; \"$ASSAY\" %s --on slurm --detach --out run && cat fake/calls",
            requests[i][0]));
        ASSERT_HAS(ran.out, requests[i][1]);
        ASSERT_LACKS(ran.out, "--gres=gpu:1 --nodelist=n2");
    }
}

Test(cluster, tasks_share_jobs_where_the_site_takes_few) {
    outcome ran = on_fake_slurm(
        "SUBMIT_MAX=2 " SUBMIT
        "--set count=1,2,3,4,5 && node n1 0; node n2 1; \"$ASSAY\" collect run --json r.json");
    ASSERT_STATUS(ran, 0);
    cr_assert_str_eq(text_at(ran.results, "cases/3/node"), "n2");
    cr_assert_str_eq(text_at(ran.results, "cases/4/node"), "n1");
    cr_assert_str_eq(text_at(ran.results, "nodes/n2/node"), "n2");
    ASSERT_HAS(
        run_shell("\"$ASSAY\" collect run; \"$ASSAY\" report run/results.json -o - --format csv")
            .out,
        ",\"n2\"\n");
}

Test(cluster, a_damaged_folder_loses_only_what_is_damaged) {
    outcome ran =
        on_fake_slurm("SUBMIT_MAX=1 " SUBMIT "--set count=1,2 --json r.json && node n1 0; truncate "
                      "-s 100 run/results/0.json; \"$ASSAY\" collect run");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(text_at(ran.results, "cases/0/not_run"), "set aside");
    cr_assert_str_eq(text_at(variant_at(ran, 1, 0), "gate"), "pass");
    ran =
        on_fake_slurm("\"$ASSAY\" collect run --retry --detach; node n2 0; \"$ASSAY\" collect run");
    ASSERT_STATUS(ran, 0);
    cr_assert_str_eq(text_at(ran.results, "cases/0/node"), "n2");
    cr_assert_str_eq(text_at(ran.results, "cases/1/node"), "n1");
    ASSERT_HAS(on_fake_slurm(SUBMIT).err, "holds a run already");
    ASSERT_HAS(
        run_shell(
            "sed -i 's/\"cluster_run\":1/\"cluster_run\":2/' run/run.json; \"$ASSAY\" collect run")
            .err,
        "from a newer assay");
}

Test(cluster, a_fault_that_every_task_meets_costs_each_a_try_at_once) {
    outcome ran = on_fake_slurm("SUBMIT_MAX=1 " SUBMIT
                                "--set count=1,2,3 --retries 0; \"$ASSAY\" collect run --detach");
    ASSERT_HAS(ran.err, "3 of 3 tasks not run: given up after 1 try");
    ASSERT_HAS(ran.err, "left no log");
    ran = on_fake_slurm("rm -r run; SUBMIT_MAX=1 " SUBMIT
                        "--set count=1,2 --retries 0; rm run/plans/0.json; node n1 0; \"$ASSAY\" "
                        "collect run --json r.json");
    ASSERT_HAS(text_at(ran.results, "cases/0/not_run"), "plans/0.json: No such file");
    cr_assert_str_eq(text_at(variant_at(ran, 1, 0), "gate"), "pass");
}

Test(cluster, a_job_whose_number_was_never_noted_is_not_submitted_again) {
    outcome ran = on_fake_slurm(
        SUBMIT
        "&& sed -i 's/,\"job\":\"1\"//' run/batches/*; echo '1|0|RUNNING|n1|None' >fake/queue; "
        "\"$ASSAY\" collect run --detach; cat run/batches/*; grep -c sbatch fake/calls");
    ASSERT_HAS(ran.out, "\"job\":\"1\"}1\n");
}

Test(cluster, inputs_and_a_librarys_neighbours_are_copied_too) {
    outcome ran = on_fake_slurm(
        "mkdir -p own/lib own/dep; cp \"$KEPT/../../corpus/circuits/bn254\"/chain.[rw]* own; "
        "echo 'int one(void) { return 1; }' | cc -shared -fPIC -xc - -o own/dep/libone.so; "
        "cc -shared \"$FIXTURES/../micro/testing/cases.o\" -Wl,--no-as-needed -Lown/dep -lone "
        "'-Wl,-rpath,$ORIGIN/../dep' -o own/lib/cases.so 2>&1; "
        "\"$ASSAY\" check lc/r1cs --set file=own/chain.r1cs --variants vec --load own/lib/cases.so "
        "--on slurm --detach --out run; rm -r own/lib own/dep own/*.r1cs; node n1 0; cat "
        "run/logs/*; \"$ASSAY\" collect "
        "run --json r.json --detach");
    ASSERT_STATUS(ran, 0);
    cr_assert_str_eq(text_at(ran.results, "cases/0/params/file"), "own/chain.r1cs");
    cr_assert_str_eq(run_shell("stat -c %a run/files").out, "700\n");
}

Test(cluster, times_from_two_nodes_are_never_put_together) {
    static const char format[] =
        "{'schema':1,'each_node':true,'nodes':{},'cases':["
        "{'name':'a/"
        "b','node':'%s','params':{'n':1},'variants':[{'name':'x','gate':'pass','ns_per_unit':%d}]},"
        "{'name':'a/"
        "b','node':'%s','params':{'n':1},'variants':[{'name':'x','gate':'pass','ns_per_unit':%d}]},"
        "{'name':'a/"
        "b','node':'n3','params':{'n':2},'variants':[{'name':'x','gate':'pass','ns_per_unit':5}]}]"
        "}";
    write_scratch_json("old.json", text_format(format, "n1", 10, "<n2>", 90));
    write_scratch_json("new.json", text_format(format, "<n2>", 90, "n1", 10));
    ASSERT_STATUS(run_shell("\"$ASSAY\" compare old.json new.json"), 0);
    outcome ran = run_shell("\"$ASSAY\" report old.json -o -");
    ASSERT_HAS(ran.out, "<th class=l>&lt;n2&gt;</th><th class=l>n1</th><th class=l>n3</th>");
    ASSERT_LACKS(ran.out, "class=sweep");
}
