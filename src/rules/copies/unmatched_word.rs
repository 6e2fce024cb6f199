use crate::analysis::GivenWords;
use crate::diag::Doubt;
use crate::diag::wording::{names, slip_for};
use crate::model::Scope;
use crate::rules::Ctx;
use crate::syntax::{BinaryOp, Expr, ExprKind};

rule!("unmatched-word", Suspicious, Warning, [Expr(check)]);

const SPELLINGS: [&[&str]; 6] = [
    &["prod", "production", "prd"],
    &["dev", "development", "develop"],
    &["stage", "staging", "stg"],
    &["test", "testing", "tst"],
    &["preprod", "preproduction", "pre-prod", "pre-production"],
    &["sandbox", "sbx"],
];

/// What is tested, and the words that it is compared with.
fn comparison(expr: &Expr) -> Option<(&Expr, &[Expr])> {
    match (&expr.kind, expr.args_of("contains")) {
        (ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides), _)
            if sides[0].as_text().is_some() =>
        {
            Some((&sides[1], &sides[..1]))
        }
        (ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides), _) => {
            Some((&sides[0], &sides[1..]))
        }
        (_, Some([Expr { kind: ExprKind::Tuple(words), .. }, tested])) => Some((tested, words)),
        _ => None,
    }
}

fn is_respelling(word: &str, given: &str) -> bool {
    let (word, given) = (word.to_lowercase(), given.to_lowercase());
    word == given
        || SPELLINGS.iter().any(|group| group.contains(&&*word) && group.contains(&&*given))
        || (word.len() > 5 && slip_for(&word, [&*given]).is_some())
}

fn check<'a>(cx: &Ctx<'_, 'a>, scope: &Scope<'_, 'a>, expr: &'a Expr) {
    let Some((tested, literals)) = comparison(expr) else { return };
    let is_worth_following = cx.module.named_by(tested).is_some()
        && literals.iter().any(|literal| literal.as_text().is_some_and(|word| word.len() > 2));
    if !is_worth_following || scope.attribute.name() == "condition" {
        return;
    }
    let GivenWords { mut words, has_unknown } =
        GivenWords::of(cx.program, cx.inputs, cx.id, tested);
    words.sort_by(|a, b| a.0.cmp(&b.0));
    words.dedup_by(|a, b| a.0 == b.0);
    let may_be_slip =
        |word: &str| words.iter().any(|(given, _)| given != word && is_respelling(word, given));
    if !literals.iter().filter_map(Expr::as_text).any(may_be_slip) {
        return;
    }
    let around = scope.attribute.value.descendants().into_iter().filter_map(comparison);
    let compared: Vec<_> = around
        .filter(|(other, _)| other.is_like(tested))
        .flat_map(|(_, words)| words)
        .filter_map(Expr::as_text)
        .collect();
    for (literal, word) in literals.iter().filter_map(|literal| Some((literal, literal.as_text()?)))
    {
        let meant = words
            .iter()
            .find(|(given, _)| is_respelling(word, given) && !compared.contains(&given.as_str()));
        let Some((meant, place)) = meant.filter(|(_, place)| {
            words.iter().all(|(given, _)| given != word)
                && cx.copy(*place).and(cx.copy(literal.span)).is_some()
        }) else {
            continue;
        };
        let shown =
            words.iter().filter(|(_, place)| cx.copy(*place).is_some()).map(|(given, _)| given);
        cx.report(
            literal.span,
            format!("`{}` is never `{word}`, but {}", cx.code(tested), names(shown)),
        )
        .doubt_if(has_unknown, Doubt::UnseenValue)
        .label(*place, format!("this gives `{meant}`"))
        .help(format!("write `\"{meant}\"`"));
    }
}
