//! Compares tfsift's answers with Terraform's.

use std::path::{Path, PathBuf};

use super::{Batch, Case, Outcome, Scratch};
use crate::config::Settings;
use crate::diag::Severity;
use crate::engine::Workspace;
use crate::eval::Budget;
use crate::value::{Constraint, Marks, Truth, Value};

const LEAST_CAUGHT_PERCENT: usize = 97;

impl Scratch {
    fn settings(&self) -> Settings {
        Settings::new(dunce::canonicalize(self.path()).unwrap())
    }

    /// For each case, the message of an error that tfsift finds in it.
    pub(super) fn errors(&self, cases: &[Case], budget: Budget) -> Vec<Option<String>> {
        let owners = self.write_locals(cases.iter().map(|it| it.expr.as_str()).enumerate());
        let mut workspace = Workspace::new().unwrap();
        let report = workspace
            .check(&Settings { budget, ..self.settings() }, &[PathBuf::from(".")])
            .unwrap();
        assert!(report.failures.is_empty(), "tfsift panicked");
        let mut errors = vec![None; cases.len()];
        for finding in report.findings.iter().filter(|it| it.severity == Severity::Error) {
            let in_main = finding
                .spans()
                .map(|it| (workspace.sources().file(it.file), it))
                .find(|it| it.0.name() == "main.tf");
            let (file, span) = in_main.unwrap_or_else(|| panic!("{}", finding.message));
            errors[owners[file.position(span.start()).line]] = Some(finding.message.clone());
        }
        self.write("main.tf", "");
        errors
    }

    pub(super) fn value(&self, expr: &str) -> Option<Value> {
        let expression = &format!("({expr})");
        let query = crate::engine::Query {
            expression,
            dir: Path::new("."),
            call: None,
            with_defaults: false,
        };
        Workspace::new().unwrap().evaluate(&self.settings(), &query).ok()?.usual.value.ok()
    }
}

#[derive(Default)]
pub struct Tally {
    cases: usize,
    /// How many Terraform gives a value, and how many of those tfsift folds.
    folded: (usize, usize),
    /// How many fail, and how many of those draw an error.
    with_values: (usize, usize),
    without_values: (usize, usize),
    wrong: Vec<String>,
    missed: Vec<String>,
}

impl Tally {
    pub fn of(batches: &[Batch]) -> Self {
        let mut tally = Self::default();
        for batch in batches {
            let (open, given) = (Scratch::new(), Scratch::new());
            given.write("terraform.tfvars", &batch.tfvars);
            let errors = open
                .errors(&batch.cases, Budget::default())
                .into_iter()
                .zip(given.errors(&batch.cases, Budget::default()));
            for (case, (without, with)) in batch.cases.iter().zip(errors) {
                tally.cases += 1;
                match (case.outcome, without.as_ref().or(with.as_ref())) {
                    (Outcome::Undecided, _) => {}
                    (Outcome::Passes, Some(error)) => tally.wrong.push(format!(
                        "false error: {}\n    {error}\n    {:?}",
                        case.expr, case.says
                    )),
                    (Outcome::Passes, None) => tally.compare_value(case, &given, &open),
                    _ => tally.count_failure(case, without.is_some(), with.is_some()),
                }
            }
        }
        tally
    }

    fn count_failure(&mut self, case: &Case, is_caught_without: bool, is_caught_with: bool) {
        let fails_validate = case.outcome == Outcome::ValidateFails;
        self.with_values =
            (self.with_values.0 + 1, self.with_values.1 + usize::from(is_caught_with));
        if fails_validate {
            self.without_values =
                (self.without_values.0 + 1, self.without_values.1 + usize::from(is_caught_without));
        }
        if !is_caught_with || (fails_validate && !is_caught_without) {
            self.missed.push(format!(
                "missed {} values: {}\n    {:?}",
                if is_caught_with { "without" } else { "with" },
                case.expr,
                case.says
            ));
        }
    }

    fn compare_value(&mut self, case: &Case, given: &Scratch, open: &Scratch) {
        let [json, ty, is_sensitive] = &*case.says else { return };
        self.folded.0 += 1;
        let Some(value) = given.value(&case.expr) else {
            return self.wrong.push(format!("does not evaluate: {}", case.expr));
        };
        let is_marked = value.deep_marks().contains(Marks::SENSITIVE);
        if (is_marked && is_sensitive == "false") || (!value.is_hidden() && is_sensitive == "true")
        {
            self.wrong
                .push(format!("wrong mark: {}\n    Terraform's is {is_sensitive}", case.expr));
        }
        if !value.is_known() {
            return;
        }
        self.folded.1 += 1;
        let encoded = given
            .value(&format!("jsonencode({})", case.expr))
            .and_then(|it| it.as_name().cloned())
            .unwrap_or_default();
        if encoded != *json || value.ty().to_string() != *ty {
            self.wrong.push(format!(
                "wrong value: {}\n    tfsift:    {encoded} {}\n    Terraform: {json} {ty}",
                case.expr,
                value.ty()
            ));
        }
        // Whatever is said without the values must still be true of them.
        let vague = open.value(&case.expr);
        // Like Terraform's validation, it takes an arm of unknown values to lend its type, not to fail.
        let differs = |it: &Value| {
            let lent = value
                .convert(&Constraint::of(it.ty(), None))
                .ok()
                .filter(|_| case.expr.contains(" ? "));
            it.equals(&value) == Truth::No && lent.is_none_or(|lent| it.equals(&lent) == Truth::No)
        };
        if vague.as_ref().is_none_or(differs) {
            self.wrong.push(format!(
                "wrong without values: {}\n    {:?}, but {json} {ty}",
                case.expr,
                vague.map(|it| (it.type_text(), it.brief()))
            ));
        }
    }

    #[expect(clippy::print_stdout, reason = "the figures are the test's report")]
    pub fn assert_good(&self) {
        println!("{}", self.missed.join("\n"));
        println!(
            "{} expressions; folded {} of {} values; with values caught {} of {} failures; without values {} of {} that fail validate",
            self.cases,
            self.folded.1,
            self.folded.0,
            self.with_values.1,
            self.with_values.0,
            self.without_values.1,
            self.without_values.0
        );
        assert!(self.wrong.is_empty(), "{} wrong:\n{}", self.wrong.len(), self.wrong.join("\n"));
        for (failing, caught) in [self.with_values, self.without_values] {
            assert!(
                failing > 0 && caught * 100 >= failing * LEAST_CAUGHT_PERCENT,
                "too few failures were caught"
            );
        }
    }
}
