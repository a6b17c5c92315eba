//! `cargo bench`: hands this program to `assay run`, and keeps its reports and baselines.

use crate::arguments::Arguments;
use crate::case::Checked;
use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

/// `$ASSAY`, or the one that this crate came with, installed or in a checkout, or the PATH's.
fn find_assay() -> PathBuf {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    let companions = [(3, "lib/assay/assay"), (2, "build/assay")];
    let beside = |(up, path)| Some(own.ancestors().nth(up)?.join(path)).filter(|p| p.is_file());
    let chosen = env::var_os("ASSAY")
        .filter(|path| !path.is_empty())
        .map(PathBuf::from);
    chosen
        .or_else(|| companions.into_iter().find_map(beside))
        .unwrap_or("assay".into())
}

/// Paths appear in tables and in commands to be pasted, so they are kept short.
fn shortened(path: &Path) -> PathBuf {
    let here = env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).into()
}

/// `target/assay/PACKAGE/BENCH`, for the program `target/PROFILE/deps/BENCH-HASH`.
fn output_folder(program: &Path) -> PathBuf {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let bench = name.rsplit_once('-').map_or(&*name, |(bench, _)| bench);
    let built_by_cargo = program
        .parent()
        .is_some_and(|folder| folder.ends_with("deps"));
    let target = program.ancestors().nth(3).filter(|_| built_by_cargo);
    let package = env::var_os("CARGO_PKG_NAME").unwrap_or_default();
    shortened(
        &target
            .unwrap_or(Path::new("target"))
            .join("assay")
            .join(package)
            .join(bench),
    )
}

fn baseline_path(folder: &Path, name: &str) -> Result<PathBuf, String> {
    let plain = |letter: char| letter.is_alphanumeric() || "_-.".contains(letter);
    if name.is_empty() || name.starts_with('.') || !name.chars().all(plain) {
        return Err(format!(
            "a baseline's name is of letters, digits and _-., not '{name}'"
        ));
    }
    Ok(folder.join("baselines").join(name))
}

/// An earlier one is replaced only once the copy is whole.
fn save_baseline(program: &Path, path: &Path) -> Result<(), String> {
    let draft = path.with_file_name(format!(".{}", process::id()));
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::copy(program, &draft))
        .and_then(|_| fs::rename(&draft, path))
        .map_err(|error| {
            let _ = fs::remove_file(&draft);
            format!("cannot write {}: {error}", path.display())
        })
}

/// Cargo puts its folders in the loader's path. Those that this program takes nothing from are left
/// out, or every result would show them, and its commands would not run as they did here.
fn trim_library_path(assay: &mut Command, program: &Path) {
    const NAME: &str = "LD_LIBRARY_PATH";
    let (Some(list), Ok(mapped)) = (env::var_os(NAME), fs::read_to_string("/proc/self/maps"))
    else {
        return;
    };
    let profile = program
        .ancestors()
        .nth(2)
        .filter(|_| env::var_os("CARGO").is_some());
    let is_cargos = |folder: &Path| {
        profile.is_some_and(|profile| folder == profile || folder == profile.join("deps"))
            || folder.join("rustlib").is_dir()
            || folder.iter().any(|part| part == "rustlib")
    };
    let is_used = |folder: &Path| mapped.contains(&*folder.join("lib").to_string_lossy());
    let kept = env::split_paths(&list).filter(|folder| !is_cargos(folder) || is_used(folder));
    match env::join_paths(kept) {
        Ok(kept) if !kept.is_empty() => assay.env(NAME, kept),
        _ => assay.env_remove(NAME),
    };
}

fn exit_status_of(assay: &mut Command) -> Result<i32, String> {
    match assay.status() {
        Ok(status) => Ok(status.code().unwrap_or(128 + status.signal().unwrap_or(0))),
        Err(error) if error.kind() == ErrorKind::NotFound => Err(format!(
            "these benchmarks are timed by the program assay, and {:?} was not found. Install it \
             with `scripts/setup install` in its checkout, or set ASSAY to its path. Without it, \
             `cargo test --benches` still checks them",
            assay.get_program()
        )),
        Err(error) => Err(format!("cannot run {:?}: {error}", assay.get_program())),
    }
}

/// `filtered` if the cases are not all of the program's. Gives the exit status.
pub(crate) fn bench(cases: &[&Checked], filtered: bool, given: &Arguments) -> Result<i32, String> {
    let program = env::current_exe().map_err(|error| format!("cannot find itself: {error}"))?;
    let folder = output_folder(&program);
    let mut assay = Command::new(find_assay());
    assay.arg("run");
    trim_library_path(&mut assay, &program);
    if given.has("--help") || given.has("-h") {
        println!("{HELP}");
        return exit_status_of(assay.arg("--help"));
    }
    if filtered {
        assay.arg(
            cases
                .iter()
                .map(|case| &*case.name)
                .collect::<Vec<_>>()
                .join(","),
        );
    }
    assay.arg("--load").arg(shortened(&program));
    if let Some(name) = &given.baseline {
        let path = baseline_path(&folder, name)?;
        if !path.is_file() {
            return Err(format!(
                "there is no {}; on the code to compare with, run `cargo bench -- \
                 --save-baseline {name}`",
                path.display()
            ));
        }
        assay.arg("--baseline").arg(path);
    }
    let to_save = given
        .save_baseline
        .as_ref()
        .map(|name| baseline_path(&folder, name));
    let to_save = to_save.transpose()?;

    let keeps = !given.has("--under") && !given.has("--detach");
    let reports = keeps && !given.has("-o") && !given.has("--format");
    fs::create_dir_all(&folder)
        .map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
    if keeps && !given.has("--json") {
        assay.arg("--json").arg(folder.join("results.json"));
    }
    if reports {
        assay
            .arg("-o")
            .arg(folder.join("report.html"))
            .arg("-o")
            .arg(folder.join("report.md"));
    }
    let status = exit_status_of(assay.args(&given.for_assay))?;
    let (failed, slower) = (1, 3);
    if reports && [0, failed, slower].contains(&status) {
        eprintln!(
            "The report is {}, and report.md beside it",
            folder.join("report.html").display()
        );
    }
    if let Some(path) = to_save.filter(|_| [0, slower].contains(&status)) {
        save_baseline(&program, &path)?;
        eprintln!("Saved this build as {}", path.display());
    }
    Ok(status)
}

const HELP: &str = "\
usage: cargo bench [--bench NAME] -- [FILTER]... [OPTIONS]

  FILTER                run only the cases whose names hold this text
  --exact               the whole name must match
  --skip FILTER         leave those cases out
  --list                list the cases
  --test                run and check each variant once, without assay
  --save-baseline NAME  keep this build, if it passes
  --baseline NAME       race each variant against itself in that build

Every other option goes to `assay run`:
";
