//! What a change to some files bears on, by the record of who has read what.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::load::Loaded;
use super::selection::{with_callees, with_callers};
use crate::analysis::Analysis;
use crate::config::Scope;
use crate::diag::contain;
use crate::eval::Program;
use crate::language::Function;
use crate::model::{Folder, ModuleId};
use crate::source::kind::LOCK_FILE;
use crate::source::{FileKind, FileSystem, is_configuration, paths};
use crate::syntax::skim::Word;

/// Those who depend on some files, directly or not.
#[derive(Default)]
pub(super) struct Readers {
    pub modules: BTreeSet<ModuleId>,
    /// Scripts and terragrunt files.
    pub files: BTreeSet<PathBuf>,
}

impl<'a> Loaded<'_, 'a> {
    pub fn readers(&self, paths: impl IntoIterator<Item = PathBuf>) -> Readers {
        let (mut readers, mut changed) = (Readers::default(), BTreeSet::from_iter(paths));
        while !changed.is_empty() {
            for reader in self.project.resolver.reads.readers(&std::mem::take(&mut changed)) {
                let modules = self.project.modules_in(&reader);
                readers.modules.extend(modules);
                if modules.is_empty() && readers.files.insert(reader.clone()) {
                    changed.insert(reader);
                }
            }
        }
        readers
    }

    /// What a module reads through a function is on record only once it has been evaluated, so
    /// this evaluates those whose text does not rule out that they read one of `paths`.
    pub fn find_readers_by_evaluation(&self, paths: &[PathBuf]) {
        self.evaluate(self.may_read_file(paths), |program, id| {
            Analysis::of(program, self.inputs, id, None, &|_, _| false);
        });
        self.evaluate(self.may_read_stack(paths), |program, id| {
            Analysis::find_stacks_read(program, self.inputs, id);
        });
    }

    /// Runs `work` on `candidates` and on their callers.
    fn evaluate(&self, candidates: Vec<ModuleId>, work: impl Fn(&Program<'a>, ModuleId) + Sync) {
        if candidates.is_empty() {
            return;
        }
        let modules = with_callers(self.project, candidates.into_iter().collect());
        let program = self.unredacted_program();
        modules.into_par_iter().for_each(|id| {
            // A bug here shows again if the module is checked.
            _ = contain(&self.project.folder(id).dir, || work(&program, id));
        });
    }

    /// Only a check of what a change affects needs those that read another stack.
    fn may_read_stack(&self, paths: &[PathBuf]) -> Vec<ModuleId> {
        if matches!(self.settings.scope, Scope::Named | Scope::Alone) {
            return Vec::new();
        }
        let modules: BTreeSet<_> = paths.iter().flat_map(|path| holders(self, path)).collect();
        let roots: Vec<_> =
            modules.into_iter().filter(|id| !self.project.is_library(*id)).collect();
        if roots.is_empty() {
            Vec::new()
        } else {
            self.inputs.stacks.possible_readers(self.project, &roots)
        }
    }

    fn may_read_file(&self, paths: &[PathBuf]) -> Vec<ModuleId> {
        let files = self.project.sources().fs();
        let is_data = |path: &&PathBuf| !is_configuration(path) && !files.is_dir(path);
        let names: BTreeSet<_> =
            paths.iter().filter(is_data).map(|path| paths::file_name(path)).collect();
        if names.is_empty() {
            return Vec::new();
        }
        let words = |holds: fn(&Function) -> bool| {
            Function::all()
                .filter(|function| holds(function))
                .map(|function| Word::new(function.name))
                .collect::<Vec<_>>()
        };
        let (readers, listers) = (words(Function::reads_file), words(Function::lists_files));
        let may_read = |folder: &Folder| {
            listers.iter().any(|word| folder.may_name(word))
                || names.iter().any(|name| folder.may_pass_path(&readers, name))
        };
        let ids: Vec<_> = self.project.module_ids().collect();
        ids.into_par_iter().filter(|id| may_read(self.project.folder(*id))).collect()
    }
}

/// The `changed` files that exist, and every file of the modules that they bear on and of those
/// modules' callers, with the files that set their environments apart.
pub(super) fn files(loaded: &Loaded, changed: &[PathBuf]) -> Vec<PathBuf> {
    let Loaded { project, inputs, .. } = *loaded;
    let sources = project.sources();
    let Readers { mut modules, mut files } = loaded.readers(changed.iter().cloned());
    modules.extend(changed.iter().flat_map(|path| holders(loaded, path)));
    let mut modules = with_callers(project, modules);
    if changed.iter().any(|path| may_choose_providers(loaded, path)) {
        modules.extend(with_callees(project, modules.clone()));
    }

    let own =
        modules.iter().flat_map(|id| &project.folder(*id).files).filter(|file| file.is_listed);
    files.extend(own.map(|file| file.source.path.clone()));
    for environment in modules.iter().flat_map(|id| inputs.tied_to(*id)) {
        let source = environment.source.as_deref().and_then(|path| sources.find(path));
        let used =
            environment.files().map(|id| sources.file(id)).filter(|file| file.kind.is_variables());
        files.extend(used.chain(source).map(|file| file.path.clone()));
    }
    let commands = modules.iter().flat_map(|id| inputs.commands_in(*id));
    let regions = commands.flat_map(|command| &command.line.course.regions);
    files.extend(regions.map(|region| sources.file(region.file).path.clone()));
    let tests = modules.iter().flat_map(|id| inputs.tests.involving(*id));
    files.extend(tests.map(|test| sources.file(test.document.file).path.clone()));
    let dependents = inputs.units.dependencies.iter().filter(|read| modules.contains(&read.module));
    files.extend(dependents.map(|read| sources.file(read.expr.span.file).path.clone()));
    files.extend(changed.iter().filter(|path| sources.fs().is_file(path)).cloned());
    files.into_iter().collect()
}

/// Whether a change to `path` may change the versions that the modules of a whole tree are held against.
fn may_choose_providers(loaded: &Loaded, path: &Path) -> bool {
    let file = loaded.project.sources().find(path);
    paths::file_name(path) == LOCK_FILE
        || file.map_or(is_configuration(path), |file| {
            file.text.contains("required_providers")
                || (file.text.contains("provider \"") && file.text.contains("version"))
        })
}

/// The modules that `path` is a part of, or lies in, or configures.
fn holders(loaded: &Loaded, path: &Path) -> Vec<ModuleId> {
    let (project, dir) = (loaded.project, paths::parent(path));
    let below = |top: &Path| {
        project.module_ids().filter(|id| project.folder(*id).dir.starts_with(top)).collect()
    };
    match FileKind::of(path) {
        _ if loaded.policies.rest_on(path) => project.module_ids().collect(),
        _ if project.sources().fs().is_dir(path) => below(path),
        FileKind::Settings => below(dir),
        FileKind::Unit | FileKind::Includable => project
            .module_around(dir)
            .into_iter()
            .chain(project.may_have_lost_additions())
            .collect(),
        FileKind::Configuration { .. } => project.modules_in(dir).to_vec(),
        _ => project.module_around(dir).into_iter().collect(),
    }
}
