//! One test for each project in `fixtures/faults`. See docs/testing.md.

mod support;

use std::path::Path;

use datatest_stable::Result;
use serde::Deserialize;
use support::Project;

datatest_stable::harness! {
    { test = fault, root = "fixtures/faults", pattern = r"expected\.toml$" },
}

const SECRET: &str = "hunter2SECRETzz";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Expected {
    args: Vec<String>,
    /// Each as `path:line severity rule`.
    findings: Vec<String>,
    unchecked: usize,
    /// The files that `--fix` changes.
    fixed: Vec<String>,
}

fn fault(path: &Path) -> Result<()> {
    let expected: Expected = toml::from_str(&std::fs::read_to_string(path)?)?;
    let project = Project::copy_of(path.parent().ok_or("no directory")?);
    for (path, bytes) in project.files() {
        // These would have a say in tfsift's own repository.
        if let Some(dir) = path.strip_suffix("gitignore.txt") {
            project.write(&format!("{dir}.gitignore"), &bytes);
        }
        if let Some(dir) = path.strip_suffix("git.txt") {
            project.write(&format!("{dir}.git/HEAD"), &bytes);
        }
    }
    let args: Vec<_> = expected.args.iter().map(String::as_str).collect();
    let describe = |found: &support::Finding| {
        format!("{}:{} {} {}", found.path, found.start.line, found.severity, found.rule)
    };
    assert_eq!(project.findings(&args).iter().map(describe).collect::<Vec<_>>(), expected.findings);
    assert_eq!(project.json(&args)["summary"]["unchecked"], expected.unchecked);
    assert!(!project.run(&[&["check"], &args[..]].concat()).stdout.contains(SECRET));

    let before = project.files();
    project.run(&[&["check", "--fix"], &args[..]].concat());
    let changed =
        project.files().into_iter().filter(|file| !before.contains(file)).map(|(path, _)| path);
    assert_eq!(changed.collect::<Vec<_>>(), expected.fixed);
    Ok(())
}
