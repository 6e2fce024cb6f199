//! Where each root of the project keeps its state, so that those who read it can be matched to it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use elsa::sync::FrozenMap;
use rayon::prelude::*;

use super::spelling::words;
use crate::eval::{Lender, StatePlace};
use crate::language::{STACK_READERS, STATE_CONTAINERS, state_name_of};
use crate::model::{ModuleId, Project};
use crate::source::fs::{Entry, Node};
use crate::source::{FileSystem, Span, paths};
use crate::syntax::{Block, Body};
use crate::value::{Fields, Piece, Value};

const DEFAULT_STATE: &str = "terraform.tfstate";
/// Any state may be called after these.
const COMMON_WORDS: [&str; 7] = ["", "terraform", "tfstate", "state", "states", "env", "default"];
/// How far below a root its files for `-backend-config` are looked for.
const PARTIAL_DEPTH: usize = 2;

/// One place where a root may keep its state.
struct Home {
    root: ModuleId,
    backend: String,
    /// Later ones win.
    settings: Vec<(String, String)>,
    sign: Span,
}

/// The files below each root that may be meant for `-backend-config`.
#[derive(Default)]
pub struct BackendFiles(FrozenMap<PathBuf, Vec<PathBuf>>);

impl BackendFiles {
    fn below(&self, files: &dyn FileSystem, dir: &Path) -> &[PathBuf] {
        let find = || self.0.insert(dir.to_owned(), partial_files(files, dir, PARTIAL_DEPTH));
        self.0.get(dir).unwrap_or_else(find)
    }
}

pub struct Stacks<'a> {
    files: &'a BackendFiles,
    homes: OnceLock<Vec<Home>>,
}

impl Lender for Stacks<'_> {
    fn root_at(&self, project: &Project, place: &StatePlace) -> Option<(ModuleId, Span)> {
        let all = || project.module_ids().flat_map(|id| homes(project, self.files, id)).collect();
        let homes = self.homes.get_or_init(all);
        let mut matching = homes.iter().filter(|home| home.is_at(project, place));
        let Some(first) = matching.next() else { return by_default(project, place) };
        matching.all(|other| other.root == first.root).then_some((first.root, first.sign))
    }
}

impl<'a> Stacks<'a> {
    pub(super) fn new(files: &'a BackendFiles) -> Self {
        Self { files, homes: OnceLock::new() }
    }

    /// The modules whose text does not rule out that they read the state of one of `roots`. Only the
    /// files that read some state are parsed.
    pub fn possible_readers(&self, project: &Project, roots: &[ModuleId]) -> Vec<ModuleId> {
        let homes: Vec<_> = roots.iter().flat_map(|id| homes(project, self.files, *id)).collect();
        let may_match = |block: &Block| {
            written_name(block).is_none_or(|(backend, key, name)| {
                let is_named = |home: &Home| home.get(key).is_some_and(|own| name.matches(own));
                homes.iter().any(|home| home.backend == backend && is_named(home))
            })
        };
        let is_reader = |id: &ModuleId| {
            let blocks =
                project.folder(*id).blocks_where(project.documents, |it| it.may_read_stack);
            let reads_stack = |block: &&Block| {
                block.kind() == "data"
                    && block.label(0).is_some_and(|it| STACK_READERS.contains(&it))
            };
            blocks.filter(reads_stack).any(may_match)
        };
        let ids: Vec<_> = project.module_ids().collect();
        ids.into_par_iter().filter(is_reader).collect()
    }
}

/// The backend, the setting and the name that a data source spells out, if a root's own backend block
/// must have that name.
fn written_name(block: &Block) -> Option<(&str, &'static str, Pattern)> {
    let backend = block.value("backend")?.as_text().filter(|backend| *backend != "remote")?;
    let (key, settings) = (state_name_of(backend)?, block.value("config")?.as_object()?);
    let last = settings.iter().rfind(|item| item.key.as_text().is_none_or(|name| name == key))?;
    let name = last.key.as_text().and(last.value.as_text())?;
    Some((backend, key, Pattern(vec![name.to_owned()]).without_workspace()))
}

/// A root without a backend keeps its state beside its code.
fn by_default(project: &Project, place: &StatePlace) -> Option<(ModuleId, Span)> {
    let StatePlace::File(path) = place else { return None };
    let dir = paths::parent(path);
    let root = project
        .module_in(dir)
        .filter(|id| path.ends_with(DEFAULT_STATE) && !project.has_backend(*id))?;
    Some((root, project.start_of(dir)))
}

impl Home {
    fn get(&self, name: &str) -> Option<&str> {
        self.settings.iter().rfind(|(key, _)| key == name).map(|(_, text)| text.as_str())
    }

    fn is_at(&self, project: &Project, place: &StatePlace) -> bool {
        match place {
            StatePlace::File(path) => {
                let own =
                    project.folder(self.root).dir.join(self.get("path").unwrap_or(DEFAULT_STATE));
                self.backend == "local" && paths::normalize(&own) == *path
            }
            StatePlace::Backend(backend, wanted) => {
                self.backend == *backend && self.has(wanted).unwrap_or(false)
            }
        }
    }

