//! What the editor has open, and how it names files and places.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{Location, Position, Range, Uri};
use url::Url;

use crate::source::{SourceFile, Sources, Span, paths};

pub(super) struct Buffer {
    /// With its links resolved.
    pub path: PathBuf,
    pub version: i32,
    pub text: String,
}

#[derive(Default)]
pub(super) struct Editor {
    /// By URI, as the editor spells it.
    pub buffers: BTreeMap<String, Buffer>,
    /// Each workspace folder with its links resolved, and as the editor has it.
    folders: BTreeMap<PathBuf, PathBuf>,
}

fn written_path(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|it| it.scheme() == "file")?.to_file_path().ok()
}

/// `None` for a document that is no file.
pub(super) fn path_of(uri: &str) -> Option<PathBuf> {
    Some(paths::resolve(&written_path(uri)?))
}

impl Editor {
    pub fn add_folder(&mut self, uri: &str) {
        self.folders.extend(path_of(uri).zip(written_path(uri)));
    }

    pub fn remove_folder(&mut self, uri: &str) {
        path_of(uri).and_then(|it| self.folders.remove(&it));
    }

    fn folder_of(&self, path: &Path) -> Option<(&PathBuf, &PathBuf)> {
        self.folders.iter().rfind(|it| path.starts_with(it.0))
    }

    /// Where `tfsift check` would be started for this file.
    pub fn working_dir(&self, path: &Path) -> PathBuf {
        self.folder_of(path).map_or(paths::parent(path), |it| it.0).to_owned()
    }

    pub fn is_open(&self, path: &Path) -> bool {
        self.buffers.values().any(|it| it.path == path)
    }

    /// Each name under which the file is open, with its version, or else its usual one.
    pub fn uris(&self, path: &Path) -> Vec<(Uri, Option<i32>)> {
        let open = self.buffers.iter().filter(|it| it.1.path == path);
        let mut uris: Vec<_> = open.map(|(uri, it)| (Uri(uri.clone()), Some(it.version))).collect();
        if uris.is_empty() {
            let written = self
                .folder_of(path)
                .and_then(|(real, written)| Some(written.join(path.strip_prefix(real).ok()?)));
            uris.extend(
                Url::from_file_path(written.as_deref().unwrap_or(path))
                    .map(|it| (Uri(it.into()), None)),
            );
        }
        uris
    }

    pub fn location(&self, sources: &Sources, span: Span) -> Option<Location> {
        let (uri, _) = self.uris(&sources.file(span.file).path).into_iter().next()?;
        Some(Location { uri, range: range(sources, span) })
    }
}

/// An editor hides a file's byte order mark, but one that it sends is part of the text.
fn line_start(sources: &Sources, file: &SourceFile, line: usize) -> Option<usize> {
    let is_sent = line == 0 && file.content_start() > 0 && sources.unsaved().contains(&file.path);
    if is_sent { Some(0) } else { Some(file.line_range(line)?.start) }
}

pub(super) fn range(sources: &Sources, span: Span) -> Range {
    let file = sources.file(span.file);
    let position = |offset| {
        let (offset, narrow) = (file.floor(offset), |it| u32::try_from(it).unwrap_or(u32::MAX));
        let line = file.line_of(offset);
        let before = line_start(sources, file, line).and_then(|start| file.text.get(start..offset));
        Position {
            line: narrow(line),
            character: narrow(before.map_or(0, |it| it.encode_utf16().count())),
        }
    };
    Range { start: position(span.start()), end: position(span.end()) }
}

/// The offset of `position` in a buffer. One past the end of its line means that end.
pub(super) fn offset(text: &str, position: Position) -> usize {
    let start: usize = text.split_inclusive('\n').take(position.line as usize).map(str::len).sum();
    let line = text[start..].lines().next().unwrap_or_default();
    let mut units = 0;
    let before = line.chars().take_while(|it| {
        units += it.len_utf16();
        units <= position.character as usize
    });
    start + before.map(char::len_utf8).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_units_and_stay_within_the_text() {
        let at = |line, character| offset("é🙂x\r\nb", Position { line, character });
        assert_eq!(
            [at(0, 1), at(0, 2), at(0, 3), at(0, 99), at(1, 1), at(7, 0)],
            [2, 2, 6, 7, 10, 10]
        );
    }
}
