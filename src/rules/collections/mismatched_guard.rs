use crate::diag::wording::nearest;
use crate::model::Scope;
use crate::rules::Ctx;
use crate::syntax::{BinaryOp, Expr, ExprKind};

rule!("mismatched-guard", Suspicious, Warning, [Expr(check)]);

/// A read of one key from a map or object.
struct Read<'a> {
    expr: &'a Expr,
    map: &'a Expr,
    key: &'a str,
}

fn read(expr: &Expr) -> Option<Read<'_>> {
    let (map, key) = match (&expr.kind, expr.args_of("lookup"), expr.args_of("contains")) {
        (ExprKind::Attr(map, name), ..) => (&**map, name.name.as_str()),
        (ExprKind::Index(map, key), ..) => (&**map, key.as_text()?),
        (_, Some([map, key, ..]), _) => (map, key.as_text()?),
        (_, _, Some([keys, key])) => (keys.args_of("keys")?.first()?, key.as_text()?),
        _ => return None,
    };
    Some(Read { expr, map, key })
}

/// The reads in a test that allow for the key being absent.
fn probes(test: &Expr) -> impl Iterator<Item = Read<'_>> {
    test.descendants().into_iter().filter_map(|it| match it.as_call()?.name() {
        "can" | "try" => read(it.as_call()?.args.first()?),
        _ => read(it),
    })
}

fn check<'a>(cx: &Ctx<'_, 'a>, _: &Scope<'_, 'a>, expr: &'a Expr) {
    let ExprKind::Conditional(parts) = &expr.kind else { return };
    for probe in probes(&parts[0]) {
        let is_same_map = |other: &Read| other.map.is_like(probe.map);
        let reads_in = |exprs: &'a [Expr]| {
            exprs
                .iter()
                .flat_map(Expr::descendants)
                .filter_map(read)
                .filter(is_same_map)
                .collect::<Vec<_>>()
        };
        let (tested, used) = (reads_in(&parts[..1]), reads_in(&parts[1..]));
        // Where the keys are declared, a wrong one is for other rules to find.
        if used.iter().any(|it| it.key == probe.key) || cx.value(probe.map).keys().is_some() {
            continue;
        }
        let is_blind = |it: &&Read| {
            it.expr.as_call().is_none() && tested.iter().all(|tested| tested.key != it.key)
        };
        let guarded = reads_in(guarded_arms(parts));
        if let Some(twin) = guarded.iter().filter(is_blind).find(|it| are_twins(it.key, probe.key))
        {
            cx.report(
                twin.expr.span,
                format!("the condition tests `{}`, but `{}` is read", probe.key, twin.key),
            )
            .label(probe.expr.span, "the key that is tested")
            .help("use the same key in both places");
        }
    }
}

/// The arms that may rely on the tested key. To read its twin where it is absent is a fallback.
fn guarded_arms(parts: &[Expr; 3]) -> &[Expr] {
    let is_null = |it: &Expr| matches!(it.kind, ExprKind::Null);
    match &parts[0].kind {
        ExprKind::Binary(BinaryOp::Equal, sides) if sides.iter().any(is_null) => &parts[2..],
        ExprKind::Binary(BinaryOp::NotEqual, sides) if sides.iter().any(is_null) => &parts[1..2],
        _ if parts[0].args_of("can").or(parts[0].args_of("contains")).is_some() => &parts[1..2],
        _ => &parts[1..],
    }
}

/// Whether two keys differ by a typo, or by one word in the middle.
fn are_twins(a: &str, b: &str) -> bool {
    let (a_words, b_words): (Vec<_>, Vec<_>) = (a.split('_').collect(), b.split('_').collect());
    let (short, long) =
        if a_words.len() < b_words.len() { (a_words, b_words) } else { (b_words, a_words) };
    let lacks_inner_word = (1..long.len().saturating_sub(1))
        .any(|at| [&long[..at], &long[at + 1..]].concat() == short);
    lacks_inner_word
        || (nearest(a, [b]).is_some()
            && strsim::osa_distance(a, b) == 1
            && !a.ends_with(|it: char| it.is_ascii_digit()))
}
