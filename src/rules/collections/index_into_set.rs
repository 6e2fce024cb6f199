use crate::diag::{Doubt, Label};
use crate::eval::{Fault, Objection};
use crate::model::{Reference, Scope, Symbol, Target};
use crate::rules::{Ctx, Reporter};
use crate::syntax::{BinaryOp, Expr, ExprKind};
use crate::value::{Type, Value};

rule!(
    "index-into-set",
    Correctness,
    Error,
    [Fault(check), Reference(check_position), Objection(check_path)]
);

fn check_path(cx: &Reporter, Objection { span, name, owner, .. }: &Objection) {
    let set = cx.expr_at(*span).and_then(Expr::base);
    cx.report(*span, format!("`{name}` of {owner} is a set, whose elements have no positions"))
        .explains(*span)
        .help(set.map_or("name the whole set".to_owned(), |set| help(cx, set)))
        .fix(set.and_then(|set| cx.pass_to("tolist", set)));
}

fn help(cx: &Reporter, set: &Expr) -> String {
    let code = cx.snippet(set);
    format!(
        "write `tolist({code})` for its sorted elements, or `one({code})` for its only one; \
         use a list if the order matters"
    )
}

fn became_set(set: &Value) -> Option<Label> {
    set.order().set().map(|it| Label { span: it.at, message: "it becomes a set here".to_owned() })
}

fn check(cx: &Reporter, fault: &Fault) {
    let [set, rest @ ..] = &*fault.operands else { return };

    let is_position = rest.first().is_none_or(|key| *key.value.ty() == Type::Number);
    let is_in_splat = cx.written(set.expr.span).contains("*");
    cx.report(
        fault.expr.span,
        format!("`{}` is a set, whose elements have no positions", cx.code(set.expr)),
    )
    .labels(became_set(&set.value))
    .help(help(cx, set.expr))
    .fix(if is_position && !is_in_splat { cx.pass_to("tolist", set.expr) } else { None });
}

/// In `for i, x in set`, `i` is the element again.
fn check_position<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, reference: Reference<'a>) {
    let Target::Symbol(Symbol::Loop(head, symbol)) = reference.target else { return };
    let is_key = head.key.as_ref().is_some_and(|key| key.span == symbol.span);
    let (true, Some(user)) = (is_key, scope.parent_of(reference.expr)) else { return };
    let is_position = match &user.kind {
        ExprKind::Index(list, key) => key.is(reference.expr) && cx.value(list).ty().is_sequence(),
        ExprKind::Binary(op, _) => matches!(
            op,
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Remainder
        ),
        ExprKind::Call(call) => {
            matches!(call.name(), "element" | "cidrsubnet" | "cidrhost")
                && call.args.len() > 1
                && call.args[call.args.len() - 1].is(reference.expr)
        }
        _ => false,
    };
    let set = cx.value(&head.collection);
    if is_position
        && set.ty().is_set()
        && set.element().is_some_and(|it| it.ty().kind().is_some() && *it.ty() != Type::Number)
    {
        cx.report(
            reference.expr.span,
            format!(
                "`{}` is used as a position, but over a set it is the element itself",
                reference.root
            ),
        )
        .explains(user.span)
        .doubt([Doubt::InputsNotSure])
        .label(head.collection.span, "this is a set")
        .labels(became_set(&set))
        .help(format!("iterate over `tolist({})` to get positions", cx.snippet(&head.collection)))
        .fix(cx.pass_to("tolist", &head.collection));
    }
}
