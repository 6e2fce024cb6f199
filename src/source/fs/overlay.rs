use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::{Disk, Entry, FileSystem, Next, Node, ReadError, Visit};

/// Unsaved texts over another file system, which need not have their files or directories.
pub struct Overlay {
    base: Box<dyn FileSystem>,
    /// By path, with links resolved.
    texts: BTreeMap<PathBuf, Vec<u8>>,
    /// The paths of those that `base` lacked when they were laid over it.
    added: BTreeSet<PathBuf>,
}

impl Default for Overlay {
    fn default() -> Self {
        Self::over(Box::new(Disk))
    }
}

impl Overlay {
    pub fn over(base: Box<dyn FileSystem>) -> Self {
        Self { base, texts: BTreeMap::new(), added: BTreeSet::new() }
    }

    pub fn base(&self) -> &dyn FileSystem {
        &*self.base
    }

    /// Lays `bytes` over `path`, or without them takes away what lay there.
    pub fn set(&mut self, path: &Path, bytes: Option<Vec<u8>>) {
        let Some(bytes) = bytes else {
            self.texts.remove(path);
            self.added.remove(path);
            return;
        };
        self.texts.insert(path.to_owned(), bytes);
        if !self.base.exists(path) {
            self.added.insert(path.to_owned());
        }
    }

    /// Takes note that files of the base may have come or gone.
    pub fn refresh(&mut self) {
        self.added = self.texts.keys().filter(|path| !self.base.exists(path)).cloned().collect();
    }

    pub fn is_unsaved(&self, path: &Path) -> bool {
        self.texts.contains_key(path)
    }

    pub fn unsaved(&self) -> impl Iterator<Item = &PathBuf> {
        self.texts.keys()
    }

    fn added_below<'o>(&'o self, dir: &'o Path) -> impl Iterator<Item = &'o Path> {
        let later = self.added.range::<Path, _>((Bound::Excluded(dir), Bound::Unbounded));
        later.map_while(move |path| path.strip_prefix(dir).ok())
    }

    /// What only the unsaved texts put at `path`, with its links resolved.
    fn added_at(&self, path: &Path) -> Option<(PathBuf, Node)> {
        if self.added.is_empty() {
            return None;
        }
        let path = self.base.resolve(path);
        if self.added.contains(&path) {
            return Some((path, Node::File));
        }
        let is_dir = self.added_below(&path).next().is_some();
        is_dir.then_some((path, Node::Dir))
    }

    /// Visits `entry`, and then what only the unsaved texts put into it.
    fn visit_with_added(&self, entry: Entry, visit: Visit) -> Next {
        let (dir, depth) = (entry.path.clone(), entry.depth + 1);
        let next = visit(Ok(entry));
        if next != Next::Enter {
            return next;
        }
        let names: BTreeSet<_> =
            self.added_below(&dir).filter_map(|rest| rest.iter().next()).collect();
        for path in names.into_iter().map(|name| dir.join(name)) {
            if self.base.exists(&path) || self.base.is_link(&path) {
                continue;
            }
            let node = if self.added.contains(&path) { Node::File } else { Node::Dir };
            if self.visit_with_added(Entry { path, node, depth }, visit) == Next::Stop {
                return Next::Stop;
            }
        }
        Next::Enter
    }
}

impl FileSystem for Overlay {
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        self.texts.get(path).cloned().map_or_else(|| self.base.read(path), Ok)
    }

    fn node(&self, path: &Path) -> Option<Node> {
        self.base.node(path).or_else(|| self.added_at(path).map(|(_, node)| node))
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        self.base.link_target(path)
    }

    fn canonicalize(&self, path: &Path) -> Result<PathBuf, ReadError> {
        let added = |error| self.added_at(path).map(|(path, _)| path).ok_or(error);
        self.base.canonicalize(path).or_else(added)
    }

    fn walk(&self, root: &Path, visit: Visit) {
        if self.added.is_empty() {
            return self.base.walk(root, visit);
        }
        if !self.base.exists(root) && self.is_dir(root) {
            self.visit_with_added(
                Entry { path: root.to_owned(), node: Node::Dir, depth: 0 },
                visit,
            );
            return;
        }
        self.base.walk(root, &mut |entry| match entry {
            Ok(entry) if entry.node == Node::Dir => self.visit_with_added(entry, visit),
            other => visit(other),
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unsaved_files_show_with_their_directories() {
        let scratch = tempfile::tempdir().unwrap();
        let dir = Disk.canonicalize(scratch.path()).unwrap();
        let mut files = Overlay::default();
        files.set(&dir.join("new/a.tf"), Some(b"a".to_vec()));
        let listed =
            |dir: &Path| files.list(dir).into_iter().map(|entry| entry.path).collect::<Vec<_>>();
        assert_eq!(listed(&dir), [dir.join("new")]);
        assert_eq!(listed(&dir.join("new")), [dir.join("new/a.tf")]);
        assert!(files.is_dir(&dir.join("new")) && files.is_file(&dir.join("new/a.tf")));
        assert_eq!(files.canonicalize(&dir.join("new/./a.tf")), Ok(dir.join("new/a.tf")));
        assert!(!files.exists(&dir.join("new/b.tf")));
    }
}
