//! All that gives values to the root modules of one project.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::environment::Kind;
use super::tfvars::VariableFiles;
use super::tie::Builder;
use super::{
    Assignment, BackendFiles, Channel, Command, Environment, Given, Scripts, Stacks, Tests, Tie,
    Units,
};
use crate::diag::{Doubt, Unchecked, contain};
use crate::eval::Program;
use crate::model::{ModuleId, Project};
use crate::source::{Extent, FileId, Name, Sources};
use crate::syntax::Document;

pub struct Inputs<'a> {
    pub environments: Vec<Environment<'a>>,
    pub commands: Vec<Command<'a>>,
    /// Every variable file, tied to a module or not.
    pub variable_files: Vec<&'a Document>,
    /// Those of them that set variables, but for no module that is known.
    pub strays: Vec<PathBuf>,
    pub tests: Tests<'a>,
    pub units: Units<'a>,
    pub stacks: Stacks<'a>,
    pub unchecked: Vec<Unchecked>,
    loaded: FxHashSet<FileId>,
    pub(super) sources: &'a Sources,
    pub(super) scripts: &'a Scripts,
    /// What the variable files set that are tied to no module. They are passed to one in some way
    /// that is not in sight.
    pub(super) untied_names: FxHashSet<Name>,
    by_root: FxHashMap<ModuleId, Vec<usize>>,
    commands_by_root: FxHashMap<ModuleId, Vec<usize>>,
    files: VariableFiles<'a>,
    inherited: Vec<Assignment<'static>>,
}

impl<'a> Inputs<'a> {
    /// Ties the `scripts`, and the other sources among `paths`, to root modules.
    pub fn tie(
        program: &Program<'a>,
        scripts: &'a Scripts,
        backend_files: &'a BackendFiles,
        paths: &[PathBuf],
        given: &Given,
    ) -> Self {
        let project = program.project;
        project.resolver.reads.include(&scripts.reads);
        let files = VariableFiles::find(project, paths);
        let mut units = Units::read(program, paths);

        let mut builder = Builder::new(project, &files);
        for invocation in &scripts.invocations {
            let added = contain(&invocation.source, || builder.add_invocation(invocation));
            builder.unchecked.extend(added.err());
        }
        let inherited = given.inherited();
        for (mut unit, copies) in std::mem::take(&mut units.environments) {
            // Terragrunt leaves a `TF_VAR_` variable alone that is already set.
            for input in &mut unit.assignments {
                input.is_certain = !scripts.mentions.sets(&input.name)
                    && inherited.iter().all(|own| own.name != input.name);
            }
            builder.add_with_copies(unit, copies);
        }
        let tied = builder.finish(given);

        let mut inputs = Self {
            environments: tied.environments,
            commands: tied.commands,
            variable_files: tied.variable_files,
            strays: tied.strays,
            tests: Tests::read(project, paths),
            unchecked: [&scripts.unchecked[..], &units.unchecked, &tied.unchecked].concat(),
            units,
            stacks: Stacks::new(backend_files),
            sources: project.sources(),
            scripts,
            loaded: tied.loaded,
            untied_names: tied.shared_names,
            by_root: FxHashMap::default(),
            commands_by_root: FxHashMap::default(),
            files,
            inherited,
        };
        inputs.index(project);
        inputs
    }

    fn index(&mut self, project: &Project) {
        for (at, command) in self.commands.iter().enumerate() {
            let likely = command.environments.iter().map(|environment| environment.root);
            for root in command.root.into_iter().chain(likely).collect::<FxHashSet<_>>() {
                self.commands_by_root.entry(root).or_default().push(at);
            }
        }
        let mut fed = FxHashSet::default();
        for (at, environment) in self.environments.iter().enumerate() {
            self.by_root.entry(environment.root).or_default().push(at);
            fed.extend(environment.files().map(|file| (environment.root, file)));
            if let Some(source) = &environment.source {
                project.resolver.reads.record(
                    &project.folder(environment.root).dir,
                    source,
                    Extent::Itself,
                );
            }
        }
        for &(root, file) in &fed {
            let path = &self.sources.file(file).path;
            project.resolver.reads.record(&project.folder(root).dir, path, Extent::Itself);
        }
        let tied: FxHashSet<_> = fed.into_iter().map(|(_, file)| file).collect();
        let untied = self.variable_files.iter().filter(|document| !tied.contains(&document.file));
        let attributes = untied.flat_map(|document| &document.body.attributes);
        self.untied_names.extend(attributes.map(|attribute| attribute.key.name.clone()));
    }

