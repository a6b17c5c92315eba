//! WindowPoSt and WinningPoSt, from one vanilla proof for each sector.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use filecoin_proofs::{
    as_safe_commitment,
    parameters::{window_post_public_params, winning_post_public_params},
    partition_vanilla_proofs, DefaultTreeDomain, DefaultTreeHasher, FallbackPoStSectorProof,
    MerkleTreeTrait, PoStConfig, PoStType, SectorShapeBase,
};
use filecoin_proofs_api::{post as api, PublicReplicaInfo, RegisteredPoStProof};
use storage_proofs_post::fallback::{
    FallbackPoStCompound, PublicInputs, PublicParams, PublicSector,
};

use crate::kind::{decode_all, registered, size_of_tree, with_tree, Compound, Input, Job, Prover};

pub struct PoSt {
    proof_type: RegisteredPoStProof,
    prover: Prover,
    sectors: Vec<PublicSector<DefaultTreeDomain>>,
    proofs: Vec<Vec<u8>>,
}

pub fn proof_type(post: PoStType, size: u64, named: Option<&str>) -> Result<RegisteredPoStProof> {
    match post {
        PoStType::Window => registered(named, "Window", size, "V1_2"),
        PoStType::Winning => registered(named, "Winning", size, "V1"),
    }
}

fn shape<Tree: 'static + MerkleTreeTrait>(config: &PoStConfig) -> Result<PublicParams> {
    match config.typ {
        PoStType::Window => window_post_public_params::<Tree>(config),
        PoStType::Winning => winning_post_public_params::<Tree>(config),
    }
}

pub fn make_key(post: PoStType, size: u64, prover: &Prover) -> Result<()> {
    fn make<Tree: 'static + MerkleTreeTrait>(config: &PoStConfig) -> Result<()> {
        FallbackPoStCompound::<Tree>::make_key(&shape::<Tree>(config)?)
    }
    let proof_type = proof_type(post, size, prover.registered_proof.as_deref())?;
    with_tree!(size, make(&proof_type.as_v1_config()))
}

impl PoSt {
    pub fn read(post: PoStType, proofs: Vec<Vec<u8>>, prover: &Prover) -> Result<PoSt> {
        // The encoding is the same for every tree.
        let decoded: Vec<FallbackPoStSectorProof<SectorShapeBase>> = decode_all(&proofs)?;
        let first = decoded[0].vanilla_proof.sectors.first();
        let path = first.and_then(|sector| sector.inclusion_proofs.first());
        let size = size_of_tree(path.context("the first sector has no path")?);
        let sectors = decoded.iter().map(|proof| PublicSector {
            id: proof.sector_id,
            comm_r: proof.comm_r,
        });
        Ok(PoSt {
            proof_type: proof_type(post, size, prover.registered_proof.as_deref())?,
            prover: prover.clone(),
            sectors: sectors.collect(),
            proofs,
        })
    }

    fn check_then(&self, then: Option<(usize, Job)>) -> Result<bool> {
        with_tree!(self.proof_type.sector_size(), partition(self, then))
    }
}

/// Upstream runs its vanilla verifier as it shares the sectors out among partitions.
fn partition<Tree>(input: &PoSt, then: Option<(usize, Job)>) -> Result<bool>
where
    Tree: 'static + MerkleTreeTrait<Hasher = DefaultTreeHasher>,
{
    let config = input.proof_type.as_v1_config();
    let shape = shape::<Tree>(&config)?;
    let mut public = PublicInputs {
        randomness: as_safe_commitment(&input.prover.randomness, "randomness")?,
        prover_id: as_safe_commitment(&input.prover.id, "prover_id")?,
        sectors: input.sectors.clone(),
        k: None,
    };
    if config.typ == PoStType::Winning {
        // Its circuit, as the verifier sees it, has a copy of the sector for each challenge.
        public.sectors = vec![input.sectors[0].clone(); shape.sector_count];
    }
    let count = input.sectors.len().div_ceil(config.sector_count);
    let proofs = decode_all::<FallbackPoStSectorProof<Tree>>(&input.proofs)?;
    match (
        partition_vanilla_proofs(&config, &shape, &public, count, &proofs),
        then,
    ) {
        (Err(reason), _) => {
            eprintln!("filecoin-oracle: {reason}");
            Ok(false)
        }
        (Ok(_), None) => Ok(true),
        (Ok(partitions), Some((k, job))) => {
            FallbackPoStCompound::<Tree>::run(job, &shape, &public, &partitions, k)
        }
    }
}

impl Input for PoSt {
    fn check(&self) -> Result<bool> {
        self.check_then(None)
    }

    fn synthesize(&self, partition: usize, job: Job) -> Result<bool> {
        self.check_then(Some((partition, job)))
    }

    fn prove(&self) -> Result<Vec<u8>> {
        let prove = match self.proof_type.typ() {
            PoStType::Window => api::generate_window_post_with_vanilla,
            PoStType::Winning => api::generate_winning_post_with_vanilla,
        };
        let Prover { id, randomness, .. } = &self.prover;
        let proofs = prove(self.proof_type, randomness, *id, &self.proofs)?;
        Ok(proofs.into_iter().flat_map(|(_, proof)| proof).collect())
    }

    fn verify(&self, proof: &[u8]) -> Result<bool> {
        let replica =
            |comm_r: DefaultTreeDomain| PublicReplicaInfo::new(self.proof_type, comm_r.into());
        let replicas: BTreeMap<_, _> = self
            .sectors
            .iter()
            .map(|s| (s.id, replica(s.comm_r)))
            .collect();
        let Prover { id, randomness, .. } = &self.prover;
        match self.proof_type.typ() {
            PoStType::Window => {
                api::verify_window_post(randomness, &[(self.proof_type, proof)], &replicas, *id)
            }
            PoStType::Winning => api::verify_winning_post(randomness, proof, &replicas, *id),
        }
    }
}
