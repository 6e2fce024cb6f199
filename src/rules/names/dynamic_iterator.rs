use crate::diag::{Edit, Fix, Severity};
use crate::model::{BlockScope, Place, Reference, Scope, Symbol, Target, iterator_name};
use crate::rules::Ctx;
use crate::syntax::{Block, Expr};

rule!("dynamic-iterator", Correctness, Error, [Reference(check), Block(check_unused)]);

fn check<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, reference: Reference<'a>) {
    let mut dynamics = scope
        .symbols
        .iter()
        .rev()
        .filter_map(|it| if let Symbol::Iterator(block) = it { Some(*block) } else { None });
    let (root, step) = (reference.root, scope.step_after(reference.expr));
    let member = step.and_then(Expr::as_attr).map(|it| it.1.name.as_str());
    let report = |dynamic: &Block, span, message: String, help: String| {
        let mut finding = cx.report(span, message);
        finding.explains(span).severity(cx.reference_severity(scope)).help(help);
        finding.label(
            dynamic.value("iterator").map_or(dynamic.header(), |it| it.span),
            format!("this names the iterator `{}`", iterator_name(dynamic).unwrap_or_default()),
        );
        finding
    };
    let name_span = reference.expr.root().span;
    match reference.target {
        Target::Builtin("each", name) if !scope.defines("each") => {
            if let Some((dynamic, iterator)) =
                dynamics.find_map(|it| Some((it, iterator_name(it)?)))
            {
                report(
                    dynamic,
                    reference.expr.span,
                    format!("`each.{name}` is not defined in a `dynamic` block"),
                    format!("write `{iterator}.{name}`"),
                )
                .fix(cx.rename(name_span, root, iterator));
            }
        }
        Target::Undeclared(_) | Target::Incomplete => {
            let mut renamed = scope
                .blocks
                .iter()
                .filter(|it| it.0 == Place::Dynamic && it.1.label(0) == Some(root));
            if let Some((dynamic, iterator)) =
                renamed.find_map(|it| Some((it.1, it.1.value("iterator")?.as_keyword()?)))
            {
                let help =
                    format!("write `{}`", cx.code(reference.expr).replacen(root, iterator, 1));
                report(
                    dynamic,
                    reference.expr.span,
                    format!("`{root}` is not defined, as the iterator has been renamed"),
                    help,
                )
                .fix(cx.rename(name_span, root, iterator));
            }
        }
        Target::Symbol(Symbol::Iterator(dynamic)) => {
            let lookup = scope
                .parent_of(reference.expr)
                .filter(|it| it.args_of("lookup").is_some_and(|args| args[0].is(reference.expr)));
            let key = lookup.and_then(|it| it.args_of("lookup")?.get(1)?.as_text());
            let Some((read, name)) =
                step.zip(member).or(lookup.zip(key)).filter(|it| !matches!(it.1, "key" | "value"))
            else {
                return;
            };
            let help =
                format!("write `{}`", cx.snippet(read).replacen(root, &format!("{root}.value"), 1));
            let mut finding = report(
                dynamic,
                read.span,
                format!("the iterator `{root}` has only `key` and `value`, not `{name}`"),
                help,
            );
            // Whether it fails, or is swallowed, is for the failure that this explains to say.
            finding.severity(Severity::Warning);
            let respelling =
                cx.respelling(read.span, name, ["key", "value"]).filter(|it| it.fix.is_some());
            finding
                .fix(Fix::risky("add `.value`", [Edit::after(name_span, ".value")]))
                .remedy(respelling);
        }
        Target::Symbol(Symbol::Loop(_, symbol)) => {
            let Some((dynamic, read)) =
                dynamics.find(|it| iterator_name(it) == Some(root)).zip(step)
            else {
                return;
            };
            let element = cx.value(reference.expr);
            let lacks = |name: &str| {
                element.ty().kind().is_some()
                    && (!element.ty().is_keyed()
                        || element.keys().is_some_and(|it| !it.contains(&name)))
            };
            if member.is_some_and(|it| matches!(it, "key" | "value") && lacks(it)) {
                report(
                    dynamic,
                    read.span,
                    format!("`{root}` here is the `for` symbol, which hides the iterator"),
                    "give the `for` symbol another name".to_owned(),
                )
                .severity(Severity::Warning)
                .label(symbol.span, "this hides it");
            }
        }
        _ => {}
    }
}

/// A block that is generated many times, yet reads only the resource's `each`.
fn check_unused<'a>(cx: &Ctx<'_, 'a>, scope: BlockScope<'_, 'a>) {
    let (Place::Dynamic, Some(for_each), Some(iterator)) =
        (scope.place, scope.block.value("for_each"), iterator_name(scope.block))
    else {
        return;
    };
    let collection = cx.value(for_each);
    let is_plural = collection.length().min > 1
        || (collection.ty().element().is_some()
            && collection.length().max > 1
            && for_each.root().as_name().is_some());
    let is_flat = scope.block.nested("content").all(|it| it.body.blocks.is_empty());
    if !is_plural || !is_flat || scope.decl.value("for_each").is_none() {
        return;
    }
    let names: Vec<_> = scope
        .block
        .nested("content")
        .flat_map(|it| &it.body.attributes)
        .flat_map(|it| it.value.free_names())
        .collect();
    if let Some(each) = names
        .iter()
        .find(|it| it.as_name() == Some("each"))
        .filter(|_| names.iter().all(|it| it.as_name() != Some(iterator)))
    {
        cx.report(
            each.span,
            format!("every generated block is the same, as nothing reads `{iterator}`"),
        )
        .severity(Severity::Warning)
        .label(each.span, format!("this is the instance of `{}`", scope.decl.address))
        .label(for_each.span, "one block for each of these")
        .help(format!("read the current element as `{iterator}.key` or `{iterator}.value`"));
    }
}
