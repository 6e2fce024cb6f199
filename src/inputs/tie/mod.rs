//! Ties invocations and variable files to root modules, and layers their values as Terraform does.

mod given;
mod invocations;
mod unnamed;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use invocations::Places;
use rustc_hash::{FxHashMap, FxHashSet};

use super::commands::Command;
use super::tfvars::{VariableFile, VariableFiles};
use super::{Assignment, Channel, Environment, Given, Kind, Tie};
use crate::diag::Unchecked;
use crate::model::{ModuleId, Project};
use crate::source::{FileId, FileKind, Name, Span, paths};
use crate::syntax::Document;

/// What tells two assignments apart: the place, the text, and whether it is lost.
type Fingerprint = (Option<Span>, Option<String>, bool);

pub(super) struct Builder<'b, 'a> {
    project: &'b Project<'a>,
    files: &'b VariableFiles<'a>,
    roots: Vec<ModuleId>,
    environments: Vec<Environment<'a>>,
    /// The variable files that some command names.
    named: Vec<VariableFile<'a>>,
    /// The variable files that Terraform is sure to load.
    loaded: FxHashSet<FileId>,
    /// What the files set that may lie beneath others.
    shared_names: FxHashSet<Name>,
    /// Where in `environments` the one with these values is.
    seen: FxHashMap<(ModuleId, Vec<Fingerprint>), usize>,
    /// The modules for each directory of the source at hand, with and without values.
    placed: FxHashMap<(&'a Path, Option<&'a str>, bool), Places>,
    /// How many candidates the commands have had so far.
    guesses: usize,
    commands: Vec<Command<'a>>,
    pub unchecked: Vec<Unchecked>,
}

pub(super) struct Tied<'a> {
    pub commands: Vec<Command<'a>>,
    pub environments: Vec<Environment<'a>>,
    pub variable_files: Vec<&'a Document>,
    pub strays: Vec<PathBuf>,
    pub loaded: FxHashSet<FileId>,
    pub shared_names: FxHashSet<Name>,
    pub unchecked: Vec<Unchecked>,
}

impl<'b, 'a> Builder<'b, 'a> {
    pub fn new(project: &'b Project<'a>, files: &'b VariableFiles<'a>) -> Self {
        let roots = project.module_ids().filter(|id| !project.is_library(*id)).collect();
        Self {
            project,
            files,
            roots,
            environments: Vec::new(),
            named: Vec::new(),
            loaded: FxHashSet::default(),
            shared_names: FxHashSet::default(),
            seen: FxHashMap::default(),
            guesses: 0,
            placed: FxHashMap::default(),
            commands: Vec::new(),
            unchecked: Vec::new(),
        }
    }

    /// Adds an environment, with the files that Terraform loads by itself put in their place.
    fn add(&mut self, environment: Environment<'a>) {
        self.add_with_copies(environment, Vec::new());
    }

    /// The same after `copies` have been put into the module's directory.
    pub fn add_with_copies(&mut self, environment: Environment<'a>, copies: Vec<VariableFile<'a>>) {
        let environment = self.with_automatic_files(environment, copies);
        self.keep(environment);
    }

    fn with_automatic_files(
        &mut self,
        mut environment: Environment<'a>,
        copies: Vec<VariableFile<'a>>,
    ) -> Environment<'a> {
        let own = self.files.automatic(environment.root).iter().cloned();
        let by_turn = |file: VariableFile<'a>| {
            ((FileKind::of(&file.path).turn(), paths::file_name(&file.path).to_owned()), file)
        };
        let files: Vec<_> =
            own.chain(copies).map(by_turn).collect::<BTreeMap<_, _>>().into_values().collect();
        if environment.tie == Tie::Sure {
            self.loaded.extend(files.iter().map(|file| file.document.file));
        }
        let is_weaker = |it: &&Assignment| {
            matches!(it.channel, Channel::Environment | Channel::Terragrunt { .. })
        };
        let at = environment.assignments.iter().take_while(is_weaker).count();
        environment.assignments.splice(at..at, files.iter().flat_map(|it| it.assignments(true)));
        environment.is_open_ended |= files.iter().any(|it| !it.document.errors.is_empty());
        environment
    }

    /// Adds an environment. Of those with the same values, the surest stays.
    fn keep(&mut self, environment: Environment<'a>) {
        let identity = environment
            .assignments
            .iter()
            .map(|it| (it.span, it.as_text().map(str::to_owned), it.loss.is_some()))
            .collect();
        let stands_apart = |other: &Environment| matches!(other.kind, Kind::Unit | Kind::Flags);
        let at = *self.seen.entry((environment.root, identity)).or_insert(self.environments.len());
        match self.environments.get_mut(at).filter(|_| !stands_apart(&environment)) {
            Some(same) if same.tie < environment.tie && !stands_apart(same) => *same = environment,
            Some(_) => {}
            None => self.environments.push(environment),
        }
    }

    /// Adds the environments that no command spells out, and returns all, with all variable files.
    pub fn finish(mut self, given: &Given) -> Tied<'a> {
        self.add_given(given);
        given.configured.iter().for_each(|configured| self.add_configured(configured));
        let named: FxHashSet<FileId> = self.named.iter().map(|it| it.document.file).collect();
        for (&root, files) in &self.files.nearby {
            let unnamed = files.iter().filter(|file| {
                !named.contains(&file.document.file) && file.document.errors.is_empty()
            });
            // This takes parsing the module, so it is asked last.
            let fitting: Vec<_> = unnamed.filter(|file| file.fits(self.project, root)).collect();
            self.add_unnamed(root, &fitting);
        }
        let tied = self.environments.iter().filter(|environment| {
            environment.tie > Tie::Candidate && environment.kind != Kind::Inherited
        });
        let is_run: FxHashSet<_> = tied.map(|environment| environment.root).collect();
        for (&root, files) in &self.files.automatic {
            let source = files.last().map(|it| it.path.clone());
            // On their own they may never be used, if other environments add to them.
            if !is_run.contains(&root) {
                let tie = if self.project.is_library(root) { Tie::Likely } else { Tie::Sure };
                self.add(Environment::new(root, Kind::Automatic, source, Vec::new(), tie));
            }
            if !self.project.is_library(root) {
                self.loaded.extend(files.iter().map(|file| file.document.file));
            }
        }
        let strays = self.note_passed_over(&named);
        let mut seen = FxHashSet::default();
        let all = self.files.all.iter().chain(&self.named).map(|file| file.document);
        Tied {
            variable_files: all.filter(|document| seen.insert(document.file)).collect(),
            strays,
            environments: self.environments,
            commands: self.commands,
            loaded: self.loaded,
            shared_names: self.shared_names,
            unchecked: self.unchecked,
        }
    }
}
