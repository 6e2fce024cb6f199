//! Times tfsift beside TFLint, if that is on the `PATH`, and beside parsing alone.
//!
//! `cargo bench --bench speed -- [DIRECTORY...]`. Generated projects of two sizes follow.

#![expect(clippy::print_stdout, reason = "the figures are the result")]

mod measure;
#[path = "../tests/support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use rayon::prelude::*;
use support::Project;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RUNS: usize = 5;
const SAMPLED_FILES: usize = 40;

/// A part of a module, with `#` for its number.
const PART: &str = r#"
variable "teams_#" {
  type    = map(object({ size = optional(number, 1), users = list(string) }))
  default = { web = { users = ["a", "b"] } }
}

locals {
  pairs_# = flatten([for team, it in var.teams_# : [for user in it.users : { key = "${team}.${user}", size = it.size }]])
}

resource "terraform_data" "user_#" {
  for_each = { for pair in local.pairs_# : pair.key => pair }
  input    = merge(each.value, { name = format("%s-#", each.key), large = each.value.size > 2 ? true : null })
}

output "ids_#" {
  value = [for it in terraform_data.user_# : it.id]
}
"#;

fn parts(numbers: std::ops::Range<usize>) -> String {
    numbers.map(|number| PART.replace('#', &number.to_string())).collect()
}

/// Roots of four files, which each call two of a fifth as many shared modules.
fn monorepo(roots: usize) -> Project {
    let project = Project::new(&[]);
    for root in 0..roots {
        let call = |at| {
            format!(
                "module \"m{at}\" {{\n  source  = \"../../modules/{}\"\n  teams_0 = var.teams_0\n}}\n",
                (root + at) % (roots / 5)
            )
        };
        project.write(&format!("modules/{}/main.tf", root / 5), parts(0..5));
        project.write(&format!("envs/{root}/main.tf"), call(0) + &call(1));
        project.write(
            &format!("envs/{root}/terraform.tfvars"),
            "teams_0 = { db = { users = [\"c\"] } }\n",
        );
        (0..3).for_each(|at| {
            project.write(&format!("envs/{root}/part_{at}.tf"), parts(at * 5..at * 5 + 5));
        });
    }
    project
}

fn tfsift(dir: &Path, path: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tfsift"));
    command.args(["check", "--no-env"]).arg(path).current_dir(dir);
    command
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

fn row(name: &str, dir: &Path, with_tflint: bool) {
    let files = measure::terraform_files(dir);
    let ours = measure::median(&mut tfsift(dir, Path::new(".")), RUNS).expect("tfsift runs");
    assert!(matches!(ours.code, Some(0 | 1)), "tfsift failed in {}", dir.display());
    let sample = fastrand::Rng::with_seed(1).choose_multiple(&files, SAMPLED_FILES);
    let one_file = sample.iter().take(if with_tflint { SAMPLED_FILES } else { 1 });
    let mut one_file: Vec<_> =
        one_file.filter_map(|it| Some(measure::median(&mut tfsift(dir, it), 3)?.seconds)).collect();

    // An empty configuration gives the recommended rules, and needs no plugin.
    let scratch = Project::new(&[("empty.hcl", "")]);
    let mut tflint = Command::new("tflint");
    tflint.args(["--recursive", "--config"]).arg(scratch.path().join("empty.hcl"));
    tflint.current_dir(dir).env("TFLINT_DISABLE_VERSION_CHECK", "1");
    let runs = if files.len() < 100 { RUNS } else { 1 };
    let theirs = with_tflint.then(|| measure::median(&mut tflint, runs)).flatten();
    let theirs = theirs.map_or("| ".to_owned(), |it| {
        format!("{:.2} | {:.0}", it.seconds, it.seconds / ours.seconds)
    });
    let [usual, slowest] = [50, 100].map(|it| measure::percentile(&mut one_file, it) * 1000.0);
    println!(
        "| {name} | {} | {:.3} | {} | {theirs} | {:.3} | {usual:.0} / {slowest:.0} |",
        files.len(),
        ours.seconds,
        measure::megabytes(&tfsift(dir, Path::new("."))),
        parsing_seconds(&files)
    );
}

fn main() {
    println!(
        "| Project | Files | tfsift, s | MB | TFLint, s | Ratio | Parsing, s | One file, ms |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for dir in measure::directories() {
        row(&dir.file_name().unwrap_or_default().to_string_lossy(), &dir, true);
    }
    for scale in [1, 10] {
        row(&format!("generated monorepo, {scale}x"), monorepo(100 * scale).path(), scale == 1);
    }
    for scale in [1, 10] {
        row(
            &format!("generated module, {scale}x"),
            Project::new(&[("main.tf", &parts(0..500 * scale))]).path(),
            false,
        );
    }
}
