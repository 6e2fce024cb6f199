//! Evaluates the modules that a module calls.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::budget::cost;
use super::built_in::is_ephemeral;
use super::context::Step;
use super::evaluated::Argument;
use super::{
    Bindings, EvaluatedBlock, Evaluator, FaultKind, Guard, Keeper, Operand, Reach, Run, reads_stack,
};
use crate::language::DeclKind;
use crate::limits::Limit;
use crate::model::{Callee, Decl, DeclId, ModuleId, Site};
use crate::source::Span;
use crate::syntax::{Block, ExprKind};
use crate::value::{Facts, Fields, Marks, OriginKind, Type, Value};

impl<'a> Evaluator<'a, '_> {
    /// The outputs of one instance of a call.
    pub(super) fn call_module(&mut self, call: &Decl<'a>, block: &'a Block) -> Value {
        self.spend(cost::MODULE_CALL);
        let (project, focus) = (self.program.project, self.focus.zip(self.site()));
        let passed: Vec<_> = call
            .arguments()
            .filter(|it| {
                focus.is_none_or(|(focus, site)| !focus.skips_argument(project, site, it.name()))
            })
            .map(|attribute| (attribute, self.evaluate(&attribute.value)))
            .collect();
        let is_trusted = |callee: &Callee| {
            callee.is_exact() || (callee.is_whole_copy() && self.lender.is_some())
        };
        let callee = self
            .site()
            .and_then(|site| Some((site, project.callee(site).filter(is_trusted)?.module)));
        let outputs = if let Some((site, callee)) = callee {
            let operands = passed.iter().rev().map(|(attribute, value)| {
                (attribute.name(), Operand::new(&attribute.value, value))
            });
            let bindings = self.bind_arguments(callee, &operands.collect());
            let outer = self.deferral;
            self.deferral = self.deferral_of(call);
            let outputs = self.enter(site, callee, bindings);
            self.deferral = outer;
            outputs
        } else {
            let hidden = passed.iter().map(|(_, value)| value.deep_marks() & Marks::HIDDEN);
            Value::some(Type::Mapping).marked(hidden.collect())
        };

        let arguments = passed
            .into_iter()
            .map(|(attribute, value)| Argument { attribute, computed: Some(value) });
        self.observe(EvaluatedBlock {
            arguments: arguments.collect(),
            ..EvaluatedBlock::empty(block)
        });
        outputs.made_at(call.span, OriginKind::Outputs)
    }

    /// The `depends_on` that makes `decl` wait for something that a plan from scratch has yet to make.
    pub(super) fn deferral_of(&self, decl: &Decl) -> Option<Span> {
        let own = decl.value("depends_on").zip(self.module()).filter(|(list, module)| {
            module.uses_within(decl.id, list.span).any(|read| {
                matches!(module.decl(read.target).kind(), DeclKind::Resource | DeclKind::Module)
            })
        });
        own.map(|(list, _)| list.span).or(self.deferral)
    }

    fn enter(&mut self, call: Site, callee: ModuleId, bindings: Bindings) -> Value {
        self.found.has_borrowed |=
            self.lender.is_some() && self.program.project.exact_callee(call).is_none();
        let span = self.program.project.decl(call).span;
        if !self.enters_calls
            || self.is_spent()
            || !self.admits(Limit::CallDepth, self.callers.len() + 1, span)
        {
            return Value::some(Type::Mapping).marked(Marks::HIDDEN);
        }
        if self.presence.is_some() {
            let calls =
                *self.specialisations.entry(callee).and_modify(|calls| *calls += 1).or_insert(1);
            if self.admits(Limit::ModuleCalls, calls, span) {
                return self.outputs(call, callee, bindings);
            }
        }
        if let Some(outputs) = self.open_outputs.get(&callee) {
            return outputs.clone();
        }
        let (presence, deferral) = (self.presence.take(), self.deferral.take());
        let outputs = self.trial(|this| this.outputs(call, callee, Bindings::default())).value;
        (self.presence, self.deferral) = (presence, deferral);
        self.open_outputs.entry(callee).or_insert(outputs).clone()
    }

    fn bind_arguments(
        &mut self,
        callee: ModuleId,
        arguments: &FxHashMap<&str, Operand<'a>>,
    ) -> Bindings {
        let (mut bindings, program) = (Bindings::default(), self.program);
        for decl in
            program.project.module(callee).all(DeclKind::Variable).filter(|decl| decl.is_readable())
        {
            let site = Site { module: callee, decl: decl.id };
            let Some(variable) = program.variable(site) else { continue };
            let Some(argument) = arguments.get(decl.name()) else {
                bindings
                    .variables
                    .extend(variable.default.clone().map(|default| (decl.id, default)));
                continue;
            };
            if is_ephemeral(&argument.value) && decl.lacks_flag("ephemeral") {
                let failure = self.refuse_ephemeral(Keeper::Variable(site), argument.clone());
                bindings.variables.insert(decl.id, failure);
                continue;
            }
            self.check_empty_arm(site, argument);
            let value = variable.take(&argument.value).unwrap_or_else(|mismatch| {
                let is_certain = mismatch.as_ref().is_none_or(|mismatch| mismatch.certain);
                let reach = if is_certain { Reach::Always } else { Reach::Maybe };
                let kind = FaultKind::ModuleArgument { variable: site, mismatch };
                self.fail_with(reach, argument.expr, kind, vec![argument.clone()])
            });
            bindings.variables.insert(decl.id, value);
        }
        bindings
    }

    /// In `condition ? object : {}`, joining the arms would hide that one lacks what is required.
    fn check_empty_arm(&mut self, variable: Site, argument: &Operand<'a>) {
        let (ExprKind::Conditional(parts), Some(_)) = (&argument.expr.kind, argument.value.facts())
        else {
            return;
        };
        let Some(arm) = parts[1..].iter().find(|arm| arm.as_object().is_some_and(<[_]>::is_empty))
        else {
            return;
        };
        let empty = Value::object(Fields::default());
        if let Some(Err(mismatch)) =
            self.program.variable(variable).map(|declared| declared.take(&empty))
        {
            let kind = FaultKind::ModuleArgument { variable, mismatch };
            let fail = |this: &mut Self| this.fail(arm, kind, vec![Operand::new(arm, &empty)]);
            self.guarded(Reach::Maybe, Guard::Condition(&parts[0]), fail);
        }
    }

    /// What may differ in `callee` between two runs, beside what its variables reach.
    fn stale_across_runs(&self, callee: ModuleId) -> Vec<DeclId> {
        let module = self.program.project.module(callee);
        let may_differ = |decl: &&Decl| decl.kind() == DeclKind::Module || reads_stack(decl);
        let decls = module
            .decls
            .iter()
            .filter(|_| self.workspace.is_some() || self.lender.is_some())
            .filter(may_differ);
        decls.map(|decl| decl.id).chain(module.workspace_readers.iter().copied()).collect()
    }

    fn outputs(&mut self, call: Site, callee: ModuleId, mut bindings: Bindings) -> Value {
        let caller = std::mem::take(&mut self.frame);
        self.callers.push(Step { site: call, key: caller.key.clone() });
        // The same call in an earlier run is likeliest to be alike, and next the last call of the module.
        let path = (self.callers.iter().map(|step| step.site).collect(), self.deferral);
        let is_first = !self.own_calls.contains_key(&path);
        let earlier = self.earlier_calls.and_then(|calls| calls.get(&path)).filter(|_| is_first);
        if earlier.is_some() {
            bindings.stale = self.stale_across_runs(callee);
        }
        let last = earlier.or_else(|| self.last_calls.get(&(callee, self.deferral))).cloned();
        let evaluated = Arc::new(self.evaluate_module(&Run {
            baseline: last.as_deref(),
            ..Run::whole(callee, &bindings, None)
        }));
        self.callers.pop();
        self.frame = caller;
        // The observer has seen nothing of code that does not run.
        if self.presence.is_some() {
            self.last_calls.insert((callee, self.deferral), Arc::clone(&evaluated));
            self.own_calls.entry(path).or_insert_with(|| Arc::clone(&evaluated));
        }

        let fields = evaluated.outputs(self.program.project.module(callee));
        if self.program.project.completeness(callee).doubt_of_names().is_some() {
            Value::unknown(Type::Mapping, Facts { fields, ..Facts::never_null() })
        } else {
            Value::object(fields)
        }
    }
}
