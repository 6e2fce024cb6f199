//! What a review needs of one module's text.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::address::{Key, Label, Leg, StateAddress};
use super::interface::Interface;
use super::moves::Move;
use super::term::{Term, Token};
use crate::diag::Gap;
use crate::eval::Program;
use crate::inputs::Inputs;
use crate::language::DeclKind;
use crate::model::{
    Completeness, Decl, Endpoint, Module, ModuleId, ModuleSource, Origin, Project, Site,
};
use crate::source::{Name, Span};
use crate::syntax::{Block, Expr};

/// They say nothing of what an object is.
const META: [&str; 8] =
    ["count", "for_each", "depends_on", "providers", "source", "version", "lifecycle", "iterator"];

pub(super) struct Outline {
    pub id: ModuleId,
    pub dir: PathBuf,
    /// Whether no block of it can have been missed.
    pub is_readable: bool,
    /// Each after those that it refers to.
    pub blocks: Vec<Declared>,
    pub moves: Vec<Move>,
    pub removals: Vec<StateAddress>,
    /// With the data sources, by their addresses.
    pub locals: FxHashMap<Name, Term>,
    pub outputs: FxHashMap<Name, Term>,
    /// Only a library has one.
    pub interface: Option<Interface>,
}

/// A resource or a module call.
pub(super) struct Declared {
    pub leg: Leg,
    pub header: Span,
    pub whole: Span,
    pub file: PathBuf,
    pub repeater: Option<Repeater>,
    /// By their paths, such as `ingress.port`.
    pub arguments: BTreeMap<Name, Term>,
    /// The declarations that refer to it.
    pub readers: Term,
    pub is_guarded: bool,
    pub source: Option<Source>,
}

/// A `count` or `for_each`.
pub(super) struct Repeater {
    pub span: Span,
    pub term: Term,
    pub is_zero: bool,
    /// Whether it reads no variable, and so is the same for all callers.
    pub is_fixed: bool,
}

#[derive(PartialEq, Eq)]
pub(super) enum Source {
    Local(PathBuf),
    /// Without its version.
    Remote(String),
}

impl Outline {
    pub fn of<'a>(program: &Program<'a>, inputs: &Inputs<'a>, id: ModuleId) -> Self {
        let (project, module) = (program.project, program.project.module(id));
        let output = |decl: &Decl| Some((decl.name().into(), Term::of(decl.value("value")?)));
        let locals = module.all(DeclKind::Local).chain(module.all(DeclKind::Data));
        let mut readers = vec![Term::default(); module.decls.len()];
        for reader in module.decls.iter().filter(|decl| !decl.name().is_empty()) {
            for read in module.uses(reader.id).iter().filter(|read| read.target != reader.id) {
                readers[read.target.index()].0.push(Token::naming(reader.address));
            }
        }
        let declared = |decl: &Decl| {
            let readers = std::mem::take(&mut readers[decl.id.index()]);
            Declared::of(project, Site { module: id, decl: decl.id }, readers)
        };
        let removed = |decl: &Decl| StateAddress::of(&Endpoint::fixed(decl.value("from")?).ok()?);
        let has_gap = matches!(
            project.completeness(id),
            Completeness::Lacks(Gap::UnreadBlock | Gap::UnreadFile)
        );
        let is_library =
            !inputs.is_root(project, id) && project.completeness(id) == Completeness::Whole;
        Self {
            id,
            dir: module.dir.clone(),
            is_readable: !has_gap
                && project.foreignness(id).is_none()
                && module.files.iter().all(|file| file.document.errors.is_empty()),
            blocks: module.evaluation_order().filter_map(declared).collect(),
            moves: module.moves().iter().filter_map(Move::written).collect(),
            removals: module.all(DeclKind::Removed).filter_map(removed).collect(),
            locals: locals
                .map(|decl| (decl.address.to_string().into(), Term::defining(decl)))
                .collect(),
            outputs: module.all(DeclKind::Output).filter_map(output).collect(),
            interface: is_library.then(|| Interface::of(program, id)),
        }
    }
}

impl Declared {
    fn of(project: &Project, site: Site, readers: Term) -> Option<Self> {
        let (module, decl) = (project.module(site.module), project.decl(site));
        let (label, block) = (Label::of(decl.address)?, decl.block()?);
        let mut arguments = BTreeMap::new();
        add_arguments(block, "", &Term::default(), &mut arguments);
        Some(Self {
            source: label.is_call().then(|| Source::of(project, site)),
            leg: Leg { label, key: Key::any(decl.repetition().map(|(by, _)| by)) },
            header: decl.span,
            whole: module.top_level_block_at(decl.span).unwrap_or(block).span,
            file: project.sources().file(decl.span.file).path.clone(),
            repeater: decl.repetition().map(|(_, expr)| Repeater::of(module, decl, expr)),
            arguments,
            readers,
            is_guarded: block
                .nested("lifecycle")
                .any(|it| it.flag("prevent_destroy") == Some(true)),
        })
    }
}

/// What the `dynamic` blocks around `block` go through is `iterated`.
fn add_arguments(block: &Block, path: &str, iterated: &Term, all: &mut BTreeMap<Name, Term>) {
    let is_own = |name: &str| !path.is_empty() || !META.contains(&name);
    for attribute in block.body.attributes.iter().filter(|it| is_own(it.name())) {
        let term = all.entry(argument_path(path, attribute.name())).or_default();
        term.add(&attribute.value);
        term.0.extend_from_slice(&iterated.0);
    }
    for inner in block.body.blocks.iter().filter(|inner| is_own(inner.kind())) {
        let path = argument_path(path, inner.generated_type());
        match inner.value("for_each").filter(|_| inner.kind() == "dynamic") {
            Some(collection) => {
                let mut iterated = iterated.clone();
                iterated.add(collection);
                inner.nested("content").for_each(|it| add_arguments(it, &path, &iterated, all));
            }
            None => add_arguments(inner, &path, iterated, all),
        }
    }
}

pub(super) fn argument_path(block: &str, name: &str) -> Name {
    if block.is_empty() { name.into() } else { smol_str::format_smolstr!("{block}.{name}") }
}

impl Repeater {
    fn of(module: &Module, decl: &Decl, expr: &Expr) -> Self {
        let read = module.upstream(module.uses_within(decl.id, expr.span).map(|read| read.target));
        Self {
            span: expr.span,
            term: Term::of(expr),
            is_zero: expr.is_zero() || expr.is_empty_collection(),
            is_fixed: read.into_iter().all(|id| module.decl(id).kind() != DeclKind::Variable),
        }
    }
}

impl Source {
    /// Whether it is named as a module that only reads or computes.
    pub fn seems_hollow(&self) -> bool {
        const WORDS: [&str; 4] = ["remote-state", "label/null", "null-label", "/naming/"];
        matches!(self, Self::Remote(name) if WORDS.iter().any(|word| name.contains(word)))
    }

    fn of(project: &Project, call: Site) -> Self {
        if let Some(callee) = project.callee(call).filter(|it| it.origin == Origin::Path) {
            return Self::Local(project.folder(callee.module).dir.to_path_buf());
        }
        let text = project.module(call.module).source_text(project.decl(call)).unwrap_or_default();
        Self::Remote(match ModuleSource::parse(text).package() {
            Some((package, subdirectory)) => format!("{}//{subdirectory}", package.name()),
            None => text.to_owned(),
        })
    }
}
