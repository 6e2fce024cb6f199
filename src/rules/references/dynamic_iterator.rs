use crate::diag::{Doubt, Edit, Fix, Label};
use crate::language::Place;
use crate::model::{BlockScope, Reference, Scope, Symbol, Target};
use crate::rules::Ctx;
use crate::syntax::{Block, Expr, Ident};

rule!("dynamic-iterator", Correctness, Error, [Reference(check), Block(check_unused)]);

const MEMBERS: [&str; 2] = ["key", "value"];

fn check<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, reference: Reference<'a>) {
    match reference.target {
        Target::Builtin("each", name) if !scope.defines("each") => {
            if let Some(dynamic) = iterating(scope).next() {
                report_misnamed(
                    cx,
                    scope,
                    reference,
                    dynamic,
                    format!("`each.{name}` is not defined in a `dynamic` block"),
                );
            }
        }
        Target::Undeclared(_) | Target::Incomplete => {
            let is_renamed = |dynamic: &&Block| {
                dynamic.label(0) == Some(reference.root) && dynamic.value("iterator").is_some()
            };
            if let Some(dynamic) = scope.dynamics().find(is_renamed) {
                let message = format!(
                    "`{}` is not defined, as the iterator has been renamed",
                    reference.root
                );
                report_misnamed(cx, scope, reference, dynamic, message);
            }
        }
        Target::Symbol(Symbol::Iterator(dynamic)) => check_member(cx, scope, reference, dynamic),
        Target::Symbol(Symbol::Loop(_, symbol)) => check_hidden(cx, scope, reference, symbol),
        _ => {}
    }
}

/// The `dynamic` blocks whose iterators are in scope, innermost first.
fn iterating<'a>(scope: &Scope<'_, 'a>) -> impl Iterator<Item = &'a Block> {
    scope.symbols.iter().rev().filter_map(|symbol| match symbol {
        Symbol::Iterator(block) => Some(*block),
        Symbol::Loop(..) => None,
    })
}

fn naming(dynamic: &Block) -> Label {
    Label {
        span: dynamic.value("iterator").map_or(dynamic.header(), |name| name.span),
        message: format!(
            "this names the iterator `{}`",
            dynamic.iterator_name().unwrap_or_default()
        ),
    }
}

fn report_misnamed(
    cx: &Ctx,
    scope: &Scope,
    reference: Reference,
    dynamic: &Block,
    message: String,
) {
    let (Reference { expr, root, .. }, Some(iterator)) = (reference, dynamic.iterator_name())
    else {
        return;
    };
    cx.report(expr.span, message)
        .explains(expr.span)
        .doubt(cx.doubt_of_reference(scope))
        .labels([naming(dynamic)])
        .help(format!(
            "write `{}`",
            cx.code(expr).reworded(|code| code.replacen(root, iterator, 1))
        ))
        .fix(cx.rename(expr.root().span, root, iterator));
}

/// An attribute of the element that is read from the iterator itself.
fn check_member(cx: &Ctx, scope: &Scope, Reference { expr, root, .. }: Reference, dynamic: &Block) {
    let Some(read) = scope.parent_of(expr) else { return };
    let name = match (read.as_attr(), read.args_of("lookup")) {
        (Some((_, member)), _) => Some(member.name.as_str()),
        (_, Some([object, key, ..])) if object.is(expr) => key.as_text(),
        _ => None,
    };
    let Some(name) = name.filter(|name| !MEMBERS.contains(name)) else { return };
    let meant = cx.snippet(read).reworded(|code| code.replacen(root, &format!("{root}.value"), 1));
    cx.report(read.span, format!("the iterator `{root}` has only `key` and `value`, not `{name}`"))
        .explains(read.span)
        // Whether it fails, or is swallowed, is for the failure that this explains to say.
        .doubt([Doubt::BehindCondition])
        .labels([naming(dynamic)])
        .help(format!("write `{meant}`"))
        .fix(Fix::risky("add `.value`", [Edit::after(expr.root().span, ".value")]))
        .remedy(cx.respelling(read.span, name, MEMBERS).filter(|remedy| remedy.fix.is_some()));
}

/// A `for` symbol that is read as the iterator of the same name.
fn check_hidden<'a>(
    cx: &Ctx<'_, 'a>,
    scope: &Scope,
    Reference { expr, root, .. }: Reference<'a>,
    symbol: &Ident,
) {
    let Some(dynamic) = iterating(scope).find(|dynamic| dynamic.iterator_name() == Some(root))
    else {
        return;
    };
    let Some((read, (_, member))) =
        scope.step_after(expr).and_then(|read| Some((read, read.as_attr()?)))
    else {
        return;
    };
    let (element, name) = (cx.value(expr), member.name.as_str());
    let is_lacking =
        !element.ty().is_keyed() || element.keys().is_some_and(|keys| !keys.contains(&name));
    if MEMBERS.contains(&name) && element.ty().kind().is_some() && is_lacking {
        cx.report(
            read.span,
            format!("`{root}` here is the `for` symbol, which hides the iterator"),
        )
        .explains(read.span)
        .doubt([Doubt::BehindCondition])
        .labels([naming(dynamic)])
        .label(symbol.span, "this hides it")
        .help("give the `for` symbol another name");
    }
}

/// A block that is generated many times, yet reads only the resource's `each`.
fn check_unused<'a>(cx: &Ctx<'_, 'a>, scope: BlockScope<'_, 'a>) {
    let block = scope.block;
    let (Place::Dynamic, Some(for_each), Some(iterator)) =
        (scope.place(), block.value("for_each"), block.iterator_name())
    else {
        return;
    };
    let collection = cx.value(for_each);
    let is_plural = collection.length().min > 1
        || (collection.ty().element().is_some()
            && collection.length().max > 1
            && for_each.root().as_name().is_some());
    let is_flat = block.nested("content").all(|content| content.body.blocks.is_empty());
    if !is_plural || !is_flat || scope.decl.value("for_each").is_none() {
        return;
    }
    let arguments = block.nested("content").flat_map(|content| &content.body.attributes);
    let names: Vec<&Expr> = arguments.flat_map(|argument| argument.value.free_names()).collect();
    let read = |name| names.iter().find(|read| read.as_name() == Some(name));
    if let (Some(each), None) = (read("each"), read(iterator)) {
        cx.report(
            each.span,
            format!("every generated block is the same, as nothing reads `{iterator}`"),
        )
        .doubt([Doubt::Accepted])
        .label(each.span, format!("this is the instance of `{}`", scope.decl.address))
        .label(for_each.span, "one block for each of these")
        .help(format!("read the current element as `{iterator}.key` or `{iterator}.value`"));
    }
}
