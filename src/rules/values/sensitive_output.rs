use crate::diag::{Edit, Fix};
use crate::language::{DeclKind, features};
use crate::model::Decl;
use crate::rules::Ctx;
use crate::value::Marks;

rule!("sensitive-output", Correctness, Error, [Module(check)]);

fn check(cx: &Ctx) {
    if !cx.is_root() || !cx.module.may_have(features::SENSITIVE_VALUES) {
        return;
    }
    for output in cx.module.all(DeclKind::Output).filter(|it| it.lacks_flag("sensitive")) {
        let is_sensitive = cx.value_of(output).deep_marks().contains(Marks::SENSITIVE);
        let (true, Some(expr)) = (is_sensitive, output.value("value")) else { continue };

        cx.report(
            output.span,
            format!(
                "the output `{}` holds a sensitive value, but is not marked sensitive",
                output.name()
            ),
        )
        .doubt(cx.doubt_of_root())
        .label(expr.span, "sensitive")
        .labels(cx.mark_trail(output.id, expr, Marks::SENSITIVE, "sensitive"))
        .help(
            "add `sensitive = true`, or wrap the value in `nonsensitive` if it gives nothing away",
        )
        .fix(mark(cx, output));
    }
}

fn mark(cx: &Ctx, output: &Decl) -> Option<Fix> {
    let block = output.block()?;
    let edits = match block.value("sensitive") {
        Some(flag) => vec![Edit::replace(flag.span, "true")],
        None => cx.add_argument(block, block.attribute("value"), "sensitive = true")?,
    };
    Some(Fix::risky("set `sensitive = true`", edits))
}
