//! What a provider would refuse, or warn of.

use crate::diag::Doubt;
use crate::providers::{BlockSchema, Breach, Misreading, Outlook, Ruling, Shape};
use crate::source::{Name, Span};
use crate::value::{Mismatch, Value};

#[derive(Clone, Debug)]
pub struct Objection {
    pub ground: Ground,
    pub span: Span,
    /// The argument, block or attribute that it is about.
    pub name: Name,
    /// What would hold that.
    pub owner: BlockSchema,
    pub ruling: Ruling,
    /// Besides that of the ruling.
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Debug)]
pub enum Ground {
    /// With the names that could have been meant.
    UnknownArgument(Vec<Name>),
    UnknownBlock(Vec<Name>),
    MissingArgument,
    /// A required argument gets this null.
    Null(Value),
    TooFewBlocks {
        needed: usize,
        found: usize,
    },
    TooManyBlocks {
        allowed: usize,
        found: usize,
    },
    ReadOnly,
    ArgumentForBlock,
    BlockForArgument,
    /// It is already set as an argument, at this place.
    SetTwice(Span),
    Labelled,
    Mismatch(Value, Mismatch),
    UnknownAttribute,
    /// One of its elements is read by position.
    IndexedSet,
    /// This attribute is read from it, and not from one of its elements.
    UnindexedList(Name),
    Deprecated,
    /// The provider or its cloud refuses this value, or this element of it.
    Refused(Value, Breach),
    /// It cannot be set beside this, at this place.
    Conflict(Name, Span),
    /// One of these must be set too, because of this if not always.
    Needs {
        any_of: Vec<Name>,
        because: Option<Name>,
    },
    /// The value is an attribute that does not belong there.
    Misread(Value, Misreading),
}

impl Ground {
    /// Whether it lies in values, and not in types and names that `validate` knows early.
    pub(super) fn is_about_values(&self) -> bool {
        matches!(
            self,
            Self::Refused(..) | Self::Conflict(..) | Self::Needs { .. } | Self::Misread(..)
        )
    }
}

impl Objection {
    /// `None` without a ruling.
    pub fn new(
        owner: &BlockSchema,
        name: &str,
        span: Span,
        ruling: Option<Ruling>,
        ground: impl FnOnce() -> Ground,
    ) -> Option<Self> {
        let ruling = ruling?;
        Some(Self {
            ground: ground(),
            span,
            name: name.into(),
            owner: owner.clone(),
            ruling,
            doubt: None,
        })
    }

    /// If `found` blocks called `name` are too many or too few.
    pub fn to_count(owner: &BlockSchema, name: &str, span: Span, found: usize) -> Option<Self> {
        let fits = |shape: &Shape| shape.min <= found && shape.max.is_none_or(|max| found <= max);
        let (_, shape) = owner.picked(name).find(|(_, shape)| !fits(shape))?;
        let refusing = owner.releases_where(name, |shape| !fits(shape));
        Self::new(
            owner,
            name,
            span,
            owner.rule_against(refusing, Outlook::Possible),
            || match shape.max {
                Some(allowed) if found > allowed => Ground::TooManyBlocks { allowed, found },
                _ => Ground::TooFewBlocks { needed: shape.min, found },
            },
        )
    }

    /// If there is no attribute `name` to read.
    pub fn to_read(owner: &BlockSchema, name: &str, span: Span) -> Option<Self> {
        Self::new(owner, name, span, owner.rule_on_use(name, |_| true, Outlook::Open), || {
            Ground::UnknownAttribute
        })
    }

    pub fn doubts(&self) -> impl Iterator<Item = Doubt> {
        self.ruling.doubt.into_iter().chain(self.doubt)
    }
}
