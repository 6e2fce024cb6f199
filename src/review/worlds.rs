//! The instances that a module has in each of its environments.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::address::{Key, Label, Leg, Route, StateAddress};
use super::digest::Digest;
use super::outline::argument_path;
use super::tree::Node;
use crate::analysis::Settings;
use crate::eval::{self, Baseline, EvaluatedBlock, Program, Run};
use crate::inputs::{Environment, Inputs};
use crate::limits::Limit;
use crate::model::{Decl, ModuleId, Site};
use crate::source::Name;
use crate::value::{Number, Value};

pub(super) struct World {
    /// As users know the environment. `None` where only the defaults are in sight.
    pub name: Option<String>,
    pub source: Option<PathBuf>,
    instances: FxHashMap<Route, Vec<Instance>>,
}

pub(super) struct Instance {
    pub address: StateAddress,
    /// By the paths of the arguments that are not null. `None` if nothing is known of one.
    values: FxHashMap<Name, Option<Digest>>,
}

/// One environment before and after.
#[derive(Clone, Copy)]
pub(super) struct Both<'w> {
    pub old: &'w World,
    pub new: &'w World,
}

pub(super) fn in_both<'w>(old: &'w [World], new: &'w [World]) -> Vec<Both<'w>> {
    let mut later: FxHashMap<_, _> = new.iter().rev().map(|world| (&world.name, world)).collect();
    old.iter().filter_map(|old| Some(Both { old, new: later.remove(&old.name)? })).collect()
}

impl World {
    pub fn all<'a>(program: &Program<'a>, inputs: &Inputs<'a>, id: ModuleId) -> Vec<Self> {
        let project = program.project;
        let mut environments: Vec<_> = inputs.tied_to(id).map(Some).collect();
        environments.extend(environments.is_empty().then_some(None));
        let working_dir = inputs.is_root(project, id).then_some(&*project.module(id).dir);
        let (mut worlds, mut baseline, mut steps) = (Vec::new(), None::<Baseline>, 0);
        for environment in environments {
            let takes_default = |decl: &Decl| {
                !inputs.mentions(decl.name()) && !environment.is_some_and(|it| it.is_open_ended)
            };
            let settings = Settings::of(program, id, environment, takes_default);
            let bindings = settings.bindings();
            let run = Run { baseline: baseline.as_ref(), ..Run::whole(id, &bindings, working_dir) };
            let mut world = Self::empty(program, environment);
            let found = program.run_observed(&run, &mut |instance| world.add(program, instance));
            worlds.push(world);
            baseline.get_or_insert(found.declarations);
            steps += found.steps;
            // The check stops here too, and says so.
            if Limit::RootSteps.admit(steps).is_err() {
                break;
            }
        }
        worlds
    }

    fn empty(program: &Program, environment: Option<&Environment>) -> Self {
        let named = environment.filter(|it| it.source.is_some());
        Self {
            name: named.map(|it| it.name(&program.project.root)),
            source: named.and_then(|it| it.source.clone()),
            instances: FxHashMap::default(),
        }
    }

    /// Says whether it is one that the state keeps.
    fn add<'a>(&mut self, program: &Program<'a>, instance: &eval::Instance<'a>) -> bool {
        let context = &instance.context;
        let callers = context.callers.iter().map(|step| (step.site, &step.key));
        let legs = callers.chain(context.site.map(|site| (site, &context.key)));
        let legs: Option<Vec<_>> =
            legs.map(|(site, key)| leg(program, site, key.as_ref())).collect();
        let Some(address) = legs.filter(|legs| !legs.is_empty()).map(StateAddress) else {
            return false;
        };
        let mut added = Instance { address, values: FxHashMap::default() };
        added.add_values(program, &instance.block, "");
        self.instances.entry(added.address.route()).or_default().push(added);
        true
    }

    pub fn of(&self, node: &Node) -> &[Instance] {
        self.instances.get(&node.route).map_or(&[], Vec::as_slice)
    }
}

/// A key that must not be shown counts as unknown.
fn leg(program: &Program, site: Site, key: Option<&Value>) -> Option<Leg> {
    let decl = program.project.decl(site);
    let known = key.filter(|key| !program.is_secret(key)).and_then(|key| {
        let index = key.as_number().and_then(Number::as_usize).map(Key::Index);
        index.or_else(|| key.as_name().cloned().map(Key::Name))
    });
    let key = known.unwrap_or_else(|| Key::any(decl.repetition().map(|(by, _)| by)));
    Some(Leg { label: Label::of(decl.address)?, key })
}

impl Instance {
    fn add_values<'a>(&mut self, program: &Program<'a>, block: &EvaluatedBlock<'a>, path: &str) {
        for argument in &block.arguments {
            let value = argument.value(program);
            if !value.is_null() {
                let digest = Digest::of(&value);
                let entry = self.values.entry(argument_path(path, argument.attribute.name()));
                let add = |others: &mut Option<Digest>| {
                    *others = others.zip(digest).map(|(others, digest)| others.beside(digest));
                };
                entry.and_modify(add).or_insert(digest);
            }
        }
        for inner in &block.blocks {
            self.add_values(program, inner, &argument_path(path, inner.kind));
        }
    }

    pub fn value(&self, argument: &str) -> Option<Digest> {
        *self.values.get(argument)?
    }

    pub fn lacks(&self, argument: &str) -> bool {
        !self.values.contains_key(argument)
    }
}
