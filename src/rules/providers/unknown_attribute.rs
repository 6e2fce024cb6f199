use crate::eval::Objection;
use crate::rules::Reporter;
use crate::source::Name;

rule!("unknown-attribute", Correctness, Error, [Objection(check)]);

fn check(cx: &Reporter, Objection { span, name, owner, .. }: &Objection) {
    let known = owner.names(|_| true).map(Name::as_str);
    cx.report(*span, format!("{owner} has no attribute `{name}`"))
        .remedy(cx.respelling(*span, name, known));
}
