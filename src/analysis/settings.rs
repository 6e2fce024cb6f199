//! The values that one environment gives the variables of a root module.

use rustc_hash::FxHashMap;

use crate::eval::{Bindings, Program};
use crate::inputs::{Assignment, Environment};
use crate::language::DeclKind;
use crate::model::{Decl, DeclId, ModuleId, Site};
use crate::source::Span;
use crate::value::{Type, Value};

#[derive(Clone)]
pub(super) struct Setting {
    /// Where the value is written, unless tfsift was given it.
    pub span: Option<Span>,
    /// Failed, if the variable refuses what it is given.
    pub value: Value,
    pub is_default: bool,
}

/// A variable without a setting stays open.
#[derive(Clone, Default)]
pub struct Settings(pub(super) FxHashMap<DeclId, Setting>);

impl Settings {
    /// `takes_default` says which of the variables that `environment` leaves out get their default.
    pub fn of<'a>(
        program: &Program<'a>,
        root: ModuleId,
        environment: Option<&Environment<'a>>,
        takes_default: impl Fn(&Decl) -> bool,
    ) -> Self {
        let setting = |decl: &Decl| {
            let site = Site { module: root, decl: decl.id };
            match environment.and_then(|environment| environment.effective(decl.name())) {
                Some(assignment) => {
                    assignment.is_certain.then(|| Setting::given(program, site, assignment))
                }
                None if takes_default(decl) => Some(Setting {
                    span: Some(decl.value("default")?.span),
                    value: program.variable(site)?.default.clone()?,
                    is_default: true,
                }),
                None => None,
            }
        };
        let variables = program.project.module(root).all(DeclKind::Variable);
        Self(variables.filter_map(|decl| Some((decl.id, setting(decl)?))).collect())
    }

    /// The first variable that refuses what it is given.
    pub fn refused(&self) -> Option<DeclId> {
        let refused =
            self.0.iter().filter(|(_, setting)| !setting.is_default && setting.value.is_failed());
        refused.map(|(id, _)| *id).min()
    }

    pub fn bindings(&self) -> Bindings {
        let variables = self.0.iter().map(|(id, setting)| (*id, setting.value.clone()));
        Bindings { variables: variables.collect(), workspace: None }
    }
}

impl Setting {
    fn given<'a>(program: &Program<'a>, site: Site, assignment: &Assignment<'a>) -> Self {
        let value =
            assignment.received_by(program, site).unwrap_or_else(|_| Value::failed(Type::Top));
        Self {
            span: assignment.span.zip(assignment.value_span).map(|(name, value)| name.to(value)),
            value,
            is_default: false,
        }
    }
}
