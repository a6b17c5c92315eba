//! `cargo test`: each variant runs once and is checked, in this process and without assay.

use crate::case::{Checked, Job};
use std::panic::{catch_unwind, AssertUnwindSafe};

/// That of assay, so that the inputs are those of `cargo bench`.
const SEED: u64 = 42;

fn combinations(case: &Checked) -> Vec<Vec<(String, usize)>> {
    case.params
        .iter()
        .fold(vec![Vec::new()], |earlier, (name, values)| {
            let extended =
                |start: &Vec<_>, value| [start.clone(), vec![(name.clone(), value)]].concat();
            earlier
                .iter()
                .flat_map(|start| values.iter().map(|&value| extended(start, value)))
                .collect()
        })
}

/// Gives whether each variant passed.
fn test_at(case: &Checked, job: &Job) -> Vec<bool> {
    let params: String = job
        .params
        .iter()
        .map(|(name, value)| format!(" {name}={value}"))
        .collect();
    let mut expected = None;
    let test_variant = |(place, name)| {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut steps = case.code.start(place, job);
            steps.reset();
            steps.batch(1);
            let digest = steps.check();
            let (first, wanted) = *expected.get_or_insert((name, digest));
            assert!(
                digest == wanted,
                "its output differs from that of '{first}'"
            );
        }));
        let word = if outcome.is_ok() { "ok" } else { "FAILED" };
        println!("test {}{params} {name} ... {word}", case.name);
        outcome.is_ok()
    };
    case.variants.iter().enumerate().map(test_variant).collect()
}

/// Gives the exit status, as the standard harness would.
pub(crate) fn test(cases: &[&Checked]) -> i32 {
    let mut outcomes = Vec::new();
    for case in cases {
        for params in combinations(case) {
            outcomes.extend(test_at(case, &Job { params, seed: SEED }));
        }
    }
    let failed = outcomes.iter().filter(|&&passed| !passed).count();
    let (word, status) = if failed == 0 {
        ("ok", 0)
    } else {
        ("FAILED", 101)
    };
    println!(
        "\ntest result: {word}. {} passed; {failed} failed",
        outcomes.len() - failed
    );
    status
}
