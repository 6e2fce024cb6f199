use std::sync::{Arc, OnceLock};

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{
    Bounds, Facts, Fields, Marks, Nullable, Number, Order, Origin, OriginKind, Truth, Type, Why,
};
use crate::source::{Name, Span};

/// A value that is known, partly known or unknown. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Value(Arc<Node>);

#[derive(Clone, Debug)]
struct Node {
    ty: Type,
    shape: Shape,
    marks: Marks,
    order: Order,
    origin: Option<Origin>,
    inside: Summary,
    /// The join of the members, which is costly to compute for every unknown index.
    joined: OnceLock<Option<Value>>,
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

/// Totals over a value's members, kept so that no question has to walk them.
#[derive(Clone, Copy, Debug)]
struct Summary {
    marks: Marks,
    known: bool,
    failed: bool,
    size: usize,
    depth: usize,
}

impl Summary {
    fn of(ty: &Type, shape: &Shape) -> Self {
        let mut total =
            Self { marks: Marks::empty(), known: true, failed: false, size: 1, depth: 0 };
        match shape {
            Shape::Seq(items) => items.iter().for_each(|item| total.add(item, true)),
            Shape::Map(fields) => fields.values().for_each(|field| total.add(field, true)),
            Shape::Unknown(facts) => {
                let present = facts.null == Nullable::Never;
                let mut others = total;
                facts.fields.values().for_each(|field| total.add(field, present));
                facts
                    .possible
                    .iter()
                    .flat_map(Fields::values)
                    .for_each(|field| others.add(field, false));
                (total.size, total.depth) =
                    (total.size.max(others.size), total.depth.max(others.depth));
                total.marks |= others.marks;
                // A tuple's type spells out each element.
                let copies = if let Type::Tuple(items) = ty { items.len() } else { 1 };
                for element in facts.element.iter().cycle().take(copies) {
                    total.add(element, present && facts.length.min > 0);
                }
                total.known = false;
                total.failed |= facts.why == Why::Failed;
            }
            _ => {}
        }
        // Known members vouch for their own types.
        total.known &= match ty {
            Type::Tuple(_) | Type::Object(_) if total.size > 1 => true,
            _ => total.known && ty.is_exact(),
        };
        total
    }

    fn add(&mut self, member: &Value, surely_present: bool) {
        let marks = member.deep_marks();
        self.marks |= if surely_present { marks } else { marks.possible() };
        self.known &= member.is_known();
        self.failed |= member.is_failed();
        self.size = self.size.saturating_add(member.size());
        self.depth = self.depth.max(member.depth() + 1);
    }
}

/// Construction.
impl Value {
    pub fn new(ty: Type, shape: Shape) -> Self {
        let inside = Summary::of(&ty, &shape);
        let (marks, order) = Default::default();
        Self(Arc::new(Node {
            ty,
            shape,
            marks,
            order,
            origin: None,
            inside,
            joined: OnceLock::new(),
        }))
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
        Self::unknown(ty, Facts::default())
    }

