use std::borrow::Cow;

use super::{Ctx, OptionsType, Reporter};
use crate::diag::{Reason, Severity};
use crate::eval::{Fault, Instance, Objection, Sighting};
use crate::inputs::{Assignment, Environment, TestRun};
use crate::model::{BlockScope, Enclosing, Reference, Scope};
use crate::review::Review;
use crate::source::{Name, Span};
use crate::syntax::{Document, Expr, Ignore};
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Correctness,
    Suspicious,
    /// A team's own.
    Custom,
    Simplify,
    Hygiene,
    Style,
    /// About the check rather than the code, so `all` leaves it out.
    Coverage,
}

impl Group {
    pub const ALL: [Self; 7] = [
        Self::Correctness,
        Self::Suspicious,
        Self::Custom,
        Self::Simplify,
        Self::Hygiene,
        Self::Style,
        Self::Coverage,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Correctness => "correctness",
            Self::Suspicious => "suspicious",
            Self::Custom => "custom",
            Self::Simplify => "simplify",
            Self::Hygiene => "hygiene",
            Self::Style => "style",
            Self::Coverage => "coverage",
        }
    }

    pub fn is_default(self) -> bool {
        self <= Self::Simplify
    }
}

type CheckCall = for<'a> fn(&Ctx<'_, 'a>, &Sighting<'a>, &[Value]);

type CheckInstance = Box<dyn for<'a> Fn(&Reporter<'_, 'a>, &Instance<'a>) + Send + Sync>;

type CheckDeclarations = Box<dyn for<'a> Fn(&Ctx<'_, 'a>) + Send + Sync>;

/// When a rule is asked.
pub enum Hook {
    /// Once for each module.
    Module(for<'a> fn(&Ctx<'_, 'a>)),
    /// The same for a rule that is made at run time.
    Declarations(CheckDeclarations),
    Block(for<'a> fn(&Ctx<'_, 'a>, BlockScope<'_, 'a>)),
    /// For each block that the language's tables describe, in tests too.
    Body(for<'a> fn(&Ctx<'_, 'a>, Enclosing<'a>)),
    /// For each expression in an argument that is evaluated.
    Expr(for<'a> fn(&Ctx<'_, 'a>, &Scope<'_, 'a>, &'a Expr)),
    /// For each expression, also in arguments such as `type` and `depends_on`.
    Written(for<'a> fn(&Ctx<'_, 'a>, &Scope<'_, 'a>, &'a Expr)),
    /// For each of tfsift's ignore comments, with the names in it that silence nothing.
    Ignore(for<'a> fn(&Reporter<'_, 'a>, &Ignore, &[Span])),
    Reference(for<'a> fn(&Ctx<'_, 'a>, &Scope<'_, 'a>, Reference<'a>)),
    /// For each failure that `dispatch::claims` gives to the rule. Its doubts, and the inputs behind
    /// it, are added for the rule.
    Fault(for<'a> fn(&Reporter<'_, 'a>, &Fault<'a>)),
    /// The same for one that `try` or `can` swallows whatever the inputs.
    Caught(for<'a> fn(&Reporter<'_, 'a>, &Fault<'a>)),
    /// For each failure of either kind, whichever rule has it, to name the mistake behind it.
    Cause(for<'a> fn(&Reporter<'_, 'a>, &Fault<'a>)),
    /// For each thing that a provider would refuse or warn of, and that `dispatch::claims` gives to the
    /// rule. Its doubts and the versions behind it are added for the rule.
    Objection(for<'a> fn(&Reporter<'_, 'a>, &Objection)),
    /// For each instance of a block as it is evaluated, in each world. It may carry data, and so
    /// serves a rule that is made at run time too.
    Instance(CheckInstance),
    /// For each evaluation of a call of this function, with the values of its arguments.
    Call((&'static str, CheckCall)),
    Sighting(for<'a> fn(&Ctx<'_, 'a>, &Sighting<'a>)),
    /// For each value from outside, with the environments that it is part of.
    Assignment(for<'a> fn(&Reporter<'_, 'a>, &Assignment<'a>, &[&Environment<'a>])),
    /// For each run of a test, in the module that it is about.
    TestRun(for<'a> fn(&Ctx<'_, 'a>, TestRun<'_, 'a>)),
    /// For each configuration, test or variable file, however many modules use it.
    Document(for<'a> fn(&Reporter<'_, 'a>, &'a Document)),
    /// For each place that the check leaves unchecked, in whole or in part.
    Unchecked(for<'a> fn(&Reporter<'_, 'a>, Span, &Reason)),
    /// Once for the whole project, if there is an earlier revision to compare with.
    Change(for<'a> fn(&Reporter<'_, 'a>, &Review)),
    /// Once for the whole project.
    Project(for<'a> fn(&Reporter<'_, 'a>)),
}

pub struct Rule {
    pub name: Name,
    pub group: Group,
    /// That of a finding of which nothing is in doubt.
    pub severity: Severity,
    /// Its manual page, in Markdown.
    pub page: Cow<'static, str>,
    pub options: Option<OptionsType>,
    /// The name of the TFLint rule that it stands in for.
    pub tflint: Option<&'static str>,
    pub hooks: Vec<Hook>,
}

impl Rule {
    /// Whether it runs after all others, on the comments that silence those.
    pub fn judges_comments(&self) -> bool {
        self.hooks.iter().any(|hook| matches!(hook, Hook::Ignore(_)))
    }

    /// Whether it speaks only until a change is merged, so that its silence tells nothing.
    pub fn reviews_changes(&self) -> bool {
        self.hooks.iter().any(|hook| matches!(hook, Hook::Change(_)))
    }

    /// Whether its findings are code that has no effect, which editors show faded.
    pub fn finds_dead_code(&self) -> bool {
        self.name.starts_with("unused-")
    }

    /// The line under its page's title.
    pub fn summary(&self) -> &str {
        self.page.lines().filter(|line| !line.is_empty()).nth(1).unwrap_or_default()
    }
}
