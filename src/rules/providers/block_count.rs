use crate::diag::wording::count;
use crate::eval::{Ground, Objection};
use crate::rules::Reporter;

rule!("block-count", Correctness, Error, [Objection(check)]);

fn check(cx: &Reporter, Objection { ground, span, name, owner, .. }: &Objection) {
    let blocks = |number| count(number, &format!("`{name}` block"));
    let (message, help) = match *ground {
        Ground::TooFewBlocks { needed: 1, .. } => {
            (format!("{owner} needs a `{name}` block"), format!("add `{name} {{ ... }}`"))
        }
        Ground::TooFewBlocks { needed, found } => (
            format!("{owner} gets {}, but needs {needed}", blocks(found)),
            format!("add {}", blocks(needed - found)),
        ),
        Ground::TooManyBlocks { allowed, found } => (
            format!("{owner} gets {}, but takes only {allowed}", blocks(found)),
            format!("merge them, or remove {}", found - allowed),
        ),
        _ => return,
    };
    cx.report(*span, message).help(help);
}
