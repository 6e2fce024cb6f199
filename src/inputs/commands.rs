//! The runs of Terraform that scripts and jobs spell out.

use std::path::{Path, PathBuf};

use super::course::Course;
use super::spelling::{Filling, has_hole, is_hole};
use super::{Argument, Environment, Invocation, Tie};
use crate::diag::Doubt;
use crate::model::{ModuleId, Project};
use crate::source::{FileSystem, Span, kind, paths};

/// What a command says, beside where its variables come from.
#[derive(Clone, Debug)]
pub struct CommandLine {
    /// The subcommand, or the action that stands for it.
    pub span: Span,
    pub subcommand: String,
    pub has_saved_plan: bool,
    pub operands: Vec<Operand>,
    pub course: Course,
}

#[derive(Clone, Debug)]
pub enum Operand {
    BackendFile(String),
    /// With its flag.
    Address(&'static str, String),
    Output(String),
}

pub struct Command<'a> {
    pub line: &'a CommandLine,
    /// The module that it runs in, if that is known.
    pub root: Option<ModuleId>,
    pub tie: Tie,
    /// For a job, one for each way to read the names of its variable files.
    pub environments: Vec<Environment<'a>>,
    pub missing: Vec<Missing>,
}

/// A path of a command that leads nowhere.
pub struct Missing {
    pub role: PathRole,
    /// Up to the first part that does not exist.
    pub path: PathBuf,
    pub whole: PathBuf,
    /// What its directory holds.
    pub neighbours: Vec<String>,
    /// Whether an unknown part of the path may lead elsewhere.
    pub is_guessed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PathRole {
    Directory,
    /// It exists, but holds no configuration.
    Module,
    VariableFile,
    BackendFile,
}

impl CommandLine {
    pub fn takes_variables(&self) -> bool {
        !self.has_saved_plan
            && !matches!(&*self.subcommand, "init" | "validate" | "output" | "show" | "workspace")
    }

    /// Whether it fails without a value for each required variable.
    pub fn needs_variables(&self) -> bool {
        !self.has_saved_plan
            && matches!(&*self.subcommand, "plan" | "apply" | "destroy" | "refresh" | "import")
    }

    /// Where `word` is written: in the command, or else in what lies around it.
    pub fn locate(&self, project: &Project, word: &str) -> Option<Span> {
        let is_in_name = |character: char| character.is_alphanumeric() || "_-".contains(character);
        let find = |region: Span| {
            let text = &project.sources().file(region.file).text;
            let stands_alone = |at: &usize| {
                let line = text[..*at].rsplit('\n').next().unwrap_or_default();
                let lead = line.trim_start_matches([' ', '\t', '-']);
                !["#", "name:", "displayName:", "echo "].iter().any(|start| lead.starts_with(start))
                    && !line.ends_with(is_in_name)
                    && !text[at + word.len()..].starts_with(is_in_name)
            };
            let places = text.get(region.range())?.match_indices(word);
            let at = places.map(|(at, _)| region.start() + at).find(stands_alone)?;
            Some(region.with_range(at..at + word.len()))
        };
        let innermost = self.course.regions.last().filter(|region| region.contains(self.span));
        let rest = innermost.map(|region| region.with_range(self.span.start()..region.end()));
        rest.into_iter().chain(self.course.regions.iter().rev().copied()).find_map(find)
    }
}

impl Command<'_> {
    /// Why Terraform may never run as the command says.
    pub fn doubt(&self) -> Option<Doubt> {
        match self.tie {
            _ if self.line.course.is_displaced => Some(Doubt::StartedAnywhere),
            Tie::Sure if self.line.course.is_conditional => Some(Doubt::BehindCondition),
            Tie::Sure => None,
            _ => Some(Doubt::InputsNotSure),
        }
    }
}

