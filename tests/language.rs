//! What Terraform and OpenTofu said of the ways to get the language's own blocks wrong.

mod support;

use std::fmt::Write;
use std::path::Path;

use support::{Project, files_in};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/language");

/// As `scripts/language/record.py` does it.
fn expanded(code: &str) -> Vec<(String, String)> {
    let text = format!("case.tf {code}");
    let files = text.split("@@").filter_map(|part| part.split_once(' '));
    let lines =
        |text: &str| text.replace("; ", "\n").replace("{ ", "{\n").replace(" }", "\n}") + "\n";
    files.map(|(name, text)| (name.to_owned(), lines(text))).collect()
}

/// The highest severity in each project, all of which are checked in one run.
fn severities(projects: &[Vec<(String, String)>], settings: &str) -> Vec<&'static str> {
    let all = Project::new(&[]);
    for (at, files) in projects.iter().enumerate() {
        all.write(&format!("{at}/.git/HEAD"), "");
        all.write(&format!("{at}/tfsift.toml"), settings);
        files.iter().for_each(|(path, text)| all.write(&format!("{at}/{path}"), text));
    }
    let dirs: Vec<_> = (0..projects.len()).map(|at| at.to_string()).collect();
    let findings = all.findings(&dirs.iter().map(String::as_str).collect::<Vec<_>>());
    let highest = |dir: &String| {
        let has = |severity: &&str| {
            findings
                .iter()
                .any(|it| it.severity == *severity && it.path.split('/').next() == Some(dir))
        };
        ["error", "warning"].into_iter().find(has).unwrap_or("nothing")
    };
    dirs.iter().map(highest).collect()
}

/// Fails on an error where the tool passes. The snapshot has all else in which the two differ.
fn compare(dialect: &str, column: usize) {
    let text = |bytes| String::from_utf8(bytes).unwrap_or_default();
    let base: Vec<_> = files_in(&Path::new(FIXTURES).join("base"))
        .into_iter()
        .map(|(path, bytes)| (path, text(bytes)))
        .collect();
    let lists = files_in(FIXTURES.as_ref())
        .into_iter()
        .filter(|(path, _)| Path::new(path).extension() == Some("txt".as_ref()));
    let lists: String = lists.map(|(_, bytes)| text(bytes)).collect();
    let cases: Vec<_> = lists.lines().filter_map(|line| line.split_once(" | ")).collect();
    let projects: Vec<_> =
        cases.iter().map(|(_, code)| [base.clone(), expanded(code)].concat()).collect();

    let (mut differences, mut false_errors) = (String::new(), Vec::new());
    for ((verdicts, code), found) in
        cases.iter().zip(severities(&projects, &format!("dialect = \"{dialect}\"")))
    {
        match (verdicts.split(' ').nth(column).unwrap_or_default(), found) {
            ("passes", "error") => false_errors.push(code),
            ("passes", "nothing") | (_, "error") => {}
            (verdict, _) => _ = writeln!(differences, "{verdict}, {found}: {code}"),
        }
    }
    assert!(cases.len() > 1000 && false_errors.is_empty(), "{false_errors:#?}\n{differences}");
    insta::assert_snapshot!(dialect, differences);
}

#[test]
fn terraform() {
    compare("terraform", 0);
}

#[test]
fn opentofu() {
    compare("opentofu", 1);
}
