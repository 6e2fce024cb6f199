//! Variable files, and the root module that each is for when no command says so.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Assignment, Channel, Content};
use crate::diag::{Reason, Unchecked};
use crate::language::BACKEND_ARGUMENTS;
use crate::model::{ModuleId, Project};
use crate::source::{FileKind, ReadError, paths};
use crate::syntax::{Attribute, Document};

/// The first words of files that hold what several environments share.
const SHARED_NAMES: [&str; 7] =
    ["common", "shared", "global", "globals", "base", "default", "defaults"];

#[derive(Clone)]
pub(super) struct VariableFile<'a> {
    /// Where it was found, which for a link is not where its text is.
    pub path: PathBuf,
    pub document: &'a Document,
}

impl<'a> VariableFile<'a> {
    pub fn read(project: &Project<'a>, path: &Path) -> Option<Self> {
        let file = match project.sources().open(path) {
            Err(ReadError::Missing | ReadError::NotAFile) => return None,
            read => read.unwrap_or_else(|error| project.documents.unreadable(path, error)),
        };
        Some(Self { path: path.to_owned(), document: project.documents.parse(file) })
    }

    pub fn assignments(
        &self,
        is_automatic: bool,
    ) -> impl Iterator<Item = Assignment<'a>> + use<'a> {
        self.document.body.attributes.iter().map(move |it| Assignment {
            content: Content::Expr(&it.value),
            ..Assignment::text(
                it.name(),
                Channel::File { is_automatic },
                (it.key.span, it.value.span),
                String::new(),
            )
        })
    }

    /// Whether a tool or a person first fills it in, so that Terraform never sees it as it is.
    fn is_template(&self, project: &Project) -> bool {
        let name = paths::file_name(&self.path);
        let text = &project.sources().file(self.document.file).text;
        let has = |pairs: &[(&str, &str)]| {
            pairs
                .iter()
                .any(|(open, close)| text.split_once(open).is_some_and(|it| it.1.contains(close)))
        };
        let is_broken = !self.document.errors.is_empty();
        let is_sample = ["sample", "example", "template"].iter().any(|it| name.contains(it));
        let has_blanks = || has(&[("\"<", ">\""), ("${", "}"), ("\"your", "\""), ("\"YOUR", "\"")]);
        !FileKind::of(&self.path).is_automatic()
            && ((is_broken && has(&[("{%", "%}"), ("{{ ", " }}")]))
                || (is_sample && (is_broken || has_blanks())))
    }

    /// Whether it lies beside `other` and sets none of the same names, as parts of one whole do.
    pub fn complements(&self, other: &Self) -> bool {
        let theirs = &other.document.body.attributes;
        self.path.parent() == other.path.parent()
            && self
                .document
                .body
                .attributes
                .iter()
                .all(|own| theirs.iter().all(|it| it.name() != own.name()))
    }

    /// Whether the module declares at least half of what it sets.
    pub fn fits(&self, project: &Project, id: ModuleId) -> bool {
        let attributes = &self.document.body.attributes;
        let declared = attributes.iter().filter(|it| project.variable(id, it.name()).is_some());
        declared.count() * 2 >= attributes.len().max(1)
    }

    /// Whether it is for `-backend-config`: the module does not declare all of its names, and those
    /// that it does not are all a backend's.
    fn is_for_backend(&self, project: &Project, id: ModuleId) -> bool {
        let names = || self.document.body.attributes.iter().map(Attribute::name);
        let is_backend_argument = |name| BACKEND_ARGUMENTS.contains(&name);
        let undeclared = || names().filter(|name| project.variable(id, name).is_none());
        // Asking for variables takes parsing the module, so it comes last.
        names().any(is_backend_argument)
            && undeclared().next().is_some()
            && undeclared().all(is_backend_argument)
    }

    pub fn is_shared_layer(&self) -> bool {
        paths::file_name(&self.path)
            .split(['.', '-', '_'])
            .next()
            .is_some_and(|word| SHARED_NAMES.contains(&word))
    }
}

/// The variable files of a project, by the module at or above them.
#[derive(Default)]
pub(super) struct VariableFiles<'a> {
    pub all: Vec<VariableFile<'a>>,
    /// In the order in which Terraform loads them.
    pub automatic: BTreeMap<ModuleId, Vec<VariableFile<'a>>>,
    /// The others, unless they are for a backend.
    pub nearby: BTreeMap<ModuleId, Vec<VariableFile<'a>>>,
    pub unchecked: Vec<Unchecked>,
}

impl<'a> VariableFiles<'a> {
    pub fn find(project: &Project<'a>, paths: &[PathBuf]) -> Self {
        let mut found = Self::default();
        let candidates = paths.iter().filter(|path| FileKind::of(path).is_variables());
        for file in candidates.filter_map(|path| VariableFile::read(project, path)) {
            if file.is_template(project) {
                found.unchecked.push(Reason::unread("it seems to be a template").at(&*file.path));
                continue;
            }
            found.all.push(file.clone());
            let dir = paths::parent(&file.path);
            let nearest = project.module_around(dir);
            let Some(id) = nearest.filter(|id| !project.folder(*id).is_fragment()) else {
                continue;
            };
            let module = project.folder(id);

            if *module.dir == *dir && FileKind::of(&file.path).is_automatic() {
                found.automatic.entry(id).or_default().push(file);
            } else if !file.is_for_backend(project, id) {
                found.nearby.entry(id).or_default().push(file);
            }
        }
        for files in found.automatic.values_mut() {
            files.sort_by_key(|file| (FileKind::of(&file.path).turn(), file.path.clone()));
        }
        found
    }

    /// Those that Terraform loads by itself for `root`, in its order.
    pub fn automatic(&self, root: ModuleId) -> &[VariableFile<'a>] {
        self.automatic.get(&root).map_or(&[], Vec::as_slice)
    }
}
