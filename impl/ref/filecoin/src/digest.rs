//! The digests of impl/ref/lc/fingerprint.h, taken row by row as upstream synthesises a circuit.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    num::Wrapping,
    path::PathBuf,
};

use anyhow::Result;
use bellperson::{Circuit, ConstraintSystem, Index, LinearCombination, SynthesisError, Variable};
use blstrs::Scalar;
use ff::Field;

type Sum = Wrapping<u64>;
type Row = [LinearCombination<Scalar>; 3];

fn mix(mut value: Sum) -> Sum {
    value = (value ^ value >> 30) * Wrapping(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * Wrapping(0x94d049bb133111eb);
    value ^ value >> 31
}

fn place(position: usize) -> Sum {
    mix(Wrapping(position as u64 + 1))
}

fn part(position: usize, value: Scalar) -> Sum {
    const WEIGHTS: [u64; 4] = [
        0x9e3779b97f4a7c15,
        0xc2b2ae3d27d4eb4f,
        0x165667b19e3779f9,
        0xd6e8feb86659fd93,
    ];
    let limbs = blst::blst_fr::from(value).l.into_iter().zip(WEIGHTS);
    mix(limbs.fold(place(position), |sum, (limb, weight)| {
        sum + Wrapping(limb) * Wrapping(weight)
    }))
}

/// A constraint system that keeps only the assignment.
#[derive(Default)]
pub struct Digest {
    /// Inputs first. Their places are reserved, since a circuit allocates them as it goes.
    assignment: Vec<Scalar>,
    /// For each variable, a bit for each of A and B that it occurs in.
    occurs: Vec<u8>,
    reserved_inputs: usize,
    inputs: Vec<Scalar>,
    pub rows: usize,
    pub first_false_row: Option<usize>,
    matrices: [Sum; 3],
    values: [Sum; 3],
    /// FNV-1a over every row's a, b and c, if it is wanted.
    pub fnv: Option<u64>,
    dump: Option<io::Result<BufWriter<File>>>,
}

impl Digest {
    /// `inputs` are those that the verifier derives, without the constant.
    pub fn with_inputs(inputs: &[Scalar]) -> Digest {
        let assignment = [&[Scalar::ONE], inputs].concat();
        Digest {
            occurs: vec![0; assignment.len()],
            reserved_inputs: assignment.len(),
            inputs: vec![Scalar::ONE],
            assignment,
            ..Digest::default()
        }
    }

    fn add_row(&mut self, row: &Row) {
        let mut sums = [Scalar::ZERO; 3];
        for (side, sum) in sums.iter_mut().enumerate() {
            for (which, coefficient) in terms(&row[side], self.reserved_inputs) {
                *sum += self.assignment[which] * coefficient;
                self.occurs[which] |= 1 << side;
                self.matrices[side] += part(self.rows << 32 | which, coefficient);
            }
            self.values[side] += part(self.rows, *sum);
        }
        if sums[0] * sums[1] != sums[2] {
            self.first_false_row.get_or_insert(self.rows);
        }
        if let Some(hash) = &mut self.fnv {
            for byte in sums.iter().flat_map(Scalar::to_bytes_le) {
                *hash = (*hash ^ u64::from(byte)).wrapping_mul(0x100000001b3);
            }
        }
        if let Some(Ok(file)) = &mut self.dump {
            if let Err(error) = write_row(file, row, self.reserved_inputs, &sums) {
                self.dump = Some(Err(error));
            }
        }
        self.rows += 1;
    }

    fn density(&self, side: usize, first: usize) -> Sum {
        let occurring = (first..self.occurs.len()).filter(|&i| self.occurs[i] >> side & 1 != 0);
        occurring.map(place).sum()
    }
}

/// Variables' numbers, with their coefficients that are not zero.
fn terms(
    combination: &LinearCombination<Scalar>,
    inputs: usize,
) -> impl Iterator<Item = (usize, Scalar)> + '_ {
    let public = combination.iter_inputs().map(|(i, c)| (*i, *c));
    let private = combination.iter_aux().map(move |(i, c)| (inputs + i, *c));
    public.chain(private).filter(|(_, c)| *c != Scalar::ZERO)
}

