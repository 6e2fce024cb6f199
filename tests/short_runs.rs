//! After any one change, a short run shows each finding that the change adds to a full run, and none
//! that a full run lacks.

mod support;

use std::collections::BTreeSet;

use support::{Project, Run};

fn findings(project: &Project, args: &[&str]) -> BTreeSet<String> {
    let describe = |finding: &support::Finding| {
        format!("{}:{} {} {}", finding.path, finding.start.line, finding.severity, finding.message)
    };
    project.findings(&[&["--ignore", "simplify"], args].concat()).iter().map(describe).collect()
}

/// Changes, moves or deletes the file at `path`, and returns what pre-commit would pass.
fn alter(project: &Project, path: &str, random: &mut fastrand::Rng) -> Vec<String> {
    let text = project.read(path);
    match random.usize(..5) {
        0 => {
            project.git(&["rm", "-q", path]);
            Vec::new()
        }
        1 => {
            let moved = format!("moved/{}", path.replace('/', "-"));
            project.write(&moved, text);
            project.git(&["rm", "-q", path]);
            vec![moved]
        }
        _ => {
            let ends: Vec<_> = (1..text.len())
                .filter(|at| {
                    text.as_bytes()[at - 1].is_ascii_alphanumeric()
                        && !text.as_bytes()[*at].is_ascii_alphanumeric()
                })
                .collect();
            let (before, after) = text.split_at(ends[random.usize(..ends.len())]);
            project.write(path, format!("{before}x{after}"));
            vec![path.to_owned()]
        }
    }
}

#[test]
fn they_agree_with_the_full_run() {
    let project = Project::copy_of("fixtures/estate");
    let paths: Vec<_> = project
        .files()
        .into_iter()
        .map(|(path, _)| path)
        .filter(|path| path != "tfsift.toml")
        .collect();
    let (project, mut random) = (project.committed(), fastrand::Rng::with_seed(7));
    assert_eq!(findings(&project, &[]), BTreeSet::new());

    let mut telling = 0;
    for path in paths.iter().cycle().take(paths.len() * 8) {
        let named = alter(&project, path, &mut random);
        project.git(&["add", "-A"]);
        let full = findings(&project, &[]);
        telling += usize::from(!full.is_empty());
        let since_head =
            ["--changed-since=HEAD", "--ignore=breaking-interface-change,missing-moved-block"];
        assert_eq!(findings(&project, &since_head), full, "{path} {named:?}");
        let named = named.first().map_or("tfsift-unrelated.md", String::as_str);
        assert_eq!(findings(&project, &["--affected", named]), full, "{path} {named}");
        for file in full.iter().filter_map(|finding| finding.split(':').next()).take(1) {
            let own = |all: &BTreeSet<String>| {
                all.iter().filter(|finding| finding.starts_with(file)).cloned().collect::<Vec<_>>()
            };
            assert_eq!(own(&findings(&project, &[file])), own(&full), "{path} {file}");
        }
        project.git(&["reset", "-q", "--hard"]);
    }
    assert!(telling > paths.len() * 3, "{telling}");
}

#[test]
fn a_run_from_below_finds_what_one_from_the_top_finds_there() {
    let project = Project::copy_of("fixtures/estate").committed();
    std::fs::rename(project.path().join("tfsift.toml"), project.path().join("modules/tfsift.toml"))
        .unwrap();
    project.write(
        "live/app/terragrunt.hcl",
        project.read("live/app/terragrunt.hcl").replace("\"s\"", "\"xl\""),
    );
    let below = Run::of(
        project.command(&["check", "--format", "json"]).current_dir(project.path().join("modules")),
    );
    let messages = |findings: Vec<support::Finding>| {
        findings.into_iter().map(|finding| finding.message).collect::<Vec<_>>()
    };
    assert_eq!(messages(below.findings()), messages(project.findings(&["modules"])));
    assert_eq!(below.code, 1);
}

#[test]
fn a_name_that_starts_with_a_dash_is_a_file() {
    let project = Project::new(&[("-a.tf", "output \"o\" {\n  value = var.nope\n}\n")]);
    assert_eq!(project.places(&["--affected", "-a.tf"]), ["-a.tf:2 undefined-reference"]);
}

