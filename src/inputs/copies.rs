//! Configuration files that scripts copy or link into modules.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::Inputs;
use super::spelling::words;
use crate::diag::Doubt;
use crate::model::Address;
use crate::source::{FileId, FileSystem, Name, SourceFile, Tracked, is_configuration, paths};

pub(super) struct Copied {
    file: FileId,
    words: FxHashSet<Name>,
    /// `None` if the directory is not known.
    target: Option<PathBuf>,
}

/// The paths, perhaps with a wildcard, that a line copies configuration files from, and its target.
fn operands(line: &str) -> Option<(Vec<&str>, &str)> {
    let words = line.split_whitespace().map(|word| word.trim_matches(['"', '\'', '@']));
    let rest = words.skip_while(|word| !matches!(*word, "cp" | "ln" | "rsync" | "mv")).skip(1);
    let command = rest.take_while(|word| !matches!(*word, "&&" | "||" | ";"));
    let mut sources: Vec<_> = command.filter(|word| !word.starts_with('-')).collect();
    let target = sources.pop()?;
    sources.retain(|path| {
        [target, path].iter().any(|path| is_configuration(path.as_ref())) || path.ends_with("/*")
    });
    Some((sources, target))
}

pub(super) fn find(files: Tracked, root: &Path, script: &SourceFile) -> Vec<Copied> {
    let mut found = Vec::new();
    if !script.text.contains("terraform") && !script.text.contains("tofu") {
        return found;
    }
    for (sources, target) in script.text.lines().filter_map(operands) {
        for (written, base) in sources
            .iter()
            .flat_map(|written| [paths::parent(&script.path), root].map(|base| (written, base)))
        {
            // A variable at the start mostly holds one of the two directories that are tried.
            let relative = written
                .split_once('/')
                .filter(|(first, _)| first.contains('$'))
                .map_or(*written, |(_, rest)| rest);
            let (path, place) =
                (paths::normalize(&base.join(relative)), paths::normalize(&base.join(target)));
            let dir = if is_configuration(&place) { paths::parent(&place) } else { &place };
            let target = (!target.contains('$') && files.is_dir(dir)).then(|| dir.to_owned());

            let is_pattern = paths::file_name(&path).contains('*') && path.starts_with(root);
            let entries = if is_pattern { files.list(paths::parent(&path)) } else { Vec::new() };
            let matching =
                entries.into_iter().map(|entry| entry.path).filter(|path| is_configuration(path));
            let opened =
                matching.chain([path]).filter_map(|path| files.open_within(root, &path).ok());
            found.extend(opened.map(|file| Copied {
                file: file.id,
                words: words(&file.text).map(Name::from).collect(),
                target: target.clone(),
            }));
        }
    }
    found
}

impl Inputs<'_> {
    /// Whether a script copies configuration files from `dir` into other modules.
    pub fn is_copied(&self, dir: &Path) -> bool {
        let mut files =
            self.scripts.mentions.copies.iter().map(|copy| self.sources.file(copy.file));
        files.any(|file| file.kind.is_configuration() && paths::parent(&file.path) == dir)
    }

    /// Why the module in `dir` may get a file that declares or reads `address`.
    pub fn doubt_of_copies(&self, dir: &Path, address: Address) -> Option<Doubt> {
        let names_it = |copy: &&Copied| {
            let file = self.sources.file(copy.file);
            let has = |name: &&str| name.is_empty() || copy.words.contains(*name);
            [address.name, address.type_name].iter().all(has) && paths::parent(&file.path) != dir
        };
        let mut copies = self.scripts.mentions.copies.iter().filter(names_it);
        if copies.clone().any(|copy| copy.target.as_deref() == Some(dir)) {
            return Some(Doubt::MayBeAddedTo);
        }
        copies.any(|copy| copy.target.is_none()).then_some(Doubt::MayBeCopiedTo)
    }
}
