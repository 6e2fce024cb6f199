//! Reads the files of a listing, and follows module calls to directories that were not listed.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::walk::{Directory, Entry, Listing};
use crate::config::Policies;
use crate::inputs;
use crate::model::{DeclKind, Dialect, Folder, FolderFile, Generated, Repository};
use crate::source::{Name, paths};
use crate::syntax::Documents;

struct Loader<'l, 'a> {
    repository: &'l Repository,
    documents: &'a Documents,
    generated: &'a Generated,
    policies: &'l Policies<'l>,
    listed: FxHashSet<&'l OsStr>,
}

pub(super) fn folders<'a>(
    repository: &Repository,
    documents: &'a Documents,
    generated: &'a Generated,
    listing: &Listing,
    policies: &Policies,
) -> Vec<Folder<'a>> {
    let dirs: Vec<_> = listing.dirs.iter().filter(|it| !it.1.files.is_empty()).collect();
    let listed = listing.dirs.keys().map(|it| it.as_os_str()).collect();
    let loader = Loader { repository, documents, generated, policies, listed };
    let mut folders: Vec<_> =
        dirs.par_iter().flat_map_iter(|(dir, directory)| loader.load(dir, directory)).collect();

    let (mut followed, mut seen) = (0, FxHashSet::default());
    while followed < folders.len() {
        let called = folders[followed..].iter().flat_map(|it| &it.may_call);
        let unlisted = called.filter(|it| !loader.is_listed(it) && seen.insert((*it).clone()));
        let unlisted: Vec<Arc<Path>> = unlisted.map(|it| it.as_path().into()).collect();
        followed = folders.len();
        folders.par_extend(
            unlisted.par_iter().flat_map_iter(|dir| loader.load(dir, &Directory::unlisted(dir))),
        );
    }
    loader.mark_fragments(&mut folders, listing);
    folders
}

