//! Values that are made from another by changing its tags, facts or members.

use triomphe::Arc;

use crate::source::Span;
use crate::value::{Facts, Marks, Nullable, Order, Origin, OriginKind, Shape, Type, Value, Why};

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
