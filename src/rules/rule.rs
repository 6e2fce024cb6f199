use std::sync::LazyLock;

use super::{Ctx, OptionsType, Reporter};
use crate::diag::Severity;
use crate::eval::{Fault, Sighting};
use crate::inputs::{Assignment, Environment};
use crate::model::{BlockScope, Reference, Scope};
use crate::source::Span;
use crate::syntax::{Expr, Ignore};
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Correctness,
    Suspicious,
    Simplify,
    Hygiene,
    Style,
}

impl Group {
    pub const ALL: [Self; 5] =
        [Self::Correctness, Self::Suspicious, Self::Simplify, Self::Hygiene, Self::Style];

    pub fn name(self) -> &'static str {
        match self {
            Self::Correctness => "correctness",
            Self::Suspicious => "suspicious",
            Self::Simplify => "simplify",
            Self::Hygiene => "hygiene",
            Self::Style => "style",
        }
    }

    pub fn is_default(self) -> bool {
        self <= Self::Simplify
    }
}

type CheckCall = for<'a> fn(&Ctx<'_, 'a>, &Sighting<'a>, &[Value]);

/// When a rule is asked.
pub enum Hook {
    /// Once for each module.
    Module(for<'a> fn(&Ctx<'_, 'a>)),
    Block(for<'a> fn(&Ctx<'_, 'a>, BlockScope<'_, 'a>)),
    /// For each expression in an argument that is evaluated.
    Expr(for<'a> fn(&Ctx<'_, 'a>, &Scope<'_, 'a>, &'a Expr)),
    /// For each expression, also in arguments such as `type` and `depends_on`.
    Written(for<'a> fn(&Ctx<'_, 'a>, &Scope<'_, 'a>, &'a Expr)),
    /// For each of tfsift's ignore comments, with the names in it that silence nothing.
    Ignore(for<'a> fn(&Reporter<'_, 'a>, &Ignore, &[Span])),
    Reference(for<'a> fn(&Ctx<'_, 'a>, &Scope<'_, 'a>, Reference<'a>)),
    /// For each failure. The finding's severity and the inputs behind it are added for the rule.
    Fault(for<'a> fn(&Ctx<'_, 'a>, &Fault<'a>)),
    /// For each failure that `try` or `can` swallows whatever the inputs.
    Caught(for<'a> fn(&Ctx<'_, 'a>, &Fault<'a>)),
    /// For each evaluation of a call of this function, with the values of its arguments.
    Call((&'static str, CheckCall)),
    Sighting(for<'a> fn(&Ctx<'_, 'a>, &Sighting<'a>)),
    /// For each value from outside, with the environments that it is part of.
    Assignment(for<'a> fn(&Reporter<'_, 'a>, &Assignment<'a>, &[&Environment<'a>])),
    /// Once for the whole project.
    Project(for<'a> fn(&Reporter<'_, 'a>)),
}

pub struct Rule {
    pub name: &'static str,
    pub group: Group,
    /// The highest that its findings usually have.
    pub severity: Severity,
    /// Its manual page, in Markdown.
    pub page: &'static str,
    pub options: Option<OptionsType>,
    /// The name of the TFLint rule that it stands in for.
    pub tflint: Option<&'static str>,
    pub(super) hooks: &'static [Hook],
}

inventory::collect!(Rule);

impl Rule {
    /// Every rule, sorted by name.
    pub fn all() -> &'static [&'static Self] {
        static ALL: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
            let mut all: Vec<_> = inventory::iter::<Rule>().collect();
            all.sort_by_key(|rule| rule.name);
            all
        });
        &ALL
    }

    pub fn find(name: &str) -> Option<&'static Self> {
        Some(Self::all()[Self::all().binary_search_by_key(&name, |rule| rule.name).ok()?])
    }

    /// Whether it runs after all others, on the comments that silence those.
    pub fn judges_comments(&self) -> bool {
        self.hooks.iter().any(|hook| matches!(hook, Hook::Ignore(_)))
    }

    /// Whether its findings are code that has no effect, which editors show faded.
    pub fn finds_dead_code(&self) -> bool {
        self.name.starts_with("unused-")
    }

    /// The line under its page's title.
    pub fn summary(&self) -> &'static str {
        self.page.lines().filter(|line| !line.is_empty()).nth(1).unwrap_or_default()
    }
}
