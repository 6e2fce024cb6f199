//! The sets of inputs under which a module is evaluated.

use rayon::prelude::*;

use super::{Analysis, Settings};
use crate::diag::{Label, Reason, Severity, Unchecked};
use crate::eval::{Fault, FaultKind, Program, Reach, Run, Sighting};
use crate::inputs::{Assignment, Environment, Inputs, Tie};
use crate::limits::Limit;
use crate::model::{Decl, DeclKind};
use crate::source::paths;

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

pub struct World<'a> {
    pub basis: Basis,
    /// The severity of a fault that is sure to happen in this world.
    pub ceiling: Severity,
    /// The file that sets the environment apart, relative to the project.
    pub(super) source: Option<String>,
    pub(super) settings: Settings,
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
            settings: Settings::default(),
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
) -> (Vec<World<'a>>, Vec<Unchecked>) {
    let root = Root { program, inputs, analysis, run };
    let mut environments: Vec<_> = inputs.tied_to(run.module).collect();
    let left_out = environments.split_off(environments.len().min(Limit::Environments.value()));
    let dir = &*program.project.folder(run.module).dir;
    let record = |environment: &Environment| {
        Reason::from(Limit::Environments).at(environment.source.as_deref().unwrap_or(dir))
    };
    let unchecked = left_out.into_iter().map(record);
    let mut wanted: Vec<_> = environments.iter().map(|it| (Basis::Inputs, Some(*it))).collect();
    let complete = environments.iter().filter(|it| root.is_complete(it));
    wanted.extend(complete.map(|it| (Basis::Defaults, Some(*it))));
    let may_run_on_defaults =
        !program.project.is_library(run.module) && !inputs.has_unread_values(run.module);
    if wanted.len() == environments.len() && may_run_on_defaults {
        wanted.push((Basis::Defaults, None));
    }
    let evaluated =
        wanted.into_par_iter().filter_map(|(basis, environment)| root.world(basis, environment));
    let (worlds, records): (Vec<_>, Vec<_>) = evaluated.unzip();
    (worlds, unchecked.chain(records.into_iter().flatten()).collect())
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

    fn settings(&self, basis: Basis, environment: Option<&Environment<'a>>) -> Settings {
        let may_be_set = |name: &str| {
            self.inputs.mentions(name) || (environment.is_none() && self.is_set_somewhere(name))
        };
        let takes_default = |decl: &Decl| basis == Basis::Defaults && !may_be_set(decl.name());
        let mut settings = Settings::of(self.program, self.run.module, environment, takes_default);
        // A string where a collection was meant is one mistake, reported at the declaration.
        let module = self.program.project.module(self.run.module);
        for variable in
            self.analysis.collection_uses.iter().map(|found| module.decl(found.variable))
        {
            let given = environment.and_then(|environment| environment.effective(variable.name()));
            if given.is_some_and(Assignment::is_text) {
                settings.0.remove(&variable.id);
            }
        }
        settings
    }

    fn world(
        &self,
        basis: Basis,
        environment: Option<&Environment<'a>>,
    ) -> Option<(World<'a>, Vec<Unchecked>)> {
        let settings = self.settings(basis, environment);
        if !settings.0.values().any(|setting| setting.is_default == (basis == Basis::Defaults)) {
            return None;
        }
        let bindings = settings.bindings();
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
        (basis == Basis::Inputs || !world.is_refused()).then_some((world, found.unchecked))
    }
}
