//! The values that one environment gives the variables of a root module.

use rustc_hash::FxHashMap;

use crate::eval::{Bindings, Fault, FaultKind, Operand, Program};
use crate::inputs::{Assignment, Environment, Inputs, TestRun};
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

    /// Those of a test's run, in which the module's defaults hold unless something else may set them.
    pub(super) fn of_test<'a>(
        program: &Program<'a>,
        inputs: &Inputs<'a>,
        id: ModuleId,
        run: TestRun<'_, 'a>,
    ) -> (Self, Vec<Fault<'a>>) {
        let takes_default = |decl: &Decl| {
            !run.provides(decl.name()) && !inputs.may_set_for_test(run.file.owner, decl.name())
        };
        let (mut settings, mut faults) = (Self::of(program, id, None, takes_default), Vec::new());
        for decl in program.project.module(id).all(DeclKind::Variable) {
            let site = Site { module: id, decl: decl.id };
            let Some((given, variable)) = run.variable(decl.name()).zip(program.variable(site))
            else {
                continue;
            };
            let (value, failures) = program.evaluate_in(None, &given.value);
            faults.extend(failures);
            let value = variable.take(&value).unwrap_or_else(|mismatch| {
                let is_certain = mismatch.as_ref().is_none_or(|mismatch| mismatch.certain);
                let kind = FaultKind::ModuleArgument { variable: site, mismatch };
                faults.extend(
                    is_certain
                        .then(|| Fault::outside_modules(kind, Operand::new(&given.value, &value))),
                );
                Value::failed(Type::Top)
            });
            settings
                .0
                .insert(decl.id, Setting { span: Some(given.span()), value, is_default: false });
        }

        (settings, faults)
    }

    pub fn bindings(&self) -> Bindings {
        let variables = self.0.iter().map(|(id, setting)| (*id, setting.value.clone()));
        Bindings { variables: variables.collect(), ..Bindings::default() }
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
