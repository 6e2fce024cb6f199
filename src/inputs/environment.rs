//! The ways in which each root module is run.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::spelling::words;
use super::tfvars::VariableFiles;
use super::tie::Builder;
use super::{Assignment, Channel, Dependency, Scripts, dotenv, terragrunt};
use crate::eval::Program;
use crate::model::{Address, DeclKind, ModuleId, Project};
use crate::source::{Name, SourceFile};
use crate::syntax::Document;

/// How sure it is that some values are meant for a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    /// The module is one of several that they may be for.
    Candidate,
    /// They are for this module, but perhaps for another revision of it.
    Likely,
    Sure,
}

/// One way to run one module.
#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct Environment<'a> {
    pub root: ModuleId,
    /// The file that sets it apart from the module's other environments, if any.
    pub source: Option<PathBuf>,
    /// Later ones replace earlier ones.
    pub assignments: Vec<Assignment<'a>>,
    pub tie: Tie,
    /// Whether something unseen may set further variables.
    pub is_open_ended: bool,
    /// Whether it may also replace these.
    pub may_be_overridden: bool,
    /// Whether it is one of a kind that should each set every required variable.
    pub is_deployment: bool,
    /// Whether it comes from tfsift's own flags.
    pub is_given: bool,
}

/// What tfsift itself was given.
#[derive(Default)]
pub struct Given {
    /// Its own environment variables.
    pub environment: Vec<(String, String)>,
    pub variables: Vec<(String, String)>,
    pub variable_files: Vec<PathBuf>,
    /// The directories that the last two are for, each with all below it.
    pub dirs: Vec<PathBuf>,
    /// The variable files that its configuration names for a module, once for each environment.
    pub configured: Vec<(ModuleId, Vec<PathBuf>)>,
}

#[derive(Default)]
pub struct Inputs<'a> {
    pub environments: Vec<Environment<'a>>,
    /// Every variable file, tied to a module or not.
    pub variable_files: Vec<&'a Document>,
    pub dependencies: Vec<Dependency<'a>>,
    /// Sources that were skipped, and why.
    pub notes: Vec<(PathBuf, String)>,
    /// Each name that follows `TF_VAR_` or `-var` anywhere, understood or not.
    pub(super) mentioned: FxHashSet<Name>,
    scripts: Vec<&'a SourceFile>,
    /// The scripts that write configuration files.
    writers: Vec<&'a SourceFile>,
    /// Every word in test and terragrunt files.
    companion_names: FxHashSet<Name>,
    /// Each name that follows `local.` or `var.` in a script, as for `terraform console`.
    script_references: FxHashSet<Name>,
    by_root: FxHashMap<ModuleId, Vec<usize>>,
    unread: FxHashSet<ModuleId>,
}

impl<'a> Environment<'a> {
    pub(super) fn new(
        root: ModuleId,
        source: Option<PathBuf>,
        assignments: Vec<Assignment<'a>>,
        tie: Tie,
    ) -> Self {
        Self {
            root,
            source,
            assignments,
            tie,
            is_open_ended: false,
            may_be_overridden: false,
            is_deployment: false,
            is_given: false,
        }
    }
    /// The assignment from which the variable `name` gets its value.
    pub fn effective(&self, name: &str) -> Option<&Assignment<'a>> {
        self.assignments.iter().rfind(|it| it.name == name && it.loss.is_none())
    }

    /// Whether Terraform surely runs with the value of `assignment`.
    pub fn surely_uses(&self, assignment: &Assignment) -> bool {
        self.tie == Tie::Sure
            && assignment.is_certain
            && !self.may_be_overridden
            && self.overrides(assignment).is_none()
    }

    /// Whether a later assignment surely replaces `assignment`.
    pub fn overrides(&self, assignment: &Assignment) -> Option<&Assignment<'a>> {
        self.effective(&assignment.name).filter(|it| {
            it.is_certain && (it.span != assignment.span || it.channel != assignment.channel)
        })
    }
}

impl<'a> Inputs<'a> {
    /// Reads the sources among `files`, and conceals the secret values in them.
    pub fn read(
        program: &Program<'a>,
        scripts: &Scripts,
        files: &[PathBuf],
        given: &Given,
    ) -> Self {
        let (project, sources) = (program.project, program.project.sources());
        scripts.dotenv_files.iter().for_each(|id| dotenv::conceal(sources, sources.file(*id)));
        let variable_files = VariableFiles::find(project, files);
        let mut builder = Builder::new(project, &variable_files);
        scripts.invocations.iter().for_each(|invocation| builder.add_invocation(invocation));
        let mut inputs = Self {
            notes: scripts.notes.clone(),
            mentioned: scripts.mentioned.clone(),
            companion_names: scripts.companion_names.clone(),
            script_references: scripts.references.clone(),
            writers: scripts.writers.iter().map(|id| sources.file(*id)).collect(),
            scripts: scripts.runners.iter().map(|id| sources.file(*id)).collect(),
            unread: (variable_files.automatic.iter())
                .filter(|(_, files)| files.iter().any(|it| !it.document.errors.is_empty()))
                .map(|(id, _)| *id)
                .collect(),
            ..Self::default()
        };
        for unit in terragrunt::units(program, files, &mut inputs) {
            builder.add(unit);
        }
        (inputs.environments, inputs.variable_files) = builder.finish(given);
        for (at, environment) in inputs.environments.iter().enumerate() {
            inputs.by_root.entry(environment.root).or_default().push(at);
        }
        // A variable file that is tied to no module is passed to one in some way that is not in sight.
        let tied: FxHashSet<_> = inputs
            .environments
            .iter()
            .flat_map(|it| &it.assignments)
            .map(|it| it.span.file)
            .collect();
        let untied = inputs.variable_files.iter().filter(|it| !tied.contains(&it.file));
        inputs
            .mentioned
            .extend(untied.flat_map(|it| &it.body.attributes).map(|it| it.key.name.clone()));
        inputs.conceal(project);
        inputs
    }

