//! Holds the evaluator to real Terraform, on random expressions. See docs/testing.md.

mod compare;
mod grammar;
mod properties;
mod terraform;

use std::fmt::Write;
use std::fs;
use std::path::Path;

use compare::Tally;
use serde::{Deserialize, Serialize};

const RECORDED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/conformance/recorded.jsonl");
const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/conformance/project");
const BATCH_SIZE: usize = 250;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Outcome {
    ValidateFails,
    PlanFails,
    /// Terraform fails at apply or crashes, so either answer is right.
    Undecided,
    Passes,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Case {
    expr: String,
    outcome: Outcome,
    /// The value as JSON, its type, and whether it is sensitive; or else Terraform's message.
    says: Vec<String>,
}

/// Expressions that share one set of values.
#[derive(Debug)]
struct Batch {
    tfvars: String,
    cases: Vec<Case>,
}

/// A scratch copy of the project that the expressions stand in.
struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        for entry in fs::read_dir(PROJECT).unwrap().flatten() {
            fs::copy(entry.path(), dir.path().join(entry.file_name())).unwrap();
        }
        Self(dir)
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path().join(name), text).unwrap();
    }

    /// Writes each expression as a local, and returns the case that each line belongs to.
    fn write_locals<'e>(&self, exprs: impl Iterator<Item = (usize, &'e str)>) -> Vec<usize> {
        let (mut text, mut owners) = ("locals {\n".to_owned(), vec![usize::MAX; 2]);
        for (at, expr) in exprs {
            writeln!(text, "e{at} = ({expr})").unwrap();
            owners.extend(expr.split('\n').map(|_| at));
        }
        self.write("main.tf", &(text + "}\n"));
        owners
    }
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |it| it.parse().unwrap())
}

fn ask_terraform(seed: usize, count: usize) -> Vec<Batch> {
    let mut random = fastrand::Rng::with_seed(seed as u64);
    let batch = |_| {
        let tfvars = grammar::tfvars(&mut random);
        let exprs =
            std::iter::repeat_with(|| grammar::expression(&mut random)).take(BATCH_SIZE).collect();
        Batch { cases: terraform::judge(&tfvars, exprs), tfvars }
    };
    (0..count.div_ceil(BATCH_SIZE)).map(batch).collect()
}

/// Each batch is a line with its values as a JSON string, then a line for each case.
fn recorded() -> Vec<Batch> {
    let mut batches: Vec<Batch> = Vec::new();
    for line in fs::read_to_string(RECORDED).unwrap().lines() {
        match serde_json::from_str(line) {
            Ok(tfvars) => batches.push(Batch { tfvars, cases: Vec::new() }),
            Err(_) => batches.last_mut().unwrap().cases.push(serde_json::from_str(line).unwrap()),
        }
    }
    batches
}

#[test]
fn agrees_with_recorded_answers() {
    Tally::of(&recorded()).assert_good();
}

#[test]
fn recorded_answers_cover_every_function() {
    let batches = recorded();
    let decided =
        batches.iter().flat_map(|it| &it.cases).filter(|it| it.outcome != Outcome::Undecided);
    let called: Vec<_> = decided
        .flat_map(|it| it.expr.split('('))
        .filter_map(|it| it.rsplit(|it: char| !it.is_alphanumeric()).next())
        .collect();

    let missing: Vec<_> = crate::language::Function::all()
        .filter(|it| it.since.only().is_none() && !called.contains(&it.name))
        .map(|it| it.name)
        .collect();
    assert!(missing.is_empty(), "no recorded case calls {missing:?}");
}

#[test]
#[ignore = "needs terraform"]
fn agrees_with_live_terraform() {
    Tally::of(&ask_terraform(setting("SEED", 2), setting("COUNT", 1000))).assert_good();
}

#[test]
#[ignore = "needs terraform, and rewrites the recorded answers"]
fn record_answers() {
    let mut text = String::new();
    for batch in ask_terraform(setting("SEED", 1), setting("COUNT", 3000)) {
        writeln!(text, "{}", serde_json::to_string(&batch.tfvars).unwrap()).unwrap();
        for case in &batch.cases {
            writeln!(text, "{}", serde_json::to_string(case).unwrap()).unwrap();
        }
    }
    fs::write(RECORDED, text).unwrap();
    assert!(!recorded().is_empty());
}