    pub fn of(&self, root: ModuleId) -> impl Iterator<Item = &Environment<'a>> + Clone {
        self.by_root.get(&root).into_iter().flatten().map(|&at| &self.environments[at])
    }

    /// The commands that are known to run in `root`.
    pub fn commands_in(&self, root: ModuleId) -> impl Iterator<Item = &Command<'a>> + Clone {
        self.commands_by_root.get(&root).into_iter().flatten().map(|&at| &self.commands[at])
    }

    /// The environments of `root` that are known to be for it.
    pub fn tied_to(&self, root: ModuleId) -> impl Iterator<Item = &Environment<'a>> + Clone {
        self.of(root).filter(|environment| environment.tie > Tie::Candidate)
    }

    /// What a run in the module's directory gets from tfsift's own flags, or else from the only
    /// environment or unit that there is for it, or else by itself.
    pub fn usual(&self, root: ModuleId) -> Environment<'a> {
        let of_kind = |kind| self.of(root).filter(move |environment| environment.kind == kind);
        if let Some(flags) = of_kind(Kind::Flags).next() {
            return flags.clone();
        }
        let from_files: Vec<_> = match of_kind(Kind::Configured)
            .chain(of_kind(Kind::Unit))
            .collect::<Vec<_>>()[..]
        {
            [only] => only.assignments.clone(),
            _ => {
                self.files.automatic(root).iter().flat_map(|file| file.assignments(true)).collect()
            }
        };
        let (inputs, from_files): (Vec<_>, Vec<_>) =
            from_files.into_iter().partition(Assignment::is_text);
        let assignments = [inputs, self.inherited.clone(), from_files].concat();
        Environment::new(root, Kind::Automatic, None, assignments, Tie::Sure)
    }

    /// Whether Terraform may be run in the module's own directory.
    pub fn is_root(&self, project: &Project, id: ModuleId) -> bool {
        !project.is_library(id)
            || self.tied_to(id).any(|environment| environment.kind != Kind::Inherited)
    }

    /// Why Terraform may never read the variable file `file`.
    pub fn doubt_of_loading(&self, file: FileId) -> Option<Doubt> {
        (!self.loaded.contains(&file)).then_some(Doubt::MayNotBeLoaded)
    }

    /// Whether Terraform always loads a variable file for `root` that is encrypted or broken.
    pub fn has_unread_values(&self, root: ModuleId) -> bool {
        self.files.automatic(root).iter().any(|file| !file.document.errors.is_empty())
    }

    /// Whether terragrunt runs the module, in a copy to which it adds files.
    pub fn is_run_by_terragrunt(&self, id: ModuleId) -> bool {
        self.of(id).any(|environment| environment.kind == Kind::Unit)
    }

    /// Each assignment once, with all the environments that it is part of.
    pub fn assignments(&self) -> Vec<(&Assignment<'a>, Vec<&Environment<'a>>)> {
        let (mut all, mut positions) = (Vec::<(&Assignment, Vec<_>)>::new(), FxHashMap::default());
        for environment in &self.environments {
            for assignment in &environment.assignments {
                // One line of a loop or an included file may give different values.
                let unit = matches!(assignment.channel, Channel::Terragrunt { .. })
                    .then_some(&environment.source);
                let key = (
                    assignment.span,
                    &assignment.name,
                    assignment.as_text(),
                    assignment.loss.is_some(),
                    unit,
                );
                let at = *positions.entry(key).or_insert(all.len());
                if at == all.len() {
                    all.push((assignment, Vec::new()));
                }
                all[at].1.push(environment);
            }
        }
        all
    }
}
