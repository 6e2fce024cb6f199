//! What Terraform, OpenTofu and terragrunt said of the ways to get the language's own blocks wrong.

mod support;

use std::fmt::Write;
use std::path::Path;

use serde::Deserialize;
use support::{Project, files_in};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");

fn texts_in(dir: &str) -> Vec<(String, String)> {
    let files = files_in(&Path::new(FIXTURES).join(dir)).into_iter();
    files.map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned())).collect()
}

/// As `scripts/language/record.py` does it.
fn expanded(code: &str, first: &str) -> Vec<(String, String)> {
    let text = format!("{first} {code}");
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
    let (dir, first, settings) = match dialect {
        "terragrunt" => ("terragrunt", "app/terragrunt.hcl", String::new()),
        _ => ("language", "case.tf", format!("dialect = \"{dialect}\"")),
    };
    let (base, all) = (texts_in(&format!("{dir}/base")), texts_in(dir));
    let lists: String = all
        .into_iter()
        .filter(|(path, _)| Path::new(path).extension() == Some("txt".as_ref()))
        .map(|(_, text)| text)
        .collect();
    let cases: Vec<_> = lists.lines().filter_map(|line| line.split_once(" | ")).collect();
    let projects: Vec<_> =
        cases.iter().map(|(_, code)| [base.clone(), expanded(code, first)].concat()).collect();

    let (mut differences, mut false_errors) = (String::new(), Vec::new());
    for ((verdicts, code), found) in cases.iter().zip(severities(&projects, &settings)) {
        match (verdicts.split(' ').nth(column).unwrap_or_default(), found) {
            ("passes", "error") => false_errors.push(code),
            ("passes", "nothing") | (_, "error") => {}
            (verdict, _) => _ = writeln!(differences, "{verdict}, {found}: {code}"),
        }
    }
    assert!(cases.len() > 150 && false_errors.is_empty(), "{false_errors:#?}\n{differences}");
    insta::assert_snapshot!(dialect, differences);
}

/// Written by `scripts/language/compare.py --record`.
#[derive(Deserialize)]
struct Mutant {
    project: String,
    path: String,
    start: usize,
    end: usize,
    text: String,
    terraform: String,
}

impl Mutant {
    fn files(&self) -> Vec<(String, String)> {
        let mut files = texts_in(&format!("language/projects/{}", self.project));
        for (_, text) in files.iter_mut().filter(|(path, _)| *path == self.path) {
            let mut lines: Vec<_> = text.lines().collect();
            lines.splice(self.start..self.end, [&*self.text]);
            *text = lines.join("\n");
        }
        files
    }
}

#[test]
fn mutants_of_valid_projects() {
    let recorded = include_str!("../fixtures/language/mutants.jsonl").lines();
    let mutants: Vec<Mutant> = recorded.map(|line| serde_json::from_str(line).unwrap()).collect();
    let found = severities(&mutants.iter().map(Mutant::files).collect::<Vec<_>>(), "");
    let of = |verdict: &'static str| {
        mutants.iter().zip(&found).filter(move |(it, _)| it.terraform == verdict)
    };
    of("passes").for_each(|(mutant, found)| assert_ne!(*found, "error", "{}", mutant.text));
    let (refused, missed) =
        (of("refused").count(), of("refused").filter(|it| *it.1 == "nothing").count());
    assert!(refused > 100 && missed * 20 <= refused, "{missed} of {refused} are missed");
}

#[test]
fn terraform() {
    compare("terraform", 0);
}

#[test]
fn terragrunt() {
    compare("terragrunt", 0);
}

#[test]
fn opentofu() {
    compare("opentofu", 1);
}
