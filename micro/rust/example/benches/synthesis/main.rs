//! Should a linear combination keep its terms in a `Vec` or in a `SmallVec`?
//!
//! Each variant builds and evaluates the constraints of one circuit, with operators that take and
//! return a combination by value, as the bellpepper library's do.

mod circuit;
mod field;
mod lc;

use assay::Case;
use circuit::Circuit;
use lc::Term;
use smallvec::SmallVec;

fn main() {
    let synthesis = Case::new("rust/synthesis", |job| {
        Circuit::new(job.param("rounds"), job.seed())
    })
    .param("rounds", [16])
    .unit("constraint", Circuit::rows)
    .variant("vec", Circuit::synthesise::<Vec<Term>>)
    .variant("smallvec1", Circuit::synthesise::<SmallVec<[Term; 1]>>)
    .variant("smallvec2", Circuit::synthesise::<SmallVec<[Term; 2]>>)
    .variant("smallvec4", Circuit::synthesise::<SmallVec<[Term; 4]>>)
    .outputs_agree()
    .check(|circuit, rows| {
        assert_eq!(rows.len(), circuit.rows());
        for (place, &[a, b, c]) in rows.iter().enumerate() {
            assert_eq!(a * b, c, "row {place} does not hold");
        }
        assert_eq!(
            rows.last().map(|row| row[0]),
            Some(circuit.expected_output())
        );
    });
    assay::run([synthesis]);
}
