//! Who has read what, or has looked for it in vain.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::iter::repeat;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::fs::{Entry, FileSystem, Node, ReadError, Visit};
use super::{SourceFile, Sources, paths};

/// How far below a path a change matters to its reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Extent {
    Itself,
    Entries,
    Tree,
}

/// For each path, how far each of its readers has looked. A reader is a module's directory, a script
/// or a terragrunt file. Paths are compared as text, which is far quicker.
type ByPath = BTreeMap<OsString, FxHashMap<OsString, Extent>>;

#[derive(Default)]
pub struct Reads(Mutex<ByPath>);

impl Reads {
    fn all(&self) -> MutexGuard<'_, ByPath> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn record(&self, reader: &Path, path: &Path, extent: Extent) {
        self.add(reader.into(), paths::normalize(path).into(), extent);
    }

    fn add(&self, reader: OsString, path: OsString, extent: Extent) {
        let mut all = self.all();
        let most = all.entry(path).or_default().entry(reader).or_insert(extent);
        *most = extent.max(*most);
    }

    pub fn include(&self, other: &Self) {
        for (path, readers) in &*other.all() {
            readers
                .iter()
                .for_each(|(reader, extent)| self.add(reader.clone(), path.clone(), *extent));
        }
    }

    /// Those to whom it matters that `changed` files, or whole directories, come, go or change.
    pub fn readers(&self, changed: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        let mut needed = FxHashMap::<&OsStr, Extent>::default();
        let (all, mut found) = (self.all(), FxHashSet::default());
        let changed: Vec<_> = changed.iter().map(|path| paths::normalize(path)).collect();
        for path in &changed {
            let extents = [Extent::Itself, Extent::Entries].into_iter().chain(repeat(Extent::Tree));
            for (part, extent) in path.ancestors().zip(extents) {
                let least = needed.entry(part.as_os_str()).or_insert(extent);
                *least = extent.min(*least);
            }
            let start = path.join("").into_os_string();
            let below = all
                .range::<OsString, _>(&start..)
                .take_while(|(read, _)| Path::new(read).starts_with(path));
            found.extend(below.flat_map(|(_, readers)| readers.keys()));
        }
        for (part, least) in needed {
            let readers = all.get(part).into_iter().flatten();
            found.extend(readers.filter(|(_, extent)| **extent >= least).map(|(reader, _)| reader));
        }
        found.into_iter().map(PathBuf::from).collect()
    }
}

/// The files as one reader sees them. Whatever it asks is recorded.
#[derive(Clone, Copy)]
pub struct Tracked<'t, 's> {
    pub sources: &'s Sources,
    pub reads: &'t Reads,
    pub reader: &'t Path,
}

impl<'s> Tracked<'_, 's> {
    pub fn depend_on(&self, path: &Path, extent: Extent) {
        self.reads.record(self.reader, path, extent);
    }

    /// Reads the file that `path` leads to.
    pub fn open(&self, path: &Path) -> Result<&'s SourceFile, ReadError> {
        self.depend_on(path, Extent::Itself);
        let file = self.sources.open(path)?;
        if file.path != path {
            self.depend_on(&file.path, Extent::Itself);
        }
        Ok(file)
    }

    /// As [`Self::open`], but a file outside `root` is not read, and counts as missing.
    pub fn open_within(&self, root: &Path, path: &Path) -> Result<&'s SourceFile, ReadError> {
        if self.sources.resolve(path).starts_with(root) {
            self.open(path)
        } else {
            Err(ReadError::Missing)
        }
    }
}

impl FileSystem for Tracked<'_, '_> {
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        self.depend_on(path, Extent::Itself);
        self.sources.fs().read(path)
    }

    fn node(&self, path: &Path) -> Option<Node> {
        self.depend_on(path, Extent::Itself);
        self.sources.fs().node(path)
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        self.sources.fs().link_target(path)
    }

    fn canonicalize(&self, path: &Path) -> Result<PathBuf, ReadError> {
        self.depend_on(path, Extent::Itself);
        self.sources.fs().canonicalize(path)
    }

    fn walk(&self, root: &Path, visit: Visit) {
        self.depend_on(root, Extent::Tree);
        self.sources.fs().walk(root, visit);
    }

    fn list(&self, dir: &Path) -> Vec<Entry> {
        self.depend_on(dir, Extent::Entries);
        self.sources.fs().list(dir)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_reaches_those_who_looked_that_far() {
        let reads = Reads::default();
        for (reader, path, extent) in [
            ("file", "/p/a/b/c.txt", Extent::Itself),
            ("entries", "/p/a", Extent::Entries),
            ("tree", "/p/a", Extent::Tree),
        ] {
            reads.record(reader.as_ref(), path.as_ref(), extent);
        }
        let readers = |changed: &str| Vec::from_iter(reads.readers(&[changed.into()].into()));
        assert_eq!(readers("/p/a/b/c.txt"), ["file", "tree"].map(PathBuf::from));
        assert_eq!(readers("/p/a/new.txt"), ["entries", "tree"].map(PathBuf::from));
        assert_eq!(readers("/p").len(), 3);
        assert!(readers("/p/other").is_empty());
    }
}
