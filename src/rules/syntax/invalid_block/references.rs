//! Arguments that Terraform reads by their form, without evaluating them.

use crate::diag::{Fix, Remedy};
use crate::language::{DeclKind, Takes};
use crate::model::{Configuration, Enclosing, Named};
use crate::providers::ProviderAddress;
use crate::rules::Ctx;
use crate::syntax::{Attribute, Expr, ExprKind, Step};

pub(super) fn check(cx: &Ctx, Enclosing { block, block_type }: Enclosing) {
    for attribute in &block.body.attributes {
        let (name, value) = (attribute.name(), &attribute.value);
        match block_type.argument(name).map(|argument| argument.takes) {
            Some(Takes::Paths) => {
                entries(cx, attribute).iter().for_each(|entry| _ = fixed_steps(cx, name, entry));
            }
            Some(Takes::AttributePaths) if value.as_name() == Some("all") => {}
            Some(Takes::AttributePaths) => {
                entries(cx, attribute).iter().for_each(|entry| check_ignored(cx, entry));
            }
            Some(Takes::Dependencies) => {
                entries(cx, attribute).iter().for_each(|entry| check_dependency(cx, entry));
            }
            Some(Takes::Triggers) => {
                entries(cx, attribute).iter().for_each(|entry| check_trigger(cx, entry));
            }
            Some(Takes::Configuration) => check_configuration(cx, value),
            Some(Takes::Configurations) => match value.as_object() {
                Some(items) => items
                    .iter()
                    .flat_map(|it| [&it.key, &it.value])
                    .for_each(|side| check_configuration(cx, side)),
                None => {
                    _ = cx
                        .report(value.span, "`providers` must be a map that is written out")
                        .help("write it as in `{ aws = aws.west }`");
                }
            },
            _ => {}
        }
    }
}

fn entries<'a>(cx: &Ctx, Attribute { key, value: list }: &'a Attribute) -> &'a [Expr] {
    if let Some(entries) = list.as_tuple() {
        return entries;
    }
    let remedy = match (list.as_text(), list.root().as_name()) {
        (Some("all"), _) => Remedy::advice("remove the quotes around `all`"),
        (_, Some(_)) => {
            let fix =
                cx.wrap(list.span, "[", "]").map(|edits| Fix::risky("put it in brackets", edits));
            Remedy::new(format!("write `[{}]`", cx.snippet(list)), fix)
        }
        _ => Remedy::advice(
            "it is read before anything is evaluated, so no function or condition can make it",
        ),
    };
    cx.report(list.span, format!("`{}` must be a list that is written out", key.name))
        .remedy(remedy);
    &[]
}

/// `None` for a reference in quotes, which is only deprecated, and for what it reports.
fn fixed_steps<'a>(cx: &Ctx, list: &str, entry: &'a Expr) -> Option<Vec<Step<'a>>> {
    let steps = entry.fixed_steps();
    if steps.is_none()
        && entry
            .as_text()
            .is_none_or(|text| !text.starts_with(|it: char| it.is_alphabetic() || it == '_'))
    {
        let meant =
            entry.as_lone_interpolation().map(|inner| format!("write `{}`", cx.snippet(inner)));
        cx.report(entry.span, format!("an entry of `{list}` must be a plain reference"))
            .help(
                "it is not evaluated: write it without calls, conditions, splats or computed keys",
            )
            .maybe_help(meant);
    }
    steps
}

fn check_ignored(cx: &Ctx, entry: &Expr) {
    if entry.as_text() == Some("*") {
        cx.report(entry.span, "`ignore_changes` takes no wildcard")
            .help("write `ignore_changes = all`");
    } else {
        fixed_steps(cx, "ignore_changes", entry);
    }
}

fn check_dependency(cx: &Ctx, entry: &Expr) {
    if matches!(entry.kind, ExprKind::Bool(_) | ExprKind::Null) {
        cx.report(entry.span, format!("`{}` is nothing to depend on", cx.code(entry)))
            .help("name a resource, a module or another declaration, or remove it");
        return;
    }
    let Some(steps) = fixed_steps(cx, "depends_on", entry) else { return };
    let Some((Named::Decl(address), taken)) = Named::of_words(&entry.leading_names()) else {
        return;
    };
    let mut rest = &steps[taken..];
    if let [Step::Key(_), after @ ..] = rest
        && (address.kind.is_resource() || address.kind == DeclKind::Module)
    {
        rest = after;
    }
    // An output stands for its whole call.
    if rest.len() > usize::from(address.kind == DeclKind::Module) {
        cx.report(
            entry.span,
            format!("`depends_on` takes whole objects, and this is a part of `{address}`"),
        )
        .help(format!("write `{address}`"));
    }
}

fn check_trigger(cx: &Ctx, entry: &Expr) {
    let is_own_key = |key: &Expr| {
        matches!(
            Named::of(key),
            Some(Named::Builtin("each", "key") | Named::Builtin("count", "index"))
        )
    };
    let steps = entry.steps().filter(|steps| {
        steps
            .iter()
            .filter_map(|step| step.key())
            .all(|key| key.is_scalar_literal() || is_own_key(key))
    });
    let names = entry.leading_names();
    let is_resource = matches!(Named::of_words(&names), Some((Named::Decl(it), _)) if matches!(it.kind, DeclKind::Resource | DeclKind::Ephemeral));
    if steps.is_none() && (is_resource || names.is_empty()) {
        cx.report(entry.span, "an entry of `replace_triggered_by` must be a plain reference")
            .help("write no quotes, calls or splats, and no key but a literal, `count.index` or `each.key`");
    } else if !is_resource {
        cx.report(entry.span, "`replace_triggered_by` takes only managed resources").help(format!(
            "put `{}` into the `input` of a `terraform_data` resource, and list that",
            cx.snippet(entry)
        ));
    }
}

fn check_configuration(cx: &Ctx, written: &Expr) {
    let Some(Configuration { local_name, .. }) = Configuration::of(written) else {
        cx.report(written.span, "this is not the name of a provider's configuration")
            .help("it cannot be computed: write `NAME` or `NAME.ALIAS`");
        return;
    };
    if let Some(flaw) = ProviderAddress::flaw_of_name(local_name) {
        cx.report(written.span, format!("`{local_name}` cannot name a provider: {flaw}"));
    }
}
