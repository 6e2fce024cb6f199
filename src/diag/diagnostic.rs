use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Fix;
use crate::source::{Name, Span};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Works, but could be simpler or safer.
    Notice,
    /// Fails with some inputs, or runs but almost surely not as meant.
    Warning,
    /// Terraform will fail.
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Notice => "notice",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

/// What tells apart the findings of one rule at one place.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject {
    /// Such as the arguments that are missing.
    pub names: Vec<Name>,
    /// The digest of the expression that fails, which may stand in another file.
    pub failure: Option<u64>,
}

/// The one mistake that several findings may go back to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Root {
    pub span: Span,
    pub name: Name,
}

/// A finding that has passed the gate. Its rule, its primary place and its subject identify it.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub rule: Name,
    pub subject: Subject,
    /// The file that sets apart each environment that it needs. Empty if it needs none.
    pub environments: Vec<String>,
    /// Those of them in which it is less severe.
    pub milder_environments: Vec<String>,
    pub severity: Severity,
    /// What it was before the configuration had its say.
    pub own_severity: Severity,
    /// The fact.
    pub message: String,
    pub primary: Label,
    /// The evidence.
    pub related: Vec<Label>,
    /// The remedy.
    pub help: Option<String>,
    pub fix: Option<Fix>,
    pub root: Option<Root>,
    /// How many of the last `related` labels stand for other findings with the same root.
    pub folded: usize,
}

impl Diagnostic {
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        std::iter::once(&self.primary).chain(&self.related).map(|label| label.span)
    }
}
