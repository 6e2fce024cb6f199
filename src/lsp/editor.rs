//! What the editor has open, and how it names files and places.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{Location, Position, Range, Uri};
use line_index::{WideEncoding, WideLineCol};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value as Json;
use url::Url;

use crate::source::{Disk, FileSystem, SourceFile, Sources, Span, paths, protocol_lines};

/// What a URL's path may hold, but a URI's may not.
const RESERVED: &AsciiSet = &CONTROLS.add(b'[').add(b']').add(b'|').add(b'^');

pub(super) struct Buffer {
    /// With its links resolved.
    pub path: PathBuf,
    pub version: i32,
    pub text: String,
}

/// What the editor has said that it can do.
#[derive(Default)]
pub(super) struct Abilities {
    /// Whether it takes code actions that hold their edits.
    pub takes_actions: bool,
    /// Whether it can refuse an edit that was made for an older text.
    pub checks_versions: bool,
    pub shows_markdown: bool,
}

impl Abilities {
    /// An editor that says nothing of a feature is taken to have its usual form.
    pub fn of(capabilities: &Json) -> Self {
        let (actions, hover) =
            (&capabilities["textDocument"]["codeAction"], &capabilities["textDocument"]["hover"]);
        let is_terse = capabilities["textDocument"].is_null();
        Self {
            takes_actions: is_terse || actions["codeActionLiteralSupport"].is_object(),
            checks_versions: capabilities["workspace"]["workspaceEdit"]["documentChanges"] == true,
            shows_markdown: hover["contentFormat"]
                .as_array()
                .is_none_or(|formats| formats.contains(&"markdown".into())),
        }
    }
}

#[derive(Default)]
pub(super) struct Editor {
    pub abilities: Abilities,
    pub pages: Option<PathBuf>,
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
    Some(Disk.resolve(&written_path(uri)?))
}

impl Editor {
    pub fn add_folder(&mut self, uri: &str) {
        self.folders.extend(path_of(uri).zip(written_path(uri)));
    }

    pub fn remove_folder(&mut self, dir: &Path) {
        self.folders.remove(dir);
    }

    pub fn is_in_view(&self, path: &Path) -> bool {
        self.is_open(path) || self.folder_of(path).is_some()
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
                Url::from_file_path(written.as_deref().unwrap_or(path)).map(|url| {
                    (Uri(utf8_percent_encode(url.as_str(), RESERVED).to_string()), None)
                }),
            );
        }
        uris
    }

    pub fn location(&self, sources: &Sources, span: Span) -> Option<Location> {
        let (uri, _) = self.uris(&sources.file(span.file).path).into_iter().next()?;
        Some(Location { uri, range: range(sources, span) })
    }
}

/// The columns that a byte order mark takes. An editor hides that of a file, but one that it sends
/// is part of the text.
fn mark_width(sources: &Sources, file: &SourceFile, line: u32) -> u32 {
    u32::from(line == 0 && file.content_start() > 0 && sources.fs().is_unsaved(&file.path))
}

pub(super) fn range(sources: &Sources, span: Span) -> Range {
    let file = sources.file(span.file);
    let position = |offset| {
        let WideLineCol { line, col } = file.protocol_position(offset);
        Position { line, character: col + mark_width(sources, file, line) }
    };
    Range { start: position(span.start()), end: position(span.end()) }
}

/// The offset of `position` in a buffer. One past the end of its line means that end.
pub(super) fn offset(text: &str, position: Position) -> usize {
    let index = protocol_lines(text);
    let Some(line) = index.line(position.line) else { return text.len() };
    let content = text[line].trim_end_matches(['\r', '\n']);
    let col = position.character.min(u32::from(line.len()));
    let place = index.to_utf8(WideEncoding::Utf16, WideLineCol { line: position.line, col });
    let column = place.map_or(content.len(), |place| content.len().min(place.col as usize));
    let boundary = (0..=column).rfind(|at| content.is_char_boundary(*at));
    usize::from(line.start()) + boundary.unwrap_or(0)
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
