//! `generate` blocks, which write declarations into a module just before Terraform runs.

use std::path::{Path, PathBuf};

use crate::inputs::spelling::words;
use crate::model::Generated;
use crate::source::paths;
use crate::syntax::{Documents, Text, sketch};

/// What the `generate` blocks in `files` declare and mention, for whichever module.
pub fn generated(documents: &Documents, files: &[PathBuf]) -> Generated {
    let mut generated = Generated::default();
    let is_terragrunt = |path: &&PathBuf| {
        path.extension().is_some_and(|it| it == "hcl") && !paths::file_name(path).starts_with('.')
    };
    let read = |path: &PathBuf| documents.sources.open(path).ok();
    // Terragrunt also copies a unit's own files over its module.
    for unit in files
        .iter()
        .filter(|it| it.ends_with(super::UNIT_FILE))
        .filter(|it| read(it).is_some_and(|it| it.text.contains("source")))
        .filter(|it| has_other_source(documents, it))
    {
        let beside =
            paths::parent(unit).read_dir().into_iter().flatten().flatten().map(|it| it.path());
        let mut own: Vec<_> =
            beside.filter(|it| it.extension().is_some_and(|it| it == "tf")).collect();
        own.sort();
        let copied = own.iter().filter_map(read);
        generated.words.extend(copied.clone().flat_map(|it| words(&it.text)).map(Into::into));
        generated
            .blocks
            .extend(copied.flat_map(|it| documents.parse(it).body.blocks.iter().cloned()));
    }
    for file in files
        .iter()
        .filter(is_terragrunt)
        .filter_map(read)
        .filter(|it| it.text.contains("generate"))
    {
        let contents =
            documents.parse(file).body.blocks_of("generate").filter_map(|it| it.value("contents"));
        for contents in contents {
            // The text is written in place, or read from a file whose name is.
            let names = contents
                .descendants()
                .into_iter()
                .filter_map(|it| it.args_of("file").or(it.args_of("templatefile"))?.first());
            let named = names.filter_map(|it| {
                file.text[it.span.range()].trim_end_matches(['"', ')']).rsplit(['"', '}']).next()
            });
            let copied = named.filter_map(|name| {
                paths::parent(&file.path)
                    .ancestors()
                    .find_map(|dir| read(&dir.join(name.trim_start_matches('/'))))
            });
            let copied: Vec<_> = copied.collect();
            generated.files.extend(copied.iter().map(|it| it.id));
            let written = contents.as_text().unwrap_or(&file.text[contents.span.range()]);
            for text in copied.iter().map(|it| it.text.as_str()).chain([written]) {
                generated.blocks.extend(sketch(Text::derived(text, contents.span)));
                generated.words.extend(words(text).map(Into::into));
            }
        }
    }
    generated
}

/// Whether the unit at `path` runs a module from another directory than its own.
pub fn has_other_source(documents: &Documents, path: &Path) -> bool {
    let Ok(unit) = documents.sources.open(path) else { return false };
    let mut sources =
        documents.parse(unit).body.blocks_of("terraform").filter_map(|it| it.value("source"));
    sources.any(|it| !matches!(it.as_text(), Some("." | "./" | ".//")))
}
