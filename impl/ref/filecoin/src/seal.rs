//! Real sectors of seeded random data, and the inputs that upstream makes from them.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{ensure, Context, Result};
use filecoin_proofs::{
    self as proofs, Commitment, PaddedBytesAmount, PieceInfo, PoStType, SectorShapeBase as Tree,
    SectorUpdateConfig, UnpaddedBytesAmount,
};
use filecoin_proofs_api::{
    post::{generate_fallback_sector_challenges, generate_single_vanilla_proof},
    seal::{SealCommitPhase1Output, VanillaSealProof},
    ApiFeature, PrivateReplicaInfo, RegisteredPoStProof, RegisteredSealProof, SectorId,
};
use rand::{rngs::StdRng, Rng, SeedableRng};

use crate::{
    kind::{registered, write_list, Prover},
    porep::{self, PoRep},
    post, snap,
};

struct Sector {
    id: SectorId,
    sealed: PathBuf,
    cache: PathBuf,
    comm_r: Commitment,
}

/// Fills a file with one piece of a sector's size.
fn stage(path: &Path, size: u64, random: &mut StdRng) -> Result<[PieceInfo; 1]> {
    let length = UnpaddedBytesAmount::from(PaddedBytesAmount(size));
    let mut data = vec![0; length.into()];
    random.fill(&mut data[..]);
    let (piece, _) = proofs::add_piece(&data[..], File::create(path)?, length, &[])?;
    Ok([piece])
}

fn seal_one(
    folder: &Path,
    proof_type: RegisteredSealProof,
    number: u64,
    prover: &Prover,
) -> Result<(Sector, PoRep)> {
    let config = proof_type.as_v1_config();
    let size = u64::from(config.sector_size);
    let id = SectorId::from(number);
    let [staged, sealed, cache] = ["staged", "sealed", "cache"].map(|name| folder.join(name));
    fs::create_dir_all(&cache)?;
    File::create(&sealed)?;
    let mut random = StdRng::seed_from_u64(number);
    let (ticket, seed) = random.gen();
    let pieces = stage(&staged, size, &mut random)?;

    let labels = proofs::seal_pre_commit_phase1::<_, _, _, Tree>(
        &config, &cache, &staged, &sealed, prover.id, id, ticket, &pieces,
    )?;
    let roots = proofs::seal_pre_commit_phase2(&config, labels, &cache, &sealed)?;
    if config.feature_enabled(ApiFeature::SyntheticPoRep) {
        let roots = roots.clone();
        proofs::generate_synth_proofs::<_, Tree>(
            &config, &cache, &sealed, prover.id, id, ticket, roots, &pieces,
        )?;
    }
    let opened = proofs::seal_commit_phase1::<_, Tree>(
        &config, &cache, &sealed, prover.id, id, ticket, seed, roots, &pieces,
    )?;
    // What remains is what a miner keeps.
    proofs::clear_cache(&cache)?;
    fs::remove_file(staged)?;
    let comm_r = opened.comm_r;
    fs::write(folder.join("comm_r"), hex::encode(comm_r) + "\n")?;

    let output = SealCommitPhase1Output {
        registered_proof: proof_type,
        vanilla_proofs: match size {
            proofs::SECTOR_SIZE_2_KIB => VanillaSealProof::StackedDrg2KiBV1(opened.vanilla_proofs),
            _ => VanillaSealProof::StackedDrg8MiBV1(opened.vanilla_proofs),
        },
        comm_r,
        comm_d: opened.comm_d,
        replica_id: opened.replica_id,
        seed,
        ticket,
    };
    let sector = Sector {
        id,
        sealed,
        cache,
        comm_r,
    };
    Ok((
        sector,
        PoRep {
            sector: number,
            prover: prover.id,
            output,
        },
    ))
}

fn update(old: &Sector, size: u64) -> Result<Vec<Vec<u8>>> {
    let config = SectorUpdateConfig::from_porep_config(&snap::proof_type(size)?.as_v1_config());
    let scratch = tempfile::tempdir()?;
    let cache = scratch.path();
    let [staged, updated] = ["staged", "updated"].map(|name| cache.join(name));
    let pieces = stage(&staged, size, &mut StdRng::seed_from_u64(0))?;
    File::create(&updated)?.set_len(size)?;
    let new = proofs::encode_into::<Tree>(
        &config,
        &updated,
        cache,
        &old.sealed,
        &old.cache,
        &staged,
        &pieces,
    )?;
    let partitions = proofs::generate_partition_proofs::<Tree>(
        config,
        old.comm_r,
        new.comm_r_new,
        new.comm_d_new,
        &old.sealed,
        &old.cache,
        &updated,
        cache,
    )?;
    partitions
        .iter()
        .map(|partition| Ok(bincode::serialize(partition)?))
        .collect()
}

fn open(
    proof_type: RegisteredPoStProof,
    sectors: &[Sector],
    prover: &Prover,
) -> Result<Vec<Vec<u8>>> {
    let ids: Vec<_> = sectors.iter().map(|sector| sector.id).collect();
    let challenges =
        generate_fallback_sector_challenges(proof_type, &prover.randomness, &ids, prover.id)?;
    let open_one = |sector: &Sector| {
        let (cache, sealed) = (sector.cache.clone(), sector.sealed.clone());
        let replica = PrivateReplicaInfo::new(proof_type, sector.comm_r, cache, sealed);
        generate_single_vanilla_proof(proof_type, sector.id, &replica, &challenges[&sector.id])
    };
    sectors.iter().map(open_one).collect()
}

/// Makes a new folder. It gets `N/sealed`, `N/cache` and `N/comm_r` for each sector from 1 up, and
/// `KIND.json` for each kind. WindowPoSt's inputs cover every sector, and the others the first.
pub fn seal(folder: &Path, size: u64, count: u64, prover: &Prover) -> Result<()> {
    // Sealing builds a cache of the graph's parents, nearly twice the sector's size.
    ensure!(
        size <= proofs::SECTOR_SIZE_8_MIB,
        "the largest size is 8MiB"
    );
    ensure!(count > 0, "there must be a sector");
    let proof_type = porep::proof_type(size, prover)?;
    fs::create_dir(folder).with_context(|| format!("cannot make {}", folder.display()))?;

    let mut sectors = Vec::new();
    for number in 1..=count {
        let (sector, porep) =
            seal_one(&folder.join(number.to_string()), proof_type, number, prover)?;
        if number == 1 {
            fs::write(folder.join("porep.json"), porep.to_json()?)?;
            write_list(&folder.join("snap.json"), &update(&sector, size)?)?;
        }
        sectors.push(sector);
    }
    let current = |kind| post::proof_type(kind, size, None);
    for (name, proof_type, sectors) in [
        (
            "winning-post.json",
            current(PoStType::Winning)?,
            &sectors[..1],
        ),
        ("window-post.json", current(PoStType::Window)?, &sectors),
        (
            "window-post-v1.json",
            registered(None, "Window", size, "V1")?,
            &sectors,
        ),
    ] {
        write_list(&folder.join(name), &open(proof_type, sectors, prover)?)?;
    }
    Ok(())
}
