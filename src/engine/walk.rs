//! Lists the files of a project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashSet;
use walkdir::{DirEntry, WalkDir};

use crate::config::FILE_NAME;
use crate::inputs;
use crate::model::git_ignores;
use crate::source::paths;

const DOWNLOADS: &str = ".terraform";
const SKIPPED_DIRS: [&str; 3] = [".git", DOWNLOADS, ".terragrunt-cache"];

/// The folder that holds all that may bear on `path`.
///
/// In a repository that is the outermost folder with a configuration file, or else the repository,
/// at or above the working directory if that holds `path`. Outside one it is the nearest such
/// folder; else the working directory, if that holds `path`; else the folder of `path` itself.
pub fn project_root(path: &Path, working_dir: &Path) -> PathBuf {
    let dir = paths::dir_of(path);
    let repository = paths::repository(dir);
    let is_below = dir.starts_with(working_dir);
    let dir = if is_below && repository.is_some_and(|it| working_dir.starts_with(it)) {
        working_dir
    } else {
        dir
    };
    let mut marked = (dir.ancestors())
        .take_while(|it| repository.is_none_or(|repository| it.starts_with(repository)))
        .filter(|it| it.join(FILE_NAME).exists());
    let marked = if repository.is_some() { marked.last() } else { marked.next() };
    let unmarked = if is_below { working_dir } else { dir };
    marked.or(repository).unwrap_or(unmarked).to_owned()
}

/// Whether Terraform or OpenTofu reads a file of this name as configuration.
pub fn is_configuration(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    let stem = name.strip_suffix(b".json").unwrap_or(name);
    !name.starts_with(b".") && (stem.ends_with(b".tf") || stem.ends_with(b".tofu"))
}

#[derive(Clone)]
pub(super) struct Entry {
    pub path: Arc<Path>,
    pub is_link: bool,
    pub is_ignored: bool,
}

/// What one directory holds for a module.
#[derive(Clone, Default)]
pub(super) struct Directory {
    /// Its configuration files, ignored ones included: Terraform reads those too.
    pub files: Vec<Entry>,
    /// Files such as `main.tf.j2`, from which a tool may make more.
    pub precursors: Vec<PathBuf>,
    pub has_terragrunt_unit: bool,
    pub has_examples: bool,
    /// Whether `terraform init` has run here.
    pub has_downloads: bool,
}

#[derive(Default)]
pub(super) struct Listing {
    /// Every directory that was entered.
    pub dirs: BTreeMap<Arc<Path>, Directory>,
    /// Files that may pass values to Terraform, ignored ones included.
    pub sources: Vec<PathBuf>,
    /// tfsift's own configuration files.
    pub settings: Vec<PathBuf>,
    pub unreadable: Vec<(PathBuf, String)>,
    /// Inner ones first.
    pub ignore_files: Vec<Gitignore>,
}

fn ignore_file(dir: &Path, top: &Path) -> Option<Gitignore> {
    let names = [".git/info/exclude", ".gitignore"].into_iter().skip(usize::from(dir != top));
    let files: Vec<_> = names.map(|it| dir.join(it)).filter(|it| it.is_file()).collect();
    let mut builder = (!files.is_empty()).then(|| GitignoreBuilder::new(dir))?;
    for file in files {
        // A line that is no valid pattern is skipped, as git does.
        builder.add(file);
    }
    builder.build().ok()
}

/// Those above `root`, inner ones first. One that ignores the whole project has no say in it.
fn outer_ignore_files(root: &Path, top: &Path) -> Vec<Gitignore> {
    let above = root.ancestors().skip(1).take_while(|it| it.starts_with(top));
    let files = above.filter_map(|dir| ignore_file(dir, top));
    files.filter(|it| !it.matched_path_or_any_parents(root, true).is_ignore()).collect()
}

impl Directory {
    /// Lists a directory that the walk did not enter.
    pub fn unlisted(dir: &Path) -> Self {
        let mut directory = Self::default();
        for entry in WalkDir::new(dir).min_depth(1).max_depth(1).into_iter().flatten() {
            directory.add(&entry, || true);
        }
        directory.sort();
        directory
    }

    fn add(&mut self, entry: &DirEntry, is_ignored: impl FnOnce() -> bool) {
        let name = entry.file_name().to_str().unwrap_or_default();
        match name {
            DOWNLOADS => self.has_downloads = true,
            "examples" => self.has_examples = entry.path().is_dir(),
            _ if entry.file_type().is_dir() => {}
            inputs::UNIT_FILE => self.has_terragrunt_unit = true,
            _ if is_configuration(entry.path()) => self.files.push(Entry {
                path: entry.path().into(),
                is_link: entry.path_is_symlink(),
                is_ignored: is_ignored(),
            }),
            _ if name.contains(".tf.") => self.precursors.push(entry.path().to_owned()),
            _ => {}
        }
    }