    /// Any value of `ty` but null.
    pub fn some(ty: Type) -> Self {
        Self::unknown(ty, Facts::never_null())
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

    /// The number of elements, if this is a collection.
    pub fn length(&self) -> Bounds {
        match (self.shape(), self.ty()) {
            (Shape::Seq(items), _) => Bounds::exactly(items.len()),
            (Shape::Map(fields), _) => Bounds::exactly(fields.len()),
            (_, Type::Tuple(items)) => Bounds::exactly(items.len()),
            (_, Type::Object(fields)) => Bounds::exactly(fields.len()),
            (Shape::Unknown(facts), _) => {
                Bounds { min: facts.length.min.max(facts.fields.len()), ..facts.length }
            }
            _ => Bounds::ANY,
        }
    }

    /// This value with its elements spelt out, if it is an unknown tuple.
    pub fn unpacked(&self) -> Self {
        match (self.shape(), self.ty()) {
            (Shape::Unknown(facts), Type::Tuple(types)) if facts.why == Why::Opaque => {
                Self::tuple(types.iter().cloned().map(Self::opaque)).tagged_like(self)
            }
            _ => self.clone(),
        }
    }

    /// The member `name`, if it is surely there whenever this is not null.
    pub fn field(&self, name: &str) -> Option<Self> {
        let stored = self.fields().or(self.facts().map(|facts| &facts.fields))?;
        stored.get(name).cloned().or_else(|| match self.ty() {
            Type::Object(fields) => Some(Self::opaque(fields.get(name)?.clone())),
            _ => None,
        })
    }

    /// Every member that this may have, if there can be no others.
    pub fn possible_fields(&self) -> Option<&Fields<Self>> {
        self.fields().or_else(|| self.facts()?.possible.as_ref())
    }

    /// Every key, if this is a map or object and they are known.
    pub fn keys(&self) -> Option<Vec<&str>> {
        match (self.shape(), self.ty()) {
            (Shape::Map(fields), _) => Some(fields.names().collect()),
            (_, Type::Object(fields)) => Some(fields.names().collect()),
            _ => None,
        }
    }

    /// A value that covers each element, or `None` if there surely is none.
    pub fn element(&self) -> Option<Self> {
        match (self.shape(), self.ty()) {
            (Shape::Seq(_) | Shape::Map(_), _) => {
                self.0.joined.get_or_init(|| Self::join_all(self.members()?)).clone()
            }
            (Shape::Null, _) => None,
            (Shape::Unknown(facts), _) if facts.length.max == 0 => None,
            (Shape::Unknown(facts), _) if facts.element.is_some() => facts.element.clone(),
            (Shape::Unknown(facts), _) if facts.possible.is_some() => self
                .0
                .joined
                .get_or_init(|| Self::join_all(facts.possible.as_ref()?.values().cloned()))
                .clone(),
            (_, Type::Object(fields)) => {
                Self::join_all(fields.names().filter_map(|it| self.field(it)))
            }
            (_, Type::Tuple(items)) => Self::join_all(items.iter().cloned().map(Self::opaque)),
            (_, ty) => Some(Self::opaque(ty.element().cloned().unwrap_or(Type::Top))),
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

/// Changes.
impl Value {
    pub fn marked(self, marks: Marks) -> Self {
        let all = self.marks() | marks;
        self.with_marks(all)
    }

    pub fn with_marks(mut self, marks: Marks) -> Self {
        if self.marks() != marks {
            Arc::make_mut(&mut self.0).marks = marks;
        }
        self
    }

    pub fn ordered(mut self, order: Order) -> Self {
        if self.order() != order {
            Arc::make_mut(&mut self.0).order = order;
        }
        self
    }

    pub fn made_at(mut self, span: Span, kind: OriginKind) -> Self {
        Arc::make_mut(&mut self.0).origin = Some(Origin { span, kind });
        self
    }

    /// Takes over the marks, origin and order of the value that this one was made from.
    pub fn tagged_like(mut self, source: &Self) -> Self {
        let node = Arc::make_mut(&mut self.0);
        node.marks |= source.marks();
        node.origin = source.origin().or(node.origin);
        if node.order == Order::Untracked {
            node.order = source.order();
        }
        self
    }

    /// Changes what is known about an unknown value. Any other value stays as it is.
    pub fn refined(self, change: impl FnOnce(&mut Facts)) -> Self {
        let Some(mut facts) = self.facts().cloned() else { return self };
        change(&mut facts);
        Self::unknown(self.ty().clone(), facts).tagged_like(&self)
    }

    pub fn not_null(self) -> Self {
        if self.is_never_null() { self } else { self.refined(|it| it.null = Nullable::Never) }
    }

    /// Makes the value unknown until apply if there is a `cause`, keeping what is known of it.
    pub fn awaiting(self, cause: Option<Span>) -> Self {
        match cause {
            Some(cause) if !self.is_failed() && self.awaits_apply().is_none() => {
                self.forgotten().refined(|facts| facts.why = Why::Apply(cause))
            }
            _ => self,
        }
    }

    /// This value as an unknown one, with the facts that describe it.
    pub fn forgotten(&self) -> Self {
        if self.facts().is_some() {
            return self.clone();
        }
        let facts = Facts {
            null: self.nullable(),
            length: self.length(),
            element: self.ty().is_collection().then(|| self.element()).flatten(),
            fields: self.fields().cloned().unwrap_or_default(),
            possible: self.fields().cloned(),
            prefix: self.as_name().cloned().unwrap_or_default(),
            ..Facts::default()
        };
        Self::unknown(self.ty().clone(), facts).tagged_like(self)
    }

    /// The same value with `change` applied to each member.
    pub fn map_members(&self, change: impl Fn(&Self) -> Self) -> Self {
        let changed = match (self.shape(), self.ty()) {
            (Shape::Seq(items), Type::Tuple(_)) => Self::tuple(items.iter().map(change)),
            (Shape::Seq(items), ty) => {
                Self::new(ty.clone(), Shape::Seq(items.iter().map(change).collect()))
            }
            (Shape::Map(fields), Type::Object(_)) => Self::object(fields.map(change)),
            (Shape::Map(fields), ty) => Self::new(ty.clone(), Shape::Map(fields.map(change))),
            _ => self.clone().refined(|facts| {
                facts.element = facts.element.as_ref().map(&change);
                facts.change_members(|_, it| change(it));
            }),
        };
        changed.tagged_like(self)
    }
}
