//! A bug in tfsift costs one module.

use std::path::PathBuf;

use super::Workspace;
use crate::config::Settings;

#[test]
fn a_panic_costs_one_module_and_names_it() {
    let dir = tempfile::tempdir().unwrap();
    let settings = Settings::new(dir.path().canonicalize().unwrap());
    let mut workspace = Workspace::new().unwrap();
    for (path, text) in
        [("a/main.tf", "resource \"tfsift_panic\" \"a\" {}"), ("b/main.tf", "local {}")]
    {
        workspace.set_text(&settings.working_dir.join(path), Some(text.into()));
    }
    let report = workspace.check(&settings, &[PathBuf::from(".")]).unwrap();
    assert_eq!(report.findings.iter().map(|it| it.rule).collect::<Vec<_>>(), ["unknown-block"]);
    assert_eq!(
        report.failures.iter().map(|it| &it.0).collect::<Vec<_>>(),
        [&settings.working_dir.join("a")]
    );
}