    fn sort(&mut self) {
        self.files.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    }
}

/// A directory whose entries are being listed.
struct Open {
    path: Arc<Path>,
    directory: Directory,
    ignore_file: Option<Gitignore>,
    /// Its files that a check reads, but for links.
    wanted: Vec<PathBuf>,
}

impl Listing {
    /// Walks `root`. It enters an ignored directory only on the way to one of `targets`, and adds
    /// the `unsaved` files that the disk does not have. `read_ahead` gets the files of each
    /// directory as soon as they are known.
    pub fn of(
        root: &Path,
        targets: &[PathBuf],
        unsaved: &FxHashSet<PathBuf>,
        read_ahead: &dyn Fn(Vec<PathBuf>),
    ) -> Self {
        let mut listing = Self::default();
        let top = paths::repository(root).unwrap_or(root);
        let outer = outer_ignore_files(root, top);
        let mut open: Vec<Open> = Vec::new();
        let mut entries = WalkDir::new(root).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    listing.add_unreadable(root, &error);
                    continue;
                }
            };
            let finished = open.drain(entry.depth().min(open.len())..);
            finished.for_each(|it| listing.close(it, read_ahead));
            let (path, is_dir) = (entry.path(), entry.file_type().is_dir());
            let name = entry.file_name().to_str().unwrap_or_default();
            let ignore_files = open.iter().rev().filter_map(|it| it.ignore_file.as_ref());
            let is_code = is_configuration(path);
            let is_ignored =
                (is_dir || is_code) && git_ignores(ignore_files.chain(&outer), path, is_dir);
            if let Some(parent) = open.last_mut() {
                parent.directory.add(&entry, || is_ignored);
            }
            if !is_dir {
                let is_wanted = is_code || listing.add_other(path, name);
                if let Some(parent) =
                    open.last_mut().filter(|_| is_wanted && entry.file_type().is_file())
                {
                    parent.wanted.push(entry.into_path());
                }
            } else if (is_ignored || SKIPPED_DIRS.contains(&name))
                && !targets.iter().any(|it| it.starts_with(path))
            {
                entries.skip_current_dir();
            } else {
                open.push(Open {
                    path: path.into(),
                    directory: Directory::default(),
                    ignore_file: ignore_file(path, top),
                    wanted: Vec::new(),
                });
            }
        }
        open.into_iter().for_each(|it| listing.close(it, read_ahead));
        listing.ignore_files.extend(outer);
        unsaved.iter().filter(|it| it.starts_with(root)).for_each(|it| listing.add_unsaved(it));
        listing.dirs.values_mut().for_each(Directory::sort);
        listing.sources.sort();
        listing.unreadable.sort();
        listing
    }

    /// Whether the walk has come to `path`, or to the directory that holds it.
    pub fn reaches(&self, path: &Path) -> bool {
        self.dirs.contains_key(paths::dir_of(path))
    }

    fn close(&mut self, open: Open, read_ahead: &dyn Fn(Vec<PathBuf>)) {
        read_ahead(open.wanted);
        self.ignore_files.extend(open.ignore_file);
        self.dirs.insert(open.path, open.directory);
    }

    fn add_unreadable(&mut self, root: &Path, error: &walkdir::Error) {
        let reason = error.io_error().map_or_else(|| error.to_string(), |it| it.kind().to_string());
        let path = error.path().unwrap_or(root).to_owned();
        self.unreadable.push((path, format!("cannot read the directory: {reason}")));
    }

    /// Whether the file, which is no configuration, matters.
    fn add_other(&mut self, path: &Path, name: &str) -> bool {
        let list = match name {
            FILE_NAME => &mut self.settings,
            _ if inputs::is_source(path) => &mut self.sources,
            _ => return false,
        };
        list.push(path.to_owned());
        true
    }

    fn add_unsaved(&mut self, path: &Path) {
        if path.symlink_metadata().is_ok() {
            return;
        }
        let name = paths::file_name(path);
        let directory = self.dirs.entry(paths::parent(path).into()).or_default();
        if is_configuration(path) {
            directory.files.push(Entry { path: path.into(), is_link: false, is_ignored: false });
        } else {
            self.add_other(path, name);
        }
    }
}
