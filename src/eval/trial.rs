//! The bookkeeping of failures, which count only if the code around them runs.

use super::{
    Context, Evaluator, Event, Fault, FaultKind, Guard, Operand, Reach, Sighting, SightingKind,
};
use crate::diag::Unchecked;
use crate::syntax::Expr;
use crate::value::{Truth, Type, Value};

/// An evaluation whose failures have not yet been judged to count.
pub(super) struct Trial<'a, T = Value> {
    pub value: T,
    pub fails: Truth,
    pub faults: Vec<Fault<'a>>,
    sightings: Vec<Sighting<'a>>,
    unchecked: Vec<Unchecked>,
}

impl<'a> Evaluator<'a, '_> {
    pub(super) fn context(&self) -> Context<'a> {
        Context {
            site: self.site(),
            key: self.frame.key.clone(),
            callers: self.callers.clone(),
            template_call: self.template_calls.first().copied(),
            guards: Vec::new(),
            iteration: self.frame.iteration.clone(),
        }
    }

    /// Notes that the current operation may fail for some of the values that it could be given.
    pub(super) fn doubt(&mut self) {
        self.fails = self.fails.max(Truth::Maybe);
    }

    /// An unknown result of an operation that may also fail.
    pub(super) fn give_up(&mut self, ty: Type) -> Value {
        self.doubt();
        Value::opaque(ty)
    }

    /// Records a failure, and returns the value that stands for it.
    pub(super) fn fail(
        &mut self,
        expr: &'a Expr,
        kind: FaultKind<'a>,
        operands: Vec<Operand<'a>>,
    ) -> Value {
        self.fail_with(Reach::Always, expr, kind, operands)
    }

    pub(super) fn fail_with(
        &mut self,
        reach: Reach,
        expr: &'a Expr,
        kind: FaultKind<'a>,
        operands: Vec<Operand<'a>>,
    ) -> Value {
        self.note_fault(reach, expr, kind, operands);
        if reach == Reach::Maybe {
            return self.give_up(Type::Top);
        }
        self.fails = Truth::Yes;
        Value::failed(Type::Dynamic)
    }

    /// Records a failure that leaves evaluation as it is.
    pub(super) fn note_fault(
        &mut self,
        reach: Reach,
        expr: &'a Expr,
        kind: FaultKind<'a>,
        operands: Vec<Operand<'a>>,
    ) {
        self.found.faults.push(Fault {
            kind,
            expr,
            operands,
            reach,
            needs_instance: false,
            caught_by: None,
            context: self.context(),
        });
    }

    pub(super) fn sight(&mut self, expr: &'a Expr, kind: SightingKind<'a>) {
        if self.heeds > Event::Noted {
            return;
        }
        self.found.sightings.push(Sighting {
            kind,
            expr,
            reach: Reach::Always,
            context: self.context(),
        });
    }

    /// Runs `body` and holds back what it found. Dropping the trial treats it as dead code.
    pub(super) fn trial<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> Trial<'a, T> {
        let (faults, sightings) = (self.found.faults.len(), self.found.sightings.len());
        let unchecked = self.found.unchecked.len();
        let outer = std::mem::take(&mut self.fails);
        let value = body(self);
        Trial {
            value,
            fails: std::mem::replace(&mut self.fails, outer),
            faults: self.found.faults.split_off(faults),
            sightings: self.found.sightings.split_off(sightings),
            unchecked: self.found.unchecked.split_off(unchecked),
        }
    }

    /// Lets a trial count, as code that `guard` runs always or maybe.
    pub(super) fn commit<T>(
        &mut self,
        mut trial: Trial<'a, T>,
        reach: Reach,
        guard: Option<Guard<'a>>,
    ) -> T {
        let depth = self.callers.len();
        for fault in &mut trial.faults {
            fault.reach = fault.reach.min(reach);
            if fault.context.callers.len() == depth {
                fault.context.guards.extend(guard);
            }
        }
        for sighting in &mut trial.sightings {
            sighting.reach = sighting.reach.min(reach);
        }
        let limit = if reach == Reach::Always { Truth::Yes } else { Truth::Maybe };
        self.fails = self.fails.max(trial.fails.min(limit));
        self.found.faults.append(&mut trial.faults);
        self.found.sightings.append(&mut trial.sightings);
        self.found.unchecked.append(&mut trial.unchecked);
        trial.value
    }

    /// Runs `body` as code that `guard` runs always or maybe.
    pub(super) fn guarded<T>(
        &mut self,
        reach: Reach,
        guard: Guard<'a>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let trial = self.trial(body);
        self.commit(trial, reach, Some(guard))
    }

    /// Lets a trial count as code that may not run, except for what validation reports anyway.
    pub(super) fn commit_unless_validated<T>(
        &mut self,
        mut trial: Trial<'a, T>,
        guard: Guard<'a>,
    ) -> T {
        let validated = self.take_validated(&mut trial);
        self.found.faults.extend(validated);
        self.commit(trial, Reach::Maybe, Some(guard))
    }

    pub(super) fn take_validated<T>(&self, trial: &mut Trial<'a, T>) -> Vec<Fault<'a>> {
        trial
            .faults
            .extract_if(.., |it| it.reach == Reach::Always && self.shows_in_validate(it))
            .collect()
    }
}
