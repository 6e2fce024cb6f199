//! The environments that commands spell out.

use std::path::{Path, PathBuf};

use super::Builder;
use crate::diag::Reason;
use crate::inputs::commands::{Command, missing_paths};
use crate::inputs::spelling::{Filling, has_hole, is_hole};
use crate::inputs::tfvars::VariableFile;
use crate::inputs::{Argument, CommandLine, Environment, Invocation, Kind, Tie};
use crate::limits::Limit;
use crate::model::ModuleId;
use crate::source::{Extent, FileSystem, paths};

/// The modules that a command may run in, and how sure that is.
pub(super) type Places = (Vec<(ModuleId, Filling)>, Tie);

/// The variable files of one run so far. `None` is one that is not in sight.
type Layers<'a> = Vec<Option<VariableFile<'a>>>;

impl<'a> Builder<'_, 'a> {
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
}

/// The places of a run that may be in any of `roots`.
fn among(roots: &[ModuleId]) -> Places {
    let tie = if roots.len() == 1 { Tie::Likely } else { Tie::Candidate };
    (roots.iter().map(|id| (*id, Filling::default())).collect(), tie)
}
