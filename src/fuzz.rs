//! What the targets in `fuzz/` run. Any panic is a bug.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use clap::ValueEnum;

use crate::config::{Choice, Settings};
use crate::diag::Safety;
use crate::engine::{MAX_ROUNDS, Report, Workspace};
use crate::report::{Format, Printer};
use crate::rules::Selector;
use crate::source::Redactions;
use crate::syntax::{self, Documents, Text, layout, skim};

const SOURCES: [&str; 9] = [
    "run.sh",
    "Makefile",
    ".env",
    "Dockerfile",
    "compose.yaml",
    ".github/workflows/a.yml",
    ".gitlab-ci.yml",
    "terragrunt.hcl",
    "terraform.tfvars",
];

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
        let dir = std::env::temp_dir().join("tfsift-fuzz");
        std::fs::create_dir_all(&dir).expect("a scratch directory");
        let choice = Choice { select: Some(vec![Selector::All]), ..Choice::default() };
        let settings = Settings { choice, ..Settings::new(dir.canonicalize().expect("a path")) };
        Mutex::new((Workspace::new().expect("threads"), settings))
    });
    let (workspace, settings) = &mut *SHARED.lock().expect("no earlier panic");
    let dir = &settings.working_dir;
    for (name, text) in files {
        workspace.set_text(&dir.join(name), Some(text.to_vec()));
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
    files.iter().skip(1).for_each(|(name, _)| workspace.set_text(&dir.join(name), None));
}
