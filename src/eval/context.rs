//! Where in a run something happened.

use std::fmt::Write;

use super::Program;
use crate::model::Site;
use crate::source::Name;
use crate::syntax::Expr;
use crate::value::Value;

/// Whether something is sure to be evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Maybe,
    Always,
}

/// What decides whether an expression runs.
#[derive(Clone, Copy, Debug)]
pub enum Guard<'a> {
    /// A test, with the expression in one of its arms.
    Condition(&'a Expr),
    /// A collection or a count, with the expression run for each of its members.
    Repetition(&'a Expr),
}

impl<'a> Guard<'a> {
    pub fn expr(self) -> &'a Expr {
        let (Self::Condition(expr) | Self::Repetition(expr)) = self;
        expr
    }
}

/// One instance of a declaration.
#[derive(Clone, Debug)]
pub struct Step {
    pub site: Site,
    /// With `count` or `for_each`. It is unknown where one evaluation stands for many instances.
    pub key: Option<Value>,
}

#[derive(Clone, Debug, Default)]
pub struct Context<'a> {
    /// `None` outside any declaration.
    pub site: Option<Site>,
    /// The key of that declaration's instance.
    pub key: Option<Value>,
    /// The module calls that led here, outermost first.
    pub callers: Vec<Step>,
    /// The `templatefile` call that led here.
    pub template_call: Option<&'a Expr>,
    /// Innermost first.
    pub guards: Vec<Guard<'a>>,
    /// The innermost loop symbol or instance key, such as `count.index`, with its value.
    pub iteration: Option<(Name, Value)>,
}

impl Context<'_> {
    pub fn call_sites(&self) -> impl DoubleEndedIterator<Item = Site> {
        self.callers.iter().map(|step| step.site)
    }

    /// As Terraform writes it: `module.a["x"].aws_s3_bucket.b[0]`. A key that is not known, or must
    /// not be shown, is `*`.
    pub fn address(&self, program: &Program) -> String {
        let own = self.site.map(|site| Step { site, key: self.key.clone() });
        let mut address = String::new();
        for Step { site, key } in self.callers.iter().chain(&own) {
            let separator = if address.is_empty() { "" } else { "." };
            let _ = write!(address, "{separator}{}", program.project.decl(*site).address);
            let _ = match key {
                Some(key) if key.is_known() && !program.is_secret(key) => {
                    write!(address, "[{}]", key.pretty(0))
                }
                Some(_) => write!(address, "[*]"),
                None => Ok(()),
            };
        }
        address
    }
}
