//! The sets of inputs under which a module is evaluated.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Analysis;
use crate::diag::{Label, Severity};
use crate::eval::{Bindings, Fault, FaultKind, Program, Reach, Run, Sighting};
use crate::inputs::{Environment, Inputs, Tie};
use crate::model::{Decl, DeclId, DeclKind, Site};
use crate::source::{Span, paths};
use crate::value::{Type, Value};

/// Environments that are evaluated for one module.
const MAX_ENVIRONMENTS: usize = 64;

/// What a world's variables hold, from the most general to the most particular.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// Anything of the declared type, whatever the default.
    Open,
    /// What one environment gives them. The rest stay open.
    Inputs,
    /// The same, with defaults for the rest.
    Defaults,
    /// As open, but for the few switches that make one expression fail.
    Witness,
}

/// Where a variable's value is written.
#[derive(Clone)]
pub(super) struct Setting {
    pub span: Span,
    pub value: Value,
    pub is_default: bool,
}

pub struct World<'a> {
    pub basis: Basis,
    /// The severity of a fault that is sure to happen in this world.
    pub ceiling: Severity,
    /// The file that sets the environment apart, relative to the project.
    pub(super) source: Option<String>,
    pub(super) settings: FxHashMap<DeclId, Setting>,
    /// For a witness, how its switches are set.
    pub(super) switches: Vec<Label>,
    pub faults: Vec<Fault<'a>>,
    pub sightings: Vec<Sighting<'a>>,
}

impl<'a> World<'a> {
    pub(super) fn open(faults: Vec<Fault<'a>>, sightings: Vec<Sighting<'a>>) -> Self {
        Self {
            basis: Basis::Open,
            ceiling: Severity::Error,
            source: None,
            settings: FxHashMap::default(),
            switches: Vec::new(),
            faults,
            sightings,
        }
    }

    /// Whether the configuration itself turns these inputs down.
    fn is_refused(&self) -> bool {
        self.faults
            .iter()
            .any(|it| it.reach == Reach::Always && matches!(it.kind, FaultKind::Precondition))
    }
}

struct Root<'r, 'a> {
    program: &'r Program<'a>,
    inputs: &'r Inputs<'a>,
    analysis: &'r Analysis<'a>,
    run: &'r Run<'r>,
}

pub(super) fn of_root<'a>(
    program: &Program<'a>,
    inputs: &Inputs<'a>,
    analysis: &Analysis<'a>,
    run: &Run,
) -> Vec<World<'a>> {
    let root = Root { program, inputs, analysis, run };
    let environments: Vec<_> =
        inputs.of(run.module).filter(|it| it.tie > Tie::Candidate).take(MAX_ENVIRONMENTS).collect();
    let mut wanted: Vec<_> = environments.iter().map(|it| (Basis::Inputs, Some(*it))).collect();
    let complete = environments.iter().filter(|it| root.is_complete(it));
    wanted.extend(complete.map(|it| (Basis::Defaults, Some(*it))));
    let may_run_on_defaults =
        !program.project.is_library(run.module) && !inputs.has_unread_values(run.module);
    if wanted.len() == environments.len() && may_run_on_defaults {
        wanted.push((Basis::Defaults, None));
    }
    wanted
        .into_par_iter()
        .filter_map(|(basis, environment)| root.world(basis, environment))
        .collect()
}

impl<'a> Root<'_, 'a> {
    fn variables(&self) -> impl Iterator<Item = &'a Decl<'a>> + use<'a> {
        self.program.project.module(self.run.module).all(DeclKind::Variable)
    }

    fn is_set_somewhere(&self, name: &str) -> bool {
        self.inputs.mentions(name)
            || self.inputs.of(self.run.module).any(|it| it.effective(name).is_some())
    }

    /// Whether the defaults are what the variables that `environment` leaves out really get.
    fn is_complete(&self, environment: &Environment) -> bool {
        let is_given_elsewhere = |name| {
            self.inputs
                .of(self.run.module)
                .any(|it| it.is_deployment && it.effective(name).is_some())
        };
        let mut required = self.variables().filter(|it| it.is_required()).map(Decl::name);
        !environment.is_open_ended
            && required
                .all(|name| environment.effective(name).is_some() || !is_given_elsewhere(name))
    }

    fn setting(
        &self,
        decl: &Decl,
        basis: Basis,
        environment: Option<&Environment<'a>>,
    ) -> Option<Setting> {
        let site = Site { module: self.run.module, decl: decl.id };
        if let Some(assignment) = environment.and_then(|it| it.effective(decl.name())) {
            // A string where a collection was meant is one mistake, reported at the declaration.
            let is_mistyped = assignment.is_text()
                && self.analysis.collection_uses.iter().any(|it| it.variable == decl.id);
            let value = assignment
                .received_by(self.program, site)
                .unwrap_or_else(|_| Value::failed(Type::Top));
            let span = if assignment.span == Span::NOWHERE {
                assignment.span
            } else {
                assignment.span.to(assignment.value_span)
            };
            return (assignment.is_certain && !is_mistyped).then_some(Setting {
                span,
                value,
                is_default: false,
            });
        }
        let may_be_set = self.inputs.mentions(decl.name())
            || (environment.is_none() && self.is_set_somewhere(decl.name()));
        let value = self
            .program
            .variable(site)?
            .default
            .clone()
            .filter(|_| basis == Basis::Defaults && !may_be_set)?;
        Some(Setting { span: decl.value("default")?.span, value, is_default: true })
    }

    fn world(&self, basis: Basis, environment: Option<&Environment<'a>>) -> Option<World<'a>> {
        let settings: FxHashMap<_, _> = self
            .variables()
            .filter_map(|it| Some((it.id, self.setting(it, basis, environment)?)))
            .collect();
        if !settings.values().any(|it| it.is_default == (basis == Basis::Defaults)) {
            return None;
        }
        let bindings = Bindings {
            variables: settings.iter().map(|(id, it)| (*id, it.value.clone())).collect(),
            workspace: None,
        };
        let found = self.program.run(&Run {
            bindings: &bindings,
            baseline: Some(&self.analysis.values),
            ..*self.run
        });
        let is_certain = basis == Basis::Inputs
            && environment.is_some_and(|it| it.tie == Tie::Sure && !it.is_open_ended);
        let root = &self.program.project.root;
        let name = |path: &std::path::Path| {
            if path.is_absolute() {
                paths::relative(path, root)
            } else {
                path.display().to_string()
            }
        };
        let source = environment
            .map(|it| it.source.as_deref().map_or_else(|| "the environment".to_owned(), name));
        let ceiling = if is_certain { Severity::Error } else { Severity::Warning };
        let world = World {
            basis,
            ceiling,
            source,
            settings,
            switches: Vec::new(),
            faults: found.faults,
            sightings: found.sightings,
        };
        (basis == Basis::Inputs || !world.is_refused()).then_some(world)
    }
}
