//! One revision of some modules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::outline::Outline;
use super::worlds::World;
use crate::diag::{Reason, Unchecked, contain};
use crate::eval::Program;
use crate::inputs::Inputs;
use crate::model::{ModuleId, Origin};

#[derive(Default)]
pub struct Snapshot {
    pub(super) outlines: BTreeMap<PathBuf, Outline>,
    /// For each top: a root, or a library that is not seen through a caller.
    pub(super) worlds: BTreeMap<PathBuf, Vec<World>>,
    pub(super) unchecked: Vec<Unchecked>,
}

impl Snapshot {
    /// The earlier revision of the modules that are `wanted`. `modules` adds their callees. Files
    /// that were `absent` then are in the project all the same, though with nothing in them.
    pub fn earlier<'a>(
        program: &Program<'a>,
        inputs: &Inputs<'a>,
        wanted: &BTreeSet<ModuleId>,
        modules: &[ModuleId],
        absent: &dyn Fn(&Path) -> bool,
    ) -> Self {
        let project = program.project;
        let existed = |id: &ModuleId| project.folder(*id).files.iter().any(|it| !absent(&it.path));
        let modules: Vec<_> = modules.iter().copied().filter(existed).collect();
        let mut snapshot = Self::outlined(program, inputs, &modules);
        let is_called = |id| {
            project.callers(id).iter().any(|call| {
                project.callee(*call).is_some_and(|callee| callee.origin == Origin::Path)
                    && !project.is_throwaway(call.module)
                    && snapshot.readable(&project.folder(call.module).dir).is_some()
            })
        };
        let is_top = |outline: &&Outline| {
            wanted.contains(&outline.id)
                && !project.is_throwaway(outline.id)
                && (inputs.is_root(project, outline.id) || !is_called(outline.id))
        };
        let tops: Vec<_> = snapshot.outlines.values().filter(is_top).map(|it| it.id).collect();
        snapshot.evaluate(program, inputs, &tops);
        for worlds in snapshot.worlds.values_mut() {
            worlds.retain(|world| !world.source.as_deref().is_some_and(absent));
        }
        snapshot
    }

    /// Stands for a revision of the project at `root` that cannot be compared with.
    pub fn missing(root: &Path, why: &str) -> Self {
        Self { unchecked: vec![Reason::Unreviewed(why.into()).at(root)], ..Self::default() }
    }

    /// The present revision, with the tops that there were `before`.
    pub(super) fn following<'a>(
        before: &Self,
        program: &Program<'a>,
        inputs: &Inputs<'a>,
        modules: &[ModuleId],
    ) -> Self {
        if before.outlines.is_empty() {
            return Self::default();
        }
        let mut snapshot = Self::outlined(program, inputs, modules);
        let tops = before.worlds.keys().filter_map(|dir| snapshot.outlines.get(dir));
        let tops: Vec<_> = tops.map(|top| top.id).collect();
        snapshot.evaluate(program, inputs, &tops);
        snapshot
    }

    pub(super) fn readable(&self, dir: &Path) -> Option<&Outline> {
        self.outlines.get(dir).filter(|outline| outline.is_readable)
    }

    fn outlined<'a>(program: &Program<'a>, inputs: &Inputs<'a>, modules: &[ModuleId]) -> Self {
        let (project, mut snapshot) = (program.project, Self::default());
        let is_own = |id: &&ModuleId| {
            let dir = &project.folder(**id).dir;
            project.module_in(dir) == Some(**id) && !project.resolver.cache.holds(dir)
        };
        let outline =
            |id: &ModuleId| contain(&project.folder(*id).dir, || Outline::of(program, inputs, *id));
        for outline in modules.par_iter().filter(is_own).map(outline).collect::<Vec<_>>() {
            match outline {
                Ok(outline) => drop(snapshot.outlines.insert(outline.dir.clone(), outline)),
                Err(bug) => snapshot.unchecked.push(bug),
            }
        }
        snapshot
    }

    fn evaluate<'a>(&mut self, program: &Program<'a>, inputs: &Inputs<'a>, tops: &[ModuleId]) {
        let evaluate = |id: &ModuleId| {
            let dir = &self.readable(&program.project.folder(*id).dir)?.dir;
            Some(contain(dir, || (dir.clone(), World::all(program, inputs, *id))))
        };
        for evaluated in tops.par_iter().filter_map(evaluate).collect::<Vec<_>>() {
            match evaluated {
                Ok((dir, worlds)) => drop(self.worlds.insert(dir, worlds)),
                Err(bug) => self.unchecked.push(bug),
            }
        }
    }
}
