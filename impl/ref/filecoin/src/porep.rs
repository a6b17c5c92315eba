//! PoRep, from a `c1.json`.

use anyhow::{Context, Result};
use base64::prelude::{Engine, BASE64_STANDARD};
use filecoin_hashers::Domain;
use filecoin_proofs::{
    parameters::public_params, DefaultPieceDomain, DefaultPieceHasher, DefaultTreeDomain,
    DefaultTreeHasher, MerkleTreeTrait, PoRepConfig, ProverId, VanillaSealProof,
};
use filecoin_proofs_api::{
    seal::{seal_commit_phase2, verify_seal, SealCommitPhase1Output},
    RegisteredSealProof,
};
use serde_json::{json, Value};
use storage_proofs_core::proof::ProofScheme;
use storage_proofs_porep::stacked::{
    generate_replica_id, PublicInputs, StackedCompound, StackedDrg, Tau,
};

use crate::kind::{registered, with_tree, Compound, Input, Job, Prover};

pub struct PoRep {
    pub sector: u64,
    pub prover: ProverId,
    pub output: SealCommitPhase1Output,
}

pub fn proof_type(size: u64, prover: &Prover) -> Result<RegisteredSealProof> {
    registered(prover.registered_proof.as_deref(), "", size, "V1_1")
}

pub fn make_key(size: u64, prover: &Prover) -> Result<()> {
    fn make<Tree: 'static + MerkleTreeTrait>(config: &PoRepConfig) -> Result<()> {
        StackedCompound::<Tree, DefaultPieceHasher>::make_key(&public_params(config)?)
    }
    with_tree!(size, make(&proof_type(size, prover)?.as_v1_config()))
}

impl PoRep {
    pub fn read(file: &[u8], prover: &Prover) -> Result<PoRep> {
        let outer: Value = serde_json::from_slice(file)?;
        let inner = outer["Phase1Out"].as_str().context("no Phase1Out")?;
        Ok(PoRep {
            sector: outer["SectorNum"].as_u64().context("no SectorNum")?,
            prover: prover.id,
            output: serde_json::from_slice(&BASE64_STANDARD.decode(inner)?)?,
        })
    }

    pub fn to_json(&self) -> Result<String> {
        Ok(json!({
            "SectorNum": self.sector,
            "SectorSize": u64::from(self.config().sector_size),
            "Phase1Out": BASE64_STANDARD.encode(serde_json::to_vec(&self.output)?),
        })
        .to_string())
    }

    fn config(&self) -> PoRepConfig {
        self.output.registered_proof.as_v1_config()
    }

    fn partitions<Tree: 'static + MerkleTreeTrait>(
        &self,
    ) -> Result<Vec<Vec<VanillaSealProof<Tree>>>> {
        self.output.vanilla_proofs.clone().try_into()
    }

    fn public(&self) -> Result<PublicInputs<DefaultTreeDomain, DefaultPieceDomain>> {
        Ok(PublicInputs {
            replica_id: self.output.replica_id,
            seed: Some(self.output.seed),
            tau: Some(Tau {
                comm_d: Domain::try_from_bytes(&self.output.comm_d)?,
                comm_r: Domain::try_from_bytes(&self.output.comm_r)?,
            }),
            k: None,
        })
    }
}

impl Input for PoRep {
    fn check(&self) -> Result<bool> {
        fn check<Tree>(input: &PoRep) -> Result<bool>
        where
            Tree: 'static + MerkleTreeTrait<Hasher = DefaultTreeHasher>,
        {
            let partitions = input.partitions::<Tree>()?;
            let shape = public_params(&input.config())?;
            Ok(partitions.len() == usize::from(input.config().partitions)
                && StackedDrg::verify_all_partitions(&shape, &input.public()?, &partitions)?)
        }
        let replica_id = generate_replica_id::<DefaultTreeHasher, _>(
            &self.prover,
            self.sector,
            &self.output.ticket,
            self.output.comm_d,
            &self.config().porep_id,
        );
        Ok(replica_id == self.output.replica_id
            && with_tree!(self.config().sector_size, check(self))?)
    }

    fn synthesize(&self, partition: usize, job: Job) -> Result<bool> {
        fn run<Tree>(input: &PoRep, k: usize, job: Job) -> Result<bool>
        where
            Tree: 'static + MerkleTreeTrait<Hasher = DefaultTreeHasher>,
        {
            let shape = public_params::<Tree>(&input.config())?;
            StackedCompound::run(job, &shape, &input.public()?, &input.partitions()?, k)
        }
        with_tree!(self.config().sector_size, run(self, partition, job))
    }

    fn prove(&self) -> Result<Vec<u8>> {
        Ok(seal_commit_phase2(self.output.clone(), self.prover, self.sector.into())?.proof)
    }

    fn verify(&self, proof: &[u8]) -> Result<bool> {
        verify_seal(
            self.output.registered_proof,
            self.output.comm_r,
            self.output.comm_d,
            self.prover,
            self.sector.into(),
            self.output.ticket,
            self.output.seed,
            proof,
        )
    }
}
