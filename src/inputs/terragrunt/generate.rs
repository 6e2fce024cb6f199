//! `generate` blocks, which write declarations into a module just before Terraform runs.

use std::path::{Path, PathBuf};

use crate::diag::contain;
use crate::inputs::spelling::words;
use crate::model::{Generated, ModuleSource};
use crate::source::{FileKind, FileSystem, Reads, SourceFile, Tracked, is_configuration, paths};
use crate::syntax::{Documents, Text, sketch};

/// What the `generate` blocks in `files` declare and mention, for whichever module.
pub fn generated(documents: &Documents, reads: &Reads, paths: &[PathBuf]) -> Generated {
    let mut generated = Generated::default();
    for path in paths.iter().filter(|path| FileKind::of(path).is_terragrunt()) {
        let Ok(file) = documents.sources.open(path) else { continue };
        let files = Tracked { sources: &documents.sources, reads, reader: path };
        let added = contain(path, || {
            if FileKind::of(path) == FileKind::Unit
                && file.text.contains("source")
                && has_other_source(documents, path)
            {
                add_own_files(&mut generated, documents, files);
            }
            if file.text.contains("generate") {
                add_blocks(&mut generated, documents, files, file);
            }
        });
        generated.unchecked.extend(added.err());
    }
    generated
}

/// Terragrunt copies a unit's own files over its module.
fn add_own_files(generated: &mut Generated, documents: &Documents, files: Tracked) {
    let beside = files.list(paths::parent(files.reader));
    let own = beside.iter().filter(|entry| is_configuration(&entry.path));
    for file in own.filter_map(|entry| files.open(&entry.path).ok()) {
        generated.words.extend(words(&file.text).map(Into::into));
        generated.blocks.extend(documents.parse(file).body.blocks.iter().cloned());
    }
}

fn add_blocks(generated: &mut Generated, documents: &Documents, files: Tracked, file: &SourceFile) {
    let blocks = documents.parse(file).body.blocks_of("generate");
    for contents in blocks.filter_map(|block| block.value("contents")) {
        // The text is written in place, or read from a file whose name is.
        let calls = contents.descendants().into_iter();
        let paths =
            calls.filter_map(|call| call.args_of("file").or(call.args_of("templatefile"))?.first());
        let names = paths.filter_map(|path| {
            file.text[path.span.range()].trim_end_matches(['"', ')']).rsplit(['"', '}']).next()
        });
        let find = |name: &str| {
            let mut dirs = paths::parent(&file.path).ancestors();
            dirs.find_map(|dir| files.open(&dir.join(name.trim_start_matches('/'))).ok())
        };
        let copied: Vec<_> = names.filter_map(find).collect();
        generated.files.extend(copied.iter().map(|file| file.id));
        let written = contents.as_text().unwrap_or(&file.text[contents.span.range()]);
        for text in copied.iter().map(|file| file.text.as_str()).chain([written]) {
            generated.blocks.extend(sketch(Text::derived(text, contents.span)));
            generated.words.extend(words(text).map(Into::into));
        }
    }
}

/// Whether the unit at `path` runs a module from another directory than its own.
pub fn has_other_source(documents: &Documents, path: &Path) -> bool {
    let Ok(unit) = documents.sources.open(path) else { return false };
    let mut sources =
        documents.parse(unit).body.blocks_of("terraform").filter_map(|it| it.value("source"));
    sources.any(|it| !it.as_text().map(ModuleSource::parse).is_some_and(ModuleSource::is_here))
}
