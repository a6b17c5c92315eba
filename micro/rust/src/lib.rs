//! Benchmarks that are checked before they are timed, for `cargo bench`.
//!
//! A case is an input, some variants that do the same job, and a check of their output. This is a
//! whole file for a `[[bench]]` with `harness = false`:
//!
//! ```
//! use assay::Case;
//!
//! fn main() {
//!     let sum = Case::new("mine/sum", |job| (0..job.param("length") as u64).collect::<Vec<_>>())
//!         .param("length", [100, 10_000])
//!         .variant("forwards", |numbers| numbers.iter().sum::<u64>())
//!         .variant("backwards", |numbers| numbers.iter().rev().sum::<u64>())
//!         .check(|numbers, &sum| {
//!             let length = numbers.len() as u64;
//!             assert_eq!(sum, length * (length - 1) / 2);
//!         });
//!     assay::run([sum]);
//! }
//! ```
//!
//! `cargo bench` hands the program to `assay`, which starts it again for each worker. So `main`
//! runs hundreds of times, and costly work belongs in the closure that makes the input.
#![allow(clippy::needless_doctest_main)]

mod arguments;
mod case;
mod launch;
mod smoke;
mod worker;

pub use case::{Case, Checked, Job};
pub use std::hint::black_box;

use arguments::{Arguments, Mode};
use std::{env, process};

/// Times the cases under `cargo bench`, or runs and checks each variant once under `cargo test`,
/// and then exits with the outcome.
pub fn run<'a>(cases: impl IntoIterator<Item = Checked<'a>>) -> ! {
    let cases: Vec<Checked> = cases.into_iter().collect();
    let outcome = if worker::is_asked_for() {
        worker::serve(&cases)
    } else {
        Arguments::parse(env::args_os().skip(1)).and_then(|given| obey(&cases, &given))
    };
    process::exit(outcome.unwrap_or_else(|message| {
        eprintln!("assay: {message}");
        2
    }))
}

fn obey(cases: &[Checked], given: &Arguments) -> Result<i32, String> {
    let chosen: Vec<&Checked> = cases
        .iter()
        .filter(|case| given.wants(&case.name))
        .collect();
    match given.mode {
        Mode::List => {
            for case in chosen {
                println!("{}: benchmark", case.name);
            }
            Ok(0)
        }
        Mode::Test => Ok(smoke::test(&chosen)),
        // Cargo gives a filter to every benchmark program, so it need not match in this one.
        Mode::Bench if chosen.is_empty() => {
            eprintln!(
                "assay: none of this program's {} cases is chosen",
                cases.len()
            );
            Ok(0)
        }
        Mode::Bench => launch::bench(&chosen, chosen.len() < cases.len(), given),
    }
}