fn write_row(
    file: &mut impl Write,
    row: &Row,
    inputs: usize,
    sums: &[Scalar; 3],
) -> io::Result<()> {
    let short = |value: &Scalar| {
        let digits = hex::encode(value.to_bytes_be());
        format!("{:0>1}", digits.trim_start_matches('0'))
    };
    for side in row {
        for (which, coefficient) in terms(side, inputs) {
            write!(file, "{which}:{} ", short(&coefficient))?;
        }
        write!(file, "| ")?;
    }
    writeln!(file, "{}", sums.each_ref().map(short).join(" "))
}

impl ConstraintSystem<Scalar> for Digest {
    type Root = Self;

    fn alloc<F, A, AR>(&mut self, _: A, value: F) -> Result<Variable, SynthesisError>
    where
        F: FnOnce() -> Result<Scalar, SynthesisError>,
    {
        let index = self.assignment.len() - self.reserved_inputs;
        self.assignment.push(value()?);
        self.occurs.push(0);
        Ok(Variable(Index::Aux(index)))
    }

    fn alloc_input<F, A, AR>(&mut self, _: A, value: F) -> Result<Variable, SynthesisError>
    where
        F: FnOnce() -> Result<Scalar, SynthesisError>,
    {
        self.inputs.push(value()?);
        Ok(Variable(Index::Input(self.inputs.len() - 1)))
    }

    fn enforce<A, AR, LA, LB, LC>(&mut self, _: A, a: LA, b: LB, c: LC)
    where
        LA: FnOnce(LinearCombination<Scalar>) -> LinearCombination<Scalar>,
        LB: FnOnce(LinearCombination<Scalar>) -> LinearCombination<Scalar>,
        LC: FnOnce(LinearCombination<Scalar>) -> LinearCombination<Scalar>,
    {
        let zero = LinearCombination::zero;
        self.add_row(&[a(zero()), b(zero()), c(zero())]);
    }

    fn push_namespace<NR, N>(&mut self, _: N) {}

    fn pop_namespace(&mut self) {}

    fn get_root(&mut self) -> &mut Self {
        self
    }
}

/// Prints what `assay filecoin digest` does, unless the circuit is not satisfied by these inputs.
pub fn print(
    circuit: impl Circuit<Scalar>,
    inputs: &[Scalar],
    dump: Option<PathBuf>,
) -> Result<bool> {
    let mut digest = Digest::with_inputs(inputs);
    digest.dump = dump
        .map(File::create)
        .transpose()?
        .map(|file| Ok(BufWriter::new(file)));
    circuit.synthesize(&mut digest)?;
    report(digest)
}

fn report(mut digest: Digest) -> Result<bool> {
    if let Some(file) = digest.dump.take() {
        file?.flush()?;
    }
    let inputs = digest.reserved_inputs;
    if digest.inputs != digest.assignment[..inputs] {
        eprintln!("filecoin-oracle: the circuit's inputs are not the verifier's");
        return Ok(false);
    }
    if let Some(row) = digest.first_false_row {
        eprintln!("filecoin-oracle: row {row} does not hold");
        return Ok(false);
    }
    let witness = digest
        .assignment
        .iter()
        .enumerate()
        .map(|(which, value)| part(which, *value));
    let line = |name: &str, sums: &[Sum]| {
        let words: Vec<_> = sums.iter().map(|sum| format!("{sum:016x}")).collect();
        println!("{name} {}", words.join(" "));
    };
    println!("inputs {inputs}");
    println!("variables {}", digest.assignment.len());
    println!("rows {}", digest.rows);
    line("matrices", &digest.matrices);
    // The prover takes every input as occurring in A, and does not track them there.
    line(
        "density",
        &[digest.density(0, inputs), digest.density(1, 0)],
    );
    line("witness", &[witness.sum()]);
    line("values", &digest.values);
    Ok(true)
}
