//! What the tables say of an argument.

use super::Since;
use crate::value::Constraint;

#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub name: &'static str,
    pub role: Role,
    pub strings: Strings,
    pub takes: Takes,
    /// Whether null passes for a constant.
    pub takes_null: bool,
    /// The releases in which a constant may read variables and locals after all.
    pub computed: Option<Since>,
    pub is_required: bool,
    /// Whether Terraform itself consumes it, before the block has instances.
    pub is_meta: bool,
    pub since: Since,
}

/// How an argument is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Value,
    /// It names declarations without reading them, as `depends_on` does.
    Address,
    /// It has rules of its own. What it seems to refer to counts as used, and nothing more.
    Special,
}

/// What the strings in an argument are in a JSON file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strings {
    Literal,
    Templates,
    Expressions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Anything,
    Value(ValueType),
    /// A value without references or calls.
    Constant(ValueType),
    Word(&'static [&'static str]),
    /// A list of references, without anything to compute.
    Paths,
    /// The same, each to a whole object.
    Dependencies,
    /// The same, each to a managed resource, whose key may be that of the current instance.
    Triggers,
    /// `all`, or a list of paths into the block's own arguments.
    AttributePaths,
    /// A provider's, as in `aws.west`.
    Configuration,
    /// A map from those of a called module to the caller's.
    Configurations,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    Bool,
    Number,
    String,
    StringList,
    StringMap,
}

impl ValueType {
    pub fn constraint(self) -> Constraint {
        match self {
            Self::Bool => Constraint::Bool,
            Self::Number => Constraint::Number,
            Self::String => Constraint::String,
            Self::StringList => Constraint::list(Constraint::String),
            Self::StringMap => Constraint::map(Constraint::String),
        }
    }
}
