//! Knowing less never makes an error.

use fastrand::Rng;

use super::{Batch, Case, Outcome, Scratch, grammar};
use crate::eval::Budget;

fn batches() -> impl Iterator<Item = (Batch, Rng)> {
    (0..4).map(|seed| {
        let mut random = Rng::with_seed(1000 + seed);
        let case = || Case {
            expr: grammar::expression(&mut random),
            outcome: Outcome::Undecided,
            says: Vec::new(),
        };
        let cases = std::iter::repeat_with(case).take(500).collect();
        (Batch { tfvars: grammar::tfvars(&mut random), cases }, random)
    })
}

fn errors(batch: &Batch, tfvars: &str, budget: Budget) -> Vec<Option<String>> {
    let scratch = Scratch::new();
    scratch.write("terraform.tfvars", tfvars);
    scratch.errors(&batch.cases, budget)
}

fn assert_none_added(batch: &Batch, fewer: &[Option<String>]) {
    let all = errors(batch, &batch.tfvars, Budget::default());
    assert!(all.iter().any(Option::is_some));
    let cases = batch.cases.iter().zip(all).zip(fewer);
    let added: Vec<_> = cases
        .filter_map(|((case, before), after)| {
            Some((&case.expr, after.as_ref().filter(|_| before.is_none())?))
        })
        .collect();
    assert!(added.is_empty(), "{added:#?}");
}

#[test]
fn an_unknown_input_adds_no_error() {
    for (batch, mut random) in batches() {
        let some: Vec<_> = batch.tfvars.lines().filter(|_| random.bool()).collect();
        assert_none_added(&batch, &errors(&batch, &some.join("\n"), Budget::default()));
    }
}

#[test]
fn a_smaller_budget_adds_no_error() {
    for (batch, mut random) in batches() {
        let budget = Budget {
            steps_per_attribute: random.usize(2..25),
            elements: random.usize(0..3),
            ..Budget::default()
        };
        assert_none_added(&batch, &errors(&batch, &batch.tfvars, budget));
    }
}
