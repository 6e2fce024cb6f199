//! What terragrunt puts into modules just before Terraform runs.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ModuleId, Project};
use crate::diag::Unchecked;
use crate::source::{FileId, Name};
use crate::syntax::skim::Word;
use crate::syntax::{Attribute, Block};

#[derive(Debug, Default)]
pub struct Additions {
    pub blocks: Vec<Block>,
    /// The files that are surely written, by name, where their whole text is known.
    pub files: Vec<(Name, Vec<Block>)>,
    /// Every word in the added text.
    pub words: FxHashSet<Name>,
    /// The terragrunt files that make them.
    pub sources: Vec<PathBuf>,
}

#[derive(Debug, Default)]
pub struct Generated {
    /// By the directory of the module that the units run.
    pub by_dir: FxHashMap<PathBuf, Additions>,
    /// From units whose module is not known, and from files that no unit is known to include.
    pub anywhere: Additions,
    /// The directories of units whose files are copied over another module.
    pub overlays: FxHashSet<PathBuf>,
    /// The directories of the units that run each module.
    pub units: FxHashMap<PathBuf, Vec<PathBuf>>,
    /// The reverse, for the units that surely run it as it stands.
    pub sure_modules: FxHashMap<PathBuf, PathBuf>,
    /// The directories of units without a `source`.
    pub in_place: FxHashSet<PathBuf>,
    /// The directories of units that cannot be read.
    pub unread: FxHashSet<PathBuf>,
    /// The files that are copied in whole.
    pub files: FxHashSet<FileId>,
    pub unchecked: Vec<Unchecked>,
}

impl Additions {
    pub fn has_settings(&self) -> bool {
        ["required_providers", "required_version"].iter().any(|word| self.words.contains(*word))
    }
}

impl Generated {
    /// Whether terragrunt writes `word` into any module.
    pub fn may_write(&self, word: &str) -> bool {
        self.by_dir.values().chain([&self.anywhere]).any(|added| added.words.contains(word))
    }

    pub fn additions(&self, dir: &Path) -> impl Iterator<Item = &Additions> + use<'_> {
        self.by_dir.get(dir).into_iter().chain([&self.anywhere])
    }
}

impl Project<'_> {
    /// The modules that no unit runs, but that have a name which terragrunt declares for others.
    pub fn may_have_lost_additions(&self) -> impl Iterator<Item = ModuleId> {
        let blocks = self.generated.by_dir.values().flat_map(|added| &added.blocks);
        let names = blocks.flat_map(|block| match block.kind() {
            "locals" => block.body.attributes.iter().map(Attribute::name).collect(),
            "provider" => Vec::new(),
            _ => Vec::from_iter(block.labels.last().map(|label| &*label.name)),
        });
        let words: Vec<_> = names.collect::<FxHashSet<_>>().into_iter().map(Word::new).collect();
        self.module_ids().filter(move |id| {
            let folder = self.folder(*id);
            !self.generated.by_dir.contains_key(&*folder.dir)
                && words.iter().any(|word| folder.may_name(word))
        })
    }
}
