// How the build's scripts choose and get nvcc, with stand-ins for every program that they drive.
#include "testing/run.h"

USER_SUITE(toolkit);

// A checkout of the scripts alone, whose PATH has the basic tools and the stand-ins in bin/.
static const char checkout[] =
    "mkdir bin impl micro fuzz sanitizers && touch build.ninja sanitizers/afl_denied.txt &&"
    "cp -R \"$KEPT/../../scripts\" . &&"
    "for tool in cat chmod cmp cut date dirname find grep head mkdir mv rm sed sha256sum sort tr "
    "xargs; do ln -s \"$(command -v $tool)\" bin; done && PATH=$PWD/bin &&"
    "unset NVCC CUDA_ARCHS && sed -i 's|/usr/local/cuda|/nowhere|' scripts/find-nvcc &&"
    "program() { printf '#!/bin/sh\\n%s\\n' \"$2\" >\"$1\" && chmod +x \"$1\"; } &&"
    "program bin/pkg-config true &&"
    "nvcc() { program \"$1\" \"[ \\$1 = --version ] && echo 'tools, release $2, V$2.1' ||"
    "  printf 'compute_%s\\n' $3\"; } && program bin/ninja 'scripts/stamp; cat build/stamp/nvcc' "
    "&&";

static outcome in_checkout(const char *commands) {
    outcome ran = run_shell(text_format("(%s %s)", checkout, commands));
    ASSERT_STATUS(ran, 0);
    return ran;
}

Test(toolkit, an_old_nvcc_is_passed_over_in_one_line) {
    outcome ran = in_checkout("nvcc bin/nvcc 11.5 '80 86' && ninja");
    cr_assert_str_empty(ran.out);
    ASSERT_HAS(ran.err, "release 11.5, and the CUDA module needs 11.7 or later");
    cr_assert_str_eq(strchr(ran.err, '\n'), "\n");
}

Test(toolkit, only_known_architectures_are_built) {
    ASSERT_HAS(in_checkout("nvcc bin/nvcc 11.7 '80 86' && ninja").out,
               "-arch=compute_80 -code=sm_80,compute_80\n");
}

Test(toolkit, sm_120_gets_machine_code_and_other_cards_keep_ptx) {
    ASSERT_HAS(in_checkout("nvcc bin/nvcc 13.0 '80 90 100 120' && ninja").out,
               "-arch=compute_80 -code=sm_80,sm_90,sm_120,compute_80\n");
}

Test(toolkit, setup_installs_nvcc_once_and_only_where_it_is_wanted) {
    outcome ran = in_checkout(
        "nvcc bin/nvcc 11.5 80 && nvcc new 13.0 90 && program bin/micromamba "
        "'echo \"$*\"; mkdir -p \"$5/bin\" && mv new \"$5/bin/nvcc\"' && scripts/setup all && "
        "NVCC= scripts/setup cuda && [ -f new ] && scripts/setup cuda && scripts/setup bundle");
    ASSERT_HAS(ran.err, "-c conda-forge cuda-nvcc-tools=13.0");
    ASSERT_LACKS(ran.err, "could not install");
    ASSERT_HAS(ran.out, "/build/toolkit/bin/nvcc\n");
}

Test(toolkit, with_no_installer_setup_says_how_to_get_nvcc_and_goes_on) {
    ASSERT_HAS(in_checkout("scripts/setup cuda").err,
               "install NVIDIA's CUDA Toolkit, or micromamba");
}

Test(toolkit, ci_fails_if_no_kernel_was_compiled) {
    outcome ran = in_checkout("mkdir .ci && program .ci/run \"$(cat \"$KEPT/../../.ci/run\")\" && "
                              "! .ci/run");
    ASSERT_HAS(ran.err, "The CUDA code was not compiled");
}