    fn has(&self, wanted: &Fields<Value>) -> Option<bool> {
        let mut containers = STATE_CONTAINERS
            .iter()
            .filter_map(|name| Some((Pattern::of(wanted.get(name)?), self.get(name)?)));
        let key = state_name_of(&self.backend)?;
        let name = Pattern::of(wanted.get(key)?).without_workspace();
        let is_named = match (self.get(key), self.get("prefix")) {
            (Some(own), _) => name.matches(own),
            (None, Some(prefix)) => self.backend == "remote" && name.0[0].starts_with(prefix),
            _ => false,
        };
        // A name that any state may have counts only in a container that is surely the same.
        let is_telling = name.is_telling()
            || (name.0.len() == 1 && containers.clone().any(|(wanted, _)| wanted.0.len() == 1));
        Some(is_named && is_telling && containers.all(|(wanted, own)| wanted.matches(own)))
    }
}

/// The texts of a string, between which anything may stand.
struct Pattern(Vec<String>);

impl Pattern {
    fn of(value: &Value) -> Self {
        let mut texts = vec![String::new()];
        match (value.as_str(), value.facts().and_then(|facts| facts.sketch.as_ref())) {
            (Some(text), _) => texts[0].push_str(text),
            (None, None) => texts.push(String::new()),
            (None, Some(sketch)) => {
                sketch.pieces().iter().for_each(|piece| match (piece, texts.last_mut()) {
                    (Piece::Text(text), Some(last)) => last.push_str(text),
                    _ => texts.push(String::new()),
                });
            }
        }
        Self(texts)
    }

    /// The s3 backend puts `env:/WORKSPACE/` before the key.
    fn without_workspace(mut self) -> Self {
        if self.0[0].starts_with("env:/") {
            self.0[0].drain(.."env:/".len());
            if let Some(at) = self.0.iter().position(|text| text.contains('/')) {
                self.0.drain(..at);
                self.0[0] =
                    self.0[0].split_once('/').map(|(_, key)| key.to_owned()).unwrap_or_default();
            }
        }
        self
    }

    fn is_telling(&self) -> bool {
        let mut all =
            self.0.iter().flat_map(|text| words(text)).flat_map(|word| word.split(['-', '_']));
        all.any(|word| !COMMON_WORDS.contains(&word))
    }

    fn matches(&self, text: &str) -> bool {
        let [first, middle @ .., last] = &*self.0 else {
            return self.0[0].trim_matches('/') == text.trim_matches('/');
        };
        let inner = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
        inner
            .and_then(|inner| {
                middle.iter().try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))
            })
            .is_some()
    }
}

fn literals(body: &Body) -> impl Iterator<Item = (String, String)> {
    let nested = body.blocks_of("workspaces").flat_map(|block| &block.body.attributes);
    let all = body.attributes.iter().chain(nested);
    all.filter_map(|attribute| {
        Some((attribute.name().to_owned(), attribute.value.as_text()?.to_owned()))
    })
}

fn homes(project: &Project, files: &BackendFiles, id: ModuleId) -> Vec<Home> {
    let mut found = managed_workspaces(project, id);
    for block in project.backends(id) {
        let backend = block.label(0).unwrap_or("remote");
        let home = |more: Vec<_>| Home {
            root: id,
            backend: backend.to_owned(),
            settings: literals(&block.body).chain(more).collect(),
            sign: block.header(),
        };
        let partials = files.below(project.sources().fs(), &project.folder(id).dir);
        let partials = partials.iter().filter(|path| project.module_around(path) == Some(id));
        let files = partials.filter_map(|path| project.sources().open(path).ok());
        let before = found.len();
        found.extend(
            files.map(|file| home(literals(&project.documents.parse(file).body).collect())),
        );
        if found.len() == before {
            found.push(home(Vec::new()));
        }
    }
    found
}

fn partial_files(files: &dyn FileSystem, dir: &Path, depth: usize) -> Vec<PathBuf> {
    let entries = files.list(dir).into_iter();
    let visible = entries.filter(|entry| !paths::file_name(&entry.path).starts_with('.'));
    let within = |Entry { path, node, .. }| match node {
        _ if crate::source::kind::may_configure_backend(&path) && files.is_file(&path) => {
            vec![path]
        }
        Node::Dir | Node::Link if depth > 0 => partial_files(files, &path, depth - 1),
        _ => Vec::new(),
    };
    visible.flat_map(within).collect()
}

/// The workspaces that the module `id` sets up for other roots, each with its `working_directory`.
fn managed_workspaces(project: &Project, id: ModuleId) -> Vec<Home> {
    if !project.folder(id).files.iter().any(|file| file.outline.may_set_up_workspace) {
        return Vec::new();
    }
    let home = |block: &Block| {
        let text = |name| block.value(name)?.as_text();
        let name = text("workspace_name")
            .or(text("name").filter(|_| block.label(0) == Some("tfe_workspace")))?;
        let dir =
            project.resolver.repository.top.join(text("working_directory")?.trim_matches('/'));
        let root = project.module_in(&paths::normalize(&dir))?;
        Some(Home {
            root,
            backend: "remote".to_owned(),
            settings: literals(&block.body).chain([("name".to_owned(), name.to_owned())]).collect(),
            sign: project.backends(root).next().map_or(block.header(), Block::header),
        })
    };
    project.module(id).decls.iter().filter_map(|decl| home(decl.block()?)).collect()
}