    fn conceal(&self, project: &Project) {
        if self.environments.is_empty() && self.variable_files.is_empty() {
            return;
        }
        let secret_names = project.secret_names();

        let mut seen = FxHashSet::default();
        let assignments = self.environments.iter().flat_map(|it| &it.assignments);
        for assignment in assignments.filter(|it| seen.insert((&it.name, it.value_span, &it.parts)))
        {
            // A misspelt name still holds the secret.
            let is_meant = |name: &&str| {
                name.eq_ignore_ascii_case(&assignment.name)
                    || crate::diag::wording::nearest(&assignment.name, [*name]).is_some()
            };
            let is_declared = || {
                self.environments
                    .iter()
                    .any(|it| project.variable(it.root, &assignment.name).is_some())
            };
            if secret_names.contains(assignment.name.as_str())
                || (secret_names.iter().any(is_meant) && !is_declared())
            {
                assignment.conceal(project.sources());
            }
        }
        // What does not parse cannot be told apart, so it may be any of the secrets.
        for document in self.variable_files.iter().filter(|it| {
            secret_names.iter().any(|name| project.sources().file(it.file).text.contains(name))
        }) {
            document.errors.iter().for_each(|it| project.sources().conceal_values_around(it.span));
        }
        for attribute in self
            .variable_files
            .iter()
            .flat_map(|it| &it.body.attributes)
            .filter(|it| secret_names.contains(it.name()))
        {
            project.sources().conceal(attribute.value.span);
        }
    }

    pub fn of(&self, root: ModuleId) -> impl Iterator<Item = &Environment<'a>> + Clone {
        self.by_root.get(&root).into_iter().flatten().map(|&at| &self.environments[at])
    }

    /// Whether Terraform may be run in the module's own directory.
    pub fn is_root(&self, project: &Project, id: ModuleId) -> bool {
        !project.is_library(id)
            || self.of(id).any(|it| it.tie > Tie::Candidate && it.source.is_some())
    }

    /// Whether Terraform always loads a variable file for `root` that is encrypted or broken.
    pub fn has_unread_values(&self, root: ModuleId) -> bool {
        self.unread.contains(&root)
    }

    /// Whether terragrunt runs the module, in a copy to which it adds files.
    pub fn is_run_by_terragrunt(&self, id: ModuleId) -> bool {
        self.of(id)
            .any(|it| it.source.as_ref().is_some_and(|it| it.ends_with(terragrunt::UNIT_FILE)))
    }

    /// Whether some script or job may set the variable `name` of some module.
    pub fn mentions(&self, name: &str) -> bool {
        self.mentioned.contains(name)
    }

    /// Whether some script or job writes a `.tf` file, and has `name` in its text.
    pub fn may_declare(&self, name: &str) -> bool {
        self.writers.iter().any(|script| words(&script.text).any(|it| it == name))
    }

    /// Whether anything but a module call may set the variable `name` of a module.
    pub fn may_set(&self, id: ModuleId, name: &str) -> bool {
        self.mentions(name)
            || self.companion_names.contains(name)
            || self.of(id).any(|it| it.assignments.iter().any(|it| it.name == name))
            || self.has_unread_values(id)
    }

    /// Whether a test, a script or generated code may refer to a declaration.
    pub fn may_read(&self, address: Address) -> bool {
        self.script_references.contains(address.name)
            || (self.companion_names.contains(address.name) && address.kind != DeclKind::Variable)
            || self.may_declare(address.name)
    }

    /// Whether a script or job that prepares a run in `dir` names a file, and so may write it.
    pub fn mentions_file(&self, dir: &Path, name: &str) -> bool {
        let prepares = |script: &SourceFile| {
            script.path.starts_with(dir)
                || ["terraform ", "tofu ", "terragrunt "].iter().any(|it| script.text.contains(it))
        };
        self.scripts.iter().any(|script| script.text.contains(name) && prepares(script))
    }

    /// Each assignment once, with all the environments that it is part of.
    pub fn assignments(&self) -> Vec<(&Assignment<'a>, Vec<&Environment<'a>>)> {
        let (mut all, mut positions) = (Vec::<(&Assignment, Vec<_>)>::new(), FxHashMap::default());
        for environment in &self.environments {
            for assignment in &environment.assignments {
                // One line of a loop or an included file may give different values.
                let value = matches!(assignment.channel, Channel::Terragrunt { .. })
                    .then_some(&environment.source);
                let key = (
                    assignment.span,
                    &assignment.name,
                    assignment.as_text(),
                    assignment.loss.is_some(),
                    value,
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
