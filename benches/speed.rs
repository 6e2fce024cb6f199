//! Times tfsift beside TFLint and `terraform validate`, if those are on the `PATH`, and beside parsing alone.
//!
//! `cargo bench --bench speed -- DIRECTORY...`. Terraform runs only where `init` has been run.

#![expect(clippy::print_stdout, reason = "the figures are the result")]

mod measure;
#[path = "../tests/support/mod.rs"]
mod support;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use measure::Cost;
use rayon::prelude::*;
use support::Project;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RUNS: usize = 5;
const SAMPLED_FILES: usize = 40;

fn tfsift(dir: &Path, argument: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tfsift"));
    command.args(["check", "--no-env"]).arg(argument).current_dir(dir);
    command.env("TFSIFT_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"));
    command
}

fn tflint(dir: &Path, runs: usize) -> Option<Cost> {
    // An empty configuration gives the recommended rules, and needs no plugin.
    let scratch = Project::new(&[("empty.hcl", "")]);
    let mut command = Command::new("tflint");
    command.args(["--recursive", "--config"]).arg(scratch.path().join("empty.hcl"));
    measure::median(command.current_dir(dir).env("TFLINT_DISABLE_VERSION_CHECK", "1"), runs)
}

fn validate(dir: &Path) -> Option<Cost> {
    let mut command = Command::new("terraform");
    command.arg("validate").current_dir(dir).env("CHECKPOINT_DISABLE", "1");
    dir.join(".terraform").is_dir().then(|| measure::median(&mut command, RUNS))?
}

/// Reads and parses each file with hcl-edit, on all cores.
fn parsing_seconds(files: &[PathBuf]) -> f64 {
    let parse = |path: &PathBuf| {
        std::fs::read_to_string(path).map(|text| hcl_edit::parser::parse_body(&text))
    };
    let run = |_| {
        let start = Instant::now();
        files.par_iter().for_each(|path| drop(std::hint::black_box(parse(path))));
        start.elapsed().as_secs_f64()
    };
    measure::percentile(&mut (0..RUNS).map(run).collect::<Vec<_>>(), 50)
}

fn row(dir: &Path) {
    let files = measure::terraform_files(dir);
    let is_small = files.len() < 100;
    let seconds = |argument: &OsStr, runs| {
        let cost = measure::median(&mut tfsift(dir, argument), runs).expect("tfsift runs");
        assert!(matches!(cost.code, Some(0 | 1)), "tfsift failed in {}", dir.display());
        cost.seconds
    };
    let (ours, diff) = (seconds(".".as_ref(), RUNS), seconds("--diff".as_ref(), RUNS));
    let [tflint, validate] = [tflint(dir, if is_small { RUNS } else { 1 }), validate(dir)]
        .map(|theirs| theirs.map(|it| format!("{:.2} ({:.0}×)", it.seconds, it.seconds / ours)));
    let sample = fastrand::Rng::with_seed(1).choose_multiple(&files, SAMPLED_FILES);
    let mut one_file: Vec<_> = sample.iter().map(|file| seconds(file.as_ref(), 1)).collect();
    let [usual, slowest] = [50, 100].map(|percent| measure::percentile(&mut one_file, percent));
    println!(
        "| {} | {} | {ours:.3} | {} | {} | {} | {:.3} | {diff:.2} | {usual:.2} / {slowest:.2} |",
        dir.file_name().unwrap_or_default().display(),
        files.len(),
        measure::megabytes(&tfsift(dir, ".")),
        tflint.unwrap_or_default(),
        validate.unwrap_or_default(),
        parsing_seconds(&files)
    );
}

fn main() {
    println!(
        "| Project | Files | tfsift | MB | TFLint | `validate` | Parsing | `--diff` | One file |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    measure::directories().iter().for_each(|dir| row(dir));
}
