//! Lists the files of a project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::Gitignore;

use crate::model::{Manifest, Repository, git_ignores};
use crate::source::fs::{Entry, Next, Node, Unlisted};
use crate::source::kind::Precursor;
use crate::source::{FileKind, FileSystem, SETTINGS_FILE, paths};

const DOWNLOADS: &str = Manifest::DATA_DIR;
const SKIPPED_DIRS: [&str; 4] = [".git", DOWNLOADS, ".terragrunt-cache", ".terragrunt-stack"];

/// The folder that holds all that may bear on `path`.
///
/// That is its repository, unless that ignores a folder with a configuration file around `path`.
/// Outside one it is the nearest such folder; else the working directory, if that holds `path`; else
/// the folder of `path` itself.
pub fn project_root(files: &dyn FileSystem, path: &Path, working_dir: &Path) -> PathBuf {
    let dir = files.dir_of(path);
    let repository = files.repository(dir);
    let mut marked = (dir.ancestors())
        .take_while(|above| repository.is_none_or(|top| above.starts_with(top)))
        .filter(|above| files.exists(&above.join(SETTINGS_FILE)));
    let marked = match repository {
        Some(_) => marked.last().filter(|marked| Repository::at(files, marked).ignores_root(files)),
        None => marked.next(),
    };
    let unmarked = if dir.starts_with(working_dir) { working_dir } else { dir };
    marked.or(repository).unwrap_or(unmarked).to_owned()
}

#[derive(Clone)]
pub(super) struct ListedFile {
    pub path: Arc<Path>,
    pub kind: FileKind,
    pub is_link: bool,
    pub is_ignored: bool,
}

/// What one directory holds for a module.
#[derive(Clone, Default)]
pub(super) struct Directory {
    /// Its configuration files, ignored ones included: Terraform reads those too.
    pub files: Vec<ListedFile>,
    pub precursors: Vec<(PathBuf, Precursor)>,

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
    pub unlisted: Vec<Unlisted>,
    /// Inner ones first.
    pub ignore_files: Vec<Gitignore>,
}

impl Directory {
    /// Lists a directory that the walk did not enter.
    pub fn unlisted(files: &dyn FileSystem, dir: &Path) -> Self {
        let mut directory = Self::default();
        for entry in files.list(dir) {
            directory.add(files, &entry, FileKind::of(&entry.path), true);
        }
        directory
    }

    fn add(&mut self, files: &dyn FileSystem, entry: &Entry, kind: FileKind, is_ignored: bool) {
        match (paths::file_name(&entry.path), kind) {
            (DOWNLOADS, _) => self.has_downloads = true,
            ("examples", _) => self.has_examples = files.is_dir(&entry.path),
            _ if entry.node == Node::Dir => {}

            (_, FileKind::Configuration { .. }) => {
                let (path, is_link) = (entry.path.as_path().into(), entry.node == Node::Link);
                self.files.push(ListedFile { path, kind, is_link, is_ignored });
            }
            _ => self
                .precursors
                .extend(Precursor::of(&entry.path).map(|form| (entry.path.clone(), form))),
        }
    }
}

/// A directory whose entries are being listed.
struct Open {
    path: Arc<Path>,
    directory: Directory,
    ignore_file: Option<Gitignore>,
    /// Whether it is entered only for the files in it that git tracks.
    is_ignored: bool,
    /// Its files that a check reads, but for links.
    wanted: Vec<PathBuf>,
}

struct Walk<'w> {
    files: &'w dyn FileSystem,
    repository: &'w Repository,
    targets: &'w [PathBuf],
    read_ahead: &'w dyn Fn(Vec<PathBuf>),
    outer_ignore_files: Vec<Gitignore>,
    /// The directories around the current entry, outermost first.
    open: Vec<Open>,
    listing: Listing,
}

