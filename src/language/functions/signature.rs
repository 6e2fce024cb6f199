//! What a row of a function table says.

use std::ops::Index;

use crate::language::Since;
use crate::limits::Limit;
use crate::source::Span;
use crate::value::{Constraint, Mismatch, Number, Reason, Type, Value};

/// The type of a parameter or result. Only `Nullable` takes null.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Param {
    Any,
    Nullable,
    Bool,
    Num,
    Str,
    List,
    Set,
    Bools,
    Nums,
    Strs,
    StrSet,
    MapOfStrs,
}

/// Why a call has no result.
pub enum Rejection {
    /// It may well have one that tfsift does not work out.
    Unmodelled,
    /// Working it out would pass a limit.
    TooLarge(Limit),
    /// `reason` never quotes an argument, which may be secret.
    Refused { argument: Option<usize>, class: Class, reason: String, is_certain: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// An argument does not convert to the type of its parameter.
    Parameter,
    /// The function itself finds an argument of the wrong type.
    Type,
    Null,
    Value,
}

pub type Folded<T = Value> = Result<T, Rejection>;

#[derive(Clone, Copy)]
pub enum Body {
    /// Runs only on wholly known arguments.
    Fold(fn(&Args) -> Folded),
    /// Runs on any arguments, and tells what it can.
    Infer(fn(&Args) -> Folded),
    /// Gives a new string on every run.
    Impure,
    /// Depends on the machine, or on another implementation's exact output.
    Opaque,
    File(FileOperation),
}

#[derive(Clone, Copy)]
pub enum FileOperation {
    Read,
    Exists,
    List,
    Digest(fn(&[u8]) -> String),
    TemplateFile,
    TemplateString,
}

/// Which marks of the arguments the result takes.
#[derive(Clone, Copy)]
pub enum MarkPolicy {
    Deep,
    /// Members keep their own marks, so only those of the arguments themselves spread.
    Shallow,
    /// The body sees to them.
    Own,
}

pub struct Function {
    pub name: &'static str,
    pub since: Since,
    required: &'static [Param],
    /// The type of further arguments, and how many there may be.
    rest: Option<(Param, usize)>,
    result: Param,
    pub body: Body,
    pub marks: MarkPolicy,
    /// Whether it may not need the arguments after the first.
    pub is_lazy: bool,
    /// Whether it parses a text, which is worth doing only once for each call.
    pub is_decoder: bool,
}

/// The arguments of a call, converted to the types of the parameters.
pub struct Args {
    pub values: Vec<Value>,
    pub span: Span,
}

impl Function {
    pub(super) const fn new(
        name: &'static str,
        required: &'static [Param],
        result: Param,
        body: Body,
    ) -> Self {
        Self {
            name,
            since: Since::ALWAYS,
            required,
            rest: None,
            result,
            body,
            marks: MarkPolicy::Deep,
            is_lazy: false,
            is_decoder: false,
        }
    }

    pub(super) const fn since(self, since: Since) -> Self {
        Self { since, ..self }
    }

    pub(super) const fn decoder(self) -> Self {
        Self { is_decoder: true, ..self }
    }

    pub(super) const fn fold(
        name: &'static str,
        required: &'static [Param],
        result: Param,
        body: fn(&Args) -> Folded,
    ) -> Self {
        Self::new(name, required, result, Body::Fold(body))
    }

    pub(super) const fn infer(
        name: &'static str,
        required: &'static [Param],
        result: Param,
        body: fn(&Args) -> Folded,
    ) -> Self {
        Self::new(name, required, result, Body::Infer(body))
    }

    pub(super) const fn optional(self, param: Param, most: usize) -> Self {
        Self { rest: Some((param, most)), ..self }
    }

    pub(super) const fn variadic(self, param: Param) -> Self {
        self.optional(param, usize::MAX)
    }

    pub(super) const fn shallow(self) -> Self {
        Self { marks: MarkPolicy::Shallow, ..self }
    }

    pub(super) const fn own_marks(self) -> Self {
        Self { marks: MarkPolicy::Own, ..self }
    }

    pub(super) const fn lazy(self) -> Self {
        Self { is_lazy: true, ..self }
    }

    /// The least and the greatest number of arguments.
    pub fn arity(&self) -> (usize, Option<usize>) {
        (
            self.required.len(),
            self.required
                .len()
                .checked_add(self.rest.map_or(0, |it| it.1))
                .filter(|&it| it < usize::MAX),
        )
    }

    pub fn accepts(&self, count: usize) -> bool {
        let (least, most) = self.arity();
        count >= least && most.is_none_or(|most| count <= most)
    }

    pub fn parameter(&self, at: usize) -> Param {
        self.required.get(at).copied().or(self.rest.map(|it| it.0)).unwrap_or(Param::Nullable)
    }

    /// Whether it reads the one file that its first argument names.
    pub fn reads_file(&self) -> bool {
        matches!(self.body, Body::File(operation) if !matches!(operation, FileOperation::List | FileOperation::TemplateString))
    }

    pub fn lists_files(&self) -> bool {
        matches!(self.body, Body::File(FileOperation::List))
    }

