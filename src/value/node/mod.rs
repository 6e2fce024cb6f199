//! How a value is stored, made and taken apart.

mod changes;
mod members;
mod summary;

use members::Joined;
use summary::Summary;
use triomphe::Arc;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{Facts, Fields, Marks, Nullable, Number, Order, Origin, OriginKind, Truth, Type, Why};
use crate::source::{Name, Span};

/// A value that is known, partly known or unknown. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Value(Arc<Node>);

#[derive(Debug)]
struct Node {
    ty: Type,
    shape: Shape,
    marks: Marks,
    order: Order,
    origin: Option<Origin>,
    inside: Summary,
    joined: Joined,
}

impl Clone for Node {
    fn clone(&self) -> Self {
        let joined = if self.inside.size > 2 { self.joined.share() } else { Joined::default() };
        Self { ty: self.ty.clone(), shape: self.shape.clone(), joined, ..*self }
    }
}

#[derive(Clone, Debug)]
pub enum Shape {
    Null,
    Bool(bool),
    Number(Number),
    String(Name),
    /// A list, tuple or set. Members of a list or tuple may be unknown.
    Seq(Arc<[Value]>),
    /// A map or object. Members may be unknown.
    Map(Fields<Value>),
    Unknown(Arc<Facts>),
}

/// Construction.
impl Value {
    pub fn new(ty: Type, shape: Shape) -> Self {
        let inside = Summary::of(&ty, &shape);
        let (marks, order, joined) = Default::default();
        Self(Arc::new(Node { ty, shape, marks, order, origin: None, inside, joined }))
    }

    pub fn null(ty: Type) -> Self {
        Self::new(ty, Shape::Null)
    }

    pub fn bool(value: bool) -> Self {
        Self::new(Type::Bool, Shape::Bool(value))
    }

    pub fn number(value: impl Into<Number>) -> Self {
        Self::new(Type::Number, Shape::Number(value.into()))
    }

    /// A string, in the normal form that Terraform gives every string.
    pub fn string(text: impl Into<Name>) -> Self {
        let text = text.into();
        let normal = if text.is_ascii() || is_nfc(&text) { text } else { text.nfc().collect() };
        Self::new(Type::String, Shape::String(normal))
    }

    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        let items: Arc<[Self]> = items.into_iter().collect();
        let ty = Type::Tuple(items.iter().map(|item| item.ty().clone()).collect());
        Self::new(ty, Shape::Seq(items))
    }

    pub fn list(element: Type, items: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Type::list(element), Shape::Seq(items.into_iter().collect()))
    }

    pub fn strings<T: Into<Name>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::list(Type::String, items.into_iter().map(Self::string))
    }

    pub fn object(fields: Fields<Self>) -> Self {
        Self::new(Type::Object(fields.map(|field| field.ty().clone())), Shape::Map(fields))
    }

    pub fn map(element: Type, fields: Fields<Self>) -> Self {
        Self::new(Type::map(element), Shape::Map(fields))
    }

    pub fn unknown(ty: Type, facts: Facts) -> Self {
        Self::new(ty, Shape::Unknown(Arc::new(facts)))
    }

    /// Any value of `ty`, or null.
    pub fn opaque(ty: Type) -> Self {
        thread_local!(static NOTHING: Arc<Facts> = Arc::default());
        Self::new(ty, Shape::Unknown(NOTHING.with(Arc::clone)))
    }

    /// Any value of `ty` but null.
    pub fn some(ty: Type) -> Self {
        thread_local!(static NEVER_NULL: Arc<Facts> = Arc::new(Facts::never_null()));
        Self::new(ty, Shape::Unknown(NEVER_NULL.with(Arc::clone)))
    }

    pub fn anything() -> Self {
        Self::opaque(Type::Top)
    }

    /// The result of a failed operation. Terraform still gives some of those a type.
    pub fn failed(ty: Type) -> Self {
        Self::unknown(ty, Facts { why: Why::Failed, ..Facts::default() })
    }

    pub fn truth(answer: Truth) -> Self {
        answer.known().map_or_else(|| Self::some(Type::Bool), Self::bool)
    }
}

