//! The one way to files and directories.

mod disk;
mod overlay;

use std::path::{Path, PathBuf};

pub use disk::Disk;
pub use overlay::Overlay;

use super::paths;

pub const MAX_FILE_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum ReadError {
    #[error("it does not exist")]
    Missing,
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it is larger than {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("{0}")]
    Io(std::io::ErrorKind),
}

impl From<std::io::Error> for ReadError {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::NotFound => Self::Missing,
            kind => Self::Io(kind),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    File,
    Dir,
    Link,
    /// A pipe, a socket or a device.
    Special,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub path: PathBuf,
    pub node: Node,
    /// The directory that is walked has 0.
    pub depth: usize,
}

/// A directory whose entries cannot be listed.
#[derive(Clone, Debug)]
pub struct Unlisted {
    pub path: PathBuf,
    pub error: ReadError,
}

/// How a walk goes on after an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    /// Into the entry, if it is a directory.
    Enter,
    Skip,
    Stop,
}

pub type Visit<'v> = &'v mut dyn FnMut(Result<Entry, Unlisted>) -> Next;

pub trait FileSystem: Send + Sync {
    /// The content of a regular file of at most [`MAX_FILE_BYTES`].
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError>;

    /// What `path` leads to, through any links.
    fn node(&self, path: &Path) -> Option<Node>;

    /// What the link at `path` says, which need not exist.
    fn link_target(&self, path: &Path) -> Option<PathBuf>;

    /// An absolute `path` that exists, with its links resolved.
    fn canonicalize(&self, path: &Path) -> Result<PathBuf, ReadError>;

    /// Visits `root` and what lies below it, each directory before its entries. Links below `root`
    /// are not followed.
    fn walk(&self, root: &Path, visit: Visit);

    fn is_link(&self, path: &Path) -> bool {
        self.link_target(path).is_some()
    }

    fn exists(&self, path: &Path) -> bool {
        self.node(path).is_some()
    }

    fn is_file(&self, path: &Path) -> bool {
        self.node(path) == Some(Node::File)
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.node(path) == Some(Node::Dir)
    }

    /// The entries of `dir` that can be listed, by name.
    fn list(&self, dir: &Path) -> Vec<Entry> {
        let mut entries = Vec::new();
        self.walk(dir, &mut |entry| match entry {
            Ok(entry) if entry.depth == 0 => Next::Enter,
            entry => {
                entries.extend(entry.ok());
                Next::Skip
            }
        });
        entries.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        entries
    }

    /// An absolute `path` with its links resolved, as far as it exists.
    fn resolve(&self, path: &Path) -> PathBuf {
        let resolve =
            |part: &Path| Some(self.canonicalize(part).ok()?.join(path.strip_prefix(part).ok()?));
        paths::normalize(path.ancestors().find_map(resolve).as_deref().unwrap_or(path))
    }

    /// `path` if it is a directory, and else the one that holds it.
    fn dir_of<'p>(&self, path: &'p Path) -> &'p Path {
        if self.is_dir(path) { path } else { paths::parent(path) }
    }

    /// The top of the git work tree that holds `path`.
    fn repository<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.ancestors().find(|dir| self.exists(&dir.join(".git")))
    }

    /// Whether `path` lies in an empty directory, as git leaves one for a submodule that is not
    /// checked out.
    fn is_in_empty_dir(&self, path: &Path) -> bool {
        path.ancestors().find(|dir| self.is_dir(dir)).is_some_and(|dir| self.list(dir).is_empty())
    }
}
