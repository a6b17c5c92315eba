// The help, the manual page, completion, and terminals of all kinds.
#include "testing/run.h"

USER_SUITE(help);

Test(help, every_command_has_an_example_and_a_part_of_the_manual) {
    outcome ran =
        run_shell("\"$ASSAY\" __manual | sed 's/\\\\-/-/g' >page; for name in $(\"$ASSAY\" "
                  "__complete ''); do "
                  "\"$ASSAY\" $name --help | grep -q \"^Example: assay $name\" && "
                  "grep -q \"^.SS ..assay $name\" page && echo $name || exit; done | wc -l");
    cr_assert_str_eq(ran.out, "22\n");
}

Test(help, completion_knows_cases_variants_switches_and_options) {
    static const char *const lines[][2] = {
        {"assay tri", "triage"},
        {"assay run alloc/fi", "alloc/fixed"},
        {"assay run lc --vari", "--variants"},
        {"assay run lc --variants vec,ar", "vec,arena"},
        {"assay run alloc --variants slab:dr", "drain="},
        {"assay run prover/ntt --set transform=c", "coset"},
        {"assay check alloc/fixed --clause for", "fork"},
        {"assay run alloc --variants ./", ""},
        {"assay filecoin van", "vanilla"},
        {"assay filecoin vanilla win", "window-post winning-post"},
        {"assay filecoin vanilla snap --sector-s", "--sector-size"},
        {"assay filecoin vanilla snap --sector-size 3", "32GiB"},
        {"assay filecoin vanilla snap -o s", ""},
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        outcome ran = run_shell(
            text_format("COMP_LINE='%s' bash -c '. \"$KEPT/../../scripts/completion.bash\"; "
                        "COMP_POINT=${#COMP_LINE}; "
                        "_assay \"$ASSAY\"; printf %%s \"${COMPREPLY[*]}\"'",
                        lines[i][0]));
        cr_assert_str_eq(ran.out, lines[i][1]);
    }
}

// Commands are left whole, so that they can be copied.
Test(help, output_fits_a_narrow_terminal) {
    outcome ran =
        run_shell("export COLUMNS=50; { \"$ASSAY\" --help; \"$ASSAY\" run --help; \"$ASSAY\" list; "
                  "\"$ASSAY\" run test/sum --load \"$FIXTURES/cases.so\" --time 0.01 --variants "
                  "right,right,hang "
                  "--timeout 1; \"$ASSAY\" compare \"$KEPT/released_run.json\" "
                  "\"$KEPT/released_run.json\"; } >all; "
                  "grep -c baseline all; grep -v 'replay:\\|Example:\\|released_run' all | awk "
                  "'length > 50'");
    cr_assert(ran.out[0] != '0' && text_split(ran.out, '\n').count == 2, "%s", ran.out);
}

Test(help, colour_needs_a_terminal_and_no_objection) {
    const char *line = "script -qec '\"$ASSAY\" check lc/build --variants vec --count 1' /dev/null";
    ASSERT_HAS(run_shell(text_format("TERM=xterm NO_COLOR= %s", line)).out, "\033[32mpass");
    ASSERT_LACKS(run_shell(text_format("TERM=xterm NO_COLOR=1 %s", line)).out, "\033[32m");
}

Test(help, a_closed_pipe_is_no_error) {
    outcome ran = run_shell("for words in list --help 'triage --cmd false' 'check lc/build "
                            "--variants vec --count 1'; do "
                            "{ sleep 0.1; \"$ASSAY\" $words; } | true; done");
    ASSERT_LACKS(ran.err, "assay:");
}
