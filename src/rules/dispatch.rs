//! Calls the hooks of the chosen rules.

use std::cell::{Cell, RefCell};

use super::{Ctx, Finding, Hook, OptionsOf, Reporter, Rule};
use crate::analysis::{Analysis, Basis, Blame, World};
use crate::diag::Severity;
use crate::eval::{Context, Fault, FaultKind, Program, Reach, SightingKind};
use crate::inputs::Inputs;
use crate::model::{BlockScope, Decl, DeclKind, Module, ModuleId, Reference, Role, Scope, Visitor};
use crate::source::Span;
use crate::syntax::{Expr, Ignore};

/// The functions whose calls some rule wants to see.
pub fn watched_functions(rules: &[&Rule]) -> Vec<&'static str> {
    let hooks = rules.iter().flat_map(|rule| rule.hooks);
    hooks
        .filter_map(|hook| if let Hook::Call((name, _)) = hook { Some(*name) } else { None })
        .collect()
}

/// Runs rules on a project.
#[derive(Clone, Copy)]
pub struct Checker<'c, 'a> {
    pub rules: &'c [&'static Rule],
    pub program: &'c Program<'a>,
    pub inputs: &'c Inputs<'a>,
    pub options: OptionsOf<'c>,
    /// The modules that are checked and those that they call, sorted.
    pub modules: &'c [ModuleId],
}

impl<'c, 'a> Checker<'c, 'a> {
    fn reporter(&self, checked: Option<ModuleId>) -> Reporter<'c, 'a> {
        let Self { program, inputs, options, modules, .. } = *self;
        Reporter {
            project: program.project,
            program,
            inputs,
            options,
            modules,
            checked,
            rule: Cell::new(None),
            findings: RefCell::default(),
        }
    }

    pub fn check_project(&self) -> Vec<Finding> {
        let reporter = self.reporter(None);
        let mut assignments = self.inputs.assignments();
        assignments.retain(|it| it.1.iter().any(|it| self.modules.binary_search(&it.root).is_ok()));
        for (rule, hook) in hooks(self.rules, |_| true) {
            reporter.rule.set(Some(rule));
            match hook {
                Hook::Project(check) => check(&reporter),
                Hook::Assignment(check) => {
                    assignments
                        .iter()
                        .for_each(|(it, environments)| check(&reporter, it, environments));
                }
                _ => {}
            }
        }
        reporter.into_findings()
    }

    /// Each comment comes with its names that silence nothing.
    pub fn check_ignores(&self, ignores: &[(&Ignore, Vec<Span>)]) -> Vec<Finding> {
        let reporter = self.reporter(None);
        for (rule, hook) in hooks(self.rules, |_| true) {
            reporter.rule.set(Some(rule));
            if let Hook::Ignore(check) = hook {
                ignores.iter().for_each(|(ignore, unused)| check(&reporter, ignore, unused));
            }
        }
        reporter.into_findings()
    }

    pub fn check_module(&self, id: ModuleId, analysis: &Analysis<'a>) -> Vec<Finding> {
        let cx = Ctx {
            reporter: self.reporter(Some(id)),
            id,
            module: self.program.project.module(id),
            analysis,
        };
        let mut walk = Walk {
            cx: &cx,
            blocks: hooks(self.rules, |it| matches!(it, Hook::Block(_))),
            expressions: hooks(self.rules, |it| matches!(it, Hook::Expr(_) | Hook::Written(_))),
            references: hooks(self.rules, |it| matches!(it, Hook::Reference(_))),
        };
        for decl in &cx.module.decls {
            cx.module.walk(decl, &mut walk);
        }
        for (rule, hook) in hooks(self.rules, |_| true) {
            cx.rule.set(Some(rule));
            if let Hook::Module(check) = hook {
                check(&cx);
            }
            for world in &analysis.worlds {
                cx.ask_about(world, hook);
            }
        }
        let mut findings = cx.reporter.into_findings();
        soften_in_idle_providers(cx.module, &mut findings);
        findings
    }
}

/// Terraform does not fail on a `provider` block until something uses it.
fn soften_in_idle_providers(module: &Module, findings: &mut [Finding]) {
    let idle = module.all(DeclKind::Provider).filter(|it| !module.uses_provider(it));
    for block in idle.filter_map(Decl::block) {
        let is_in_body = |span| block.span.contains(span) && !block.header().contains(span);
        for finding in findings.iter_mut().filter(|it| is_in_body(it.primary.span)) {
            finding.severity = finding.severity.min(Severity::Warning);
        }
    }
}

type Hooks = Vec<(&'static Rule, &'static Hook)>;

