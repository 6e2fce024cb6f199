//! How much `terraform validate` knows of an expression.
//!
//! Terraform validates a block's body once even if it has no instances, with every variable
//! unknown. A failure that shows at that stage is certain wherever it stands.

use super::{Evaluator, Fault, FaultKind, Usage};
use crate::language::{DeclKind, Function};
use crate::model::{Form, Module, Named};
use crate::syntax::{Expr, ExprKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Constant,
    /// Its type is known, but not its value.
    Typed,
    /// The same, but for the parts that are declared `any`, which inputs fill in only at plan.
    Loose,
    /// Nothing is known before the plan.
    Planned,
}

impl Stage {
    pub fn of_module(module: &Module) -> Vec<Self> {
        let mut stages = vec![Self::Planned; module.decls.len()];
        for decl in module.evaluation_order() {
            stages[decl.id.index()] = match decl.form {
                Form::Local(local) => Self::of(&local.value, module, &stages, &[]),
                Form::Block(_) if decl.kind() == DeclKind::Variable => {
                    let is_loose = |it: &&Expr| matches!(it.as_keyword(), Some("any"));
                    match decl.value("type") {
                        Some(ty) if !ty.descendants().iter().any(is_loose) => Self::Typed,
                        _ => Self::Loose,
                    }
                }
                Form::Block(_)
                    if decl.kind().is_resource()
                        && decl.repetition().is_none()
                        && !decl.passes_arguments_on() =>
                {
                    Self::Typed
                }
                _ => Self::Planned,
            };
        }
        stages
    }

    fn of(expr: &Expr, module: &Module, stages: &[Self], bound: &[&str]) -> Self {
        if let Some(root) = expr.root().as_name().filter(|root| !bound.contains(root)) {
            match Named::of(expr) {
                Some(Named::Decl(address)) => {
                    return module.find(address).map_or(Self::Planned, |it| stages[it.id.index()]);
                }
                Some(Named::Builtin("path", _)) => return Self::Constant,
                _ if expr.as_name() == Some(root) => return Self::Planned,
                _ => {}
            }
        }
        let mut stage = Self::Constant;
        expr.for_each_child(&mut |child, loops| {
            let symbols = loops.iter().flat_map(|it| it.symbols()).map(|it| it.name.as_str());
            let bound: Vec<_> = symbols.chain(bound.iter().copied()).collect();
            stage = stage.max(Self::of(child, module, stages, &bound));
        });
        let keeps_type = match &expr.kind {
            ExprKind::For(_) => false,
            ExprKind::Call(call) => {
                !call.expands && Function::find(call.name()).is_some_and(Function::is_typed_early)
            }
            _ => true,
        };
        if stage > Self::Constant && !keeps_type { Self::Planned } else { stage }
    }
}

impl<'a> Evaluator<'a, '_> {
    pub(super) fn stage(&self, expr: &Expr) -> Stage {
        // Inside a template, names mean something else.
        let Some(id) = self.frame.module.filter(|_| self.template_calls.is_empty()) else {
            return Stage::Planned;
        };
        // Only a run with open inputs keeps a record.
        let is_open = self.frame.record.is_some();
        match Stage::of(expr, self.program.project.module(id), self.program.stages(id), &[]) {
            Stage::Loose if is_open => Stage::Typed,
            Stage::Loose => Stage::Planned,
            stage => stage,
        }
    }

    /// Whether `terraform validate` reports the fault, whatever the inputs and the instances.
    pub(super) fn shows_in_validate(&self, fault: &Fault<'a>) -> bool {
        let context = &fault.context;
        let is_here = context.site.map(|site| site.module) == self.frame.module
            && context.template_call.is_none();
        if !is_here
            || !context.guards.iter().all(|guard| self.stage(guard.expr()) == Stage::Constant)
        {
            return false;
        }
        let stages = fault.operands.iter().map(|operand| self.stage(operand.expr));
        let latest = stages.max().unwrap_or_else(|| self.stage(fault.expr));
        let is_about_types = match &fault.kind {
            FaultKind::Precondition(_) => return false,
            FaultKind::Ephemeral(_) => true,
            // A template is left unknown as soon as a part is.
            FaultKind::Operand(Usage::Interpolation) => false,
            FaultKind::Objection(objection) if objection.ground.is_about_values() => false,
            FaultKind::Attribute(_)
            | FaultKind::Operand(_)
            | FaultKind::Arms
            | FaultKind::ModuleArgument { .. }
            | FaultKind::Misfit(..)
            | FaultKind::Objection(_) => fault
                .operands
                .iter()
                .any(|it| it.value.facts().is_some() && it.value.prefix().is_empty()),
            FaultKind::Index => {
                fault.operands[0].value.ty().is_set() || fault.operands[0].value.ty().is_primitive()
            }
            FaultKind::Call { class, .. } => *class == crate::language::Class::Parameter,
            _ => false,
        };
        latest == Stage::Constant || (latest == Stage::Typed && is_about_types)
    }
}
