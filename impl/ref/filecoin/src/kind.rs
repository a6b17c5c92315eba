//! What the four kinds of proof have in common.

use std::{
    fs,
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{bail, ensure, Context, Error, Result};
use base64::prelude::{Engine, BASE64_STANDARD};
use bellperson::{groth16::create_random_proof_batch, Circuit};
use blstrs::Scalar;
use filecoin_proofs::{PoStType, ProverId};
use rand::rngs::OsRng;
use serde::de::DeserializeOwned;
use storage_proofs_core::{
    compound_proof::{CircuitComponent, CompoundProof},
    merkle::MerkleProofTrait,
    parameter_cache::ParameterSetMetadata,
    proof::ProofScheme,
    util::NODE_SIZE,
};

use crate::{digest, porep, post, snap};

/// Calls a function with the tree of a sector size. Upstream's `with_shape` would also compile it
/// for trees that the network does not use.
macro_rules! with_tree {
    ($size:expr, $function:ident($($argument:expr),*)) => {
        match u64::from($size) >> 30 {
            0 => $function::<filecoin_proofs::SectorShapeBase>($($argument),*),
            32 => $function::<filecoin_proofs::SectorShape32GiB>($($argument),*),
            _ => $function::<filecoin_proofs::SectorShape64GiB>($($argument),*),
        }
    };
}
pub(crate) use with_tree;

/// What the files do not hold.
#[derive(Clone)]
pub struct Prover {
    pub id: ProverId,
    pub randomness: [u8; 32],
    pub registered_proof: Option<String>,
}

/// What to do with one partition's circuit.
pub enum Job {
    Digest { dump: Option<PathBuf> },
    Prove { output: PathBuf },
    Time,
}

pub trait Input {
    fn check(&self) -> Result<bool>;
    fn synthesize(&self, partition: usize, job: Job) -> Result<bool>;
    fn prove(&self) -> Result<Vec<u8>>;
    fn verify(&self, proof: &[u8]) -> Result<bool>;
}

pub enum Kind {
    PoRep,
    PoSt(PoStType),
    Snap,
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Kind> {
        Ok(match name {
            "porep" => Kind::PoRep,
            "window-post" => Kind::PoSt(PoStType::Window),
            "winning-post" => Kind::PoSt(PoStType::Winning),
            "snap" => Kind::Snap,
            _ => bail!("the kinds are porep, window-post, winning-post and snap"),
        })
    }
}

impl Kind {
    pub fn read(self, path: &Path, prover: &Prover) -> Result<Box<dyn Input>> {
        let file = fs::read(path)?;
        Ok(match self {
            Kind::PoRep => Box::new(porep::PoRep::read(&file, prover)?),
            Kind::PoSt(post) => Box::new(post::PoSt::read(post, read_list(file)?, prover)?),
            Kind::Snap => Box::new(snap::Snap::read(read_list(file)?)?),
        })
    }

    pub fn make_key(self, size: u64, prover: &Prover) -> Result<()> {
        match self {
            Kind::PoRep => porep::make_key(size, prover),
            Kind::PoSt(post) => post::make_key(post, size, prover),
            Kind::Snap => snap::make_key(size),
        }
    }
}

/// One of upstream's proof types: that which is named, or `StackedDrg`, a prefix, the size, a suffix.
pub fn registered<T: DeserializeOwned>(
    named: Option<&str>,
    prefix: &str,
    size: u64,
    suffix: &str,
) -> Result<T> {
    let unit = (size.ilog2() as usize / 10).min(3);
    let stem = format!(
        "StackedDrg{prefix}{}{}",
        size >> (10 * unit),
        ["B", "KiB", "MiB", "GiB"][unit]
    );
    let name = named.map_or(format!("{stem}{suffix}"), String::from);
    ensure!(name.starts_with(&stem), "{name} is not a {stem} proof");
    serde_json::from_value(name.as_str().into()).with_context(|| format!("no proof type {name}"))
}

/// The size of the sector that a path comes from.
pub fn size_of_tree(proof: &impl MerkleProofTrait) -> u64 {
    let arities = proof.path().into_iter().map(|(others, _)| others.len() + 1);
    (arities.product::<usize>() * NODE_SIZE) as u64
}

/// A JSON array of base64 strings, or one proof alone.
fn read_list(file: Vec<u8>) -> Result<Vec<Vec<u8>>> {
    let Ok(list) = serde_json::from_slice::<Vec<String>>(&file) else {
        return Ok(vec![file]);
    };
    ensure!(!list.is_empty(), "the list is empty");
    list.iter()
        .map(|text| Ok(BASE64_STANDARD.decode(text)?))
        .collect()
}

pub fn write_list(path: &Path, proofs: &[Vec<u8>]) -> Result<()> {
    let list: Vec<_> = proofs.iter().map(|p| BASE64_STANDARD.encode(p)).collect();
    Ok(fs::write(path, serde_json::to_vec(&list)?)?)
}

pub fn decode_all<T: DeserializeOwned>(proofs: &[Vec<u8>]) -> Result<Vec<T>> {
    proofs
        .iter()
        .map(|proof| Ok(bincode::deserialize(proof)?))
        .collect()
}

/// One of upstream's circuits, with its scheme of vanilla proofs.
pub trait Compound<'a, S, C>: CompoundProof<'a, S, C>
where
    S: ProofScheme<'a>,
    S::Proof: Sync + Send,
    S::PublicParams: ParameterSetMetadata + Sync + Send,
    S::PublicInputs: Clone + Sync,
    C: Circuit<Scalar> + CircuitComponent + Send,
{
    /// Upstream keeps a key that is there already.
    fn make_key(shape: &S::PublicParams) -> Result<()> {
        Self::groth_params(Some(&mut OsRng), shape)?;
        Self::verifying_key(Some(&mut OsRng), shape)?;
        Ok(())
    }

    fn run(
        job: Job,
        shape: &S::PublicParams,
        public: &S::PublicInputs,
        partitions: &[S::Proof],
        k: usize,
    ) -> Result<bool> {
        let vanilla = partitions.get(k).context("there is no such partition")?;
        let circuit = Self::circuit(public, Default::default(), vanilla, shape, Some(k))?;
        let inputs = Self::generate_public_inputs(public, shape, Some(k))?;
        match job {
            Job::Digest { dump } => digest::print(circuit, &inputs, dump),
            Job::Prove { output } => {
                let key = Self::groth_params::<OsRng>(None, shape)?;
                let proofs = create_random_proof_batch(vec![circuit], &key, &mut OsRng)?;
                proofs[0].write(fs::File::create(output)?)?;
                Ok(true)
            }
            #[cfg(feature = "gpu")]
            Job::Time => bail!("a build for the GPU cannot time a synthesis"),
            #[cfg(not(feature = "gpu"))]
            Job::Time => crate::peer::time_once(circuit).map(|()| true),
        }
    }
}

impl<'a, S, C, T> Compound<'a, S, C> for T
where
    T: CompoundProof<'a, S, C>,
    S: ProofScheme<'a>,
    S::Proof: Sync + Send,
    S::PublicParams: ParameterSetMetadata + Sync + Send,
    S::PublicInputs: Clone + Sync,
    C: Circuit<Scalar> + CircuitComponent + Send,
{
}
