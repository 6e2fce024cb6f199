//! Ties invocations and variable files to root modules, and layers their values as Terraform does.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::commands::{Command, missing_paths};
use super::spelling::{Filling, has_hole, is_hole};
use super::tfvars::{VariableFile, VariableFiles};
use super::{
    Argument, Assignment, Channel, CommandLine, Configured, Environment, Flag, Given, Invocation,
    Kind, Tie,
};
use crate::diag::{Reason, Unchecked};
use crate::limits::Limit;
use crate::model::{ModuleId, Project};
use crate::source::{Extent, FileId, FileKind, FileSystem, Name, Span, paths};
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
    seen: FxHashSet<(ModuleId, Vec<Fingerprint>)>,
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

type Places = (Vec<(ModuleId, Filling)>, Tie);

/// The variable files of one run so far. `None` is one that is not in sight.
type Layers<'a> = Vec<Option<VariableFile<'a>>>;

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
            seen: FxHashSet::default(),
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

    /// Adds an environment, unless there is one with the same values.
    fn keep(&mut self, environment: Environment<'a>) {
        let identity = environment
            .assignments
            .iter()
            .map(|it| (it.span, it.as_text().map(str::to_owned), it.loss.is_some()))
            .collect();
        let stands_apart = matches!(environment.kind, Kind::Unit | Kind::Flags);
        if self.seen.insert((environment.root, identity)) || stands_apart {
            self.environments.push(environment);
        }
    }

    pub fn add_invocation(&mut self, invocation: &'a Invocation) {
        let is_plain =
            |argument: &Argument| matches!(argument, Argument::Unknown | Argument::Unseen);
        let has_values = invocation.line.as_ref().is_none_or(CommandLine::takes_variables)
            && !(invocation.environment.is_empty() && invocation.arguments.iter().all(is_plain));
        if !has_values && invocation.line.is_none() {
            return;
        }
        let key = (&*invocation.source, invocation.dir.as_deref(), has_values);
        let known = self.placed.get(&key).cloned();
        let (places, placed) = known.unwrap_or_else(|| self.places(invocation, has_values));
        self.placed.retain(|(source, ..), _| *source == invocation.source);
        self.placed.insert(key, (places.clone(), placed));
        let tie = if invocation.is_modelled { placed } else { placed.min(Tie::Likely) };
        let root = places.first().map(|(root, _)| *root).filter(|_| placed == Tie::Sure);
        let is_of_job = invocation.job.is_some()
            && invocation.line.as_ref().is_some_and(CommandLine::needs_variables);
        let mut environments = Vec::new();
        if has_values || (is_of_job && root.is_some()) {
            for environment in self.environments_of(invocation, places, tie) {
                if is_of_job && environment.tie > Tie::Candidate {
                    environments.push(environment.clone());
                }
                if has_values {
                    self.keep(environment);
                }
            }
        }
        if let Some(line) = &invocation.line {
            if let Some(root) = root {
                self.note_reading(root, invocation);
            }
            let missing = missing_paths(self.project, invocation, line, root);
            let is_fixed =
                root.is_some() || invocation.dir.as_deref().is_some_and(|dir| !has_hole(dir));
            let tie = if is_fixed && invocation.is_modelled { Tie::Sure } else { Tie::Likely };
            self.commands.push(Command { line, root, tie, environments, missing });
        }
    }

    fn note_reading(&self, root: ModuleId, invocation: &Invocation) {
        let files = self.project.resolver.files(&self.project.folder(root).dir);
        files.depend_on(&invocation.source, Extent::Itself);
    }

    fn environments_of(
        &mut self,
        invocation: &Invocation,
        places: Vec<(ModuleId, Filling)>,
        tie: Tie,
    ) -> Vec<Environment<'a>> {
        let mut environments = Vec::new();
        self.guesses += if tie == Tie::Candidate { places.len() } else { 0 };
        if let (Tie::Candidate, Err(limit)) = (tie, Limit::Guesses.admit(self.guesses)) {
            self.unchecked.push(Reason::from(limit).at(&*invocation.source));
            return environments;
        }
        for (root, filling) in places {
            let dir = &self.project.folder(root).dir;
            self.note_reading(root, invocation);
            // Each way to fill the holes in the names of variable files is an environment.
            let mut layers = vec![(filling, Vec::new())];
            for argument in &invocation.arguments {
                let Argument::VarFile(path) = argument else { continue };
                let extend =
                    |(filling, files)| self.extend(invocation, &dir.join(path), filling, files);
                layers = layers.into_iter().flat_map(extend).collect();
                if let Err(limit) = Limit::Expansions.admit(layers.len()) {
                    layers.truncate(limit.value());
                    self.unchecked.push(Reason::from(limit).at(&*invocation.source));
                }
            }
            for (_, files) in layers {
                environments.push(self.layered(invocation, root, tie, &files));
            }
        }
        environments
    }

    /// The paths that `pattern` can mean in an invocation.
    fn matches(
        &mut self,
        invocation: &Invocation,
        filling: &Filling,
        pattern: &Path,
    ) -> Vec<(PathBuf, Filling)> {
        let files = self.project.resolver.files(&invocation.source);
        filling.matches(&files, pattern, &self.project.root).unwrap_or_else(|limit| {
            self.unchecked.push(Reason::from(limit).at(&*invocation.source));
            Vec::new()
        })
    }

    /// The modules that an invocation may run in. Only one that `has_values` is worth a guess.
    fn places(&mut self, invocation: &Invocation, has_values: bool) -> Places {
        let among = |roots: &[ModuleId]| if has_values { among(roots) } else { among(&[]) };
        let project = self.project;
        let Some(written) = invocation.dir.as_ref().filter(|dir| !dir.starts_with(is_hole)) else {
            return among(&self.roots);
        };
        if !has_values && has_hole(written) {
            return among(&[]);
        }
        for base in &invocation.bases {
            let module = |(dir, filling): (PathBuf, _)| {
                let through_links =
                    || project.module_in(&project.sources().fs().canonicalize(&dir).ok()?);
                Some((project.module_in(&dir).or_else(through_links)?, filling))
            };
            let dirs = self.matches(invocation, &Filling::default(), &base.join(written));
            let found: Vec<_> = dirs.into_iter().filter_map(module).collect();
            if !found.is_empty() {
                let is_sure = found.len() == 1 && !has_hole(written);
                return (found, if is_sure { Tie::Sure } else { Tie::Candidate });
            }
        }
        if (paths::is_rooted(written) || written.starts_with('~'))
            && !Path::new(written).starts_with(&self.project.root)
        {
            return (Vec::new(), Tie::Candidate);
        }
        let beside = paths::parent(&invocation.source);
        let below: Vec<_> = self
            .roots
            .iter()
            .copied()
            .filter(|id| self.project.folder(*id).dir.starts_with(beside))
            .collect();
        among(if below.is_empty() { &self.roots } else { &below })
    }

    /// Adds to `files` what `pattern` names: one result for each file that it can mean.
    fn extend(
        &mut self,
        invocation: &Invocation,
        pattern: &Path,
        filling: Filling,
        mut files: Layers<'a>,
    ) -> Vec<(Filling, Layers<'a>)> {
        let is_telling = !paths::file_name(pattern).chars().all(is_hole);
        let mut matches =
            if is_telling { self.matches(invocation, &filling, pattern) } else { Vec::new() };
        matches.retain(|(path, _)| files.iter().flatten().all(|it| it.path != *path));
        if matches.is_empty() {
            files.push(None);
            return vec![(filling, files)];
        }
        let with = |path: &Path| {
            files.iter().cloned().chain([VariableFile::read(self.project, path)]).collect()
        };
        matches.into_iter().map(|(path, filling)| (filling, with(&path))).collect()
    }

    fn layered(
        &mut self,
        invocation: &Invocation,
        root: ModuleId,
        tie: Tie,
        files: &[Option<VariableFile<'a>>],
    ) -> Environment<'a> {
        let last = files.iter().flatten().next_back();
        let dir = &self.project.folder(root).dir;
        // A file inside a candidate shows that the command is run there too.
        let tie = if last.is_some_and(|it| it.path.starts_with(dir)) {
            tie.max(Tie::Likely)
        } else {
            tie
        };
        if tie == Tie::Sure {
            self.loaded.extend(files.iter().flatten().map(|file| file.document.file));
        }
        self.named.extend(files.iter().flatten().cloned());
        let source = Some(last.map_or(&invocation.source, |it| &it.path).clone());
        let mut environment = Environment {
            is_deployment: last.is_some(),
            job: invocation.job.clone(),
            ..Environment::new(root, Kind::Command, source, invocation.environment.clone(), tie)
        };
        let mut files = files.iter();
        for argument in &invocation.arguments {
            match (
                argument,
                matches!(argument, Argument::VarFile(_)).then(|| files.next()).flatten(),
            ) {
                (Argument::Var(assignment), _) => environment.assignments.push(assignment.clone()),
                (_, Some(Some(file))) if file.document.errors.is_empty() => {
                    environment.assignments.extend(file.assignments(false));
                }
                (Argument::Unseen, _) => environment.is_open_ended = true,
                _ => (environment.is_open_ended, environment.may_be_overridden) = (true, true),
            }
        }
        self.with_automatic_files(environment, Vec::new())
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

    /// Makes an environment of each of the `files` that no command names.
    fn add_unnamed(&mut self, root: ModuleId, files: &[&VariableFile<'a>]) {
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
    fn note_passed_over(&mut self, named: &FxHashSet<FileId>) -> Vec<PathBuf> {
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

    fn add_configured(&mut self, Configured { root, files: paths, source }: &Configured) {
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

    fn add_given(&mut self, given: &Given) {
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

/// The places of a run that may be in any of `roots`.
fn among(roots: &[ModuleId]) -> Places {
    let tie = if roots.len() == 1 { Tie::Likely } else { Tie::Candidate };
    (roots.iter().map(|id| (*id, Filling::default())).collect(), tie)
}
