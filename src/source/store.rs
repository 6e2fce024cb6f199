use std::borrow::Cow;
use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{FileId, SourceFile, Span, paths};

const MAX_FILE_MIB: usize = 16;
pub const MAX_FILE_BYTES: usize = MAX_FILE_MIB << 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum ReadError {
    #[error("it does not exist")]
    Missing,
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it is larger than {MAX_FILE_MIB} MiB")]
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

/// The content of a regular file of a size that tfsift takes on.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    // Opening a FIFO would block, so look before reading.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(ReadError::NotAFile);
    }
    let length = usize::try_from(metadata.len()).ok().filter(|it| *it <= MAX_FILE_BYTES);
    let mut bytes = Vec::with_capacity(length.ok_or(ReadError::TooLarge)?);
    fs::File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Every file that has been read, with unsaved texts laid over the disk.
///
/// During a check each file is read once, and threads may add files at any time. Between checks a
/// file's text can be replaced, and it keeps its id.
#[derive(Default)]
pub struct Sources {
    files: boxcar::Vec<SourceFile>,
    by_path: RwLock<FxHashMap<OsString, FileId>>,
    unsaved: FxHashSet<PathBuf>,
}

impl Sources {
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
        let bytes = read_bytes(path)?;
        let mut by_path = self.by_path.write().unwrap_or_else(PoisonError::into_inner);
        Ok(self.file(*by_path.entry(path.into()).or_insert_with(|| self.add(path, bytes).id)))
    }

    /// `path` with its links resolved, which the path of a known file has already.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        if self.find(path).is_some() { path.to_owned() } else { paths::resolve(path) }
    }

    /// Reads the file that `path` leads to.
    pub fn open(&self, path: &Path) -> Result<&SourceFile, ReadError> {
        self.find(path).map_or_else(|| self.read(&path.canonicalize()?), Ok)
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

    /// The files whose text is not that on the disk, which may not have them at all.
    pub fn unsaved(&self) -> &FxHashSet<PathBuf> {
        &self.unsaved
    }

    /// The paths of the files that have been read from the disk.
    pub fn saved(&self) -> Vec<PathBuf> {
        let by_path = self.by_path.read().unwrap_or_else(PoisonError::into_inner);
        by_path.keys().map(PathBuf::from).filter(|it| !self.unsaved.contains(it)).collect()
    }

    /// Lays `bytes` over the file at `path`, or without them goes back to the disk. Returns the id
    /// of the file, if it had been read and its text is now another.
    pub fn replace(&mut self, path: &Path, bytes: Option<Vec<u8>>) -> Option<FileId> {
        if bytes.is_some() {
            self.unsaved.insert(path.to_owned());
        } else {
            self.unsaved.remove(path);
        }
        let known = self.find(path).map(|it| it.id);
        let bytes = bytes.or_else(|| known.and_then(|_| read_bytes(path).ok()));
        let Some(id) = known else {
            let id = self.add(path, bytes?).id;
            self.by_path.get_mut().unwrap_or_else(PoisonError::into_inner).insert(path.into(), id);
            return None;
        };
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

    /// Keeps the text at `span` out of every message and excerpt.
    pub fn conceal(&self, span: Span) {
        if span != Span::NOWHERE {
            self.file(span.file).conceal(span.range());
        }
    }

    /// Conceals the line on which `span` starts, after any `name =` that leads it.
    pub fn conceal_values_around(&self, span: Span) {
        let file = self.file(span.file);
        let Some(line) = file.line_range(file.line_of(span.start())) else { return };
        file.conceal(
            line.start + file.text[line.clone()].find(['=', ':']).map_or(0, |at| at + 1)..line.end,
        );
    }

    /// What is secret depends on other files, so each check decides it anew.
    pub fn forget_secrets(&mut self) {
        for index in 0..self.files.count() {
            if let Some(file) = self.files.get_mut(index) {
                file.forget_secrets();
            }
        }
    }

    /// Whether any of the text at `span` is secret.
    pub fn is_concealed(&self, span: Span) -> bool {
        span != Span::NOWHERE && self.file(span.file).has_secret(span.range())
    }

    /// The text at `span`, with secrets masked.
    pub fn text(&self, span: Span) -> Cow<'_, str> {
        self.file(span.file).printable(span.range())
    }
}
