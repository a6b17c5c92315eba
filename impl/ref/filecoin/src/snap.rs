//! The SnapDeals update, from one vanilla proof for each partition.

use anyhow::{Context, Result};
use filecoin_hashers::{HashFunction, Hasher};
use filecoin_proofs::{
    MerkleTreeTrait, PartitionProof, SectorShapeBase, SectorUpdateConfig, TreeRHasher,
};
use filecoin_proofs_api::{update as api, Commitment, PartitionProofBytes, RegisteredUpdateProof};
use storage_proofs_core::merkle::MerkleProofTrait;
use storage_proofs_update::{EmptySectorUpdateCompound, PublicInputs, PublicParams};

use crate::kind::{decode_all, registered, size_of_tree, with_tree, Compound, Input, Job};

pub struct Snap {
    proof_type: RegisteredUpdateProof,
    public: PublicInputs,
    proofs: Vec<Vec<u8>>,
}

pub fn proof_type(size: u64) -> Result<RegisteredUpdateProof> {
    registered(None, "", size, "V1")
}

pub fn make_key(size: u64) -> Result<()> {
    fn make<Tree: 'static + MerkleTreeTrait<Hasher = TreeRHasher>>(size: u64) -> Result<()> {
        EmptySectorUpdateCompound::<Tree>::make_key(&PublicParams::from_sector_size(size))
    }
    with_tree!(size, make(size))
}

impl Snap {
    /// The file does not state the commitments, but its paths lead to them.
    pub fn read(proofs: Vec<Vec<u8>>) -> Result<Snap> {
        // The encoding is the same for every tree.
        let first: PartitionProof<SectorShapeBase> = bincode::deserialize(&proofs[0])?;
        let paths = first.challenge_proofs.first().context("no challenges")?;
        let proof_type = proof_type(size_of_tree(&paths.proof_d_new))?;
        let comm_r = |root| <TreeRHasher as Hasher>::Function::hash2(&first.comm_c, &root);
        let public = PublicInputs {
            k: 0,
            comm_r_old: comm_r(paths.proof_r_old.root()),
            comm_d_new: paths.proof_d_new.root(),
            comm_r_new: comm_r(paths.proof_r_new.root()),
            h: SectorUpdateConfig::from_porep_config(&proof_type.as_v1_config()).h,
        };
        Ok(Snap {
            proof_type,
            public,
            proofs,
        })
    }

    fn commitments(&self) -> [Commitment; 3] {
        [
            self.public.comm_r_old.into(),
            self.public.comm_r_new.into(),
            self.public.comm_d_new.into(),
        ]
    }

    fn partitions(&self) -> Vec<PartitionProofBytes> {
        self.proofs
            .iter()
            .cloned()
            .map(PartitionProofBytes)
            .collect()
    }
}

impl Input for Snap {
    fn check(&self) -> Result<bool> {
        let [old, new, data] = self.commitments();
        api::verify_partition_proofs(self.proof_type, &self.partitions(), old, new, data)
    }

    fn synthesize(&self, partition: usize, job: Job) -> Result<bool> {
        fn run<Tree>(input: &Snap, k: usize, job: Job) -> Result<bool>
        where
            Tree: 'static + MerkleTreeTrait<Hasher = TreeRHasher>,
        {
            let shape = PublicParams::from_sector_size(input.proof_type.sector_size().into());
            let partitions = decode_all(&input.proofs)?;
            EmptySectorUpdateCompound::<Tree>::run(job, &shape, &input.public, &partitions, k)
        }
        with_tree!(self.proof_type.sector_size(), run(self, partition, job))
    }

    fn prove(&self) -> Result<Vec<u8>> {
        let [old, new, data] = self.commitments();
        let prove = api::generate_empty_sector_update_proof_with_vanilla;
        Ok(prove(self.proof_type, self.partitions(), old, new, data)?.0)
    }

    fn verify(&self, proof: &[u8]) -> Result<bool> {
        let [old, new, data] = self.commitments();
        api::verify_empty_sector_update_proof(self.proof_type, proof, old, new, data)
    }
}
