//! Times synthesis inside bellperson's prover. Its constraint system is private, so a circuit that
//! holds the clock is given to the prover itself, and stops it before it needs a key.

use std::{fs, time::Instant};

use anyhow::{ensure, Context, Result};
use bellperson::{
    gadgets::{
        boolean::{AllocatedBit, Boolean},
        sha256::sha256,
    },
    groth16::{create_proof, Parameters, VerifyingKey},
    Circuit, ConstraintSystem, SynthesisError,
};
use blstrs::{Bls12, Scalar};
use ff::Field;

use crate::digest::Digest;

struct Timed<'a, C> {
    circuit: C,
    seconds: &'a mut Option<f64>,
}

impl<C: Circuit<Scalar>> Circuit<Scalar> for Timed<'_, C> {
    fn synthesize<CS: ConstraintSystem<Scalar>>(
        self,
        system: &mut CS,
    ) -> Result<(), SynthesisError> {
        let start = Instant::now();
        self.circuit.synthesize(system)?;
        *self.seconds = Some(start.elapsed().as_secs_f64());
        Err(SynthesisError::Unsatisfiable)
    }
}

fn no_key() -> Parameters<Bls12> {
    Parameters {
        vk: VerifyingKey {
            alpha_g1: Default::default(),
            beta_g1: Default::default(),
            beta_g2: Default::default(),
            gamma_g2: Default::default(),
            delta_g1: Default::default(),
            delta_g2: Default::default(),
            ic: Vec::new(),
        },
        h: Default::default(),
        l: Default::default(),
        a: Default::default(),
        b_g1: Default::default(),
        b_g2: Default::default(),
    }
}

fn synthesis_seconds(circuit: impl Circuit<Scalar> + Send) -> Result<f64> {
    let mut seconds = None;
    let timed = Timed {
        circuit,
        seconds: &mut seconds,
    };
    let stopped = create_proof(timed, &no_key(), Scalar::ONE, Scalar::ONE).err();
    seconds.with_context(|| format!("synthesis failed: {stopped:?}"))
}

pub fn time_once(circuit: impl Circuit<Scalar> + Send) -> Result<()> {
    println!("seconds {:.3}", synthesis_seconds(circuit)?);
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let kib = peak.and_then(|text| text.split_whitespace().next());
    println!(
        "peak_kib {}",
        kib.context("the kernel gives no peak memory")?
    );
    Ok(())
}

/// The circuit of `lc/sha256`: each bit of a message, high bit first, and then its hash.
#[derive(Clone, Copy)]
struct Chain<'a>(&'a [u8]);

impl Circuit<Scalar> for Chain<'_> {
    fn synthesize<CS: ConstraintSystem<Scalar>>(
        self,
        system: &mut CS,
    ) -> Result<(), SynthesisError> {
        let mut bits = Vec::with_capacity(8 * self.0.len());
        for byte in self.0 {
            for shift in (0..8).rev() {
                let bit = AllocatedBit::alloc(&mut *system, Some(byte >> shift & 1 != 0))?;
                bits.push(Boolean::from(bit));
            }
        }
        sha256(system, &bits).map(drop)
    }
}

/// Prints the digest that `lc/sha256` has for this message, and the median time of a row.
pub fn time_sha256(blocks: usize, budget_seconds: f64) -> Result<()> {
    let mut state = 1u64;
    let next_byte = |_| {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (state >> 56) as u8
    };
    let message: Vec<u8> = (0..64 * blocks).map(next_byte).collect();

    let mut digest = Digest::with_inputs(&[]);
    digest.fnv = Some(0xcbf29ce484222325);
    Chain(&message).synthesize(&mut digest)?;
    ensure!(digest.first_false_row.is_none(), "a row does not hold");

    let start = Instant::now();
    let mut samples = Vec::new();
    while samples.is_empty() || start.elapsed().as_secs_f64() < budget_seconds {
        samples.push(synthesis_seconds(Chain(&message))?);
    }
    samples.sort_by(f64::total_cmp);
    println!("rows {}", digest.rows);
    println!("digest {:016x}", digest.fnv.unwrap_or_default());
    println!(
        "ns_per_row {:.1}",
        samples[samples.len() / 2] * 1e9 / digest.rows as f64
    );
    Ok(())
}
