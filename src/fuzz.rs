//! What the targets in `fuzz/` run. Any panic is a bug.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use clap::ValueEnum;

use crate::config::{Choice, Settings};
use crate::diag::Safety;
use crate::engine::{MAX_ROUNDS, Report, Workspace};
use crate::language::Version;
use crate::model::Request;
use crate::providers::{Pack, ProviderAddress, Sample, cache_path};
use crate::report::{Format, Printer};
use crate::rules::Selector;
use crate::source::{Redactions, paths};
use crate::syntax::{self, Documents, Text, layout, skim};

const SOURCES: [&str; 11] = [
    "run.sh",
    "Makefile",
    ".env",
    "Dockerfile",
    "compose.yaml",
    ".github/workflows/a.yml",
    ".gitlab-ci.yml",
    "terragrunt.hcl",
    "terraform.tfvars",
    "azure-pipelines.yml",
    "atlantis.yaml",
];

/// Reads a document of each kind that `documents` makes up.
const READER: &[u8] = br#"terraform {
  required_providers {
    acme = { source = "acme/acme", version = "1.0.0" }
  }
}
resource "acme_a" "a" {
  a = "a"
  b {
    c = [1]
  }
}
module "m" {
  source  = "acme/m/aws"
  version = "1.0.0"
  a       = acme_a.a.b[0].c
}
resource "aws_iam_role" "a" {
  assume_role_policy = file("policy.json")
  tags               = { a = module.m.a }
}
resource "aws_iam_policy" "a" {
  policy = file("policy.json")
}
resource "aws_sfn_state_machine" "a" {
  role_arn   = aws_iam_role.a.arn
  definition = file("policy.json")
}
resource "aws_ecs_task_definition" "a" {
  family                = "a"
  container_definitions = file("policy.json")
}
"#;

/// From the project.
const CACHE: &str = "../cache";

const ROOT: &[u8] = b"variable \"a\" {}\nvariable \"b\" {\n  type = list(number)\n}\n\
output \"o\" {\n  value = [var.a.x, var.b[0]]\n}\n";

/// The pre-pass and the other scanners, on one text as each kind of file.
pub fn parse(data: &[u8]) {
    let documents = Documents::default();
    for name in ["a.tf", "a.tf.json", "a.tfvars.json"] {
        let file = documents.sources.add(Path::new(name), data.to_vec());
        for error in &documents.parse(file).errors {
            Redactions::default().mask(&documents.sources, error.span);
        }
        _ = (skim::Outline::of(file), syntax::ignores(file));
        if !file.is_json() {
            _ = (documents.template(file), syntax::parse_expression(Text::file(file)));
            _ = (layout::columns(&file.text), layout::item_end(&file.text, 0));
        }
    }
}

/// The readers of scripts and the like. The first byte picks one.
pub fn inputs(data: &[u8]) {
    let Some((kind, text)) = data.split_first() else { return };
    let name = SOURCES[usize::from(*kind) % SOURCES.len()];
    with_files(&[("main.tf", ROOT), (name, text)], |workspace, settings, paths| {
        workspace.check(settings, paths).ok()
    });
}

/// The readers of policies, rule files, provider facts and downloads. The first byte picks one.
pub fn documents(data: &[u8]) {
    let Some((kind, text)) = data.split_first() else { return };
    let version = Version::parse("1.0.0").expect("a version");
    let address = ProviderAddress::parse("acme/acme").expect("an address");
    let facts = cache_path(CACHE.as_ref(), &address, version).display().to_string();
    let request = Request::of_unit("tfr:///acme/m/aws?version=1.0.0").expect("a request");
    let copy = format!("{CACHE}/modules/{}/1.0.0", request.package.digest());
    let (top, module) = (format!("{copy}/top"), format!("{copy}/files/main.tf"));
    let pack;
    let files: &[(&str, &[u8])] = match kind % 8 {
        0 => &[("policy.json", text)],
        1 => &[("tfsift.toml", b"custom-rules = [\"rules.hcl\"]"), ("rules.hcl", text)],
        2 => {
            let Ok(schema) = serde_json::from_slice(text) else { return };
            let sample = Sample { version, is_last: false, is_bundled: false };
            pack = Pack::write_release(sample, &schema).expect("a pack");
            &[(&facts, &pack)]
        }
        3 => &[(&facts, text)],
        4 => &[(&top, b""), (&module, text)],
        5 => &[(&top, text), (&module, ROOT)],
        6 => &[(".terraform/modules/modules.json", text), (".terraform/modules/m/main.tf", ROOT)],
        _ => &[(".terraform.lock.hcl", text)],
    };
    with_files(&[&[("main.tf", READER)], files].concat(), |workspace, settings, paths| {
        workspace.check(settings, paths).ok()
    });
}

pub fn evaluate(data: &[u8]) {
    with_files(&[("main.tf", data)], |workspace, settings, paths| {
        workspace.check(settings, paths).ok()
    });
}

/// Fixing breaks no syntax, and leaves nothing for a second run.
pub fn fix(data: &[u8]) {
    let is_broken = |report: &Report| report.findings.iter().any(|it| it.rule == "syntax-error");
    with_files(&[("main.tf", data)], |workspace, settings, paths| {
        let may_hide_errors = data.windows(6).any(|it| it == b"ignore");
        let was_broken = may_hide_errors || is_broken(&workspace.check(settings, paths).ok()?);
        let (report, changes) = workspace.fix(settings, paths, Safety::Unsafe).ok()?;
        assert!(was_broken || !is_broken(&report));
        let may_be_cut_short = changes.iter().any(|it| it.fixes >= MAX_ROUNDS);
        let (report, changes) = workspace.fix(settings, paths, Safety::Unsafe).ok()?;
        assert!(changes.is_empty() || may_be_cut_short);
        Some(report)
    });
}

/// Runs `work` with all rules on files that are only in memory, and prints what it reports.
fn with_files(
    files: &[(&str, &[u8])],
    work: impl FnOnce(&mut Workspace, &Settings, &[PathBuf]) -> Option<Report>,
) {
    static SHARED: LazyLock<Mutex<(Workspace, Settings)>> = LazyLock::new(|| {
        let top = tempfile::tempdir().expect("a scratch directory").keep();
        let dir = top.canonicalize().expect("a path").join("project");
        let choice = Choice { select: Some(vec![Selector::All]), ..Choice::default() };
        let cache = Some(paths::normalize(&dir.join(CACHE)));
        let settings = Settings { choice, cache, ..Settings::new(dir) };
        Mutex::new((Workspace::new().expect("threads"), settings))
    });
    let (workspace, settings) = &mut *SHARED.lock().expect("no earlier panic");
    let dir = &settings.working_dir;
    let path = |name| paths::normalize(&dir.join(name));
    for (name, text) in files {
        std::fs::create_dir_all(paths::parent(&path(name))).expect("a writable directory");
        workspace.set_text(&path(name), Some(text.to_vec()));
    }
    if let Some(report) = work(workspace, settings, std::slice::from_ref(dir)) {
        let printer = Printer {
            documents: workspace.documents(),
            base: dir,
            has_colour: false,
            is_whole: true,
            named: &[],
        };
        for format in
            ["pretty", "json", "gitlab"].map(|it| Format::from_str(it, true).expect("a format"))
        {
            printer.print(format, &report, &mut std::io::sink()).expect("it prints");
        }
    }
    files.iter().skip(1).for_each(|(name, _)| workspace.set_text(&path(name), None));
}
