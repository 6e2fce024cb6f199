//! Builds a module from the blocks of its files.

use std::path::PathBuf;

use super::{Additions, Address, Decl, DeclId, Form, Generated, Module, ModuleFile, overrides};
use crate::diag::Gap;
use crate::language::{BlockType, DeclKind};
use crate::source::{Span, kind, paths};
use crate::syntax::{Block, Documents};

impl<'a> Module<'a> {
    pub fn new(
        dir: PathBuf,
        files: Vec<ModuleFile<'a>>,
        generated: &'a Generated,
        documents: &'a Documents,
    ) -> Self {
        let additions: Vec<_> = generated.additions(&dir).collect();
        let mut module = Self { dir, ..Self::default() };
        let (overriding, primary): (Vec<_>, Vec<_>) =
            files.iter().partition(|it| kind::is_override(&it.path));
        for block in primary.iter().flat_map(|file| &file.document.body.blocks) {
            declarations(block)
                .for_each(|(address, span, form)| module.declare(address, span, form));
        }
        for block in overriding.iter().flat_map(|file| &file.document.body.blocks) {
            declarations(block).for_each(|it| module.redeclare(it, documents));
        }
        module.declare_generated(&additions, &files);
        for (address, span, _) in
            additions.iter().flat_map(|added| &added.blocks).flat_map(declarations)
        {
            if is_unique(address.kind) && module.find(address).is_none() {
                module.declare(address, span, Form::Generated(None));
            }
        }
        let resources = module.all(DeclKind::Resource);
        module.resource_types = resources.map(|it| it.address.type_name).collect();
        module.additions = additions;
        let computed = module.all(DeclKind::Module).filter(|call| call.source().is_none());
        module.computed_sources = computed
            .filter_map(|call| Some((call.id, module.static_text(call.value("source")?)?)))
            .collect();
        module.has_overrides = !overriding.is_empty();
        module.files = files;
        module.gap = module.find_gap();
        module.link();
        module
    }

    /// Units may write different files into one module, so only one that is alone is taken at its word.
    fn declare_generated(&mut self, additions: &[&'a Additions], own: &[ModuleFile]) {
        let written = || additions.iter().flat_map(|added| &added.files);
        let is_own = |name: &str| own.iter().any(|file| paths::file_name(&file.path) == name);
        let is_replaced = |span: Span| {
            own.iter().any(|file| {
                file.document.file == span.file
                    && written().any(|(name, _)| paths::file_name(&file.path) == name)
            })
        };
        let all: Vec<_> = written()
            .filter(|(name, _)| !is_own(name))
            .flat_map(|(_, blocks)| blocks)
            .flat_map(declarations)
            .filter(|(address, ..)| is_unique(address.kind))
            .collect();
        let mut counts = rustc_hash::FxHashMap::<_, usize>::default();
        all.iter().for_each(|(address, ..)| *counts.entry(*address).or_default() += 1);
        for (address, span, form) in all {
            match (self.find(address), form) {
                (Some(first), _) if first.is_readable() && !is_replaced(first.span) => {
                    self.generated_duplicates.push((first.id, span));
                }
                (None, Form::Block(block)) if counts[&address] == 1 => {
                    self.declare(address, span, Form::Generated(Some(block)));
                }
                _ => {}
            }
        }
    }

    fn find_gap(&self) -> Option<Gap> {
        let mut documents = self.files.iter().map(|file| file.document);
        if documents.clone().any(|document| document.lost_blocks) {
            return Some(Gap::UnreadFile);
        }
        let is_read = documents
            .all(|document| document.errors.is_empty() && document.body.attributes.is_empty())
            && self.top_level_blocks().all(|block| BlockType::top_level(block.kind()).is_some());
        (!is_read).then_some(Gap::UnreadBlock)
    }

    fn declare(&mut self, address: Address<'a>, span: Span, form: Form<'a>) {
        let id = DeclId(self.decls.len());
        let decl = Decl { id, address, span, form };
        if is_unique(address.kind) {
            let first = *self.by_address.entry(address).or_insert(id);
            if first != id {
                // The names of a broken block are guesses.
                match (self.decl(first).is_readable(), decl.is_readable()) {
                    (true, true) => self.duplicates.push((first, span)),
                    (false, true) => self.decls[first.0] = Decl { id: first, ..decl },
                    _ => {}
                }
                return;
            }
        }
        self.by_kind.entry(address.kind).or_default().push(id);
        self.decls.push(decl);
    }

    fn redeclare(
        &mut self,
        (address, span, form): (Address<'a>, Span, Form<'a>),
        documents: &'a Documents,
    ) {
        let Some(&id) = self.by_address.get(&address) else {
            let needs_base = is_unique(address.kind)
                && !(address.kind == DeclKind::Provider && address.name.is_empty());
            self.baseless
                .extend((needs_base && !matches!(form, Form::Broken)).then_some((address, span)));
            return self.declare(address, span, form);
        };
        let decl = &mut self.decls[id.0];
        decl.form = match (decl.form, form) {
            (Form::Block(base), Form::Block(over)) => {
                Form::Block(documents.keep_block(overrides::merge(base, over)))
            }
            (Form::Broken, _) => Form::Broken,
            _ => form,
        };
    }
}

fn is_unique(kind: DeclKind) -> bool {
    !matches!(kind, DeclKind::Import | DeclKind::Moved | DeclKind::Removed | DeclKind::Settings)
}

/// What a top-level block declares. A misspelt block type counts as meant, to spare its readers.
fn declarations(block: &Block) -> impl Iterator<Item = (Address<'_>, Span, Form<'_>)> {
    let known = BlockType::top_level(block.kind());
    let block_type = known.or_else(|| BlockType::FILE.meant_by(block.kind()));
    let mut found = Vec::new();
    match block_type.and_then(|block_type| Some((block_type, block_type.declares?))) {
        Some((_, DeclKind::Local)) => {
            let local = |name| Address::new(DeclKind::Local, name);
            found.extend(
                block
                    .body
                    .attributes
                    .iter()
                    .map(|it| (local(it.name()), it.key.span, Form::Local(it))),
            );
            // `name { ... }` was meant as `name = { ... }`.
            let guesses =
                block.broken.iter().flatten().chain(block.body.blocks.iter().map(|it| &it.kind));
            found.extend(guesses.map(|it| (local(&it.name), it.span, Form::Broken)));
        }
        Some((block_type, kind)) => {
            let label = |index| block.label(index).unwrap_or_default();
            let address = match kind {
                DeclKind::Provider => {
                    let alias = block.value("alias").and_then(|it| it.as_keyword());
                    Address { kind, type_name: label(0), name: alias.unwrap_or_default() }
                }
                _ if kind.is_resource() => Address { kind, type_name: label(0), name: label(1) },
                _ => Address::new(kind, label(0)),
            };
            let is_readable =
                block.broken.is_none() && block.labels.len() == block_type.labels.len();
            let form =
                if is_readable && known.is_some() { Form::Block(block) } else { Form::Broken };
            found.push((address, block.header(), form));
            for inner in &block.body.blocks {
                if block_type.block(inner.kind()).is_some_and(|inner| inner.declares.is_some()) {
                    found.extend(declarations(inner));
                }
            }
        }
        None => {}
    }
    found.into_iter()
}
