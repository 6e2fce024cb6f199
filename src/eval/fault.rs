//! What evaluation leaves behind for rules: failures, and values seen at notable places.

use std::path::PathBuf;

use super::{Context, Ground, Objection, Reach};
use crate::language::Class;
use crate::model::Site;
use crate::source::Name;
use crate::syntax::{BinaryOp, Block, Expr, SyntaxError, UnaryOp};
use crate::value::{Mismatch, Repetition, Value};

#[derive(Clone, Debug)]
pub struct Operand<'a> {
    pub expr: &'a Expr,
    pub value: Value,
}

/// What a value is needed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Binary(BinaryOp),
    Unary(UnaryOp),
    Condition,
    Interpolation,
    Key,
    Index,
    Iteration,
    /// Reading an attribute or element from it.
    Access,
    Splat,
    /// The `...` after a last argument.
    Expansion,
    Repetition(Repetition),
}

/// The operands of each kind are named in its comment.
#[derive(Clone, Debug)]
pub enum FaultKind<'a> {
    /// The base has no such attribute.
    Attribute(&'a str),
    /// The collection has no element for the key.
    Index,
    /// The operand is null.
    Null(Usage),
    /// The operand is of no use for this.
    Operand(Usage),
    /// The operation on two numbers has no result.
    Arithmetic,
    /// The two arms have no type in common.
    Arms,
    /// A `for` produces the key twice.
    DuplicateKey,
    AmbiguousKey,
    /// In another tool's file, nothing has the name here.
    UnknownName,
    UnknownFunction,
    ArgumentCount(usize),
    /// The function refuses its arguments; the one at fault, if any, comes first.
    Call {
        class: Class,
        reason: String,
        has_culprit: bool,
    },
    /// Every argument of `try` fails.
    Exhausted,
    /// The operand of `count` or `for_each` is sensitive or ephemeral.
    Secret(Repetition),
    /// The operand of `count` or `for_each` is not known until apply.
    Deferred(Repetition),
    /// The operand does not fit the variable of a called module.
    ModuleArgument {
        variable: Site,
        mismatch: Option<Mismatch>,
    },
    /// The operand does not fit the built-in argument of that name.
    Misfit(&'a str, Mismatch),
    /// The operand is ephemeral, and would be stored.
    Ephemeral(Keeper<'a>),
    /// The operand, a variable's value, fails this `validation` block.
    Validation(&'a Block),
    /// The condition of this `precondition` block is false.
    Precondition(&'a Block),
    /// The provider refuses the operand, or has no such attribute.
    Objection(Box<Objection>),
    MissingFile(MissingFile),
    /// A `fileset` finds nothing under the root module, but would beside its own module.
    MisplacedFiles,
    TemplateSyntax(SyntaxError),
    /// A template reads a name that the operand lacks.
    TemplateVariable(&'a Expr),
}

/// What would keep a value past the run.
#[derive(Clone, Copy, Debug)]
pub enum Keeper<'a> {
    /// Of a resource. Without a schema, it may be write-only after all.
    Argument {
        name: &'a str,
        is_known: bool,
    },
    Output,
    Variable(Site),
}

#[derive(Clone, Debug)]
pub struct MissingFile {
    pub path: PathBuf,
    /// A file of a similar name in the same directory.
    pub neighbour: Option<String>,
    /// Whether the path would be right if it started at the module that holds it.
    pub is_beside_module: bool,
    pub is_outside_checkout: bool,
    /// Whether its directory is missing too.
    pub lacks_directory: bool,
}

#[derive(Clone, Debug)]
pub struct Fault<'a> {
    pub kind: FaultKind<'a>,
    /// The expression that fails.
    pub expr: &'a Expr,
    pub operands: Vec<Operand<'a>>,
    pub reach: Reach,
    /// Whether it needs an instance of a module that every caller may switch off.
    pub needs_instance: bool,
    /// The `try` or `can` that swallows it.
    pub caught_by: Option<&'a Expr>,
    pub context: Context<'a>,
}

#[derive(Clone, Debug)]
pub enum SightingKind<'a> {
    /// A call of a watched function, with its arguments before conversion.
    Call(Vec<Value>),
    /// A `dynamic` block surely produces content, as far as its own `for_each` decides.
    Content,
    /// A template file was rendered.
    Template(&'a Expr),
    /// It gave this text.
    Rendered(Value),
    /// A resource takes this name, in the region of its provider or in this one.
    Claim { name: Value, region: Option<Name> },
    /// It takes this name, as another one does with this expression. The analysis makes these of claims.
    Clash(Value, &'a Expr, Box<Context<'a>>),
}

#[derive(Clone, Debug)]
pub struct Sighting<'a> {
    pub kind: SightingKind<'a>,
    pub expr: &'a Expr,
    pub reach: Reach,
    pub context: Context<'a>,
}

impl<'a> Fault<'a> {
    pub fn outside_modules(kind: FaultKind<'a>, operand: Operand<'a>) -> Self {
        let expr = operand.expr;
        Self {
            kind,
            expr,
            operands: vec![operand],
            reach: Reach::Always,
            needs_instance: false,
            caught_by: None,
            context: Context::default(),
        }
    }

    /// Whether the module itself says that it is not meant to run like this.
    pub fn turns_inputs_down(&self) -> bool {
        matches!(self.kind, FaultKind::Validation(_) | FaultKind::Precondition(_))
            && self.context.callers.is_empty()
    }

    pub fn is_about_null(&self) -> bool {
        if let FaultKind::Objection(objection) = &self.kind {
            return matches!(objection.ground, Ground::Null(_) | Ground::Needs { .. });
        }
        matches!(
            self.kind,
            FaultKind::Null(_)
                | FaultKind::Call { class: Class::Null, .. }
                | FaultKind::ModuleArgument { mismatch: None, .. }
        )
    }

    /// The reason in a few words, without any value.
    pub fn summary(&self) -> String {
        let kind = |at: usize| self.operands.get(at).map(|it| it.value.noun()).unwrap_or_default();
        match &self.kind {
            FaultKind::Attribute(name) => format!("{} has no attribute `{name}` here", kind(0)),
            FaultKind::Index => format!("{} has no such element", kind(0)),
            FaultKind::Null(_) | FaultKind::Operand(_) => {
                format!("{} cannot be used there", kind(0))
            }
            FaultKind::Arms => format!("{} and {} have no type in common", kind(0), kind(1)),
            FaultKind::Call { reason, .. } => reason.clone(),
            FaultKind::DuplicateKey => "it produces a key twice".to_owned(),
            FaultKind::UnknownFunction => "there is no such function".to_owned(),
            FaultKind::ArgumentCount(count) => format!("it does not take {count} arguments"),
            FaultKind::Objection(objection) => {
                format!("the provider does not accept `{}` there", objection.name)
            }
            FaultKind::MissingFile(_) => "the file does not exist".to_owned(),
            FaultKind::Validation(_) => "the variable's validation turns its value down".to_owned(),
            _ => "Terraform cannot evaluate it".to_owned(),
        }
    }
}

impl<'a> Operand<'a> {
    pub fn new(expr: &'a Expr, value: &Value) -> Self {
        Self { expr, value: value.clone() }
    }
}
