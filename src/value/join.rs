//! Joining: what is still known when a value may be either of two.

use super::{Bounds, Change, Facts, Fields, Kind, Shape, Sketch, Truth, Type, Value, Why};

/// Joining more values than this costs more than it tells.
const MAX_JOINED: usize = 256;

impl Value {
    pub fn join_all(values: impl IntoIterator<Item = Self>) -> Option<Self> {
        let values: Vec<_> = values.into_iter().collect();
        if values.len() > MAX_JOINED {
            let ty = values.iter().map(|it| it.ty().outline()).reduce(|a, b| a.join(&b))?;
            let marks = values.iter().map(|it| it.deep_marks().possible()).collect();
            return Some(Self::opaque(ty).marked(marks));
        }
        values.into_iter().reduce(|a, b| a.join(&b))
    }

    pub fn join(&self, other: &Self) -> Self {
        if self.is_same_node(other) {
            return self.clone();
        }
        if self.is_failed() || other.is_failed() {
            return Self::failed(Type::Top);
        }
        if self.is_blank_for(other) {
            return self.clone();
        }
        let ty = self.ty().join(other.ty());
        let shape = match (self.shape(), other.shape()) {
            (Shape::Seq(a), Shape::Seq(b)) if a.len() == b.len() && ty.is_sequence() => {
                Some(Shape::Seq(a.iter().zip(b.iter()).map(|(a, b)| a.join(b)).collect()))
            }
            (Shape::Map(a), Shape::Map(b)) if a.has_names_of(b) => {
                Some(Shape::Map(a.with_values(a.values().zip(b.values()).map(|(a, b)| a.join(b)))))
            }
            _ if self.deep_marks() != other.deep_marks() => None,
            _ => (self.equals(other) == Truth::Yes).then(|| self.shape().clone()),
        };
        let joined = match shape {
            Some(shape) => Self::new(ty, shape),
            None => Self::unknown(ty, shared_facts(self, other)),
        };
        let order = match (self.length().max, other.length().max) {
            (0, _) => other.order(),
            (_, 0) => self.order(),
            _ => self.order().join(other.order()),
        };
        let dropped = (self.deep_marks() | other.deep_marks()).possible() - joined.deep_marks();
        let joined = joined.marked(self.marks().join(other.marks()) | dropped).ordered(order);
        match self.origin() {
            Some(origin) if other.origin() == Some(origin) => {
                joined.made_at(origin.span, origin.kind)
            }
            _ => joined,
        }
    }

    /// Whether this says so little of a primitive that joining it with `other` takes nothing away.
    fn is_blank_for(&self, other: &Self) -> bool {
        let is_blank = |facts: &Facts| {
            facts.why == Why::Opaque
                && facts.length == Bounds::ANY
                && facts.prefix.is_empty()
                && facts.path.is_none()
                && facts.sketch.is_none()
        };
        self.ty().is_primitive()
            && self.ty() == other.ty()
            && self.facts().is_some_and(is_blank)
            && self.nullable() >= other.nullable()
            && self.deep_marks() == other.deep_marks()
            && (self.origin().is_none() || self.origin() == other.origin())
            && self.order() == other.order()
    }

    /// What is left of this value after Terraform converts it to `target`, an inexact type.
    pub fn blurred(&self, target: &Type) -> Self {
        if self.is_failed() || (self.ty() == target && target.is_exact()) {
            return self.clone();
        }
        let member = |name: Option<&str>| match (target, name) {
            (Type::Object(fields), Some(name)) => fields.get(name).unwrap_or(&Type::Top),
            _ => target.element().unwrap_or(&Type::Top),
        };
        let ty = match (target, self.ty()) {
            // Nothing widens a string further, and keyed values stay keyed.
            (Type::Top, own @ Type::String) => own.clone(),
            (Type::Top, own) if own.is_keyed() => Type::Mapping,
            _ => target.clone(),
        };
        let blurred = match self.shape() {
            Shape::Null => Self::null(ty),
            Shape::String(_) => return self.clone(),
            Shape::Map(fields) => {
                let members = fields.iter().map(|(name, it)| it.blurred(member(Some(name))));
                Self::new(ty, Shape::Map(fields.with_values(members)))
            }
            Shape::Seq(items) if ty.is_sequence() || (items.len() < 2 && ty.kind().is_some()) => {
                Self::new(ty, Shape::Seq(items.iter().map(|it| it.blurred(member(None))).collect()))
            }
            _ => {
                let mut facts = self.forgotten().facts().cloned().unwrap_or_default();
                facts.element = facts.element.map(|it| it.blurred(member(None)));
                facts.change_members(|name, it| it.blurred(member(Some(name))));
                facts.length = self.length();
                if self.ty().is_primitive() {
                    facts.length = Bounds::ANY;
                } else if !ty.is_sequence() && ty.kind() != Some(Kind::Keyed) {
                    facts.length = facts.length.deduplicated();
                }
                Self::unknown(ty, facts)
            }
        };
        blurred.tagged_like(self)
    }
}

fn shared_facts(a: &Value, b: &Value) -> Facts {
    let null = a.nullable().max(b.nullable());
    if let Some(present) = [(a, b), (b, a)].iter().find_map(|(x, y)| x.is_null().then_some(*y)) {
        let facts = present.forgotten().facts().cloned().unwrap_or_default();
        return Facts { why: Why::Opaque, null, ..facts };
    }
    let why = b.awaits_apply().and(a.awaits_apply()).map_or(Why::Opaque, Why::Apply);
    let has_elements = |it: &Value| {
        it.ty().is_collection() || (it.length() != Bounds::ANY && !it.ty().is_primitive())
    };
    if !has_elements(a) || !has_elements(b) {
        let shared = a.prefix().chars().zip(b.prefix().chars()).take_while(|(a, b)| a == b);
        let length = a.range().zip(b.range()).map_or(Bounds::ANY, |(a, b)| a.join(b));
        return Facts {
            why,
            null,
            length,
            prefix: shared.map(|(it, _)| it).collect(),
            sketch: shared_sketch(a, b),
            ..Facts::default()
        };
    }
    let possible =
        a.possible_fields().zip(b.possible_fields()).map(|(a, b)| a.union(b, Value::join));
    let stored = a.fields().or(a.facts().map(|facts| &facts.fields));
    let fields = (stored.into_iter().flat_map(Fields::iter))
        .filter_map(|(name, field)| {
            let other = b.field(name)?;
            Some((
                name.clone(),
                possible
                    .as_ref()
                    .and_then(|it| it.get(name).cloned())
                    .unwrap_or_else(|| field.join(&other)),
            ))
        })
        .collect();
    // Joining both the fields and the elements of a keyed value doubles the work at each level.
    let element = if (a.depth().max(b.depth()) > 4 || possible.is_some()) && a.ty().is_keyed() {
        None
    } else {
        Value::join_all(a.element().into_iter().chain(b.element()))
    };
    let alike = a.facts().zip(b.facts()).filter(|(a, b)| a.has_attributes_of(b));
    let attributes = alike.and_then(|(a, _)| a.attributes.clone());
    Facts {
        why,
        null,
        length: a.length().join(b.length()),
        element,
        fields,
        possible,
        attributes,
        ..Facts::default()
    }
}

fn shared_sketch(a: &Value, b: &Value) -> Option<Sketch> {
    let (a, b) = (a.facts()?.sketch.as_ref()?, b.facts()?.sketch.as_ref()?);
    (a.change_from(b) < Change::Content).then(|| a.clone())
}