fn hooks(rules: &[&'static Rule], wanted: fn(&Hook) -> bool) -> Hooks {
    rules
        .iter()
        .flat_map(|rule| {
            rule.hooks.iter().filter(move |it| wanted(it)).map(move |hook| (*rule, hook))
        })
        .collect()
}

impl<'a> Ctx<'_, 'a> {
    fn ask_about(&self, world: &World<'a>, hook: &Hook) {
        match hook {
            Hook::Fault(check) | Hook::Caught(check) => {
                for fault in world
                    .faults
                    .iter()
                    .filter(|it| it.caught_by.is_some() == matches!(hook, Hook::Caught(_)))
                {
                    if let Some(severity) = self.analysis.severity(world, fault) {
                        self.amend(
                            || check(self, fault),
                            |finding| self.explain_fault(finding, world, fault, severity),
                        );
                    }
                }
            }
            Hook::Call(_) | Hook::Sighting(_) => {
                for sighting in &world.sightings {
                    let ask = || match (hook, &sighting.kind) {
                        (Hook::Sighting(check), _) => check(self, sighting),
                        (Hook::Call((name, check)), SightingKind::Call(args))
                            if sighting.expr.args_of(name).is_some() =>
                        {
                            check(self, sighting, args);
                        }
                        _ => {}
                    };
                    self.amend(ask, |finding| {
                        drop(self.explain(finding, world, &sighting.context, sighting.expr));
                    });
                }
            }
            _ => {}
        }
    }

    /// Applies `change` to each finding that `ask` reports.
    fn amend(&self, ask: impl FnOnce(), change: impl FnMut(&mut Finding)) {
        let before = self.findings.borrow().len();
        ask();
        self.findings.borrow_mut()[before..].iter_mut().for_each(change);
    }

    /// Adds under which inputs, and through which calls, something happens.
    fn explain(
        &self,
        finding: &mut Finding,
        world: &World,
        context: &Context,
        expr: &Expr,
    ) -> Blame {
        (finding.cause, finding.basis) = (Some(finding.cause.unwrap_or(expr.span)), world.basis);
        // A fix must be right for all inputs, and have text of its own to edit.
        let is_general =
            finding.ignores_callers || (world.basis == Basis::Open && context.callers.is_empty());
        let is_derived =
            context.template_call.is_some_and(|it| it.args_of("templatestring").is_some());
        if !is_general || is_derived {
            finding.fix = None;
        }
        if finding.ignores_callers {
            return Blame::default();
        }
        finding.callers.clone_from(&context.callers);
        let blame = Blame::trace(self.program, world, context, expr);
        if let Some(call) = context.template_call {
            finding.label(
                call.as_call().map_or(call.span, |it| it.function.span),
                "the template is rendered here",
            );
        }
        finding.labels(blame.labels.iter().cloned());
        if let Some((argument, call)) = blame.argument.zip(context.callers.first()) {
            finding.relocate(argument, "it happens here");
            finding.message =
                format!("in `{}`, {}", self.project.decl(*call).address, finding.message);
        }
        if let Some(condition) = blame.condition.as_ref().filter(|_| world.basis != Basis::Open) {
            finding.message = format!("{} ({condition})", finding.message);
        }
        blame
    }

    fn explain_fault(
        &self,
        finding: &mut Finding,
        world: &World,
        fault: &Fault,
        severity: Severity,
    ) {
        finding.severity = finding.severity.min(severity);
        let iteration = fault
            .context
            .iteration
            .as_ref()
            .filter(|it| it.1.is_known() && it.1.ty().is_primitive());
        if let Some((name, key)) = iteration.filter(|it| {
            !self.is_secret(&it.1) && fault.operands.iter().any(|it| it.value.is_known())
        }) {
            finding.label(fault.expr.span, format!("where `{name}` is {}", key.brief()));
        }
        if let Some(guard) = fault
            .context
            .guards
            .first()
            .filter(|_| fault.reach == Reach::Maybe && fault.caught_by.is_none())
        {
            finding.label(guard.span, "it fails whenever this lets it run");
        }
        let blame = self.explain(finding, world, &fault.context, fault.expr);
        // The value is at fault, not the check that turns it down.
        if let Some(setting) = blame
            .setting
            .filter(|_| matches!(fault.kind, FaultKind::Validation(_)) && blame.argument.is_none())
        {
            finding.relocate(setting, "this is false");
        }
    }
}

struct Walk<'w, 'c, 'a> {
    cx: &'w Ctx<'c, 'a>,
    blocks: Hooks,
    expressions: Hooks,
    references: Hooks,
}

impl Walk<'_, '_, '_> {
    fn ask(&self, hooks: &Hooks, ask: impl Fn(&Hook)) {
        for (rule, hook) in hooks {
            self.cx.rule.set(Some(rule));
            ask(hook);
        }
    }
}

impl<'a> Visitor<'a> for Walk<'_, '_, 'a> {
    fn block(&mut self, scope: BlockScope<'_, 'a>) {
        self.ask(&self.blocks, |hook| {
            if let Hook::Block(check) = hook {
                check(self.cx, scope);
            }
        });
    }

    fn expression(&mut self, scope: &Scope<'_, 'a>, expr: &'a Expr) {
        self.ask(&self.expressions, |hook| match hook {
            Hook::Expr(check) if scope.role == Role::Value => check(self.cx, scope, expr),
            Hook::Written(check) => check(self.cx, scope, expr),
            _ => {}
        });
    }

    fn reference(&mut self, scope: &Scope<'_, 'a>, reference: Reference<'a>) {
        if scope.role != Role::Special {
            self.ask(&self.references, |hook| {
                if let Hook::Reference(check) = hook {
                    check(self.cx, scope, reference);
                }
            });
        }
    }
}
