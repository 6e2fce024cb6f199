//! Variable files, and the root module that each is for when no command says so.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;
use rustc_hash::FxHashSet;

use super::{Assignment, Channel, Content, blanks};
use crate::language::BACKEND_ARGUMENTS;
use crate::model::{ModuleId, Project};
use crate::source::{FileId, FileKind, ReadError, kind, paths};
use crate::syntax::{Attribute, Block, Document};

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

    /// Whether a tool or a person seems to fill it in first, so that Terraform never sees it as it is.
    fn is_template(&self, project: &Project) -> bool {
        static MARKUP: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\{\{.*\}\}|\{%|<%").expect("the pattern is valid"));
        static SUBSTITUTION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"[^$]\$\{[A-Z][A-Z0-9_]*\}").expect("the pattern is valid")
        });
        let file = project.sources().file(self.document.file);
        let mut broken_lines = self
            .document
            .errors
            .iter()
            .map(|error| file.line_text(file.line_of(error.span.start())));

        let has_bare_word = || {
            self.document
                .body
                .attributes
                .iter()
                .any(|attribute| attribute.value.as_name().is_some())
        };
        !FileKind::of(&self.path).is_automatic()
            && (broken_lines.any(|line| MARKUP.is_match(line))
                || (file.text.contains("${") && SUBSTITUTION.is_match(&file.text))
                || (kind::is_sample(&self.path)
                    && (!self.document.errors.is_empty()
                        || blanks::are_in(&file.text)
                        || has_bare_word())))
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.document.body.attributes.iter().map(Attribute::name)
    }

    /// Whether it sets none of the names that `other` does, as parts of one whole do.
    pub fn complements(&self, other: &Self) -> bool {
        self.names().all(|own| other.names().all(|name| name != own))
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
        let names = || self.names().chain(self.document.body.blocks.iter().map(Block::kind));
        let is_backend_argument = |name| BACKEND_ARGUMENTS.contains(&name);
        let undeclared = || names().filter(|name| project.variable(id, name).is_none());
        // Asking for variables takes parsing the module, so it comes last.
        names().any(is_backend_argument)
            && undeclared().next().is_some()
            && undeclared().all(is_backend_argument)
    }

    /// A guess from its name, which may be that of a whole environment too.
    pub fn may_be_shared_layer(&self) -> bool {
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
    pub for_backends: FxHashSet<FileId>,
    pub templates: Vec<VariableFile<'a>>,
}

impl<'a> VariableFiles<'a> {
    pub fn find(project: &Project<'a>, paths: &[PathBuf]) -> Self {
        let mut found = Self::default();
        let candidates = paths.iter().filter(|path| FileKind::of(path).is_variables());
        for file in candidates.filter_map(|path| VariableFile::read(project, path)) {
            if file.is_template(project) {
                found.templates.push(file);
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
            } else if file.is_for_backend(project, id) {
                found.for_backends.insert(file.document.file);
            } else {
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
