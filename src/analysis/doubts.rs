//! Why Terraform may not fail where the evaluator has.

use rustc_hash::FxHashSet;

use super::switches::is_workspace;
use super::{Analysis, Basis, World};
use crate::diag::{Doubt, Verdict};
use crate::eval::{Fault, FaultKind, Guard, Operand, Reach, SightingKind};
use crate::inputs::blanks;
use crate::model::{Decl, Module};
use crate::syntax::{Block, Expr, ExprId};
use crate::value::Value;

impl Analysis<'_> {
    /// The expressions whose failure one of the worlds so far is sure enough of to report it.
    pub(super) fn reported(&self) -> FxHashSet<ExprId> {
        let reported = self.worlds.iter().flat_map(|world| {
            world.faults.iter().filter(|fault| Verdict::reports(&self.doubts(world, fault)))
        });
        reported.map(|fault| fault.expr.id()).collect()
    }

    pub fn doubts(&self, world: &World, fault: &Fault) -> Vec<Doubt> {
        let mut doubts = Vec::from_iter(world.setup.doubt);
        doubts.extend(world.setup.borrows.then_some(Doubt::Borrowed));
        if fault.reach == Reach::Maybe || fault.caught_by.is_some() {
            // With particular inputs, an unknown guard may be tied to the very value that fails.
            let is_intrinsic = world.setup.basis == Basis::Open && fault.context.callers.is_empty();
            doubts.push(match fault.caught_by {
                _ if !is_intrinsic || !self.fails_every_time(fault) || self.is_asked_for(fault) => {
                    Doubt::MayNeverRun
                }
                Some(_) => Doubt::Caught,
                None => Doubt::BehindCondition,
            });
        }
        doubts.extend(
            (world.setup.basis == Basis::Defaults && forces_choice(fault))
                .then_some(Doubt::MeantToFail),
        );
        let has_environments =
            || self.worlds.iter().any(|other| other.setup.basis == Basis::Inputs);
        let flips = &world.setup.flips;
        let is_far_fetched = flips.iter().filter(|flip| flip.is_choice).count() > 1
            || (!flips.is_empty() && has_environments());
        doubts.extend(is_far_fetched.then_some(Doubt::UnusedCombination));
        doubts.extend(
            (world.setup.has_unseen_values && fault.is_about_null())
                .then_some(Doubt::NullForRequired),
        );
        if let FaultKind::Objection(objection) = &fault.kind {
            doubts.extend(objection.doubts());
        }
        doubts.extend(fault.needs_instance.then_some(Doubt::MayHaveNoInstance));
        doubts.extend(match fault.kind {
            FaultKind::Deferred(_) => Some(Doubt::KnownOnceApplied),
            FaultKind::MisplacedFiles => Some(Doubt::Accepted),
            _ => is_deliberate(fault).then_some(Doubt::MeantToFail),
        });
        doubts
    }

    /// Terraform overlooks what is wrong in the content of one of `dynamics` until it generates that.
    pub fn doubt_of_content<'b>(&self, dynamics: impl Iterator<Item = &'b Block>) -> Option<Doubt> {
        let is_generated = |for_each: &Expr| {
            let certain = self.worlds.iter().filter(|world| world.setup.doubt.is_none());
            let mut sightings = certain.flat_map(|world| &world.sightings);
            sightings.any(|sighting| {
                matches!(sighting.kind, SightingKind::Content) && sighting.expr.is(for_each)
            })
        };
        let mut collections = dynamics.filter_map(|dynamic| dynamic.value("for_each"));
        (!collections.all(is_generated)).then_some(Doubt::MayNotBeGenerated)
    }

    /// It does hold that content against the schema, unless it knows that there is none. It knows
    /// nothing of variables and resources then, but takes the workspace to be the default.
    pub fn doubt_of_shape(&self, module: &Module, decl: &Decl, dynamic: &Block) -> Option<Doubt> {
        let for_each = dynamic.value("for_each")?;
        let read =
            module.upstream(module.uses_within(decl.id, for_each.span).map(|read| read.target));
        let mut written = read
            .iter()
            .filter_map(|id| module.decl(*id).local())
            .chain([for_each])
            .flat_map(Expr::descendants);
        let is_unknown = self.record.get(for_each).is_none_or(|value| value.length().max > 0)
            && !written.any(is_workspace);
        if is_unknown { None } else { self.doubt_of_content(std::iter::once(dynamic)) }
    }

    /// Whether the fault is more than one pass of a loop, which a guard may be there to skip.
    fn fails_every_time(&self, fault: &Fault) -> bool {
        let is_typical = |operand: &Operand| {
            self.record.get(operand.expr).is_none_or(|all| {
                all.ty() == operand.value.ty()
                    && all.facts().is_some() == operand.value.facts().is_some()
                    && all.length() == operand.value.length()
            })
        };
        let has_succeeded = self.record.get(fault.expr).is_some() && fault.operands.is_empty();
        fault.context.iteration.is_none()
            || (fault.operands.iter().all(is_typical) && !has_succeeded)
    }

    /// Whether a guard looks up a key that is missing too, and so keeps the read from running.
    fn is_asked_for(&self, fault: &Fault) -> bool {
        let key = match (&fault.kind, &*fault.operands) {
            (FaultKind::Attribute(name), _) => Some(*name),
            (FaultKind::Index, [_, key]) => key.value.as_str(),
            _ => None,
        };
        let guards = fault.context.guards.iter().flat_map(|guard| guard.expr().descendants());
        let mut lookups =
            guards.filter_map(|expr| expr.args_of("lookup").or(expr.args_of("contains")));
        key.is_some()
            && lookups.any(|args| {
                let Some(asked) = args.get(1).and_then(Expr::as_text) else { return false };
                let fields = self.record.get(&args[0]).and_then(Value::possible_fields);
                key == Some(asked) || fields.is_some_and(|fields| fields.get(asked).is_none())
            })
    }
}

/// A precondition, or the older way to write one: a call on a sentence, in one arm of a conditional.
fn is_deliberate(fault: &Fault) -> bool {
    let is_sentence = |operand: &Operand| match fault.kind {
        FaultKind::MissingFile(_) => operand.value.as_str().is_some_and(|text| text.contains(' ')),
        _ => operand.expr.as_text().is_some_and(|text| text.contains(' ')),
    };
    let is_in_arm = fault.context.guards.iter().any(|guard| matches!(guard, Guard::Condition(_)));
    match fault.kind {
        FaultKind::Precondition(_) => true,
        FaultKind::Call { .. } | FaultKind::MissingFile(_) => {
            is_in_arm && fault.operands.iter().all(is_sentence)
        }
        _ => false,
    }
}

/// A root's validation turns down a blank default, so that whoever runs it has to choose.
fn forces_choice(fault: &Fault) -> bool {
    let is_blank = |value: &Value| {
        value.is_null()
            || value.as_str().map_or(value.length().max == 0, |text| {
                text.is_empty() || blanks::asks_for_choice(text)
            })
    };
    matches!((&fault.kind, &*fault.operands), (FaultKind::Validation(_), [default]) if fault.context.callers.is_empty() && is_blank(&default.value))
}
