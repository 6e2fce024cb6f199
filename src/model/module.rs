use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::requirements::Requirement;
use super::{Additions, Address, ModuleSource, Named, Use};
use crate::diag::{Gap, Unchecked};
use crate::language::{DeclKind, Dialect, Versions};
use crate::providers::ProviderAddress;
use crate::source::Span;
use crate::syntax::{Attribute, Block, Document, Expr, ExprId};
use crate::value::Repetition;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DeclId(pub(super) usize);

impl DeclId {
    pub fn index(self) -> usize {
        self.0
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Form<'a> {
    Block(&'a Block),
    Local(&'a Attribute),
    /// It exists, but its text did not parse.
    Broken,
    /// A tool may write it into the module before Terraform runs, surely as this block if there is one.
    Generated(Option<&'a Block>),
}

#[derive(Clone, Copy, Debug)]
pub struct Decl<'a> {
    pub id: DeclId,
    pub address: Address<'a>,
    /// A block's header, or a local's name.
    pub span: Span,
    pub form: Form<'a>,
}

#[derive(Debug)]
pub struct ModuleFile<'a> {
    /// Where the module has it, which for a link is not where its text is.
    pub path: Arc<Path>,
    pub document: &'a Document,
}

/// The configuration in one directory.
#[derive(Debug, Default)]
pub struct Module<'a> {
    pub dir: PathBuf,
    pub files: Vec<ModuleFile<'a>>,
    /// In the order in which they are written.
    pub decls: Vec<Decl<'a>>,
    /// Each repeated declaration, with the first of that address.
    pub duplicates: Vec<(DeclId, Span)>,
    /// Asked for through [`super::Project::completeness`], which knows of more.
    pub(super) gap: Option<Gap>,
    /// The same for what terragrunt adds to a module that already has it.
    pub generated_duplicates: Vec<(DeclId, Span)>,
    pub has_overrides: bool,
    /// What override files declare that no other file does.
    pub baseless: Vec<(Address<'a>, Span)>,
    /// Set if tfsift failed to put it together.
    pub bug: Option<Unchecked>,
    pub additions: Vec<&'a Additions>,
    /// `None` if it may be either.
    pub dialect: Option<Dialect>,
    /// How many different addresses it refers to without declaring them.
    pub undeclared: usize,
    /// What each declaration refers to.
    pub(super) uses: Vec<Vec<Use<'a>>>,
    /// The same by their targets.
    pub(super) readers: OnceLock<Vec<Vec<Use<'a>>>>,
    pub(super) targets: OnceLock<FxHashMap<ExprId, DeclId>>,
    pub(super) dependents: Vec<Vec<DeclId>>,
    /// The declarations that have `terraform.workspace` in them, in order.
    pub workspace_readers: Vec<DeclId>,
    /// Groups of declarations that refer to each other, each after the groups that it reads.
    pub(super) components: Vec<Vec<DeclId>>,
    pub(super) provider_needs: OnceLock<Vec<(&'a str, Span)>>,
    pub(super) requirements: OnceLock<Vec<Requirement<'a>>>,
    /// For each declaration.
    pub(super) provider_addresses: OnceLock<Vec<Option<ProviderAddress>>>,
    pub(super) versions: OnceLock<Versions>,
    pub(super) computed_sources: FxHashMap<DeclId, String>,
    pub(super) by_kind: FxHashMap<DeclKind, Vec<DeclId>>,
    pub(super) resource_types: FxHashSet<&'a str>,
    pub(super) by_address: FxHashMap<Address<'a>, DeclId>,
}

impl<'a> Decl<'a> {
    pub fn kind(&self) -> DeclKind {
        self.address.kind
    }

    pub fn name(&self) -> &'a str {
        self.address.name
    }

    pub fn block(&self) -> Option<&'a Block> {
        if let Form::Block(block) = self.form { Some(block) } else { None }
    }

    /// The expression of a local value.
    pub fn local(&self) -> Option<&'a Expr> {
        if let Form::Local(local) = self.form { Some(&local.value) } else { None }
    }

