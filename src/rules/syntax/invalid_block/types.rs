//! The `type` of a variable.

use crate::diag::wording::{did_you_mean, nearest};
use crate::diag::{Edit, Fix, Remedy};
use crate::language::{DeclKind, TYPE_WORDS};
use crate::rules::Ctx;
use crate::syntax::ExprKind;

pub(super) fn check(cx: &Ctx) {
    let of_outputs =
        cx.module.all(DeclKind::Output).filter_map(|it| cx.program.flaw_of_type(it.value("type")?));
    for part in cx
        .module
        .all(DeclKind::Variable)
        .filter_map(|it| cx.variable(it)?.bad_type)
        .chain(of_outputs)
    {
        if matches!(part.kind, ExprKind::Word(_)) {
            cx.report(part.span, format!("this type has the attribute `{}` twice", cx.code(part)))
                .help("remove one of them");
            continue;
        }
        let word =
            part.as_keyword().or(part.as_call().map(crate::syntax::Call::name)).unwrap_or_default();
        let meant = match word {
            "int" | "integer" | "float" => Some("number"),
            "boolean" => Some("bool"),
            _ => nearest(word, TYPE_WORDS),
        };
        let remedy = match word {
            _ if part.as_text().is_some() => {
                let ty = if matches!(word, "list" | "map") {
                    format!("{word}(any)")
                } else {
                    word.to_owned()
                };
                let fix = Fix::risky("remove the quotes", [Edit::replace(part.span, ty)]);
                Some(Remedy::new(format!("remove the quotes around `{word}`"), fix))
            }
            "list" | "set" | "map" => {
                Some(Remedy::advice(format!("name one element type, as in `{word}(string)`")))
            }
            _ => meant.map(|meant| {
                let name = part.as_call().map_or(part.span, |it| it.function.span);
                Remedy::new(did_you_mean(meant), cx.rename(name, word, meant))
            }),
        };
        cx.report(part.span, format!("`{}` is not a type", cx.code(part))).remedy(remedy);
    }
}
