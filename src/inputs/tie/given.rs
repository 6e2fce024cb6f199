//! The environments that tfsift's own flags and configuration give.

use std::path::PathBuf;

use super::Builder;
use crate::inputs::tfvars::VariableFile;
use crate::inputs::{
    Argument, Assignment, Channel, Configured, Environment, Flag, Given, Kind, Tie,
};
use crate::model::ModuleId;
use crate::source::paths;

impl Builder<'_, '_> {
    pub(super) fn add_configured(
        &mut self,
        Configured { root, files: paths, source }: &Configured,
    ) {
        let read = |path: &PathBuf| VariableFile::read(self.project, &paths::normalize(path));
        let files: Vec<_> = paths.iter().filter_map(read).collect();
        let assignments = files.iter().flat_map(|it| it.assignments(false)).collect();
        let is_unread =
            files.len() < paths.len() || files.iter().any(|it| !it.document.errors.is_empty());
        self.add(Environment {
            is_deployment: true,
            is_open_ended: is_unread,
            may_be_overridden: is_unread,
            ..Environment::new(*root, Kind::Configured, source.clone(), assignments, Tie::Sure)
        });
        self.loaded.extend(files.iter().map(|file| file.document.file));
        self.named.extend(files);
    }

    /// The roots that tfsift's own flags are for.
    fn targets(&self, given: &Given) -> Vec<ModuleId> {
        let named: Vec<_> =
            given.dirs.iter().filter_map(|dir| self.project.module_in(dir)).collect();
        let is_below = |id: &ModuleId| {
            given.dirs.iter().any(|dir| self.project.folder(*id).dir.starts_with(dir))
        };
        if named.is_empty() { self.roots.iter().copied().filter(is_below).collect() } else { named }
    }

    pub(super) fn add_given(&mut self, given: &Given) {
        let inherited = given.inherited();
        let targets = self.targets(given);
        let (mut files, mut passed) = (Vec::new(), Vec::new());
        // They are written for one root, and paths in them start there.
        let only = if let [root] = *targets { Some(&self.project.folder(root).dir) } else { None };
        let implied = given.implied_arguments().into_iter().filter_map(|argument| match argument {
            Argument::Var(var) => only.and(Some(Flag::Var {
                name: var.name.to_string(),
                text: var.as_text()?.to_owned(),
            })),
            Argument::VarFile(path) => Some(Flag::File(paths::normalize(&only?.join(path)))),
            Argument::Unknown | Argument::Unseen => None,
        });
        for flag in implied.chain(given.flags.iter().cloned()) {
            match flag {
                Flag::Var { name, text } => passed.push(Assignment {
                    is_secret: true,
                    ..Assignment::text(&name, Channel::Flag, None, text)
                }),
                Flag::File(path) => {
                    let file = VariableFile::read(self.project, &path);
                    passed.extend(file.iter().flat_map(|file| file.assignments(false)));
                    files.extend(file);
                }
            }
        }
        for &root in targets.iter().filter(|_| !passed.is_empty()) {
            let source = files.last().map(|file| file.path.clone());
            let assignments = inherited.iter().chain(&passed).cloned().collect();
            self.add(Environment::new(root, Kind::Flags, source, assignments, Tie::Sure));
        }
        let tie = if self.roots.len() == 1 { Tie::Likely } else { Tie::Candidate };
        for root in self.roots.clone().into_iter().filter(|_| !inherited.is_empty()) {
            self.add(Environment {
                is_open_ended: true,
                ..Environment::new(root, Kind::Inherited, None, inherited.clone(), tie)
            });
        }
        self.loaded.extend(files.iter().map(|file| file.document.file));
        self.named.extend(files);
    }
}
