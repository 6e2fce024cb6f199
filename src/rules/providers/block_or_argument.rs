use crate::diag::{Edit, Fix};
use crate::eval::{Ground, Objection, argument_type};
use crate::rules::Reporter;
use crate::value::Type;

rule!("block-or-argument", Correctness, Error, [Objection(check)]);

fn check(cx: &Reporter, Objection { ground, span, name, owner, .. }: &Objection) {
    let rest = cx.written(*span).after().trim_start();
    match ground {
        Ground::ArgumentForBlock => {
            let brace = rest
                .strip_prefix("=")
                .map(crate::rules::Written::trim_start)
                .filter(|value| value.starts_with("{"));
            let fix = brace.map(|brace| {
                Fix::risky(
                    "remove the `=`",
                    [Edit::replace(span.with_range(span.end()..brace.span().start()), " ")],
                )
            });
            cx.report(
                *span,
                format!("`{name}` is written as an argument, but is a block for {owner}"),
            )
            .help(format!(
                "write `{name} {{ ... }}` for each, or `dynamic \"{name}\"` for those of a value"
            ))
            .fix(fix);
        }
        Ground::BlockForArgument => {
            let ty = argument_type(owner, name).unwrap_or(Type::Top);
            let example = match () {
                () if ty.is_keyed() => "{ ... }",
                () if ty.element().is_some_and(Type::is_keyed) => "[{ ... }]",
                () => "...",
            };
            cx.report(
                *span,
                format!("`{name}` is written as a block, but is an argument for {owner}"),
            )
            .help(format!("write `{name} = {example}`, with {}", ty.noun()))
            .fix(
                (ty.is_keyed() && rest.starts_with("{"))
                    .then(|| Fix::risky("add an `=`", [Edit::after(*span, " =")])),
            );
        }
        Ground::SetTwice(earlier) => {
            cx.report(*span, format!("`{name}` is an argument for {owner}, and is set twice"))
                .label(*earlier, "first set here")
                .help("set it once, in one form");
        }
        _ => drop(
            cx.report(*span, format!("a `{name}` block takes no label"))
                .help(format!("write `{name} {{ ... }}`")),
        ),
    }
}
