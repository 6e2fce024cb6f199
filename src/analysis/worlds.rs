//! The sets of inputs under which a module is evaluated.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Analysis, Observer, Settings};
use crate::diag::{Doubt, Reason, Unchecked};
use crate::eval::{
    Baseline, Bindings, Evaluation, Fault, FaultKind, Program, Reach, Run, Sighting,
};
use crate::inputs::{Assignment, Environment, Inputs, Tie};
use crate::language::DeclKind;
use crate::limits::Limit;
use crate::model::{Decl, Module};
use crate::source::Span;

/// What a world's variables hold, from the most general to the most particular.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// Anything of the declared type, whatever the default.
    #[default]
    Open,
    /// What one environment gives them. The rest stay open.
    Inputs,
    /// What a test's run gives them.
    Test,
    /// One environment's values, with defaults for the rest.
    Defaults,
    /// The same if there is only one, in a workspace that the code names.
    Workspace,
    /// As open, but for the few switches that make one expression fail.
    Witness,
}

/// How a witness sets one switch.
pub(super) struct Flip {
    /// The declaration, unless it is the workspace.
    pub span: Option<Span>,
    pub description: String,
    /// Whether it takes a particular value other than the default.
    pub is_choice: bool,
}

/// The inputs of one world. By default, those of the open one.
#[derive(Default)]
pub struct Setup {
    /// Tells apart, and puts in order, the worlds whose instances are observed.
    pub number: usize,
    pub basis: Basis,
    /// Why Terraform may never run with these inputs.
    pub doubt: Option<Doubt>,
    /// Whether it goes by code that may not be what is deployed.
    pub(super) borrows: bool,
    /// The name of the environment.
    pub(super) environment: Option<String>,
    /// Whether it takes the defaults, though required variables show that more values come from somewhere.
    pub(super) has_unseen_values: bool,
    pub(super) settings: Settings,
    pub(super) flips: Vec<Flip>,
}

impl Setup {
    pub fn bindings(&self) -> Bindings {
        self.settings.bindings()
    }
}

pub struct World<'a> {
    pub setup: Setup,
    pub faults: Vec<Fault<'a>>,
    pub sightings: Vec<Sighting<'a>>,
}

/// How many environments are evaluated at once, before their steps are counted.
const BATCH: usize = 16;

/// The names of the variables that some environments of a root set.
struct SetNames<'e> {
    anywhere: FxHashSet<&'e str>,
    in_deployments: FxHashSet<&'e str>,
}

/// Evaluates a root module with each of its environments.
pub(super) struct Root<'r, 'a> {
    pub program: &'r Program<'a>,
    pub inputs: &'r Inputs<'a>,
    pub analysis: &'r Analysis<'a>,
    pub run: &'r Run<'r>,
    pub observer: Observer<'r, 'a>,
}

