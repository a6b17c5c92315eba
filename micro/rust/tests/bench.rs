//! The fixture's cases, run as Cargo runs a benchmark.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

struct Ran {
    status: i32,
    text: String,
}

impl Ran {
    #[track_caller]
    fn gave(&self, status: i32, phrases: &[&str]) -> &Self {
        assert_eq!(self.status, status, "{}", self.text);
        for phrase in phrases {
            assert!(
                self.text.contains(phrase),
                "no '{phrase}' in:\n{}",
                self.text
            );
        }
        self
    }

    #[track_caller]
    fn lacks(&self, phrase: &str) {
        assert!(
            !self.text.contains(phrase),
            "'{phrase}' is in:\n{}",
            self.text
        );
    }
}

fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn run(folder: &Path, variables: &[(&str, &str)], words: &str) -> Ran {
    let tests = env::current_exe().unwrap();
    let output = Command::new(tests.ancestors().nth(2).unwrap().join("examples/fixture"))
        .args(words.split_whitespace())
        .env_remove("RUST_BACKTRACE")
        .env_remove("COLUMNS")
        .envs(variables.iter().copied())
        .current_dir(folder)
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    Ran {
        status: output.status.code().unwrap(),
        text,
    }
}

fn bench(folder: &Path, words: &str) -> Ran {
    run(folder, &[], &format!("--time 0.05 {words} --bench"))
}

fn kept(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join("target/assay/assay/fixture").join(name)).unwrap()
}

#[test]
fn cargo_test_checks_each_variant_without_assay() {
    let (folder, absent) = (scratch("smoke"), [("ASSAY", "./absent")]);
    run(&folder, &absent, "good").gave(0, &["good/sum length=20 plain ... ok", "6 passed"]);
    run(&folder, &absent, "bad").gave(
        101,
        &["wrong ... FAILED", "differs ... FAILED", "right ... ok"],
    );
    run(&folder, &absent, "--list sum")
        .gave(0, &["good/sum: benchmark"])
        .lacks("sort");
    run(&folder, &absent, "nothing --bench").gave(0, &["none of this program's 5 cases"]);
    run(&folder, &absent, "--bench")
        .gave(2, &["\"./absent\" was not found", "scripts/setup install"]);
}

#[test]
fn cargo_bench_times_the_chosen_cases_and_writes_reports() {
    let folder = scratch("timed");
    bench(&folder, "good --skip threads")
        .gave(
            0,
            &[
                "good/sum length=10",
                "good/sum length=20",
                "time/number",
                "5 passed, 0 failed",
            ],
        )
        .lacks("good/threads");
    assert!(kept(&folder, "report.md").contains("Compiler: `rustc 1."));
    assert!(kept(&folder, "report.html").contains("in_place"));
    assert!(kept(&folder, "results.json").contains("libassay-worker.so"));
}

#[test]
fn a_panic_fails_the_gate_with_its_message() {
    let folder = scratch("panics");
    let ran = bench(&folder, "bad --save-baseline broken");
    ran.gave(
        1,
        &[
            "FAIL panicked at tests/fixture/cases.rs:",
            "failed: it is odd; left: 1; right: 0",
            "index out of bounds: the len is 4 but the index is 9",
            "its output differs from that of 'right'",
            "100%s lost",
            "passed the gate, then during timing: panicked",
            "1 passed, 5 failed",
        ],
    )
    .lacks("Saved");
    let replay = ran
        .text
        .lines()
        .find_map(|line| line.trim().strip_prefix("replay: "))
        .unwrap();
    for more in ["", " --under env"] {
        let again = Command::new("sh")
            .args(["-c", &format!("{replay}{more}")])
            .output()
            .unwrap();
        assert_eq!(again.status.code(), Some(1));
        assert!(
            String::from_utf8_lossy(&[again.stdout, again.stderr].concat()).contains("it is odd")
        );
    }
}

#[test]
fn threads_allocators_and_the_environment_work() {
    let folder = scratch("threads");
    let words = "threads --variants spawn,spawn:allocator=slab --time 0.05 --bench";
    run(&folder, &[("FIXTURE_THREADS", "2")], words)
        .gave(0, &["2 passed", "from the environment: FIXTURE_THREADS=2"]);
    assert!(kept(&folder, "results.json").contains("libslab.so"));
}

#[test]
fn a_saved_build_is_raced_and_the_regression_is_explained() {
    let folder = scratch("baseline");
    bench(&folder, "added --baseline old").gave(2, &["--save-baseline old"]);
    bench(&folder, "added --save-baseline ../old").gave(2, &["a baseline's name"]);
    bench(&folder, "added --save-baseline old").gave(0, &["Saved this build"]);
    bench(&folder, "added --baseline old").gave(0, &["has no seed in good/added", "1 passed"]);
    bench(
        &folder,
        "good/sum --set length=10 --baseline old --cachegrind --out . --fail-if-slower --time 0.5",
    )
    .gave(3, &["plain@old", "slower"]);
    let report = kept(&folder, "report.md");
    assert!(report.contains("## `plain` takes "), "{report}");
    assert!(report.contains("| `fixture::wasted_steps` |"), "{report}");
}

#[test]
fn a_filter_may_follow_any_flag_of_assay_run() {
    let folder = scratch("flags");
    let help = run(&folder, &[], "--help --bench").text;
    let is_flag =
        |line: &&str| line.starts_with("  --") && line.trim().split(' ').nth(1) == Some("");
    let of_assay = help
        .lines()
        .skip_while(|line| !line.contains("goes to `assay run`"));
    let flags: Vec<&str> = of_assay
        .filter(is_flag)
        .filter_map(|line| line.trim().split(' ').next())
        .collect();
    assert!(flags.contains(&"--cachegrind"), "{help}");
    for flag in flags {
        run(&folder, &[], &format!("--list {flag} sort"))
            .gave(0, &["good/sort"])
            .lacks("good/sum");
    }
}
