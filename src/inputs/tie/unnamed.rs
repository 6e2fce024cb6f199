//! The variable files that no command names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use crate::diag::Reason;
use crate::inputs::tfvars::VariableFile;
use crate::inputs::{Environment, Kind, Tie};
use crate::model::ModuleId;
use crate::source::{FileId, Name, paths};

impl<'a> Builder<'_, 'a> {
    /// Makes an environment of each of the `files` that no command names.
    pub(super) fn add_unnamed(&mut self, root: ModuleId, files: &[&VariableFile<'a>]) {
        let (shared, own): (Vec<&VariableFile>, Vec<_>) =
            files.iter().partition(|file| file.may_be_shared_layer());
        self.shared_names.extend(shared.iter().flat_map(|file| file.names()).map(Name::from));
        let mut sets_in_dir = FxHashMap::<_, BTreeMap<BTreeSet<_>, _>>::default();
        for file in &own {
            sets_in_dir
                .entry(paths::parent(&file.path))
                .or_default()
                .insert(file.names().collect(), *file);
        }
        for file in files {
            let is_beneath = |layer: &&&VariableFile| {
                file.path.starts_with(paths::parent(&layer.path)) && layer.complements(file)
            };
            let layers = shared.iter().filter(is_beneath).chain([file]);
            let assignments = layers.flat_map(|layer| layer.assignments(false)).collect();
            let is_part = file.may_be_shared_layer()
                || sets_in_dir[paths::parent(&file.path)]
                    .values()
                    .any(|other| file.complements(other));
            self.add(Environment {
                is_open_ended: is_part,
                is_deployment: !is_part,
                ..Environment::new(
                    root,
                    Kind::File,
                    Some(file.path.clone()),
                    assignments,
                    Tie::Likely,
                )
            });
        }
    }

    /// Records the variable files whose values go to no module, and returns those that are no templates.
    pub(super) fn note_passed_over(&mut self, named: &FxHashSet<FileId>) -> Vec<PathBuf> {
        let used: FxHashSet<_> = self.environments.iter().flat_map(Environment::files).collect();
        let is_idle = |file: &&VariableFile| {
            let id = file.document.file;
            [&used, named, &self.files.for_backends].iter().all(|set| !set.contains(&id))
        };
        let has_values =
            |file: &&VariableFile| file.document.errors.is_empty() && file.names().next().is_some();
        let templates = self
            .files
            .templates
            .iter()
            .filter(is_idle)
            .map(|file| (file, "it seems to be a template"));
        let strays: Vec<_> = self.files.all.iter().filter(has_values).filter(is_idle).collect();
        let untied = strays.iter().map(|file| (*file, "no module is known to get its values"));
        self.unchecked
            .extend(templates.chain(untied).map(|(file, why)| Reason::unread(why).at(&*file.path)));
        strays.into_iter().map(|file| file.path.clone()).collect()
    }
}
