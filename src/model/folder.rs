//! A module before it is parsed. A check of one file parses only the modules that it has to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Decl, DeclId, Generated, Module, ModuleFile};
use crate::diag::{Gap, contain};
use crate::language::Dialect;
use crate::source::SourceFile;
use crate::syntax::skim::{self, Outline, Word};
use crate::syntax::{Block, Documents};

#[derive(Clone)]
pub struct FolderFile<'a> {
    /// Where the module has it, which for a link is not where its text is.
    pub path: Arc<Path>,
    pub source: &'a SourceFile,
    pub outline: &'a Outline,
    pub is_link: bool,
    /// Whether the walk came across it, and git does not ignore it.
    pub is_listed: bool,
}

#[derive(Clone)]
pub struct Folder<'a> {
    pub dir: Arc<Path>,
    pub files: Vec<FolderFile<'a>>,
    /// `None` if it may be either.
    pub dialect: Option<Dialect>,
    /// What can be told without parsing.
    pub gap: Option<Gap>,
    pub has_examples: bool,
    /// Whether a file that has yet to be rendered holds `provider` blocks.
    pub awaits_providers: bool,
    /// The directories of all modules that it calls, and perhaps of others.
    pub may_call: Vec<PathBuf>,
}

impl<'a> Folder<'a> {
    /// A bug in tfsift leaves the module empty, and so does no harm to others.
    pub fn parse(&self, documents: &'a Documents, generated: &'a Generated) -> Module<'a> {
        contain(&self.dir, || self.declare(documents, generated)).unwrap_or_else(|bug| Module {
            dir: self.dir.to_path_buf(),
            gap: Some(Gap::UnreadFile),
            bug: Some(bug),
            ..Module::default()
        })
    }

    fn declare(&self, documents: &'a Documents, generated: &'a Generated) -> Module<'a> {
        let files = self.files.iter().map(|it| ModuleFile {
            path: Arc::clone(&it.path),
            document: documents.parse(it.source),
        });
        let mut module = Module::new(self.dir.to_path_buf(), files.collect(), generated, documents);
        (module.gap, module.dialect) = (self.gap.or(module.gap), self.dialect);
        module
    }

    /// Whether it only holds files that other modules take in.
    pub fn is_fragment(&self) -> bool {
        self.gap == Some(Gap::Fragment)
    }

    pub fn may_name(&self, word: &Word) -> bool {
        self.files.iter().any(|it| word.may_be_in(it.source))
    }

    /// Those of `decls` whose address is in the text, outside their own block and comment lines.
    pub fn spells_out(&self, decls: &[&Decl]) -> FxHashSet<DeclId> {
        let by_address: FxHashMap<_, _> =
            decls.iter().map(|it| (it.address.to_string(), it)).collect();
        let prefixes: FxHashSet<_> =
            by_address.keys().filter_map(|it| it.split_inclusive('.').next()).collect();
        let mut found = FxHashSet::default();
        for file in self.files.iter().map(|it| it.source) {
            for (at, path) in prefixes.iter().flat_map(|prefix| skim::paths(file, prefix)) {
                let ends = path.match_indices('.').map(|it| it.0).chain([path.len()]);
                let Some(decl) = ends.skip(1).find_map(|end| by_address.get(&path[..end])) else {
                    continue;
                };
                let is_own = decl.block().is_some_and(|it| it.span.contains(file.span(at..at)));
                let line = file.line_text(file.line_of(at)).trim_start();
                found.extend((!is_own && !line.starts_with(['#', '/'])).then_some(decl.id));
            }
        }
        found
    }

    /// Whether one of `functions` may be called on a file called `name`.
    pub fn may_pass_path(&self, functions: &[Word], name: &str) -> bool {
        self.files.iter().any(|file| skim::may_pass_path(file.source, functions, name))
    }

    /// The top-level blocks of those files that pass a quick look.
    pub fn blocks_where(
        &self,
        documents: &'a Documents,
        passes: impl Fn(&Outline) -> bool,
    ) -> impl Iterator<Item = &'a Block> {
        let files = self.files.iter().filter(move |it| passes(it.outline));
        files.flat_map(|it| &documents.parse(it.source).body.blocks)
    }

    /// The blocks that say where to keep its state, as only a root module can.
    pub(super) fn backends(&self, documents: &'a Documents) -> impl Iterator<Item = &'a Block> {
        let blocks = self.blocks_where(documents, |it| it.may_have_backend);
        let settings = blocks.filter(|it| it.kind() == "terraform").flat_map(|it| &it.body.blocks);
        settings.filter(|block| matches!(block.kind(), "backend" | "cloud"))
    }
}