    pub fn result_type(&self) -> Type {
        self.result.constraint(None).ty(&Type::Top)
    }

    /// Whether Terraform knows the result's type while the arguments' values are unknown.
    pub fn is_typed_early(&self) -> bool {
        self.result != Param::Any || matches!(self.name, "keys" | "values")
    }
}

impl Param {
    fn constraint(self, at: Option<Span>) -> Constraint {
        match self {
            Self::Any | Self::Nullable => Constraint::Any,
            Self::Bool => Constraint::Bool,
            Self::Num => Constraint::Number,
            Self::Str => Constraint::String,
            Self::List => Constraint::list(Constraint::Any),
            Self::Set => Constraint::set(Constraint::Any, at),
            Self::Bools => Constraint::list(Constraint::Bool),
            Self::Nums => Constraint::list(Constraint::Number),
            Self::Strs => Constraint::list(Constraint::String),
            Self::StrSet => Constraint::set(Constraint::String, at),
            Self::MapOfStrs => Constraint::map(Constraint::list(Constraint::String)),
        }
    }

    pub fn admit(self, value: &Value, at: usize, call: Span) -> Folded {
        if value.is_null() && self != Self::Nullable {
            return Err(Rejection::refused(Some(at), Class::Null, "it must not be null"));
        }
        value
            .convert(&self.constraint(Some(call)))
            .map_err(|it| Rejection::mismatch(at, Class::Parameter, &it))
    }
}

impl From<Limit> for Rejection {
    fn from(limit: Limit) -> Self {
        Self::TooLarge(limit)
    }
}

impl Rejection {
    fn refused(argument: Option<usize>, class: Class, reason: impl Into<String>) -> Self {
        Self::Refused { argument, class, reason: reason.into(), is_certain: true }
    }

    pub fn wrong_type(at: usize, reason: impl Into<String>) -> Self {
        Self::refused(Some(at), Class::Type, reason)
    }

    pub fn value(at: usize, reason: impl Into<String>) -> Self {
        Self::refused(Some(at), Class::Value, reason)
    }

    pub fn null_element(at: usize) -> Self {
        Self::refused(Some(at), Class::Null, "it must not hold null")
    }

    /// A failure that no single argument is to blame for.
    pub fn call(reason: impl Into<String>) -> Self {
        Self::refused(None, Class::Value, reason)
    }

    pub fn mixed_types(reason: impl Into<String>) -> Self {
        Self::refused(None, Class::Type, reason)
    }

    pub fn mismatch(at: usize, class: Class, mismatch: &Mismatch) -> Self {
        let class =
            if matches!(mismatch.reason, Reason::WrongText { .. }) { Class::Value } else { class };
        Self::Refused {
            argument: Some(at),
            class,
            reason: mismatch.to_string(),
            is_certain: mismatch.certain,
        }
    }
}

impl Index<usize> for Args {
    type Output = Value;

    fn index(&self, at: usize) -> &Value {
        &self.values[at]
    }
}

/// Each reader gives up on an argument that is not known.
impl Args {
    pub fn text(&self, at: usize) -> Folded<&str> {
        self[at].as_str().ok_or(Rejection::Unmodelled)
    }

    pub fn number(&self, at: usize) -> Folded<&Number> {
        self[at].as_number().ok_or(Rejection::Unmodelled)
    }

    pub fn integer(&self, at: usize) -> Folded<i64> {
        self.number(at)?
            .as_i64()
            .ok_or_else(|| Rejection::value(at, "it must be a whole number of at most 64 bits"))
    }

    pub fn items(&self, at: usize) -> Folded<&[Value]> {
        self[at].items().ok_or(Rejection::Unmodelled)
    }

    /// The elements of a list of strings, none of which may be null.
    pub fn texts(&self, at: usize) -> Folded<Vec<&str>> {
        let items = self.items(at)?;
        if items.iter().any(Value::is_null) {
            return Err(Rejection::null_element(at));
        }
        items.iter().map(|it| it.as_str().ok_or(Rejection::Unmodelled)).collect()
    }

    /// Refuses the argument at `at` if its type is known and fails `test`.
    pub fn expect(&self, at: usize, test: fn(&Type) -> bool, wanted: &str) -> Folded<&Value> {
        let value = &self[at];
        if value.ty().kind().is_some() && !test(value.ty()) {
            return Err(Rejection::wrong_type(
                at,
                format!("{wanted} is required, not {}", value.ty().noun()),
            ));
        }
        Ok(value)
    }

    pub fn sequence(&self, at: usize) -> Folded<&Value> {
        self.expect(at, Type::is_sequence, "a list")
    }

    pub fn elements(&self, at: usize) -> Folded<&Value> {
        self.expect(at, |ty| ty.is_sequence() || ty.is_set(), "a list or set")
    }

    pub fn keyed(&self, at: usize) -> Folded<&Value> {
        self.expect(at, Type::is_keyed, "a map or object")
    }
}

/// The element type of a list, set or map.
pub(super) fn element_type(collection: &Value) -> Type {
    collection.ty().element().cloned().unwrap_or(Type::Top)
}
