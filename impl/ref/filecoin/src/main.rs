//! Filecoin's own crates behind assay's conventions: the oracle for its circuits, files and proofs,
//! and the peer in its races. docs/filecoin-oracle.md says how it is used.

mod digest;
mod kind;
#[cfg(not(feature = "gpu"))]
mod peer;
mod porep;
mod post;
mod seal;
mod snap;

use std::{env, fs, path::PathBuf, process::ExitCode};

use anyhow::{bail, ensure, Context, Result};
use hex::FromHex;
use pico_args::Arguments;

use kind::{Job, Kind, Prover};

const USAGE: &str = "usage: filecoin-oracle COMMAND
  seal DIR --sector-size SIZE [--sectors N]     real sectors, and the four inputs made from them
  check KIND INPUT                              the vanilla verifier
  digest KIND INPUT [--partition K] [--dump FILE]
  setup KIND --sector-size SIZE --params DIR
  prove KIND INPUT --params DIR -o PROOF [--partition K]
  verify KIND INPUT PROOF --params DIR
  time KIND INPUT [--partition K]               synthesis by bellperson's prover
  time-sha256 BLOCKS [--time SECONDS]           the same, of lc/sha256's circuit
KIND is porep, window-post, winning-post or snap. --miner-id, --randomness and --registered-proof
are as for `assay filecoin`. Status: 0 fine, 1 rejected, 2 anything else.";

fn sector_size(text: &str) -> Result<u64> {
    Ok(match text {
        "2KiB" => 2 << 10,
        "8MiB" => 8 << 20,
        "512MiB" => 512 << 20,
        "32GiB" => 32 << 30,
        "64GiB" => 64 << 30,
        _ => bail!("the sizes are 2KiB, 8MiB, 512MiB, 32GiB and 64GiB"),
    })
}

/// The miner's number as unsigned LEB128.
fn prover_id(mut miner: u64) -> [u8; 32] {
    std::array::from_fn(|_| {
        let low = (miner & 0x7f) as u8;
        miner >>= 7;
        low | u8::from(miner != 0) << 7
    })
}

fn finish(arguments: Arguments) -> Result<()> {
    let rest = arguments.finish();
    ensure!(rest.is_empty(), "unexpected arguments: {rest:?}");
    Ok(())
}

/// False means that upstream rejects the input or the proof.
fn run(mut arguments: Arguments) -> Result<bool> {
    let command = arguments.subcommand()?.context(USAGE)?;
    let prover = Prover {
        id: prover_id(arguments.opt_value_from_str("--miner-id")?.unwrap_or(1000)),
        randomness: arguments
            .opt_value_from_fn("--randomness", |text| FromHex::from_hex(text))?
            .unwrap_or_default(),
        registered_proof: arguments.opt_value_from_str("--registered-proof")?,
    };

    // Upstream's default folders may be a real miner's.
    let scratch = tempfile::tempdir()?;
    let params: PathBuf = match command.as_str() {
        "setup" | "prove" | "verify" => arguments.value_from_str("--params")?,
        _ => scratch.path().into(),
    };
    env::set_var("FIL_PROOFS_PARAMETER_CACHE", &params);
    env::set_var("FIL_PROOFS_PARENT_CACHE", scratch.path());

    let input = |arguments: &mut Arguments| {
        let kind: Kind = arguments.free_from_str()?;
        let path: PathBuf = arguments.free_from_str()?;
        kind.read(&path, &prover)
            .with_context(|| format!("cannot read {}", path.display()))
    };
    match command.as_str() {
        "seal" => {
            let size = arguments.value_from_fn("--sector-size", sector_size)?;
            let sectors = arguments.opt_value_from_str("--sectors")?.unwrap_or(1);
            let folder: PathBuf = arguments.free_from_str()?;
            finish(arguments)?;
            seal::seal(&folder, size, sectors, &prover)?;
        }
        "check" => {
            let input = input(&mut arguments)?;
            finish(arguments)?;
            return input.check();
        }
        "digest" | "time" => {
            let partition = arguments.opt_value_from_str("--partition")?.unwrap_or(0);
            let job = match command.as_str() {
                "digest" => Job::Digest {
                    dump: arguments.opt_value_from_str("--dump")?,
                },
                _ => Job::Time,
            };
            let input = input(&mut arguments)?;
            finish(arguments)?;
            return input.synthesize(partition, job);
        }
        "setup" => {
            let size = arguments.value_from_fn("--sector-size", sector_size)?;
            let kind: Kind = arguments.free_from_str()?;
            finish(arguments)?;
            fs::create_dir_all(&params)?;
            kind.make_key(size, &prover)?;
        }
        "prove" => {
            let output: PathBuf = arguments.value_from_str("-o")?;
            let partition = arguments.opt_value_from_str("--partition")?;
            let input = input(&mut arguments)?;
            finish(arguments)?;
            match partition {
                Some(k) => return input.synthesize(k, Job::Prove { output }),
                None => fs::write(output, input.prove()?)?,
            }
        }
        "verify" => {
            let input = input(&mut arguments)?;
            let proof: PathBuf = arguments.free_from_str()?;
            finish(arguments)?;
            return input.verify(&fs::read(proof).context("cannot read the proof")?);
        }
        #[cfg(not(feature = "gpu"))]
        "time-sha256" => {
            let seconds = arguments.opt_value_from_str("--time")?.unwrap_or(2.0);
            let blocks = arguments.free_from_str()?;
            finish(arguments)?;
            peer::time_sha256(blocks, seconds)?;
        }
        _ => bail!(USAGE),
    }
    Ok(true)
}

fn main() -> ExitCode {
    match run(Arguments::from_env()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => {
            eprintln!("filecoin-oracle: rejected");
            ExitCode::from(1)
        }
        Err(error) => {
            eprintln!("filecoin-oracle: {error:#}");
            ExitCode::from(2)
        }
    }
}
