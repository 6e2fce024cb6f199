//! Reads the files of a listing, and follows module calls to directories that were not listed.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::walk::{Directory, ListedFile, Listing};
use crate::config::Policies;
use crate::diag::{Gap, Unchecked, contain};
use crate::language::{DeclKind, Dialect};
use crate::model::{Folder, FolderFile, Generated, ModuleSource, Resolver};
use crate::source::kind::{Precursor, terraform_twin};
use crate::source::{Extent, FileKind, FileSystem, Name, Tracked};
use crate::syntax::Documents;

/// How the lines of a template start that declare something.
const DECLARATIONS: [&str; 6] =
    ["variable ", "locals ", "resource ", "data ", "module ", "output "];

struct Loader<'l, 'r, 'a> {
    resolver: &'l Resolver<'l>,
    documents: &'a Documents,
    generated: &'a Generated,
    policies: &'l Policies<'r>,
    listed: FxHashSet<&'l OsStr>,
}

#[derive(Default)]
pub(super) struct Gathered<'a> {
    pub folders: Vec<Folder<'a>>,
    pub unchecked: Vec<Unchecked>,
}

pub(super) fn gather<'a>(
    resolver: &Resolver,
    documents: &'a Documents,
    generated: &'a Generated,
    listing: &Listing,
    policies: &Policies,
) -> Gathered<'a> {
    let listed = listing.dirs.keys().map(|dir| dir.as_os_str()).collect();
    let loader = Loader { resolver, documents, generated, policies, listed };
    let dirs: Vec<_> =
        listing.dirs.iter().filter(|(_, directory)| !directory.files.is_empty()).collect();
    let mut loaded: Vec<_> =
        dirs.par_iter().map(|(dir, directory)| loader.load(dir, directory)).collect();

    let (mut gathered, mut seen) = (Gathered::default(), FxHashSet::default());
    let mut of_units: Vec<_> =
        generated.units.keys().filter(|dir| resolver.cache.holds(dir)).collect();
    of_units.sort();
    while !loaded.is_empty() || !of_units.is_empty() {
        let followed = gathered.folders.len();
        for result in loaded {
            match result {
                Ok(folders) => gathered.folders.extend(folders),
                Err(bug) => gathered.unchecked.push(bug),
            }
        }
        let called = gathered.folders[followed..].iter().flat_map(|folder| &folder.may_call);
        let unlisted: Vec<_> = called
            .chain(of_units.drain(..))
            .filter(|dir| !loader.is_listed(dir) && seen.insert((*dir).clone()))
            .collect();
        let load = |dir: &&PathBuf| {
            loader.load(&dir.as_path().into(), &Directory::unlisted(documents.sources.fs(), dir))
        };
        loaded = unlisted.par_iter().map(load).collect();
    }
    loader.mark_fragments(&mut gathered.folders);
    for Folder { dir, .. } in &gathered.folders {
        for source in generated.additions(dir).flat_map(|added| &added.sources) {
            resolver.reads.record(dir, source, Extent::Itself);
        }
    }
    gathered
}

impl<'a> Loader<'_, '_, 'a> {
    fn is_listed(&self, dir: &Path) -> bool {
        self.listed.contains(dir.as_os_str())
    }

