// `bisect` and `cmd --against`, on real repositories.
#include "testing/run.h"

USER_SUITE(bisect);

// Commits are tagged with their names. In "the 'repo'/src", `sh build` makes ./prog from the parts.
#define IN_REPO                                                                                    \
    "export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 TMPDIR=\"$DIR/t m p\"; "             \
    "REPO=\"$DIR/the 'repo'\"; mkdir -p \"$TMPDIR\" \"$REPO/src\"; cd \"$REPO/src\"; "             \
    "git() { command git -c user.name=t -c user.email=t@example.com "                              \
    "-c protocol.file.allow=always \"$@\"; }; "                                                    \
    "commit() { echo \"$2\" >$1.part; git add -A; git commit -qm $1; git tag $1; }; "              \
    "state() { find .. -printf '%p %s %T@\\n' | sort; }; "                                         \
    "untouched() { state | diff $DIR/before - && rmdir \"$TMPDIR\"; }; "
#define NEW_REPO                                                                                   \
    IN_REPO "git init -qb main ..; echo 'cat *.part >prog; sh -n prog' >build; "                   \
            "commit good 'echo 1'; "
#define BISECT "\"$ASSAY\" bisect good HEAD --build 'sh build' --json \"$DIR/r.json\" "

static void assert_guilty(outcome ran, const char *tag) {
    cr_assert_eq(json_array_size(json_at(ran.results, "guilty")), 1, "%s%s", ran.out, ran.err);
    const char *found = text_format("%s\n", text_at(ran.results, "guilty/0"));
    const char *wanted = run_shell(text_format("%sgit rev-parse %s", IN_REPO, tag)).out;
    cr_assert_str_eq(found, wanted);
}

Test(bisect, finds_a_slow_commit_on_a_branch_and_touches_nothing) {
    outcome ran = run_shell(
        NEW_REPO
        "git checkout -qb side; commit a :; commit slow 'sleep 0.05'; git checkout -q main; "
        "commit b :; commit c 'if'; git rm -q c.part; commit d :; git merge -q side -m m; "
        "echo edit >>d.part; echo new >staged; git add staged; "
        "for hook in post-checkout post-index-change reference-transaction; do "
        "printf '#!/bin/sh\\ntouch \"%s/ran\"' \"$REPO\" >../.git/hooks/$hook; done; "
        "chmod +x ../.git/hooks/*; state >$DIR/before; "
        "GIT_INDEX_FILE=$PWD/../.git/index " BISECT
        "--time 0.05 --margin 50 -o \"$DIR/r.md\" -o \"$DIR/r.html\" -- sh prog && untouched && "
        "grep '^## Guilty: `.*` `slow` ' \"$DIR/r.md\" && "
        "grep -q '<h1>Guilty: <code>.*<code>slow</code>' \"$DIR/r.html\"");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.err, "does not build");
    assert_guilty(ran, "slow");
}

Test(bisect, finds_a_wrong_commit_after_an_interrupt_and_a_kill) {
    outcome ran = run_shell(
        NEW_REPO "commit a :; commit b :; commit c :; commit wrong 'echo 2'; commit e :; "
                 "echo 'echo >>$DIR/runs; case $(wc -l <$DIR/runs) in 7) kill $PPID;; "
                 "15) kill -9 $PPID;; esac' >hook; state >$DIR/before; "
                 "for command in '. ./hook; ' '' '. ./hook; ' '. ./hook; '; do " BISECT
                 "--resume -- \"${command}sh prog\"; printf 'status %s,' $? >>$DIR/ends; done; "
                 "cat $DIR/ends; untouched");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "status 143,status 2,status 137,status 1,");
    ASSERT_HAS(ran.err, "keeping 2 steps");
    ASSERT_HAS(ran.err, "keeping 5 steps");
    ASSERT_HAS(ran.out, "line 2 is '2'");
    assert_guilty(ran, "wrong");
}

Test(bisect, finds_the_commit_that_broke_a_library_of_cases) {
    outcome ran = run_shell(
        NEW_REPO "cp \"$KEPT/../../docs/examples/case.c\" .; git add -A; git commit -qm case; "
                 "git tag -f good; commit a :; sed -i 's/word & 1/word \\& 2/' case.c; "
                 "commit wrong :; commit b :; "
                 "\"$ASSAY\" bisect good HEAD --library mine.so --set words=10 --json $DIR/r.json "
                 "--build 'cc -shared -fPIC -I\"$KEPT/../../impl\" case.c -o mine.so'");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "it counted");
    assert_guilty(ran, "wrong");
}

Test(bisect, refuses_what_it_cannot_judge) {
    static const char *const mistakes[][2] = {
        {"good HEAD", "write it as"},
        {"good nowhere -- true", "'nowhere' is no commit"},
        {"HEAD good -- true", "must be an earlier commit"},
        {"good HEAD --build 'echo no rule; false' -- true", "does not build: --build exited"},
        {"good HEAD --build 'test ! -e a.part' -- true", "does not build"},
        {"good HEAD -- ./built", "which has only what --build makes"},
        {"good HEAD -- 'echo $$'", "differs from its own first run's"},
        {"good HEAD --build true --library built", "--build made no built"},
        {"good HEAD --case alloc/fixed -- true", "are for a --library"},
    };
    run_shell(NEW_REPO "commit a :; cp /bin/true built");
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        outcome ran = run_shell(text_format("%s\"$ASSAY\" bisect %s", IN_REPO, mistakes[i][0]));
        ASSERT_STATUS(ran, 2);
        ASSERT_HAS(ran.err, mistakes[i][1]);
    }
    ASSERT_HAS(run_shell("\"$ASSAY\" bisect a b -- true").err, "git failed");
    ASSERT_HAS(run_shell("git init -q; cp /bin/true .; \"$ASSAY\" bisect a b -- $PWD/true").err,
               "your own build");
}

Test(bisect, against_races_the_working_tree_of_a_shallow_clone_with_a_submodule) {
    outcome ran = run_shell(
        NEW_REPO "git init -q $DIR/lib; (cd $DIR/lib; commit lib :); "
                 "git submodule -q add $DIR/lib lib; commit gone :; "
                 "git clone -q --depth 1 --recurse-submodules \"file://$REPO\" $DIR/clone; "
                 "cd $DIR/clone/src; rm gone.part; cp /bin/false stale.part; "
                 "echo 'sleep 0.05' >new.part; echo 'echo 3' >ignored.part; "
                 "echo ignored.part >.gitignore; state >$DIR/before; "
                 "\"$ASSAY\" cmd 'sh prog' --against HEAD... --build 'sh lib/lib.part && sh build' "
                 "--counters cycles --time 0.05 --json $DIR/r.json && untouched");
    ASSERT_STATUS(ran, 0);
    cr_assert_str_eq(text_at(variant_at(ran, 0, 1), "name"), "working tree");
    cr_assert_gt(number_at(variant_at(ran, 0, 1), "median_ns_per_unit"), 5e7);
    cr_assert(json_is_true(json_at(variant_at(ran, 0, 1), "separate_build")));
}
