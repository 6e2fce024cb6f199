//! The ways in which each root module is run.

use std::path::{Path, PathBuf};

use super::Assignment;
use super::{Argument, cli_args};
use crate::model::ModuleId;
use crate::source::{FileId, Name, paths};

/// How sure it is that some values are meant for a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    /// The module is one of several that they may be for.
    Candidate,
    /// They are for this module, but perhaps for another revision of it.
    Likely,
    Sure,
}

/// What makes an environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A command in a script or job.
    Command,
    Unit,
    /// A variable file that no command names.
    File,
    /// The variable files that Terraform loads by itself, and nothing else.
    Automatic,
    /// An entry of `roots` in tfsift's configuration.
    Configured,
    /// tfsift's own flags.
    Flags,
    /// tfsift's own environment variables.
    Inherited,
}

/// One way to run one module.
#[derive(Clone, Debug)]
pub struct Environment<'a> {
    pub root: ModuleId,
    pub kind: Kind,
    /// The file that sets it apart from the module's other environments, if any.
    pub source: Option<PathBuf>,
    /// The first job that runs it.
    pub job: Option<Name>,
    /// Later ones replace earlier ones.
    pub assignments: Vec<Assignment<'a>>,
    pub tie: Tie,
    /// Whether something unseen may set further variables.
    pub is_open_ended: bool,
    /// Whether it may also replace these.
    pub may_be_overridden: bool,
    /// Whether it is one of a kind that should each set every required variable.
    pub is_deployment: bool,
}

/// A `--var` or a `--var-file`.
#[derive(Clone)]
pub enum Flag {
    Var { name: String, text: String },
    File(PathBuf),
}

/// What tfsift itself was given.
#[derive(Default)]
pub struct Given {
    /// Its own environment variables.
    pub environment: Vec<(String, String)>,
    pub flags: Vec<Flag>,
    /// The directories that the flags are for, each with all below it.
    pub dirs: Vec<PathBuf>,
    /// The variable files that its configuration names for a module, once for each environment.
    pub configured: Vec<Configured>,
}

pub struct Configured {
    pub root: ModuleId,
    pub files: Vec<PathBuf>,
    /// Which of them sets it apart.
    pub source: Option<PathBuf>,
}

impl<'a> Environment<'a> {
    pub(super) fn new(
        root: ModuleId,
        kind: Kind,
        source: Option<PathBuf>,
        assignments: Vec<Assignment<'a>>,
        tie: Tie,
    ) -> Self {
        Self {
            root,
            kind,
            job: None,
            source,
            assignments,
            tie,
            is_open_ended: false,
            may_be_overridden: false,
            is_deployment: false,
        }
    }

    /// How users know it: by its file, as seen from the project's `root`.
    pub fn name(&self, root: &Path) -> String {
        match &self.source {
            Some(path) => paths::relative(path, root),
            None if self.kind == Kind::Flags => "--var".to_owned(),
            None => "the environment".to_owned(),
        }
    }

    /// Its name, and that of its job.
    pub fn title(&self, root: &Path) -> String {
        let job = self.job.as_ref().map(|job| format!(", job {job}"));
        self.name(root) + &job.unwrap_or_default()
    }

    /// The file of each of its assignments.
    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.assignments.iter().filter_map(|assignment| Some(assignment.span?.file))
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

impl Given {
    /// What Terraform would add to a `plan` that is started here.
    pub(super) fn implied_arguments(&self) -> Vec<Argument> {
        let text = |name: &String| self.environment.iter().find(|(key, _)| key == name);
        let texts = cli_args::names("plan").map(|name| text(&name));
        texts.into_iter().flatten().flat_map(|(_, text)| cli_args::arguments(text, None)).collect()
    }

    pub(super) fn inherited(&self) -> Vec<Assignment<'static>> {
        let read =
            |(key, text): &(String, String)| Assignment::from_environment(key, None, text.clone());
        let all =
            self.environment.iter().filter_map(read).filter(|assignment| assignment.loss.is_none());
        all.map(|assignment| Assignment { is_secret: true, ..assignment }).collect()
    }
}