impl<'a> Root<'_, 'a> {
    pub fn worlds(&self) -> (Vec<World<'a>>, Vec<Unchecked>) {
        let (project, id) = (self.program.project, self.run.module);
        let environments: Vec<_> = self.inputs.tied_to(id).collect();
        let names = |is_counted: fn(&&Environment) -> bool| {
            let assignments = self
                .inputs
                .of(id)
                .filter(is_counted)
                .flat_map(|environment| &environment.assignments);
            assignments
                .filter(|assignment| assignment.loss.is_none())
                .map(|assignment| assignment.name.as_str())
                .collect()
        };
        let set = &SetNames {
            anywhere: names(|_| true),
            in_deployments: names(|environment| environment.is_deployment),
        };
        let mut complete: Vec<_> = environments
            .iter()
            .copied()
            .filter(|environment| self.is_complete(environment, set))
            .map(Some)
            .collect();
        let has_unseen_values = self.inputs.has_unread_values(id)
            || project.is_test_fixture(id)
            || self.inputs.of(id).any(|environment| environment.may_be_overridden);
        if complete.is_empty() && !project.is_library(id) && !has_unseen_values {
            complete.push(None);
        }
        let given: Vec<_> = environments.into_iter().map(Some).collect();
        let (with_inputs, with_defaults) = rayon::join(
            || self.evaluate_all(Basis::Inputs, &given, set, 1),
            || self.evaluate_all(Basis::Defaults, &complete, set, 1 + given.len()),
        );

        let (mut worlds, mut unchecked) = (Vec::new(), Vec::new());
        for (setup, found) in with_inputs.into_iter().chain(with_defaults) {
            let is_refusal = |fault: &Fault| {
                fault.reach == Reach::Always && matches!(fault.kind, FaultKind::Precondition(_))
            };
            // Defaults that the configuration itself turns down are not meant to be run with.
            if setup.basis == Basis::Inputs || !found.faults.iter().any(is_refusal) {
                unchecked.extend(found.unchecked);
                worlds.push(World { setup, faults: found.faults, sightings: found.sightings });
            }
        }
        (worlds, unchecked)
    }

    fn module(&self) -> &'a Module<'a> {
        self.program.project.module(self.run.module)
    }

    /// Environments have much in common, so the others start from the first.
    fn evaluate_all<'e>(
        &self,
        basis: Basis,
        environments: &[Option<&'e Environment<'a>>],
        set: &SetNames,
        first_number: usize,
    ) -> Vec<(Setup, Evaluation<'a>)> {
        let setup = |(at, environment): (usize, Option<&'e Environment<'a>>)| {
            Some((self.setup(first_number + at, basis, environment, set)?, environment))
        };
        let mut setups = environments
            .par_iter()
            .copied()
            .enumerate()
            .filter_map(setup)
            .collect::<Vec<_>>()
            .into_iter();
        let Some((first, _)) = setups.next() else { return Vec::new() };
        let mut found = self.evaluate(&first, &self.analysis.baseline);
        let (baseline, mut steps) = (std::mem::take(&mut found.declarations), found.steps);
        let mut all = vec![(first, found)];
        while setups.len() > 0 && Limit::RootSteps.admit(steps).is_ok() {
            let batch: Vec<_> = setups.by_ref().take(BATCH).collect();
            let evaluate = |(setup, _)| {
                let found = Evaluation {
                    declarations: Baseline::default(),
                    ..self.evaluate(&setup, &baseline)
                };
                (setup, found)
            };
            let evaluated: Vec<_> = batch.into_par_iter().map(evaluate).collect();
            steps += evaluated.iter().map(|(_, found)| found.steps).sum::<usize>();
            all.extend(evaluated);
        }
        for (setup, environment) in setups {
            let place = environment
                .and_then(|environment| environment.source.as_deref())
                .unwrap_or(&self.module().dir);
            all.push((
                setup,
                Evaluation {
                    unchecked: vec![Reason::from(Limit::RootSteps).at(place)],
                    ..Evaluation::default()
                },
            ));
        }
        all
    }

    fn evaluate(&self, setup: &Setup, baseline: &Baseline) -> Evaluation<'a> {
        let run =
            Run { bindings: &setup.settings.bindings(), baseline: Some(baseline), ..*self.run };
        self.program.run_observed(&run, &mut |instance| (self.observer)(setup, instance))
    }

    /// `None` if the world would be no different from a more general one.
    fn setup(
        &self,
        number: usize,
        basis: Basis,
        environment: Option<&Environment<'a>>,
        set: &SetNames,
    ) -> Option<Setup> {
        let settings = self.settings(basis, environment, set);
        if !settings.0.values().any(|setting| setting.is_default == (basis == Basis::Defaults)) {
            return None;
        }
        let doubt = match environment {
            _ if basis == Basis::Defaults => Some(Doubt::OnlyWithDefaults),
            Some(Environment { tie: Tie::Sure, is_open_ended: false, .. }) => None,
            _ => Some(Doubt::InputsNotSure),
        };
        let environment =
            environment.map(|environment| environment.name(&self.program.project.root));
        let lacks_value = |decl: &Decl| decl.is_required() && !settings.0.contains_key(&decl.id);
        let has_unseen_values =
            basis == Basis::Defaults && self.module().all(DeclKind::Variable).any(lacks_value);
        Some(Setup {
            number,
            basis,
            doubt,
            borrows: false,
            environment,
            has_unseen_values,
            settings,
            flips: Vec::new(),
        })
    }

    /// Whether the defaults are what the variables that `environment` leaves out really get.
    fn is_complete(&self, environment: &Environment, set: &SetNames) -> bool {
        let mut required =
            self.module().all(DeclKind::Variable).filter(|decl| decl.is_required()).map(Decl::name);
        !environment.is_open_ended
            && required.all(|name| {
                environment.effective(name).is_some() || !set.in_deployments.contains(name)
            })
    }

    fn settings(
        &self,
        basis: Basis,
        environment: Option<&Environment<'a>>,
        set: &SetNames,
    ) -> Settings {
        let may_be_set = |name: &str| {
            self.inputs.mentions(name) || (environment.is_none() && set.anywhere.contains(name))
        };
        let takes_default = |decl: &Decl| basis == Basis::Defaults && !may_be_set(decl.name());
        let mut settings = Settings::of(self.program, self.run.module, environment, takes_default);
        // A string where a collection was meant is one mistake, reported at the declaration.
        for variable in
            self.analysis.collection_uses.iter().map(|found| self.module().decl(found.variable))
        {
            let given = environment.and_then(|environment| environment.effective(variable.name()));
            if given.is_some_and(Assignment::is_text) {
                settings.0.remove(&variable.id);
            }
        }
        settings
    }
}