    /// The expression of the argument `name`.
    pub fn value(&self, name: &str) -> Option<&'a Expr> {
        self.block()?.value(name)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.block()?.flag(name)
    }

    /// A variable's `type`, also where a tool writes the variable.
    pub fn declared_type(&self) -> Option<&'a Expr> {
        match self.form {
            Form::Generated(block) => block?.value("type"),
            _ => self.value("type"),
        }
    }

    /// Where a module call gets its module, if that is written out.
    pub fn source(&self) -> Option<ModuleSource<'a>> {
        Some(ModuleSource::parse(self.value("source")?.as_text()?))
    }

    /// Whether it is known what a variable makes of a value. Of a generated one, only the type is read.
    pub fn takes_values(&self) -> bool {
        let is_plain =
            |block: &Block| block.value("sensitive").or(block.value("ephemeral")).is_none();
        self.is_readable() || matches!(self.form, Form::Generated(Some(block)) if is_plain(block))
    }

    /// Whether its text is in view.
    pub fn is_readable(&self) -> bool {
        matches!(self.form, Form::Block(_) | Form::Local(_))
    }

    /// The `for_each` or `count` of a block, with its expression.
    pub fn repetition(&self) -> Option<(Repetition, &'a Expr)> {
        let find = |by: Repetition| {
            let written = self.value(by.argument())?;
            self.kind().block_type().is_meta_argument(by.argument()).then_some((by, written))
        };
        find(Repetition::ForEach).or_else(|| find(Repetition::Count))
    }

    pub fn is_policy_document(&self) -> bool {
        self.kind() == DeclKind::Data && self.address.type_name == "aws_iam_policy_document"
    }

    /// Whether the readers of this resource see the values of its arguments.
    pub fn passes_arguments_on(&self) -> bool {
        self.address.type_name == "terraform_data" || self.is_policy_document()
    }

    /// OpenTofu's switch for a block without `count` or `for_each`.
    pub fn enabled(&self) -> Option<&'a Expr> {
        self.block()?.nested("lifecycle").find_map(|lifecycle| lifecycle.value("enabled"))
    }

    /// What decides which instances it has: its `for_each`, `count` or `enabled`.
    pub fn switch(&self) -> Option<&'a Expr> {
        self.repetition().map(|(_, expr)| expr).or_else(|| self.enabled())
    }

    /// The arguments that a module call passes on to the module's variables.
    pub fn arguments(&self) -> impl Iterator<Item = &'a Attribute> + use<'a> {
        self.block().into_iter().flat_map(|block| {
            let plain = block
                .body
                .attributes
                .iter()
                .filter(|it| !DeclKind::Module.block_type().is_meta_argument(it.name()));
            plain.chain(block.nested("_").flat_map(|escape| &escape.body.attributes))
        })
    }

    pub fn argument(&self, name: &str) -> Option<&'a Attribute> {
        self.arguments().find(|argument| argument.name() == name)
    }

    /// Whether each of its instances makes something of its own from the same arguments.
    pub fn is_generator(&self) -> bool {
        let starts = ["random_", "tls_", "time_", "null_"];
        starts.iter().any(|start| self.address.type_name.starts_with(start))
    }

    /// Whether this is a variable that must be given a value.
    pub fn is_required(&self) -> bool {
        self.block().is_some_and(|block| block.attribute("default").is_none())
    }

    /// Whether this is a variable without a `type`, which is not the same as `type = any`.
    pub fn is_untyped(&self) -> bool {
        self.block().is_some_and(|block| block.attribute("type").is_none())
    }

    pub fn is_secret(&self) -> bool {
        self.flag("sensitive") == Some(true) || self.flag("ephemeral") == Some(true)
    }

    /// Whether the flag `name` is surely off, and not put together from constants.
    pub fn lacks_flag(&self, name: &str) -> bool {
        self.value(name).is_none() || self.flag(name) == Some(false)
    }
}

impl<'a> Module<'a> {
    pub fn decl(&self, id: DeclId) -> &Decl<'a> {
        &self.decls[id.0]
    }

    pub fn find(&self, address: Address) -> Option<&Decl<'a>> {
        // Shortens the keys' lifetime, so that any address can be looked up.
        let by_address: &FxHashMap<Address, DeclId> = &self.by_address;
        by_address.get(&address).map(|&id| self.decl(id))
    }

    /// Where `call` gets its module. The `source` may be put together from locals and defaults.
    pub fn source_of<'s>(&'s self, call: &Decl<'s>) -> Option<ModuleSource<'s>> {
        self.source_text(call).map(ModuleSource::parse)
    }

    pub fn source_text<'s>(&'s self, call: &Decl<'s>) -> Option<&'s str> {
        call.value("source")?.as_text().or_else(|| Some(self.computed_sources.get(&call.id)?))
    }

    /// The declaration that exactly `expr` is a reference to.
    pub fn named_by(&self, expr: &Expr) -> Option<&Decl<'a>> {
        let Named::Decl(address) = Named::of(expr)? else { return None };
        self.find(address)
    }

    /// The expression of the local that `expr` is a reference to.
    pub fn local_behind(&self, expr: &Expr) -> Option<&'a Expr> {
        self.named_by(expr)?.local()
    }

    pub fn variable(&self, name: &str) -> Option<&Decl<'a>> {
        self.find(Address::new(DeclKind::Variable, name))
    }

    pub fn output(&self, name: &str) -> Option<&Decl<'a>> {
        self.find(Address::new(DeclKind::Output, name))
    }

    pub fn all(&self, kind: DeclKind) -> impl Iterator<Item = &Decl<'a>> + Clone {
        self.by_kind.get(&kind).into_iter().flatten().map(|id| self.decl(*id))
    }

    /// The names of the declarations of one kind that the module's own files hold.
    pub fn names(&self, kind: DeclKind) -> impl Iterator<Item = &'a str> + Clone {
        self.all(kind).filter(|decl| !matches!(decl.form, Form::Generated(_))).map(Decl::name)
    }

    pub fn has_resource_type(&self, name: &str) -> bool {
        self.resource_types.contains(name)
    }

    pub fn top_level_blocks(&self) -> impl Iterator<Item = &'a Block> {
        self.files.iter().flat_map(|file| &file.document.body.blocks)
    }

    pub fn top_level_block_at(&self, span: Span) -> Option<&'a Block> {
        self.files.iter().find(|it| it.document.file == span.file)?.document.body.block_at(span)
    }
}
