//! Traces something that happened in a run back to the inputs that brought it about.

use super::settings::Setting;
use super::{Basis, Program, Setup};
use crate::diag::{Doubt, Label, wording};
use crate::eval::Context;
use crate::inputs::blanks;
use crate::language::DeclKind;
use crate::model::{DeclId, Project, Site};
use crate::source::Span;

const MAX_LABELS: usize = 3;

#[derive(Default)]
pub struct Blame {
    /// The argument of the outermost module call that leads there, or else that call.
    pub argument: Option<Span>,
    /// Where the first of the root's variables that it depends on gets its value.
    pub setting: Option<Span>,
    pub labels: Vec<Label>,
    /// The environment that it needs, if any.
    pub environment: Option<String>,
    /// Under which inputs it happens, as in "with prod.tfvars".
    pub condition: Option<String>,
    pub doubt: Option<Doubt>,
    /// Whether one of those variables is empty, or holds the place of a real value.
    pub has_placeholder: bool,
    /// Which copy of a module it rests on, if `init` may pick another.
    pub caveat: Option<String>,
}

/// The same for the nearest call that leads to the failure, or whose outputs go into it.
fn caveat(project: &Project, context: &Context) -> Option<String> {
    let sites = || context.call_sites().chain(context.site);
    let read = sites().flat_map(|Site { module: id, decl }| {
        let module = project.module(id);
        module
            .upstream(module.uses(decl).iter().map(|read| read.target))
            .into_iter()
            .map(move |decl| Site { module: id, decl })
    });
    sites().chain(read).find_map(|call| {
        project.callee(call).filter(|callee| callee.is_whole_copy())?.origin.caveat()
    })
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
    pub fn trace(program: &Program, setup: &Setup, context: &Context, span: Span) -> Self {
        let (project, mut blame) = (program.project, Self::default());
        let Some(mut site) = context.site else { return blame };
        blame.caveat = setup.borrows.then(|| caveat(project, context)).flatten();
        if setup.basis == Basis::Witness {
            let labels = setup.flips.iter().filter_map(|flip| {
                Some(Label { span: flip.span?, message: format!("when {}", flip.description) })
            });
            let descriptions = setup.flips.iter().map(|flip| flip.description.clone()).collect();
            let condition = Some(format!("when {}", wording::list(descriptions)));
            return Self { labels: labels.take(MAX_LABELS).collect(), condition, ..blame };
        }
        let guards = context.guards.iter().map(|guard| guard.expr().span);
        let spans: Vec<_> = std::iter::once(context.template_call.map_or(span, |call| call.span))
            .chain(guards)
            .collect();
        let mut blamed = variables(project, site, &spans);
        for caller in context.call_sites().rev() {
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
        blame.add_settings(program, setup, site, &blamed);
        blame
    }

    fn label(&mut self, span: Span, message: String) {
        self.labels.push(Label { span, message });
    }

    fn add_settings(&mut self, program: &Program, setup: &Setup, site: Site, blamed: &[DeclId]) {
        let module = program.project.module(site.module);
        let settings: Vec<_> = blamed
            .iter()
            .filter_map(|id| Some((module.decl(*id).address, setup.settings.0.get(id)?)))
            .collect();
        self.setting = settings.first().and_then(|(_, setting)| setting.span);
        let has_blank = settings
            .iter()
            .any(|(_, setting)| setting.value.as_str().is_some_and(blanks::is_blank));
        self.doubt = has_blank.then_some(Doubt::ToBeFilledIn);
        let holds_place = |Setting { value, is_default, .. }: &Setting| {
            value.as_str().map_or(
                *is_default && setup.has_unseen_values && value.length().max == 0,
                blanks::holds_place,
            )
        };
        self.has_placeholder = settings.iter().any(|(_, setting)| holds_place(setting));
        for (address, setting) in settings.iter().take(MAX_LABELS) {
            let Setting { span: Some(span), value, .. } = setting else { continue };
            let is_secret = program.redactions.hide(*span);
            let shown = if is_secret { value.noun() } else { value.brief() };
            self.label(*span, format!("`{address}` is {shown}"));
        }
        let defaults: Vec<_> =
            settings.iter().filter(|it| it.1.is_default).map(|it| it.0).collect();
        if setup.basis != Basis::Defaults || defaults.len() < settings.len() {
            self.environment.clone_from(&setup.environment);
        }
        let defaults = match defaults.len() {
            0 => None,
            // The command may give other values, but the run says enough about when it happens.
            _ if setup.basis == Basis::Test => {
                self.doubt = self.doubt.or(Some(Doubt::OnlyWithDefaults));
                None
            }
            1 => Some(format!("the default of {}", wording::names(defaults))),
            2 | 3 => Some(format!("the defaults of {}", wording::names(defaults))),
            _ => Some("the default values".to_owned()),
        };
        let causes: Vec<_> = self.environment.clone().into_iter().chain(defaults).collect();
        let lead =
            if matches!(setup.basis, Basis::Test | Basis::Workspace) { "in" } else { "with" };
        let joint = if lead == "in" { ", with " } else { " and " };
        self.condition = (!causes.is_empty()).then(|| format!("{lead} {}", causes.join(joint)));
    }
}
