//! What no output shows: the cost of a bug in tfsift, and the work that an edit causes.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use super::{Report, Workspace};
use crate::config::{Scope, Settings};

/// Checks `path` among unsaved `files`.
fn check(files: &[(&str, &str)], scope: Scope, path: &str) -> (Report, Settings) {
    let dir = tempfile::tempdir().unwrap();
    let settings = Settings { scope, ..Settings::new(dir.path().canonicalize().unwrap()) };
    let mut workspace = Workspace::new().unwrap();
    for &(path, text) in files {
        workspace.set_text(&settings.working_dir.join(path), Some(text.into()));
    }
    (workspace.check(&settings, &[PathBuf::from(path)]).unwrap(), settings)
}

#[test]
fn a_panic_costs_one_module_and_names_it() {
    let files = [("a/main.tf", "resource \"tfsift_panic\" \"a\" {}"), ("b/main.tf", "local {}")];
    let (report, settings) = check(&files, Scope::Named, ".");
    assert_eq!(report.findings.iter().map(|it| it.rule).collect::<Vec<_>>(), ["unknown-block"]);
    assert_eq!(
        report.failures.iter().map(|it| &it.0).collect::<Vec<_>>(),
        [&settings.working_dir.join("a")]
    );
}

#[test]
fn the_readers_of_a_variable_file_are_analysed_only_when_it_is_edited() {
    let files = [
        ("a/main.tf", "variable \"x\" {}"),
        ("a/x.auto.tfvars", "x = 1"),
        ("b/main.tf", "locals { x = file(\"../a/x.auto.tfvars\") }"),
    ];
    let analysed =
        |path| check(&files, Scope::Affected, path).1.progress.modules.load(Ordering::Relaxed);
    assert_eq!(analysed("a/main.tf"), 1);
    assert_eq!(analysed("a/x.auto.tfvars"), 2);
}
