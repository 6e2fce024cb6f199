#![expect(clippy::disallowed_methods, reason = "this is the way to the disk")]

use std::fs::{self, FileType};
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{Entry, FileSystem, MAX_FILE_BYTES, Next, Node, ReadError, Unlisted, Visit};

pub struct Disk;

fn node_of(kind: FileType) -> Node {
    match (kind.is_file(), kind.is_dir(), kind.is_symlink()) {
        (true, ..) => Node::File,
        (_, true, _) => Node::Dir,
        (.., true) => Node::Link,
        _ => Node::Special,
    }
}

impl FileSystem for Disk {
    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        // Opening a FIFO would block, so look before reading.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(ReadError::NotAFile);
        }
        let length = usize::try_from(metadata.len()).ok().filter(|size| *size <= MAX_FILE_BYTES);
        let mut bytes = Vec::with_capacity(length.ok_or(ReadError::TooLarge)?);
        fs::File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn node(&self, path: &Path) -> Option<Node> {
        Some(node_of(fs::metadata(path).ok()?.file_type()))
    }

    fn link_target(&self, path: &Path) -> Option<PathBuf> {
        path.read_link().ok()
    }

    fn canonicalize(&self, path: &Path) -> Result<PathBuf, ReadError> {
        Ok(dunce::canonicalize(path)?)
    }

    fn walk(&self, root: &Path, visit: Visit) {
        let mut entries = WalkDir::new(root).into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => {
                    let (node, depth) = (node_of(entry.file_type()), entry.depth());
                    Ok(Entry { path: entry.into_path(), node, depth })
                }
                Err(error) => Err(Unlisted {
                    path: error.path().unwrap_or(root).to_owned(),
                    error: std::io::Error::from(error).into(),
                }),
            };
            let is_dir = entry.as_ref().is_ok_and(|entry| entry.node == Node::Dir);
            match visit(entry) {
                Next::Stop => return,
                Next::Skip if is_dir => entries.skip_current_dir(),
                Next::Skip | Next::Enter => {}
            }
        }
    }
}
