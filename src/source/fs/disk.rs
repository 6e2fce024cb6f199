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
        if !fs::metadata(path)?.is_file() {
            return Err(ReadError::NotAFile);
        }
        // By now, `path` may lead to a new file of another length.
        let file = fs::File::open(path)?;
        let length = file.metadata()?.len();
        let capacity = usize::try_from(length).ok().filter(|size| *size <= MAX_FILE_BYTES);
        let mut bytes = Vec::with_capacity(capacity.ok_or(ReadError::TooLarge)?);
        file.take(length).read_to_end(&mut bytes)?;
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

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_being_replaced_is_read_whole() {
        let (dir, texts) = (tempfile::tempdir().unwrap(), ["short", "a longer text"]);
        let (path, next) = (dir.path().join("main.tf"), dir.path().join("next"));
        let save = |text| fs::write(&next, text).and_then(|()| fs::rename(&next, &path)).unwrap();
        save(texts[0]);
        std::thread::scope(|scope| {
            let saver = scope.spawn(|| texts.into_iter().cycle().take(1_000).for_each(save));
            while !saver.is_finished() {
                let read = String::from_utf8(Disk.read(&path).unwrap()).unwrap();
                assert!(texts.contains(&&*read), "{read}");
            }
        });
    }
}
