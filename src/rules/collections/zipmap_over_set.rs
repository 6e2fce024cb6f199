use crate::diag::Label;
use crate::eval::{Sighting, SightingKind};
use crate::language::DeclKind;
use crate::rules::Ctx;
use crate::syntax::{Expr, ExprKind};
use crate::value::{Order, SetOrigin, Truth, Value};

rule!("zipmap-over-set", Suspicious, Warning, [Call(("zipmap", check))]);

fn check(cx: &Ctx, call: &Sighting, args: &[Value]) {
    let (Some([key_expr, value_expr]), [keys, values]) = (call.expr.args_of("zipmap"), args) else {
        return;
    };
    let message = match (keys.order(), values.order()) {
        (Order::FromSet(a), Order::FromSet(b)) if !is_same_set(cx, a, b) => {
            "`zipmap` pairs two sets, and each is sorted on its own"
        }
        (Order::FromSet(set), Order::Written) if reorders(keys, set) => {
            "`zipmap` pairs keys in a set's sorted order with values in written order"
        }
        (Order::Written, Order::FromSet(set)) if reorders(values, set) => {
            "`zipmap` pairs keys in written order with values in a set's sorted order"
        }
        _ => return,
    };
    let has_duplicates = args.iter().any(|it| it.order().set().is_some_and(|set| set.dropped > 0));
    let is_trivial =
        keys.length().max < 2 || values.length().max < 2 || is_constant(value_expr, values);
    if (is_trivial && !has_duplicates) || keys.equals(values) == Truth::Yes {
        return;
    }
    let collapsed = (0..2)
        .find_map(|at| collapse(cx, call, at))
        .map(|it| format!("; {it}"))
        .unwrap_or_default();
    let mut finding = cx.report(call.expr.span, format!("{message}{collapsed}"));
    finding.explains(call.expr.span);
    let mut declared = Vec::new();
    for (at, (expr, value)) in [(key_expr, keys), (value_expr, values)].into_iter().enumerate() {
        let Some(set) = value.order().set() else { continue };
        finding.label(expr.span, "sorted, without duplicates").labels(passage(cx, call, expr, set));
        finding.label(
            set.at,
            if collapse(cx, call, at).is_some() {
                "it becomes a set here, and loses duplicates"
            } else {
                "it becomes a set here"
            },
        );
        declared.extend(
            cx.written(set.at)
                .strip_prefix("set(")
                .map(|rest| format!("list({}", cx.quote(rest.span()))),
        );
    }
    let keep_order = declared.first().map_or("keep both sides as lists".to_owned(), |ty| {
        format!("declare `{ty}` instead of the set, so that order and duplicates are kept")
    });
    finding
        .help(format!("{keep_order}, or keep each pair together in one `map(object({{ ... }}))`"));
    let sets: Vec<_> = args.iter().filter_map(|it| Some(it.order().set()?.at)).collect();
    finding.fix(super::set_to_list::fix(cx, &sets));
}

/// Two conversions of the same expression give the same set.
fn is_same_set(cx: &Ctx, a: SetOrigin, b: SetOrigin) -> bool {
    let conversion =
        |set: SetOrigin| cx.expr_at(set.at).filter(|expr| expr.args_of("set").is_none());
    a.at == b.at || conversion(a).zip(conversion(b)).is_some_and(|(a, b)| a.is_like(b))
}

fn reorders(side: &Value, set: SetOrigin) -> bool {
    !side.is_known() || !set.kept_order
}

/// Whether every value is the same, so that no pairing can be wrong.
fn is_constant(expr: &Expr, values: &Value) -> bool {
    let is_repeated = |items: &[Expr]| items.iter().all(|item| item.is_like(&items[0]));
    values.element().is_some_and(|it| it.is_known())
        || matches!(&expr.kind, ExprKind::Tuple(items) if is_repeated(items))
}

/// The locals and module calls that the set passes through.
fn passage(cx: &Ctx, call: &Sighting, expr: &Expr, set: SetOrigin) -> Vec<Label> {
    let Some(site) = call.context.site.filter(|it| it.module == cx.id) else { return Vec::new() };
    let is_from_set = |value: &Value| value.order().set().is_some_and(|it| it.at == set.at);
    let holds_set = |value: &Value| {
        is_from_set(value) || value.members().is_some_and(|it| it.iter().any(is_from_set))
    };
    let trail = cx
        .trail(site.decl, expr, holds_set)
        .into_iter()
        .filter(|it| it.kind() != DeclKind::Variable);
    trail
        .map(|decl| Label {
            span: decl.span,
            message: format!("it passes through `{}`", decl.address),
        })
        .collect()
}

/// What the set does to the known values of any world.
fn collapse(cx: &Ctx, call: &Sighting, argument: usize) -> Option<String> {
    let mut evaluations =
        cx.analysis.worlds.iter().flat_map(|it| &it.sightings).filter(|it| it.expr.is(call.expr));
    evaluations.find_map(|it| {
        let SightingKind::Call(args) = &it.kind else { return None };
        let value = args.get(argument).filter(|it| !it.is_hidden())?;
        let (dropped, kept) = (value.order().set()?.dropped as usize, value.length().exact()?);
        (dropped > 0)
            .then(|| format!("duplicates collapse: {} written, {kept} kept", kept + dropped))
    })
}
