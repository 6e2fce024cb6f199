use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{FileId, SourceFile, Span};

const MAX_FILE_MIB: u64 = 16;

#[derive(Clone, Debug, thiserror::Error)]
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

/// Every file of one run. Each is read once, and threads may add files at any time.
#[derive(Default)]
pub struct Sources {
    files: boxcar::Vec<SourceFile>,
    by_path: Mutex<FxHashMap<PathBuf, FileId>>,
}

impl Sources {
    /// Reads the file at `path`, which must have its links resolved.
    pub fn read(&self, path: &Path) -> Result<&SourceFile, ReadError> {
        let lock = || self.by_path.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&id) = lock().get(path) {
            return Ok(self.file(id));
        }
        // Opening a FIFO would block, so look before reading.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(ReadError::NotAFile);
        }
        if metadata.len() > MAX_FILE_MIB << 20 {
            return Err(ReadError::TooLarge);
        }
        let bytes = fs::read(path)?;
        let id = *lock().entry(path.to_owned()).or_insert_with(|| self.add(path, bytes).id);
        Ok(self.file(id))
    }

    /// Adds text that does not come from the disk.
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

    /// The text at `span`, with secrets masked.
    pub fn text(&self, span: Span) -> Cow<'_, str> {
        self.file(span.file).printable(span.range())
    }
}
