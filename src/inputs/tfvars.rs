//! Variable files, and the root module that each is for when no command says so.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Assignment, Channel, Content};
use crate::model::{ModuleId, Project};
use crate::source::{ReadError, paths};
use crate::syntax::Document;

/// The first words of files that hold what several environments share.
const SHARED_NAMES: [&str; 7] =
    ["common", "shared", "global", "globals", "base", "default", "defaults"];

pub fn is_variable_file(name: &str) -> bool {
    name.ends_with(".tfvars") || name.ends_with(".tfvars.json")
}

pub(super) fn is_automatic(name: &str) -> bool {
    automatic_rank(name).is_some()
}

/// Where Terraform puts a file among those that it loads by itself.
fn automatic_rank(name: &str) -> Option<u8> {
    match name {
        "terraform.tfvars" => Some(0),
        "terraform.tfvars.json" => Some(1),
        _ => name.trim_end_matches(".json").ends_with(".auto.tfvars").then_some(2),
    }
}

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
        !is_automatic(name)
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
}

impl<'a> VariableFiles<'a> {
    pub fn find(project: &Project<'a>, paths: &[PathBuf]) -> Self {
        let mut found = Self::default();
        let candidates = paths.iter().filter(|it| is_variable_file(paths::file_name(it)));
        for file in candidates.filter_map(|path| VariableFile::read(project, path)) {
            if file.is_template(project) {
                continue;
            }
            found.all.push(file.clone());
            let (dir, name) = (paths::parent(&file.path), paths::file_name(&file.path));
            let nearest = project.module_around(dir);
            let Some(id) = nearest.filter(|id| !project.folder(*id).is_fragment) else { continue };
            let module = project.folder(id);

            let is_for_backend = file
                .path
                .strip_prefix(&module.dir)
                .is_ok_and(|it| it.to_string_lossy().contains("backend"));
            if *module.dir == *dir && is_automatic(name) {
                found.automatic.entry(id).or_default().push(file);
            } else if !is_for_backend {
                found.nearby.entry(id).or_default().push(file);
            }
        }
        for files in found.automatic.values_mut() {
            files.sort_by_key(|it| (automatic_rank(paths::file_name(&it.path)), it.path.clone()));
        }
        found
    }
}
