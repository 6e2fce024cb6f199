use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::fs::{FileSystem, Overlay, ReadError};
use super::{FileId, SourceFile};

/// Every file that has been read.
///
/// During a check each file is read once, and threads may add files at any time. Between checks a
/// file's text can be replaced, and it keeps its id.
#[derive(Default)]
pub struct Sources {
    files: boxcar::Vec<SourceFile>,
    by_path: RwLock<FxHashMap<OsString, FileId>>,
    fs: Overlay,
}

impl Sources {
    pub fn over(base: Box<dyn FileSystem>) -> Self {
        Self { fs: Overlay::over(base), ..Self::default() }
    }

    pub fn fs(&self) -> &Overlay {
        &self.fs
    }

    /// The file at `path`, if it has been read.
    pub fn find(&self, path: &Path) -> Option<&SourceFile> {
        let by_path = self.by_path.read().unwrap_or_else(PoisonError::into_inner);
        by_path.get(path.as_os_str()).map(|id| self.file(*id))
    }

    /// Reads the file at `path`, which must have its links resolved.
    pub fn read(&self, path: &Path) -> Result<&SourceFile, ReadError> {
        if let Some(file) = self.find(path) {
            return Ok(file);
        }
        let bytes = self.fs.read(path)?;
        let mut by_path = self.by_path.write().unwrap_or_else(PoisonError::into_inner);
        Ok(self.file(*by_path.entry(path.into()).or_insert_with(|| self.add(path, bytes).id)))
    }

    /// `path` with its links resolved, which the path of a known file has already.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        if self.find(path).is_some() { path.to_owned() } else { self.fs.resolve(path) }
    }

    /// Reads the file that `path` leads to.
    pub fn open(&self, path: &Path) -> Result<&SourceFile, ReadError> {
        self.find(path).map_or_else(|| self.read(&self.fs.canonicalize(path)?), Ok)
    }

    /// Adds text that no path leads to.
    pub fn add(&self, path: &Path, bytes: Vec<u8>) -> &SourceFile {
        let index = self.files.push_with(|index| {
            let id = FileId(u32::try_from(index).unwrap_or(u32::MAX));
            SourceFile::new(id, path.to_owned(), bytes)
        });
        &self.files[index]
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    /// The paths of the files that have been read from the disk.
    pub fn saved(&self) -> Vec<PathBuf> {
        let by_path = self.by_path.read().unwrap_or_else(PoisonError::into_inner);
        by_path.keys().map(PathBuf::from).filter(|it| !self.fs.is_unsaved(it)).collect()
    }

    /// Takes note that files may have come or gone.
    pub fn refresh(&mut self) {
        self.fs.refresh();
    }

    /// Lays `bytes` over the file at `path`, or without them goes back to the disk. Returns the id
    /// of the file, if it had been read and its text is now another.
    pub fn replace(&mut self, path: &Path, bytes: Option<Vec<u8>>) -> Option<FileId> {
        self.fs.set(path, bytes);
        let id = self.find(path)?.id;
        let bytes = self.fs.read(path).ok();
        match &bytes {
            Some(bytes) if self.file(id).text.as_bytes() == bytes => return None,
            Some(_) => {}
            None => {
                let by_path = self.by_path.get_mut().unwrap_or_else(PoisonError::into_inner);
                by_path.remove(path.as_os_str());
            }
        }
        *self.files.get_mut(id.0 as usize)? =
            SourceFile::new(id, path.to_owned(), bytes.unwrap_or_default());
        Some(id)
    }
}
