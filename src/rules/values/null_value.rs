use crate::eval::{Fault, FaultKind, Usage};
use crate::language::{Class, features};
use crate::rules::Reporter;

rule!("null-value", Correctness, Error, [Fault(check)]);

fn check(cx: &Reporter, fault: &Fault) {
    let Some(operand) = fault.operands.first() else { return };
    let (code, snippet) = (cx.code(operand.expr), cx.snippet(operand.expr));
    let guard = |fallback: &str| {
        format!("give it a value, or test it first: `{snippet} == null ? {fallback} : ...`")
    };
    let (problem, help) = match &fault.kind {
        FaultKind::Null(Usage::Interpolation) => {
            ("cannot be put into a string".to_owned(), guard("\"\""))
        }
        FaultKind::Null(Usage::Access) => (
            "has no attributes or elements".to_owned(),
            format!("give it a value, or write `try({}, ...)`", cx.snippet(fault.expr)),
        ),
        FaultKind::Null(Usage::Iteration | Usage::Splat | Usage::Expansion) => (
            "cannot be iterated over".to_owned(),
            format!(
                "default it to an empty collection, or write `coalesce({snippet}, {})`",
                if operand.value.ty().is_keyed() { "{}" } else { "[]" }
            ),
        ),
        FaultKind::Null(Usage::Condition) => (
            "is neither true nor false".to_owned(),
            format!("give it a value, or write `{snippet} == true`"),
        ),
        FaultKind::Null(Usage::Key | Usage::Index) => ("cannot be a key".to_owned(), guard("...")),
        FaultKind::Null(Usage::Repetition(by)) => (
            format!("`{}` refuses", by.argument()),
            "use 0 or an empty map for no instances".to_owned(),
        ),
        FaultKind::Null(Usage::Binary(op)) => (format!("`{}` refuses", op.symbol()), guard("...")),
        FaultKind::Null(Usage::Unary(_)) => ("cannot be negated".to_owned(), guard("...")),
        FaultKind::Call { class: Class::Null, .. } => {
            let name = fault.expr.as_call().map_or("", |it| it.name());
            (
                format!("`{name}` refuses"),
                if operand.value.is_null() {
                    guard("...")
                } else {
                    format!("filter the nulls out: `[for x in {snippet} : x if x != null]`")
                },
            )
        }
        _ => return,
    };
    let verb = if operand.value.is_null() { "is" } else { "holds" };
    let mut finding = cx.report(fault.expr.span, format!("`{code}` {verb} null, which {problem}"));
    finding.labels(cx.evidence(operand)).help(help);
    finding.subject.failure = Some(operand.expr.form().digest());
    if let (Some([_, sought]), Some(site)) = (fault.expr.args_of("contains"), fault.context.site)
        && sought.is(operand.expr)
    {
        finding.doubt(cx.project.doubt_of_lacking(site.module, features::CONTAINS_NULL));
    }
    if operand.expr.args_of("try").or(operand.expr.args_of("lookup")).is_some() {
        finding.help("null is a result like any other, so the fallback is not used; wrap the call in `coalesce`, or test for null");
    }
}