#[test]
fn a_tracked_file_is_checked_though_its_directory_is_ignored() {
    let broken = "output \"o\" {\n  value = var.nope\n}\n";
    let project = Project::new(&[("env/kept/main.tf", broken)]).committed();
    project.write(".gitignore", "env/\n");
    project.write("env/scratch/main.tf", broken);
    assert_eq!(project.places(&[]), ["env/kept/main.tf:2 undefined-reference"]);
}

#[test]
fn the_hook_sees_the_caller_of_a_module_that_was_moved() {
    let project = Project::new(&[
        ("main.tf", "module \"m\" { source = \"./modules/app\" }"),
        ("modules/app/main.tf", ""),
    ])
    .committed();
    project.git(&["mv", "modules/app", "modules/web"]);
    assert_eq!(project.places(&["--affected", "modules/web/main.tf"]), ["main.tf:1 missing-file"]);
}

/// A root with `environments`, of which the last gives `last`. It reaches the module `leaf` through
/// another, with a value that a third has worked out.
fn many_environments(environments: usize, last: &str) -> Project {
    let root = r#"
variable "size" { type = string }
variable "bucket" { type = string }
variable "key" { type = string }
resource "aws_s3_bucket" "own" { bucket = var.bucket }
module "names" {
  source = "./names"
  size   = var.size
  other  = var.key
}
module "middle" {
  source = "./middle"
  size   = module.names.lower
}
output "read" { value = module.middle.table[var.key] }
"#;
    let names = r#"
variable "size" { type = string }
variable "other" { type = string }
resource "terraform_data" "lower" { input = lower(var.size) }
output "lower" { value = terraform_data.lower.input }
output "other" { value = var.other }
"#;
    let middle = r#"
variable "size" { type = string }
module "leaf" {
  source = "../leaf"
  size   = var.size
}
output "table" { value = module.leaf.table }
"#;
    let leaf = r#"
variable "size" { type = string }
resource "aws_s3_bucket" "logs" { bucket = "logs-${var.size}" }
output "cores" { value = { s = 1 }[var.size] }
output "table" { value = { a = 1 } }
"#;
    let project = Project::new(&[
        ("main.tf", root),
        ("names/main.tf", names),
        ("middle/main.tf", middle),
        ("leaf/main.tf", leaf),
    ]);
    let usual = "size = \"S\"\nbucket = \"own\"\nkey = \"a\"\n";
    for at in 1..environments {
        project.write(&format!("envs/{at}.tfvars"), usual);
    }
    let name = last.split(' ').next().unwrap_or_default();
    let kept: Vec<_> = usual.lines().filter(|line| !line.starts_with(name)).collect();
    project.write("envs/last.tfvars", format!("{}\n{last}\n", kept.join("\n")));
    project
}

#[test]
fn a_module_under_many_environments_has_the_findings_of_the_full_run() {
    for wrong in ["size = \"XL\"", "bucket = \"logs-s\""] {
        let project = many_environments(40, wrong);
        let (full, short) = (project.json(&[]), project.json(&["leaf/main.tf"]));
        assert_eq!(full["findings"].as_array().map(Vec::len), Some(1), "{full:#}");
        assert_eq!(short["findings"], full["findings"]);
    }
}

#[test]
fn what_its_callers_make_of_a_module_is_checked_up_to_a_limit_that_is_named() {
    let limits = |project: &Project| {
        let notes = project.run(&["check", "--verbose", "leaf/main.tf"]).stderr;
        notes.matches("32 environments of a root").count()
    };
    let few = many_environments(32, "key = \"b\"");
    assert_eq!(few.places(&["leaf/main.tf"]), few.places(&[]));
    assert_eq!((few.places(&[]).len(), limits(&few)), (1, 0));

    let many = many_environments(33, "key = \"b\"");
    assert_eq!(limits(&many), 1);
    assert_eq!(many.places(&["--affected", "leaf/main.tf"]), few.places(&[]));
}
