//! What a variable makes of the value that an assignment gives it.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::spelling::{has_hole, is_hole};
use super::{Assignment, Content};
use crate::eval::{Evaluator, Program};
use crate::model::Site;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Text, parse_expression};
use crate::value::{Facts, Marks, Mismatch, OriginKind, Type, Value};

/// Why Terraform refuses a value.
#[derive(Clone, Debug)]
pub enum Refusal {
    /// The text is no expression.
    Syntax,
    /// It holds a reference, or a bare word that is taken for one.
    Reference(Span),
    Call(Span),
    /// Computing the constant fails.
    Fails(Span),
    Mismatch(Mismatch),
    /// Terragrunt passes a collection as JSON, in whose strings Terraform reads `%{` as a directive.
    Directive,
    /// It is null, and the variable must not be.
    Null,
}

impl Refusal {
    /// Finds what keeps `expr` from being a constant.
    pub fn of_constant(expr: &Expr) -> Option<Self> {
        let call = expr.descendants().into_iter().find(|it| matches!(it.kind, ExprKind::Call(_)));
        call.map(|it| Self::Call(it.span))
            .or_else(|| expr.free_names().first().map(|it| Self::Reference(it.span)))
    }
}

fn constant<'a>(program: &Program<'a>, expr: &'a Expr) -> Result<Value, Refusal> {
    if let Some(refusal) = Refusal::of_constant(expr) {
        return Err(refusal);
    }
    let mut evaluator = Evaluator::new(program);
    let value = evaluator.evaluate(expr);
    let fault =
        evaluator.take_faults().into_iter().find(|it| it.reach == crate::eval::Reach::Always);
    fault.map_or(Ok(value), |fault| Err(Refusal::Fails(fault.expr.span)))
}

/// Whether a string in `value` has a `%{` that starts no valid template.
fn has_directive(value: &Value) -> bool {
    let is_broken = |text: &str| {
        text.replace("%%{", "").contains("%{")
            && !text.contains("endif")
            && !text.contains("endfor")
    };
    value.as_str().is_some_and(is_broken)
        || value.members().is_some_and(|members| members.iter().any(has_directive))
}

/// Makes each string that has a hole unknown.
fn open_holes(value: &Value) -> Value {
    match value.as_str() {
        Some(text) if has_hole(text) => {
            let prefix = text.split(is_hole).next().unwrap_or_default().into();
            Value::unknown(Type::String, Facts { prefix, ..Facts::never_null() })
        }
        _ if value.keys().is_some_and(|keys| keys.into_iter().any(has_hole)) => {
            Value::some(Type::Mapping)
        }
        _ => value.map_members(open_holes),
    }
}

impl<'a> Assignment<'a> {
    /// Starts each string that [`Self::with_bare_holes`] makes.
    pub const BARE: char = '\u{E000}';

    /// A map or list as it would be with quotes around each word that has a hole and none.
    pub fn with_bare_holes(&self, program: &Program<'a>) -> Option<&'a Expr> {
        static WORDS: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#""(\\.|[^"\\])*"|[^\s",=:\[\]{}]+"#).expect("the pattern is valid")
        });
        let text = self
            .as_text()
            .filter(|text| has_hole(text) && text.trim_start().starts_with(['[', '{']))?;
        let quoted = WORDS.replace_all(text, |found: &Captures| match &found[0] {
            word if has_hole(word) && !word.starts_with('"') => format!("\"{}{word}\"", Self::BARE),
            word => word.to_owned(),
        });
        let expr = parse_expression(Text::derived(&quoted, self.value_span?)).ok()?;
        Some(program.project.documents.keep_expression(expr))
    }

    /// The value as it would be if the variable at `site` had a type for which it is parsed.
    pub fn parsed(&self, program: &Program<'a>, site: Site) -> Result<Value, Refusal> {
        match (&self.content, self.as_text()) {
            (Content::Expr(expr), _) => constant(program, expr),
            (Content::Value(value, _), None) if has_directive(value) => Err(Refusal::Directive),
            (Content::Value(value, _), None) if *value.ty() != Type::String => Ok(value.clone()),
            (_, None) => Ok(Value::anything()),
            (_, Some(text)) => {
                let parsed = parse_expression(Text::derived(text, self.place(program, site)));
                let value = match parsed {
                    Err(error) if error.is_limit() => return Ok(Value::anything()),
                    Err(_) => Err(Refusal::Syntax),
                    Ok(expr) => constant(program, program.project.documents.keep_expression(expr)),
                };
                // What fills a hole may mend anything.
                if has_hole(text) {
                    Ok(value.map_or_else(|_| Value::anything(), |it| open_holes(&it)))
                } else {
                    value
                }
            }
        }
    }

    /// Where the value is written, or else the variable that gets it.
    fn place(&self, program: &Program, site: Site) -> Span {
        self.value_span.unwrap_or_else(|| program.project.decl(site).span)
    }

    /// The value that the variable at `site` ends up with.
    pub fn received_by(&self, program: &Program<'a>, site: Site) -> Result<Value, Refusal> {
        let decl = program.project.decl(site);
        let Some(variable) = program.variable(site).filter(|_| decl.takes_values()) else {
            return Ok(Value::anything());
        };
        let stays_text =
            self.is_text() && (decl.is_untyped() || variable.constraint.is_primitive());
        let value = match (&self.content, self.as_text()) {
            (Content::Value(value, _), None) if !value.is_never_null() => {
                return Ok(variable.open.clone());
            }
            (_, Some(text)) if stays_text => open_holes(&Value::string(text)),
            (Content::Value(value, _), None) if stays_text => value
                .convert(&crate::value::Constraint::String)
                .unwrap_or_else(|_| Value::some(Type::String)),
            _ => self.parsed(program, site)?,
        };
        let value = if self.is_text() && value.origin().is_none() {
            value.made_at(self.place(program, site), OriginKind::Expression)
        } else {
            value
        };
        let value = value.marked(if self.is_secret { Marks::HIDDEN } else { Marks::empty() });
        match variable.take(&value) {
            Err(Some(mismatch)) if !mismatch.certain => Ok(variable.open.clone()),
            taken => taken.map_err(|mismatch| mismatch.map_or(Refusal::Null, Refusal::Mismatch)),
        }
    }
}