impl<'a> Loader<'_, 'a> {
    fn is_listed(&self, dir: &Path) -> bool {
        self.listed.contains(dir.as_os_str())
    }

    fn load(&self, dir: &Arc<Path>, directory: &Directory) -> Vec<Folder<'a>> {
        let is_partial = directory.precursors.iter().any(|it| self.adds_declarations(it));
        let dialect = self.policies.dialect(dir);
        let load = |view: Vec<&Entry>| {
            let mut folder = Folder {
                dir: Arc::clone(dir),
                files: view.into_iter().map(|it| self.read(it)).collect(),
                dialect,
                is_partial,
                is_fragment: false,
                has_examples: directory.has_examples,
                may_call: Vec::new(),
            };
            let skimmed = (!directory.has_downloads).then(|| self.skim_calls(&folder)).flatten();
            folder.may_call = skimmed.unwrap_or_else(|| self.calls(&folder));
            folder
        };
        views(&directory.files, dialect).into_iter().filter(|it| !it.is_empty()).map(load).collect()
    }

    fn read(&self, entry: &Entry) -> FolderFile<'a> {
        let sources = &self.documents.sources;
        let read =
            if entry.is_link { sources.open(&entry.path) } else { sources.read(&entry.path) };
        let source = read.unwrap_or_else(|error| self.documents.unreadable(&entry.path, error));
        FolderFile {
            path: Arc::clone(&entry.path),
            source,
            outline: self.documents.outline(source),
            is_link: entry.is_link,
            is_listed: !entry.is_ignored,
        }
    }

    /// The listed directories that `folder` may call, or `None` if it takes parsing to tell.
    fn skim_calls(&self, folder: &Folder) -> Option<Vec<PathBuf>> {
        let mut sources = Vec::new();
        for file in &folder.files {
            sources.extend(file.outline.sources.as_ref()?.iter().map(Name::as_str));
        }
        sources.sort_unstable();
        sources.dedup();
        let locate = |it| self.repository.locate_source(&folder.dir, it, |it| self.is_listed(it));
        let dirs = sources.into_iter().filter_map(locate).map(|it| it.0);
        dirs.filter(|it| self.is_listed(it) || it.is_dir())
            .map(|dir| self.is_listed(&dir).then_some(dir))
            .collect()
    }

    fn calls(&self, folder: &Folder<'a>) -> Vec<PathBuf> {
        let module = folder.parse(self.documents, self.generated);
        let locate = |call| self.repository.locate_call(&module, call, |it| self.is_listed(it));
        module.all(DeclKind::Module).filter_map(locate).map(|it| it.0).collect()
    }

    /// Marks the directories that hold only a part of a module: files for others to link to, or for
    /// terragrunt to generate from or to copy over its `source`.
    fn mark_fragments(&self, folders: &mut [Folder<'a>], listing: &Listing) {
        let links = folders.iter().flat_map(|it| &it.files).filter(|it| it.is_link);
        let linked: FxHashSet<_> =
            links.map(|it| it.source.id).chain(self.generated.files.iter().copied()).collect();
        for at in 0..folders.len() {
            let Folder { dir, files, .. } = &folders[at];
            let is_link_target =
                files.iter().all(|it| !it.is_link && linked.contains(&it.source.id));
            let is_overlay = listing.dirs.get(dir).is_some_and(|it| it.has_terragrunt_unit)
                && inputs::has_other_source(self.documents, &dir.join(inputs::UNIT_FILE));
            let has_dir =
                |dirs: &[PathBuf]| dirs.iter().any(|it| it.as_os_str() == dir.as_os_str());
            let is_caller = |it: &Folder<'a>| has_dir(&it.may_call) && has_dir(&self.calls(it));
            if (is_link_target || is_overlay) && !folders.iter().any(is_caller) {
                (folders[at].is_fragment, folders[at].is_partial) = (is_link_target, true);
            }
        }
    }

    /// Whether a file such as `main.tf.j2` or `secret.tf.gpg` adds declarations once it is prepared.
    fn adds_declarations(&self, path: &Path) -> bool {
        let declares = || {
            let starts = ["variable ", "locals ", "resource ", "data ", "module ", "output "];
            let text = self.documents.sources.open(path).map_or("", |it| &it.text);
            text.lines().any(|line| starts.iter().any(|it| line.starts_with(it)))
        };
        let is_unprepared = match paths::file_name(path).rsplit_once(".tf.").map(|it| it.1) {
            Some("enc" | "gpg" | "age" | "secret") => true,
            Some(
                "j2" | "jinja" | "jinja2" | "erb" | "tmpl" | "gotmpl" | "tpl" | "template" | "in",
            ) => declares(),
            _ => false,
        };
        is_unprepared && !path.with_extension("").exists()
    }
}

/// The files as each tool sees them: for OpenTofu, `x.tofu` replaces `x.tf`. Without a dialect,
/// Terraform's view follows only if each `.tofu` file has such a twin.
fn views(files: &[Entry], dialect: Option<Dialect>) -> Vec<Vec<&Entry>> {
    let twin = |file: &Entry| {
        let (stem, rest) = paths::file_name(&file.path)
            .rsplit_once(".tofu")
            .filter(|it| matches!(it.1, "" | ".json"))?;
        Some(file.path.with_file_name(format!("{stem}.tf{rest}")))
    };
    let may_be_tofu = |file: &&Entry| !file.path.as_os_str().as_encoded_bytes().ends_with(b".tf");
    let twins: Vec<_> = files.iter().filter(may_be_tofu).filter_map(twin).collect();
    let is_replaced = |file: &Entry| twins.iter().any(|it| **it == *file.path);
    let opentofu = || files.iter().filter(|it| !is_replaced(it)).collect();
    let terraform = || files.iter().filter(|it| twin(it).is_none()).collect();
    let is_for_both =
        !twins.is_empty() && files.iter().filter(|it| is_replaced(it)).count() == twins.len();
    match dialect {
        Some(Dialect::Terraform) => vec![terraform()],
        None if is_for_both => vec![opentofu(), terraform()],
        _ => vec![opentofu()],
    }
}
