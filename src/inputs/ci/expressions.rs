//! GitHub's `${{ }}`, as far as a workflow's own text decides it.

use std::collections::HashMap;
use std::path::Path;

pub(super) use github_actions_expressions::Evaluation as Datum;
use github_actions_expressions::call::{Call, Function};
use github_actions_expressions::op::{BinExpr, BinOp};
use github_actions_expressions::{Expr, SpannedExpr};

use crate::inputs::shell::Variables;
use crate::inputs::spelling::{has_hole, hole, is_hole, sole_expression, substitute};
use crate::inputs::yaml::Yaml;
use crate::limits::Limit;
use crate::source::paths;

/// A longer expression is unknown, which bounds the depth of its tree.
const MAX_BYTES: usize = 2_000;

pub(super) type Fields = HashMap<String, Datum>;

/// The contexts that are known. An unknown value is a string with a hole.
#[derive(Clone)]
pub(super) struct Contexts<'c> {
    pub repository: &'c Path,
    pub action_path: Option<&'c Path>,
    pub matrix: Option<Fields>,
    pub inputs: Option<Fields>,
}

fn known(datum: &Datum) -> Option<&Datum> {
    Some(datum).filter(|datum| !matches!(datum, Datum::String(text) if has_hole(text)))
}

fn truth(datum: &Datum) -> Option<bool> {
    Some(datum.as_boolean()).filter(
        |_| !matches!(datum, Datum::String(text) if !text.is_empty() && text.chars().all(is_hole)),
    )
}

fn text_of(datum: Datum) -> Option<String> {
    match datum {
        Datum::String(text) => Some(text),
        Datum::Array(_) | Datum::Object(_) => None,
        other => Some(other.sema().to_string()),
    }
}

pub(super) fn are_equal(a: &Datum, b: &Datum) -> Option<bool> {
    Some(match (known(a)?, known(b)?) {
        (Datum::String(a), Datum::String(b)) => a.eq_ignore_ascii_case(b),
        (a @ (Datum::Object(_) | Datum::Array(_)), b) => a == b,
        (a, b) => a.sema() == b.sema(),
    })
}

impl Contexts<'_> {
    pub fn expand(&self, text: &str, env: &Variables) -> String {
        let expanded = substitute(text, "${{", "}}", |inside| {
            self.evaluate(inside, env).and_then(text_of).unwrap_or_else(|| hole(inside))
        });
        if expanded.len() > text.len() + Limit::ScriptValueBytes.value() {
            hole(text)
        } else {
            expanded
        }
    }

    /// A value of the workflow, with its type.
    pub fn datum(&self, node: &Yaml, env: &Variables) -> Datum {
        match node {
            Yaml::Scalar(scalar) => match sole_expression(&scalar.text) {
                Some(inside) => {
                    self.evaluate(inside, env).unwrap_or_else(|| Datum::String(hole(inside)))
                }
                None if scalar.is_plain && scalar.text.parse::<bool>().is_ok() => {
                    Datum::Boolean(scalar.text == "true")
                }
                None => Datum::String(self.expand(&scalar.spelling(), env)),
            },
            Yaml::Sequence(items) => {
                Datum::Array(items.iter().map(|item| self.datum(item, env)).collect())
            }
            Yaml::Mapping(entries) => Datum::Object(
                entries
                    .iter()
                    .map(|(key, value)| (key.text.to_lowercase(), self.datum(value, env)))
                    .collect(),
            ),
            Yaml::Reference(_) | Yaml::Tagged => Datum::String(hole("tag")),
        }
    }

    /// Whether an `if` holds, if that is known.
    pub fn holds(&self, condition: &str, env: &Variables) -> Option<bool> {
        truth(&self.evaluate(sole_expression(condition).unwrap_or(condition), env)?)
    }

    fn evaluate(&self, text: &str, env: &Variables) -> Option<Datum> {
        self.value(
            &Expr::parse(Some(text.trim()).filter(|text| text.len() <= MAX_BYTES)?).ok()?,
            env,
        )
    }

    fn value(&self, expr: &SpannedExpr, env: &Variables) -> Option<Datum> {
        let or_hole = |expr: &SpannedExpr| {
            self.value(expr, env).unwrap_or_else(|| Datum::String(hole(expr.origin.raw)))
        };
        match &expr.inner {
            Expr::Literal(_) => expr.consteval(),
            Expr::Context(context) => self.read(&context.as_pattern()?, expr.origin.raw, env),
            Expr::UnExpr { expr, .. } => Some(Datum::Boolean(!truth(&self.value(expr, env)?)?)),
            Expr::BinExpr(BinExpr { lhs, op, rhs }) => {
                let (left, right) = (or_hole(lhs), or_hole(rhs));
                match (op, truth(&left)) {
                    (BinOp::Eq | BinOp::Neq, _) => {
                        Some(Datum::Boolean(are_equal(&left, &right)? == (*op == BinOp::Eq)))
                    }
                    (BinOp::And, Some(false)) | (BinOp::Or, Some(true)) => Some(left),
                    (BinOp::And | BinOp::Or, Some(_)) => Some(right),
                    (BinOp::And, None) => {
                        Some(right).filter(|right| *right == Datum::Boolean(false))
                    }
                    _ => None,
                }
            }
            Expr::Call(Call { func: Function::FromJSON, args }) => {
                let text = text_of(known(&self.value(args.first()?, env)?)?.clone())?;
                Datum::try_from(serde_json::from_str::<serde_json::Value>(&text).ok()?).ok()
            }
            Expr::Call(Call { func: Function::Format, args }) => {
                let (template, rest) = args.split_first()?;
                let template =
                    text_of(self.value(template, env)?).filter(|text| !text.contains("{{"))?;
                let arguments: Vec<_> = rest.iter().map(or_hole).map(text_of).collect();
                let text = substitute(&template, "{", "}", |index| {
                    let argument = index.parse().ok().and_then(|at: usize| arguments.get(at));
                    argument.cloned().flatten().unwrap_or_else(|| hole(index))
                });
                Limit::ScriptValueBytes.admit(text.len()).ok().map(|()| Datum::String(text))
            }
            _ => None,
        }
    }

    /// `path` is in lower case, and `written` is not.
    fn read(&self, path: &str, written: &str, env: &Variables) -> Option<Datum> {
        let text = |path: &Path| Some(Datum::String(paths::slashed(path)));
        let (context, rest) = path.split_once('.').filter(|_| !path.contains('*'))?;
        let fields = match (context, rest) {
            ("github", "workspace") => return text(self.repository),
            ("github", "action_path") => return text(self.action_path?),
            ("env", _) => {
                return Some(Datum::String(env.get(written.split_once('.')?.1)?.to_owned()));
            }
            ("matrix", _) => self.matrix.as_ref()?,
            ("inputs", _) => self.inputs.as_ref()?,
            _ => return None,
        };
        let mut keys = rest.split('.');
        let first = member(fields, keys.next()?);
        let found = keys.try_fold(first, |datum, key| match known(datum)? {
            Datum::Object(fields) => Some(member(fields, key)),
            _ => Some(&Datum::Null),
        });
        found.cloned()
    }
}

fn member<'f>(fields: &'f Fields, key: &str) -> &'f Datum {
    let found = fields.iter().find(|(name, _)| name.eq_ignore_ascii_case(key));
    found.map_or(&Datum::Null, |(_, member)| member)
}
