//! Traces something that happened in a run back to the inputs that brought it about.

use super::settings::Setting;
use super::{Basis, Program, World};
use crate::diag::{Label, wording};
use crate::eval::Context;
use crate::model::{DeclId, DeclKind, Project, Site};
use crate::source::Span;
use crate::syntax::Expr;

const MAX_LABELS: usize = 3;

#[derive(Default)]
pub struct Blame {
    /// The argument of the outermost module call that leads there, or else that call.
    pub argument: Option<Span>,
    /// Where the first of the root's variables that it depends on gets its value.
    pub setting: Option<Span>,
    pub labels: Vec<Label>,
    /// Under which inputs it happens, as in "with prod.tfvars".
    pub condition: Option<String>,
}

/// The variables that the expressions at `spans` in `site` depend on, nearest first.
fn variables(project: &Project, site: Site, spans: &[Span]) -> Vec<DeclId> {
    let module = project.module(site.module);
    let mut found = Vec::new();
    for span in spans {
        for id in module.upstream(module.uses_within(site.decl, *span).map(|it| it.target)) {
            if module.decl(id).kind() == DeclKind::Variable && !found.contains(&id) {
                found.push(id);
            }
        }
    }
    found
}

impl Blame {
    pub fn trace(program: &Program, world: &World, context: &Context, expr: &Expr) -> Self {
        let (project, mut blame) = (program.project, Self::default());
        let Some(mut site) = context.site else { return blame };
        if world.basis == Basis::Witness {
            let switches = world.switches.iter().map(|it| it.message.clone()).collect();
            let labels = world
                .switches
                .iter()
                .map(|it| Label { span: it.span, message: format!("when {}", it.message) });
            return Self {
                labels: labels.take(MAX_LABELS).collect(),
                condition: Some(format!("when {}", wording::list(switches))),
                ..blame
            };
        }
        let spans: Vec<_> = [context.template_call.unwrap_or(expr)]
            .iter()
            .chain(&context.guards)
            .map(|it| it.span)
            .collect();
        let mut blamed = variables(project, site, &spans);
        for &caller in context.callers.iter().rev() {
            let (call, callee) = (project.decl(caller), project.module(site.module));
            let mut spans = Vec::new();
            for variable in blamed.iter().map(|id| callee.decl(*id)) {
                match (call.argument(variable.name()), variable.value("default")) {
                    (Some(argument), _) => spans.push((argument.span(), variable.name())),
                    (None, Some(default)) if blamed.len() <= MAX_LABELS => blame.label(
                        default.span,
                        format!("`{}` leaves `{}` at this default", call.address, variable.name()),
                    ),
                    _ => {}
                }
            }
            for (span, name) in spans.iter().take(MAX_LABELS) {
                blame.label(*span, format!("passed to the module as `var.{name}`"));
            }
            blame.argument = Some(spans.first().map_or(call.span, |it| it.0));
            let spans: Vec<_> =
                spans.iter().map(|it| it.0).chain(call.repetition().map(|it| it.1.span)).collect();
            (site, blamed) = (caller, variables(project, caller, &spans));
        }
        blame.add_settings(program, world, site, &blamed);
        blame
    }

    fn label(&mut self, span: Span, message: String) {
        self.labels.push(Label { span, message });
    }

    fn add_settings(&mut self, program: &Program, world: &World, site: Site, blamed: &[DeclId]) {
        let module = program.project.module(site.module);
        let settings: Vec<_> = blamed
            .iter()
            .filter_map(|id| Some((module.decl(*id).address, world.settings.0.get(id)?)))
            .collect();
        self.setting = settings.first().map(|it| it.1.span).filter(|span| *span != Span::NOWHERE);
        for (address, setting) in settings.iter().take(MAX_LABELS) {
            let Setting { span, value, .. } = setting;
            let is_secret = program.redactions.hide(*span);
            let shown = if is_secret { value.noun() } else { value.brief() };
            self.label(*span, format!("`{address}` is {shown}"));
        }
        let defaults: Vec<_> =
            settings.iter().filter(|it| it.1.is_default).map(|it| it.0).collect();
        let source = world
            .source
            .as_ref()
            .filter(|_| world.basis == Basis::Inputs || defaults.len() < settings.len());
        let defaults = match defaults.len() {
            0 => None,
            1 => Some(format!("the default of {}", wording::names(defaults))),
            2 | 3 => Some(format!("the defaults of {}", wording::names(defaults))),
            _ => Some("the default values".to_owned()),
        };
        let causes: Vec<_> = source.cloned().into_iter().chain(defaults).collect();
        self.condition = (!causes.is_empty()).then(|| format!("with {}", causes.join(" and ")));
    }
}
