use crate::eval::{Ground, Objection};
use crate::rules::Reporter;

rule!("conflicting-arguments", Correctness, Error, [Objection(check)]);

fn check(cx: &Reporter, Objection { ground, span, name, owner, .. }: &Objection) {
    let Ground::Conflict(other, place) = ground else { return };
    cx.report(*span, format!("{owner} takes `{other}` or `{name}`, but not both"))
        .label(*place, format!("`{other}` is set here"))
        .help("leave one out, or make it null; an empty string and `false` count as set");
}
