//! The one form to which every kind of source is reduced.

use std::path::PathBuf;

use super::CommandLine;
use crate::source::{Name, Span};
use crate::syntax::Expr;
use crate::value::Value;

const PREFIX: &str = "TF_VAR_";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// A `TF_VAR_` variable.
    Environment,
    /// A `-var` flag.
    Flag,
    /// A variable file, which Terraform may load by itself.
    File { is_automatic: bool },
    /// A terragrunt input, which may come from an included file.
    Terragrunt { is_inherited: bool },
}

#[derive(Clone, Debug)]
pub enum Content<'a> {
    /// After the source's own quoting. It may have holes.
    Text(String),
    Expr(&'a Expr),
    /// What terragrunt computed, and from which expression if it is written in place.
    Value(Value, Option<&'a Expr>),
}

/// Why an assignment never reaches Terraform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    NotExported,
    /// The shell does not export arrays.
    Array,
    /// It was made in the shell of an earlier recipe line.
    EarlierLine,
    /// It was made in the shell of an earlier CI step.
    EarlierStep,
    /// It was made for one command, or in a subshell, that has ended.
    OtherShell,
    /// Its prefix is not exactly `TF_VAR_`.
    Prefix,
}

/// A value for a variable, as some source gives it.
#[derive(Clone, Debug)]
pub struct Assignment<'a> {
    pub name: Name,
    /// Where the name is written. `None` for tfsift's own environment and flags.
    pub span: Option<Span>,
    pub value_span: Option<Span>,
    /// Other assignments' values, from which this one was put together.
    pub parts: Vec<Span>,
    pub content: Content<'a>,
    pub channel: Channel,
    pub loss: Option<Loss>,
    /// False if it is only made on some paths through a script.
    pub is_certain: bool,
    /// Whether its source alone is reason never to print it.
    pub is_secret: bool,
}

impl Assignment<'_> {
    pub(super) fn text(
        name: &str,
        channel: Channel,
        spans: impl Into<Option<(Span, Span)>>,
        text: String,
    ) -> Self {
        let (span, value_span) = spans.into().unzip();
        Self {
            name: name.into(),
            span,
            value_span,
            parts: Vec::new(),
            content: Content::Text(text),
            channel,
            loss: None,
            is_certain: true,
            is_secret: false,
        }
    }

    /// `None` unless `key` is meant for Terraform.
    pub(super) fn from_environment(
        key: &str,
        spans: impl Into<Option<(Span, Span)>>,
        text: String,
    ) -> Option<Self> {
        let (prefix, name) = key
            .split_at_checked(PREFIX.len())
            .filter(|it| it.0.eq_ignore_ascii_case(PREFIX))
            .or_else(|| {
                ["TF_VARS_", "TFVAR_"]
                    .iter()
                    .find_map(|slip| Some((*slip, key.strip_prefix(slip)?)))
            })?;
        let loss = (prefix != PREFIX).then_some(Loss::Prefix);
        Some(Self { loss, ..Self::text(name, Channel::Environment, spans, text) })
            .filter(|_| !name.is_empty() && !super::has_hole(name))
    }

    /// Everywhere that a part of the value is written.
    pub fn places(&self) -> impl Iterator<Item = Span> {
        self.parts.iter().copied().chain(self.value_span)
    }

    /// Whether Terraform gets the value as text, which it parses only for some types.
    pub fn is_text(&self) -> bool {
        !matches!(self.channel, Channel::File { .. })
    }

    pub fn as_text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text),
            Content::Value(value, _) => value.as_str(),
            Content::Expr(_) => None,
        }
    }

    pub fn as_expr(&self) -> Option<&Expr> {
        match self.content {
            Content::Expr(expr) | Content::Value(_, Some(expr)) => Some(expr),
            _ => None,
        }
    }

    /// How to speak of it: "`TF_VAR_region`".
    pub fn noun(&self) -> String {
        match self.channel {
            Channel::Environment => format!("`{PREFIX}{}`", self.name),
            Channel::Flag => format!("`-var {}`", self.name),
            Channel::File { .. } => format!("the value of `{}`", self.name),
            Channel::Terragrunt { .. } => format!("the input `{}`", self.name),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Argument {
    Var(Assignment<'static>),
    /// A path, relative to where Terraform runs.
    VarFile(String),
    /// Something that may set any variable, and replace any value.
    Unknown,
    /// Something that may set further variables.
    Unseen,
}

/// One run of Terraform, or a file that only prepares the environment for one.
#[derive(Clone, Debug)]
pub(super) struct Invocation {
    /// The file that describes it.
    pub source: PathBuf,
    /// Where it runs: absolute, or relative to the first of `bases` for which that is a module.
    /// `None` if that may be anywhere.
    pub dir: Option<String>,
    pub bases: Vec<PathBuf>,
    pub environment: Vec<Assignment<'static>>,
    pub arguments: Vec<Argument>,
    /// Whether all that happens before it is understood, and it is meant to succeed.
    pub is_modelled: bool,
    /// `None` if the run is not in sight.
    pub line: Option<CommandLine>,
    pub job: Option<Name>,
}
