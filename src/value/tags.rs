//! What rides on a value without being part of it.

use crate::source::Span;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u8 {
        /// Terraform surely treats the value as sensitive.
        const SENSITIVE = 1;
        /// Terraform surely treats the value as ephemeral.
        const EPHEMERAL = 1 << 1;
        /// The value may derive from a secret, so tfsift never prints it.
        const HIDDEN = 1 << 2;
        /// The value may differ on every run.
        const VOLATILE = 1 << 3;
    }
}

impl Marks {
    pub const SECRET: Self = Self::SENSITIVE.union(Self::HIDDEN);

    /// The marks that say "may", and so hold even if the marked value is not always used.
    pub fn possible(self) -> Self {
        self & (Self::HIDDEN | Self::VOLATILE)
    }

    pub fn join(self, other: Self) -> Self {
        (self & other) | (self | other).possible()
    }
}

/// What decided the order of a value's elements.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Order {
    /// Someone wrote them in this order.
    Written,
    FromSet(SetOrigin),
    #[default]
    Untracked,
}

impl Order {
    /// That of a set which comes into being `at` some place, if that is known.
    pub fn of_set(at: Option<Span>) -> Self {
        at.map_or(Self::Untracked, |at| Self::FromSet(SetOrigin::at(at)))
    }

    pub fn set(self) -> Option<SetOrigin> {
        match self {
            Self::FromSet(set) => Some(set),
            _ => None,
        }
    }

    pub fn join(self, other: Self) -> Self {
        if self == other { self } else { Self::Untracked }
    }
}

/// Where a set came into being. The place is also its identity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SetOrigin {
    pub at: Span,
    /// How many of the elements it was made from were duplicates.
    pub dropped: u32,
    /// Whether making the set is known to have left every element in its place.
    pub kept_order: bool,
}

impl SetOrigin {
    pub fn at(at: Span) -> Self {
        Self { at, dropped: 0, kept_order: false }
    }
}

/// Where a value was made, for labels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Origin {
    pub span: Span,
    pub kind: OriginKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OriginKind {
    Expression,
    /// A variable whose value is left open, or a part of its type.
    Input,
    /// An optional attribute that was left out.
    Omitted,
    /// All instances of a resource or module call.
    Instances(Repetition),
    /// One instance of a resource.
    Resource,
    /// A document that a data source makes of its blocks.
    Document,
    /// The outputs of one instance of a module call.
    Outputs,
    /// Those of another stack, as its code declares them.
    Stack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    Count,
    ForEach,
}

impl Repetition {
    pub fn argument(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::ForEach => "for_each",
        }
    }
}
