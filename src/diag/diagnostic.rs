use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Fix, Remedy};
use crate::source::Span;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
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

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub rule: &'static str,
    pub severity: Severity,
    /// The fact.
    pub message: String,
    pub primary: Label,
    /// The evidence.
    pub related: Vec<Label>,
    /// The remedy.
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

impl Diagnostic {
    pub fn new(rule: &'static str, severity: Severity, span: Span, message: String) -> Self {
        let primary = Label { span, message: String::new() };
        Self { rule, severity, message, primary, related: Vec::new(), help: None, fix: None }
    }

    /// Labels `span`. The first label for a place stays.
    pub fn label(&mut self, span: Span, message: impl Into<String>) -> &mut Self {
        if span == self.primary.span {
            if self.primary.message.is_empty() {
                self.primary.message = message.into();
            }
        } else if span != Span::NOWHERE && self.related.iter().all(|label| label.span != span) {
            self.related.push(Label { span, message: message.into() });
        }
        self
    }

    pub fn labels(&mut self, labels: impl IntoIterator<Item = Label>) -> &mut Self {
        for label in labels {
            self.label(label.span, label.message);
        }
        self
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub fn maybe_help(&mut self, help: Option<String>) -> &mut Self {
        self.help = help.or(self.help.take());
        self
    }

    pub fn fix(&mut self, fix: impl Into<Option<Fix>>) -> &mut Self {
        self.fix = fix.into();
        self
    }

    /// Adds help, with its fix.
    pub fn remedy(&mut self, remedy: impl Into<Option<Remedy>>) -> &mut Self {
        if let Some(Remedy { help, fix }) = remedy.into() {
            self.help(help).fix(fix);
        }
        self
    }

    pub fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = severity;
        self
    }

    /// Moves the finding to `span`, and keeps its former place as evidence.
    pub fn relocate(&mut self, span: Span, note: &str) -> &mut Self {
        if span != self.primary.span {
            let known = self.related.iter().position(|label| label.span == span);
            let label =
                known.map_or(Label { span, message: String::new() }, |at| self.related.remove(at));
            let mut former = std::mem::replace(&mut self.primary, label);
            if former.message.is_empty() {
                note.clone_into(&mut former.message);
            }
            self.related.insert(0, former);
        }
        self
    }

    /// Whether it is in a file, and not about tfsift's own environment.
    pub fn is_placed(&self) -> bool {
        self.primary.span != Span::NOWHERE
    }

    pub fn spans(&self) -> impl Iterator<Item = Span> {
        std::iter::once(&self.primary).chain(&self.related).map(|label| label.span)
    }
}