/// Questions.
impl Value {
    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    pub fn shape(&self) -> &Shape {
        &self.0.shape
    }

    /// Whether the value and its type are known down to the last member.
    pub fn is_known(&self) -> bool {
        self.0.inside.known
    }

    /// Whether the value or a member comes from a failure.
    pub fn is_failed(&self) -> bool {
        self.0.inside.failed
    }

    /// The number of values in this one, itself included.
    pub fn size(&self) -> usize {
        self.0.inside.size
    }

    pub fn depth(&self) -> usize {
        self.0.inside.depth
    }

    pub fn is_same_node(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn facts(&self) -> Option<&Facts> {
        if let Shape::Unknown(facts) = self.shape() { Some(facts) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Shape::Bool(value) = self.shape() { Some(*value) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Shape::Number(value) = self.shape() { Some(value) } else { None }
    }

    pub fn as_name(&self) -> Option<&Name> {
        if let Shape::String(text) = self.shape() { Some(text) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_name().map(Name::as_str)
    }

    pub fn items(&self) -> Option<&[Self]> {
        if let Shape::Seq(items) = self.shape() { Some(items) } else { None }
    }

    pub fn fields(&self) -> Option<&Fields<Self>> {
        if let Shape::Map(fields) = self.shape() { Some(fields) } else { None }
    }

    /// The members of a collection whose length is known.
    pub fn members(&self) -> Option<Vec<Self>> {
        match self.shape() {
            Shape::Seq(items) => Some(items.to_vec()),
            Shape::Map(fields) => Some(fields.values().cloned().collect()),
            _ => None,
        }
    }

    /// Whether this is surely null.
    pub fn is_null(&self) -> bool {
        matches!(self.shape(), Shape::Null)
    }

    pub fn nullable(&self) -> Nullable {
        match self.shape() {
            Shape::Null => Nullable::Expected,
            Shape::Unknown(facts) => facts.null,
            _ => Nullable::Never,
        }
    }

    pub fn is_never_null(&self) -> bool {
        self.nullable() == Nullable::Never
    }

    /// The text that a string surely starts with.
    pub fn prefix(&self) -> &str {
        self.facts().map_or(self.as_str().unwrap_or_default(), |facts| &facts.prefix)
    }

    /// The place that keeps this very value unknown until apply.
    pub fn awaits_apply(&self) -> Option<Span> {
        if let Why::Apply(cause) = self.facts()?.why { Some(cause) } else { None }
    }

    /// The place that keeps this value or one of its members unknown until apply.
    pub fn partly_awaits_apply(&self) -> Option<Span> {
        match self.shape() {
            _ if self.is_known() => None,
            Shape::Seq(items) => items.iter().find_map(Self::partly_awaits_apply),
            Shape::Map(fields) => fields.values().find_map(Self::partly_awaits_apply),
            Shape::Unknown(facts) if facts.null == Nullable::Never && facts.length.min > 0 => {
                self.awaits_apply().or_else(|| facts.element.as_ref()?.partly_awaits_apply())
            }
            _ => self.awaits_apply(),
        }
    }

    pub fn marks(&self) -> Marks {
        self.0.marks
    }

    /// The marks on this value and on its members.
    pub fn deep_marks(&self) -> Marks {
        self.0.marks | self.0.inside.marks
    }

    pub fn is_hidden(&self) -> bool {
        self.deep_marks().contains(Marks::HIDDEN)
    }

    pub fn order(&self) -> Order {
        self.0.order
    }

    pub fn origin(&self) -> Option<Origin> {
        self.0.origin
    }

    pub fn origin_kind(&self) -> Option<OriginKind> {
        self.0.origin.map(|origin| origin.kind)
    }
}