impl Listing {
    /// Walks a project. It enters an ignored directory only on the way to one of `targets`.
    /// `read_ahead` gets the files of each directory as soon as they are known.
    pub fn of(
        files: &dyn FileSystem,
        repository: &Repository,
        targets: &[PathBuf],
        read_ahead: &dyn Fn(Vec<PathBuf>),
    ) -> Self {
        let mut walk = Walk {
            files,
            repository,
            targets,
            read_ahead,
            outer_ignore_files: repository.outer_ignore_files(files),
            open: Vec::new(),
            listing: Self::default(),
        };
        files.walk(&repository.root, &mut |entry| match entry {
            Ok(entry) => walk.visit(entry),
            Err(unlisted) => {
                walk.listing.unlisted.push(unlisted);
                Next::Skip
            }
        });
        walk.close_down_to(0);

        let mut listing = walk.listing;
        listing.ignore_files.extend(walk.outer_ignore_files);
        listing.sources.sort();
        listing.unlisted.sort_by(|a, b| a.path.cmp(&b.path));
        listing
    }
}

impl Walk<'_> {
    fn visit(&mut self, entry: Entry) -> Next {
        self.close_down_to(entry.depth);
        let is_dir = entry.node == Node::Dir;
        let kind = if is_dir { FileKind::Other } else { FileKind::of(&entry.path) };
        let matches_pattern = (is_dir || kind.is_configuration()) && self.matches_pattern(&entry);
        let is_ignored = matches_pattern && !self.repository.tracks(self.files, &entry.path);
        if let Some(parent) = self.open.last_mut() {
            parent.directory.add(self.files, &entry, kind, is_ignored);
            if kind != FileKind::Other && entry.node == Node::File {
                parent.wanted.push(entry.path.clone());
            }
        }
        match kind {
            _ if is_dir => return self.enter(&entry.path, matches_pattern, is_ignored),
            FileKind::Settings => self.listing.settings.push(entry.path),
            _ if kind.is_source() => self.listing.sources.push(entry.path),
            _ => {}
        }
        Next::Skip
    }

    fn matches_pattern(&self, entry: &Entry) -> bool {
        let ignores = |open: &[Open], outer: &[Gitignore]| {
            let inner = open.iter().rev().filter_map(|dir| dir.ignore_file.as_ref());
            open.last().is_some_and(|dir| dir.is_ignored)
                || git_ignores(inner.chain(outer), &entry.path, entry.node == Node::Dir)
        };
        // No pattern reaches into another repository.
        let inner_top =
            || self.open.iter().rposition(|dir| self.files.exists(&dir.path.join(".git")));
        ignores(&self.open, &self.outer_ignore_files)
            && inner_top().is_none_or(|top| ignores(&self.open[top..], &[]))
    }

    fn enter(&mut self, dir: &Path, matches_pattern: bool, is_ignored: bool) -> Next {
        let name = paths::file_name(dir);
        // `TF_DATA_DIR` may put them anywhere.
        let holds_downloads = name == Manifest::DIR && Manifest::read(self.files, dir).is_some();
        let is_skipped = is_ignored || holds_downloads || SKIPPED_DIRS.contains(&name);
        let is_wanted = self.targets.iter().any(|target| target.starts_with(dir));
        if is_skipped && !is_wanted {
            return Next::Skip;
        }
        self.open.push(Open {
            path: dir.into(),
            directory: Directory::default(),
            ignore_file: self.repository.ignore_file(self.files, dir),
            is_ignored: matches_pattern && !is_wanted,
            wanted: Vec::new(),
        });
        Next::Enter
    }

    fn close_down_to(&mut self, depth: usize) {
        for mut dir in self.open.drain(depth.min(self.open.len())..).rev() {
            (self.read_ahead)(dir.wanted);
            dir.directory.files.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
            self.listing.ignore_files.extend(dir.ignore_file);
            self.listing.dirs.insert(dir.path, dir.directory);
        }
    }
}
