//! Values that come from outside a module.

mod bool_default_for_string;
mod declared_type;
mod dropped_object_attribute;
mod failing_validation;
mod invalid_variable_value;
mod missing_command_path;
mod number_loses_digits;
mod required_variable_unset;
mod tf_var_invalid_value;
mod tf_var_literal_quotes;
mod tf_var_not_exported;
mod tf_var_shadowed;
mod tf_var_unknown_name;
mod tfvars_undeclared_variable;
mod unknown_command_address;
mod unknown_dependency_output;
mod unknown_mock_output;
mod unquoted_substitution;
mod untyped_collection_variable;
mod untyped_tf_var;
mod untyped_variable;
mod variable_never_set;

use super::{Ctx, Reporter};
use crate::diag::{Doubt, Label};
use crate::inputs::{Assignment, Environment, Refusal, Tie};
use crate::language::DeclKind;
use crate::model::{Decl, Site};
use crate::syntax::Expr;
use crate::value::Constraint;

/// A variable that an assignment may be for.
#[derive(Clone, Copy)]
struct Recipient<'r, 'a> {
    environment: &'r Environment<'a>,
    site: Site,
    decl: &'a Decl<'a>,
}

/// What `test` finds for a recipient that is sure, or else for every one of the candidates.
fn holds_for<'r, 'a, T>(
    cx: &Reporter<'_, 'a>,
    assignment: &Assignment,
    environments: &[&'r Environment<'a>],
    test: impl Fn(Recipient<'r, 'a>) -> Option<T>,
) -> Option<(Recipient<'r, 'a>, T)> {
    let recipients = environments.iter().filter_map(|&environment| {
        let decl = cx.project.variable(environment.root, &assignment.name)?;
        Some(Recipient {
            environment,
            site: Site { module: environment.root, decl: decl.id },
            decl,
        })
    });
    let (tied, candidates): (Vec<_>, Vec<_>) =
        recipients.partition(|it| it.environment.tie > Tie::Candidate);
    let found = |it: &Recipient<'r, 'a>| Some((*it, test(*it)?));
    if tied.is_empty() {
        candidates.iter().map(found).collect::<Option<Vec<_>>>()?.into_iter().next()
    } else {
        tied.iter().find_map(found)
    }
}

/// Who turns the value down, and why. Only the value that wins is converted.
fn refused<'r, 'a>(
    cx: &Reporter<'_, 'a>,
    assignment: &Assignment<'a>,
    environments: &[&'r Environment<'a>],
) -> Option<(Recipient<'r, 'a>, Refusal)> {
    holds_for(cx, assignment, environments, |Recipient { environment, site, .. }| {
        let wins = environment.overrides(assignment).is_none();
        wins.then(|| assignment.received_by(cx.program, site).err())?
    })
}

impl Recipient<'_, '_> {
    /// Why Terraform may not get the value that it would refuse.
    fn doubt(&self, cx: &Reporter, assignment: &Assignment) -> Option<Doubt> {
        let may_change = |value| {
            assignment.as_text() == Some("")
                || !assignment.parts.is_empty()
                || cx.written(value).contains("$")
        };
        if self.environment.surely_uses(assignment) {
            (assignment.as_expr().is_none() && assignment.value_span.is_some_and(may_change))
                .then_some(Doubt::Placeholder)
        } else {
            Some(Doubt::InputsNotSure)
        }
    }

    fn label(&self, cx: &Reporter) -> Label {
        Label {
            span: self.decl.span,
            message: self.decl.value("type").map_or_else(
                || "declared here".to_owned(),
                |ty| format!("declared as `{}`", cx.code(ty)),
            ),
        }
    }
}

fn describe(refusal: &Refusal) -> String {
    match refusal {
        Refusal::Syntax => "it is not a Terraform expression".to_owned(),
        Refusal::Reference(_) => {
            "it holds a word without quotes, which is taken for a reference".to_owned()
        }
        Refusal::Call(_) => "functions cannot be called there".to_owned(),
        Refusal::Fails(_) => "working it out fails".to_owned(),
        Refusal::Mismatch(mismatch) => mismatch.to_string(),
        Refusal::Directive => "it reads the `%{` in one of its strings as a template".to_owned(),
        Refusal::Null => "it must not be null".to_owned(),
    }
}

/// Each expression in a module that is converted to a variable's type: defaults and arguments.
fn conversions<'c, 'a>(
    cx: &'c Ctx<'_, 'a>,
) -> impl Iterator<Item = (&'a Expr, &'a Decl<'a>, &'c Constraint)> {
    let defaults = cx
        .module
        .all(DeclKind::Variable)
        .filter_map(move |decl| Some((decl.value("default")?, cx.site(decl))));
    let calls = cx
        .module
        .all(DeclKind::Module)
        .filter_map(move |call| Some((call, cx.project.exact_callee(cx.site(call))?)));
    let arguments = calls.flat_map(move |(call, module)| {
        call.arguments().filter_map(move |it| {
            Some((
                &it.value,
                Site { module, decl: cx.project.module(module).variable(it.name())?.id },
            ))
        })
    });
    defaults.chain(arguments).filter_map(move |(expr, site)| {
        Some((expr, cx.project.decl(site), &cx.program.variable(site)?.constraint))
    })
}

/// Each part of `expr` that is written in place, with the part of `to` that it is converted to.
fn written_parts<'e, 'c>(expr: &'e Expr, to: &'c Constraint) -> Vec<(&'e Expr, &'c Constraint)> {
    use crate::syntax::ExprKind::{Call, Conditional, For, Object, Tuple};
    let inner: Vec<_> = match (&expr.kind, to, to.element()) {
        (Conditional(parts), ..) => parts[1..].iter().map(|arm| (arm, to)).collect(),
        (Call(call), ..) if matches!(call.name(), "merge" | "concat") && !call.expands => {
            call.args.iter().map(|it| (it, to)).collect()
        }
        (Object(items), Constraint::Object(fields), _) => items
            .iter()
            .filter_map(|it| Some((&it.value, &fields.get(it.key.as_text()?)?.constraint)))
            .collect(),
        (Object(items), _, Some(element)) => items.iter().map(|it| (&it.value, element)).collect(),
        (Tuple(items), Constraint::Tuple(types), _) => items.iter().zip(types).collect(),
        (Tuple(items), _, Some(element)) => items.iter().map(|it| (it, element)).collect(),
        (For(it), _, Some(element)) if !it.groups => vec![(&it.value, element)],
        _ => Vec::new(),
    };
    std::iter::once((expr, to))
        .chain(inner.into_iter().flat_map(|(expr, to)| written_parts(expr, to)))
        .collect()
}
