//! The ways to start an evaluation of a module.

use std::path::Path;
use std::sync::Arc;

use super::{
    Baseline, Bindings, Evaluation, Evaluator, Event, Fault, Focus, Lender, Observer, Operand,
    Program, Record, Usage,
};
use crate::model::{DeclId, ModuleId};
use crate::syntax::{Attribute, Expr};
use crate::value::{Constraint, Value};

/// One evaluation of a module.
#[derive(Clone, Copy)]
pub struct Run<'r> {
    pub module: ModuleId,
    pub bindings: &'r Bindings,
    pub working_dir: Option<&'r Path>,
    /// An earlier evaluation, which stands wherever the bindings make no difference. Without one the
    /// run evaluates everything, and records each expression's value.
    pub baseline: Option<&'r Baseline>,
    /// Limits the run to these declarations.
    pub only: Option<&'r [DeclId]>,
    /// The same for every module that it enters.
    pub focus: Option<&'r Focus>,
    /// Whether called modules are evaluated too.
    pub enters_calls: bool,
    /// With one, the run also goes by code that may not be what is deployed.
    pub lender: Option<&'r dyn Lender>,
    /// The least that is of interest. Anything less may be missing from the result.
    pub heeds: Event,
}

impl<'r> Run<'r> {
    /// Evaluates everything, called modules included.
    pub fn whole(module: ModuleId, bindings: &'r Bindings, working_dir: Option<&'r Path>) -> Self {
        Self {
            module,
            bindings,
            working_dir,
            baseline: None,
            only: None,
            focus: None,
            enters_calls: true,
            lender: None,
            heeds: Event::Noted,
        }
    }
}

impl<'a> Program<'a> {
    pub fn run(&self, run: &Run) -> Evaluation<'a> {
        self.start(run, None).finish()
    }

    pub fn run_observed(&self, run: &Run, observer: Observer<'_, 'a>) -> Evaluation<'a> {
        self.start(run, Some(&mut |instance| observer(instance))).finish()
    }

    /// Evaluates `expr`, which is no part of a module, as if it stood in that of `run`.
    pub fn evaluate_in(&self, run: Option<&Run>, expr: &'a Expr) -> (Value, Vec<Fault<'a>>) {
        let mut evaluator = run.map_or_else(|| Evaluator::new(self), |run| self.session(run));
        (evaluator.evaluate(expr), evaluator.take_faults())
    }

    /// An evaluator that has made `run`, and takes further expressions as if they stood in its module.
    pub fn session<'r>(&'r self, run: &Run<'r>) -> Evaluator<'a, 'r> {
        let mut evaluator = self.start(run, None);
        evaluator.frame.values.clone_from(&evaluator.found.declarations.values);
        evaluator.frame.decl = None;
        evaluator
    }

    /// Makes `run`, and then evaluates the arguments of a test's `assert` blocks.
    pub fn run_test(
        &self,
        run: &Run,
        assertions: impl Iterator<Item = &'a Attribute>,
    ) -> Evaluation<'a> {
        let mut evaluator = self.session(run);
        evaluator.bind_outputs();
        for Attribute { key, value: expr } in assertions {
            let operand = Operand { expr, value: evaluator.evaluate(expr) };
            if key.name == "condition" {
                evaluator.require(expr, &operand, &Constraint::Bool, Usage::Condition);
            }
        }
        evaluator.finish()
    }

    fn start<'r>(&'r self, run: &Run<'r>, observer: Option<Observer<'r, 'a>>) -> Evaluator<'a, 'r> {
        let mut evaluator = Evaluator::new(self);
        evaluator.observer = observer;
        evaluator.top = Some(run.module);
        evaluator.working_dir = run.working_dir;
        evaluator.enters_calls = run.enters_calls;
        evaluator.lender = run.lender;
        evaluator.heeds = run.heeds;
        evaluator.focus = run.focus;
        evaluator.reads_arguments = run.bindings.reads_arguments;
        evaluator.workspace.clone_from(&run.bindings.workspace);
        evaluator.assumed = &run.bindings.assumed;
        evaluator.frame.record = run.baseline.is_none().then(Record::default);
        evaluator.earlier_calls = run.baseline.map(|baseline| &baseline.calls);

        evaluator.found.declarations = evaluator.evaluate_module(run);
        let earlier = evaluator
            .earlier_calls
            .into_iter()
            .flatten()
            .map(|(path, call)| (path.clone(), Arc::clone(call)));
        evaluator.found.declarations.calls =
            earlier.chain(std::mem::take(&mut evaluator.own_calls)).collect();

        if run.baseline.is_none() && self.project.may_be_switched_off(run.module) {
            let mut faults = evaluator.take_faults();
            for fault in &mut faults {
                fault.needs_instance = !evaluator.shows_in_validate(fault);
            }
            evaluator.found.faults = faults;
        }
        evaluator
    }
}
