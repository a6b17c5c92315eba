// assay filecoin vanilla, as a user runs it.
#include "filecoin/vanilla/sealed_testing.h"
#include "filecoin/vanilla/vanilla_testing.h"
#include "testing/run.h"

USER_SUITE(filecoin_vanilla);

static outcome run_vanilla(const char *arguments) {
    return run_shell(text_format("\"$ASSAY\" filecoin vanilla %s", arguments));
}

static const char *scratch(const char *name) {
    return text_format("%s/%s", text_split(run_shell("pwd").out, '\n').items[0], name);
}

Test(filecoin_vanilla, writes_each_kind_in_the_context_that_is_given) {
    const vanilla_context context = {7, true, {[31] = 0x2a}, .sector_id = 9, .sector_given = true};
    reason why;
    for (proof_kind kind = 0; kind < PROOF_KINDS; kind++) {
        outcome ran = run_vanilla(text_format("%s --sector-size 2KiB --miner-id 7 --sector-id 9 "
                                              "--randomness %062d2a -o in.json",
                                              proof_kind_names[kind], 0));
        ASSERT_STATUS(ran, 0);
        ASSERT_HAS(ran.err, "1 partition, from a sparse sector");
        vanilla *read, *wanted = made_in(kind, SECTOR_2KIB, &context);
        ASSERT_OK(vanilla_read(&read, kind, scratch("in.json"), &context, &why));
        cr_assert_eq(values_digest(read), values_digest(wanted));
        vanilla_close(wanted);
        vanilla_close(read);
    }
}

Test(filecoin_vanilla, opens_a_sealed_sector_under_the_number_in_its_name) {
    vanilla *wanted =
        made_in(KIND_WINDOW_POST, SECTOR_2KIB,
                &(vanilla_context){.sector_id = 12, .sector_given = true, .sectors = 1});
    write_sealed_sector(scratch(""), wanted, TEST_SEED, 6);
    vanilla_close(wanted);
    ASSERT_STATUS(run_vanilla("window-post --sector-size 2KiB --sectors 1 --sector-id 12 -o a"), 0);
    run_shell("ln sealed s-t01000-12");
    outcome ran = run_vanilla("window-post --sealed s-t01000-12 --cache . -o b && cmp a b");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.err, "from sector 12");
    ran = run_vanilla(text_format("window-post --sealed sealed --cache . --comm-r %064d -o c", 0));
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.err, "of another sector");
    ran = run_vanilla("window-post --sealed sealed --cache . --sector-size 8MiB -o c");
    ASSERT_HAS(ran.err, "a sector of 2KiB, not 8MiB");
    ASSERT_STATUS(run_vanilla("window-post --sealed sealed --cache . -o sealed"), 2);
    ASSERT_STATUS(run_vanilla("window-post --sealed sealed --cache . -o p_aux"), 2);
    cr_assert_str_eq(run_shell("cat sealed p_aux c | wc -c").out, "2112\n");
}

Test(filecoin_vanilla, refusals_name_the_cause_and_write_nothing) {
    static const char *const lines[][2] = {
        {"", "filecoin needs one of: vanilla"},
        {"vanila porep --sector-size 2KiB", "did you mean vanilla?"},
        {"vanilla -o f", "takes 1 operand"},
        {"vanilla seal --sector-size 2KiB -o f", "KIND takes"},
        {"vanilla porep -o f", "--sector-size 2KiB"},
        {"vanilla porep --sector-size 4KiB -o f", "not '4KiB'"},
        {"vanilla porep --sector-size 2KiB", "-o FILE"},
        {"vanilla porep --sector-size 2KiB --sectors 2 -o f", "only for window-post"},
        {"vanilla snap --sector-size 2KiB --registered-proof V9 -o f", "unknown proof type 'V9'"},
        {"vanilla winning-post --sector-size 2KiB --randomness 12 -o f", "64 hex digits"},
        {"vanilla winning-post --sealed notes -o f", "--cache"},
        {"vanilla winning-post --sealed notes --cache . --comm-r bafy -o f", "CID"},
        {"vanilla winning-post --sealed notes --cache . -o f", "not a sealed sector"},
        {"vanilla porep --sealed notes --cache . -o f", "only window-post and winning-post"},
        {"vanilla porep --sector-size 2KiB -o notes", "notes"},
    };
    write_scratch_file("notes", "[\"mine\"]", 8);
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        outcome ran = run_shell(text_format("\"$ASSAY\" filecoin %s", lines[i][0]));
        ASSERT_STATUS(ran, 2);
        ASSERT_HAS(ran.err, lines[i][1]);
    }
    cr_assert_str_eq(run_shell("cat f notes").out, "[\"mine\"]");
}

// A sanitizer cannot start under such a limit.
Test(filecoin_vanilla, too_many_sectors_for_the_memory_are_refused_at_once, .disabled = HAVE_ASAN) {
    outcome ran = run_shell("ulimit -v 3000000; \"$ASSAY\" filecoin vanilla window-post "
                            "--sector-size 32GiB --sectors 100000 -o f");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "a WindowPoSt of 100000 sectors needs 6250 MiB");
}
