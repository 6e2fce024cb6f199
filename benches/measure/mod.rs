//! What the benchmarks share.

#![allow(dead_code, reason = "each benchmark uses a part of this")]

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,

    pub code: Option<i32>,
}

/// `None` if the program is not installed.
pub fn once(command: &mut Command) -> Option<Cost> {
    let start = Instant::now();
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status().ok()?;
    Some(Cost { seconds: start.elapsed().as_secs_f64(), code: status.code() })
}

/// The peak memory of a run, if GNU time is installed.
pub fn megabytes(command: &Command) -> String {
    let measure = || {
        let mut time = Command::new("time");
        time.args(["-f", "%M"]).arg(command.get_program()).args(command.get_args());
        let output =
            time.current_dir(command.get_current_dir()?).stdout(Stdio::null()).output().ok()?;
        String::from_utf8_lossy(&output.stderr).lines().last()?.parse::<u64>().ok()
    };
    measure().map_or("unknown".to_owned(), |kibibytes| (kibibytes * 1024 / 1_000_000).to_string())
}

pub fn median(command: &mut Command, runs: usize) -> Option<Cost> {
    let mut costs: Vec<_> = (0..runs).map(|_| once(command)).collect::<Option<_>>()?;
    costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    costs.get(runs / 2).copied()
}

/// The value below which `percent` of `samples` lie.
pub fn percentile(samples: &mut [f64], percent: usize) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[(samples.len() * percent).div_ceil(100).saturating_sub(1)]
}

/// The directories on the command line, to which cargo adds flags of its own.
pub fn directories() -> Vec<PathBuf> {
    let named = std::env::args().skip(1).filter(|it| !it.starts_with("--"));
    named.map(|it| Path::new(&it).canonicalize().expect("a directory")).collect()
}

pub fn terraform_files(dir: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(dir).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|it| it.file_type().is_file()).map(walkdir::DirEntry::into_path);
    files.filter(|it| it.extension().is_some_and(|it| it == "tf")).collect()
}