    fn load(&self, dir: &Arc<Path>, directory: &Directory) -> Result<Vec<Folder<'a>>, Unchecked> {
        contain(dir, || {
            let dialect = self.policies.dialect(dir);
            let views =
                views(&directory.files, dialect).into_iter().filter(|view| !view.is_empty());
            views.map(|view| self.folder(dir, directory, &view, dialect)).collect()
        })
    }

    fn folder(
        &self,
        dir: &Arc<Path>,
        directory: &Directory,
        view: &[&ListedFile],
        dialect: Option<Dialect>,
    ) -> Folder<'a> {
        let mut precursors = directory.precursors.iter();
        let mut folder = Folder {
            dir: Arc::clone(dir),
            files: view.iter().map(|file| self.read(dir, file)).collect(),
            dialect,
            gap: if self.generated.unread.contains(&**dir) {
                Some(Gap::UnreadFile)
            } else {
                precursors
                    .any(|(path, form)| self.adds(&DECLARATIONS, path, *form))
                    .then_some(Gap::Unprepared)
            },
            has_examples: directory.has_examples,
            awaits_providers: directory
                .precursors
                .iter()
                .any(|(path, form)| self.adds(&["provider "], path, *form)),
            may_call: Vec::new(),
        };
        let skimmed =
            if self.resolver.downloads.has_any_for(dir) { None } else { self.skim_calls(&folder) };
        folder.may_call = skimmed.unwrap_or_else(|| self.calls(&folder));
        folder
    }

    fn read(&self, dir: &Path, file: &ListedFile) -> FolderFile<'a> {
        let sources = &self.documents.sources;
        let files = Tracked { sources, reads: self.resolver.reads, reader: dir };
        let read = if file.is_link { files.open(&file.path) } else { sources.read(&file.path) };
        let source = read.unwrap_or_else(|error| self.documents.unreadable(&file.path, error));
        FolderFile {
            path: Arc::clone(&file.path),
            source,
            outline: self.documents.outline(source),
            is_link: file.is_link,
            is_listed: !file.is_ignored,
        }
    }

    /// The listed directories that `folder` may call, or `None` if it takes parsing to tell.
    fn skim_calls(&self, folder: &Folder) -> Option<Vec<PathBuf>> {
        let mut texts = Vec::new();
        for file in &folder.files {
            texts.extend(file.outline.sources.as_ref()?.iter().map(Name::as_str));
        }
        texts.sort_unstable();
        texts.dedup();
        let mut packages = texts.iter().filter_map(|text| ModuleSource::parse(text).package());
        if self.resolver.cache.is_in_use()
            && packages
                .any(|(package, _)| self.resolver.cache.has(self.documents.sources.fs(), &package))
        {
            return None;
        }
        let locate = |text| {
            self.resolver.source(&folder.dir, ModuleSource::parse(text), &|dir| self.is_listed(dir))
        };
        let dirs = texts.into_iter().filter_map(locate).map(|resolved| resolved.dir);
        dirs.filter(|dir| self.is_listed(dir) || self.documents.sources.fs().is_dir(dir))
            .map(|dir| self.is_listed(&dir).then_some(dir))
            .collect()
    }

    fn calls(&self, folder: &Folder<'a>) -> Vec<PathBuf> {
        let module = folder.parse(self.documents, self.generated);
        let locate = |call| self.resolver.call(&module, call, &|dir| self.is_listed(dir));
        module.all(DeclKind::Module).filter_map(locate).map(|resolved| resolved.dir).collect()
    }

    /// Marks the directories that hold only a part of a module: files for others to link to, or for
    /// terragrunt to generate from or to copy over its `source`.
    fn mark_fragments(&self, folders: &mut [Folder<'a>]) {
        let links = folders.iter().flat_map(|folder| &folder.files).filter(|file| file.is_link);
        let linked: FxHashSet<_> =
            links.map(|file| file.source.id).chain(self.generated.files.iter().copied()).collect();
        for at in 0..folders.len() {
            let Folder { dir, files, .. } = &folders[at];
            let is_link_target =
                files.iter().all(|file| !file.is_link && linked.contains(&file.source.id));
            let is_overlay = self.generated.overlays.contains(&**dir);
            let has_dir =
                |dirs: &[PathBuf]| dirs.iter().any(|other| other.as_os_str() == dir.as_os_str());
            let is_caller =
                |other: &Folder<'a>| has_dir(&other.may_call) && has_dir(&self.calls(other));
            if (is_link_target || is_overlay) && !folders.iter().any(is_caller) {
                folders[at].gap = Some(if is_link_target { Gap::Fragment } else { Gap::Overlay });
            }
        }
    }

    /// Whether a file such as `main.tf.j2` or `secret.tf.gpg` adds one of `blocks` once it is prepared.
    fn adds(&self, blocks: &[&str], path: &Path, form: Precursor) -> bool {
        let sources = &self.documents.sources;
        let declares = || {
            let text = sources.open(path).map_or("", |file| &file.text);
            text.lines().any(|line| blocks.iter().any(|start| line.starts_with(start)))
        };
        (form == Precursor::Encrypted || declares())
            && !sources.fs().exists(&path.with_extension(""))
    }
}

/// The files as each tool sees them: for OpenTofu, `x.tofu` replaces `x.tf`. Without a dialect,
/// Terraform's view follows only if each `.tofu` file has such a twin.
fn views(files: &[ListedFile], dialect: Option<Dialect>) -> Vec<Vec<&ListedFile>> {
    let is_tofu =
        |file: &ListedFile| matches!(file.kind, FileKind::Configuration { is_tofu: true, .. });
    let twins: Vec<_> = files
        .iter()
        .filter(|file| is_tofu(file))
        .filter_map(|file| terraform_twin(&file.path))
        .collect();
    let is_replaced = |file: &ListedFile| twins.iter().any(|twin| **twin == *file.path);
    let opentofu = || files.iter().filter(|file| !is_replaced(file)).collect();
    let terraform = || files.iter().filter(|file| !is_tofu(file)).collect();
    let is_for_both =
        !twins.is_empty() && files.iter().filter(|file| is_replaced(file)).count() == twins.len();
    match dialect {
        Some(Dialect::Terraform) => vec![terraform()],
        None if is_for_both => vec![opentofu(), terraform()],
        _ => vec![opentofu()],
    }
}