/// The paths of an invocation that do not exist. `root` is the module that it surely runs in.
pub(super) fn missing_paths(
    project: &Project,
    invocation: &Invocation,
    line: &CommandLine,
    root: Option<ModuleId>,
) -> Vec<Missing> {
    let files = project.resolver.files(&invocation.source);
    let find = |role, path: PathBuf| first_missing(&files, &project.root, role, &path);
    let written = invocation.dir.as_deref().filter(|dir| !dir.starts_with(is_hole));
    let dir = match (root, written, &*invocation.bases) {
        (Some(root), ..) => project.folder(root).dir.to_path_buf(),
        // A script may be started anywhere, so one that stays there shows nothing.
        (None, Some("."), _) if line.course.job.is_none() => return Vec::new(),
        // Among many directories, only a file that all of them lack would show anything.
        (None, Some(written), _) if has_hole(written) && !line.takes_variables() => {
            return Vec::new();
        }
        (None, Some(written), bases @ [first, ..]) => {
            let dirs = bases.iter().map(|base| find(PathRole::Directory, base.join(written)));
            if let Some(missing) = dirs.collect::<Option<Vec<_>>>() {
                return Vec::from_iter(
                    missing.into_iter().rev().max_by_key(|it| it.path.iter().count()),
                );
            }
            let dir = paths::normalize(&first.join(written));
            if !has_hole(written) {
                let is_in_vain = line.needs_variables()
                    && !files.exists(&dir.join(kind::UNIT_FILE))
                    && bases.len() == 1
                    && dir.starts_with(&project.root);
                let neighbours = names_in(&files, &dir);
                let empty = Missing {
                    role: PathRole::Module,
                    whole: dir.join("main.tf"),
                    path: dir,
                    neighbours,
                    is_guessed: false,
                };
                return Vec::from_iter(is_in_vain.then_some(empty));
            }
            dir
        }
        _ => return Vec::new(),
    };
    let variable_files = invocation.arguments.iter().filter_map(|argument| match argument {
        Argument::VarFile(path) => Some((PathRole::VariableFile, path)),
        _ => None,
    });
    let backend_files = line.operands.iter().filter_map(|operand| match operand {
        Operand::BackendFile(path) => Some((PathRole::BackendFile, path)),
        _ => None,
    });
    let named = variable_files.chain(backend_files);
    let is_plain =
        |path: &str| !path.starts_with(is_hole) && !path.contains(['~', '\\', '*', '$', '%', '<']);
    named
        .filter(|(_, path)| is_plain(path))
        .filter_map(|(role, path)| find(role, dir.join(path)))
        .collect()
}

fn names_in(files: &dyn FileSystem, dir: &Path) -> Vec<String> {
    files.list(dir).iter().map(|entry| paths::file_name(&entry.path).to_owned()).collect()
}

fn first_missing(
    files: &dyn FileSystem,
    root: &Path,
    role: PathRole,
    path: &Path,
) -> Option<Missing> {
    let path = paths::normalize(path);
    // A hole at the start of a name may hold further directories.
    let is_open = |name: &str| name.starts_with(is_hole);
    let telling = path.ancestors().find(|part| !is_open(paths::file_name(part)))?;
    if !Filling::default().matches(files, telling, root).ok()?.is_empty() {
        return None;
    }
    let (mut reached, mut pattern) = (vec![root.to_owned()], root.to_owned());
    for part in path.strip_prefix(root).ok()? {
        let is_guessed = has_hole(&pattern.to_string_lossy()) || has_hole(&part.to_string_lossy());
        pattern.push(part);
        let matches = Filling::default().matches(files, &pattern, root).ok()?;
        if matches.is_empty() {
            let neighbours = reached.iter().flat_map(|dir| names_in(files, dir)).collect();
            return (!is_open(&part.to_string_lossy())).then_some(Missing {
                role,
                whole: if role == PathRole::Directory {
                    path.join("main.tf")
                } else {
                    path.clone()
                },
                path: pattern,
                neighbours,
                is_guessed,
            });
        }
        reached = matches.into_iter().map(|(path, _)| path).collect();
    }
    None
}
