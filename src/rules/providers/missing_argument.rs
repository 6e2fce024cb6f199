use crate::eval::{Ground, Objection, argument_type};
use crate::rules::{Reporter, evidence};

rule!("missing-argument", Correctness, Error, [Objection(check)]);

fn check(cx: &Reporter, Objection { ground, span, name, owner, .. }: &Objection) {
    if let Ground::Null(value) = ground {
        cx.report(*span, format!("`{name}` is null, but {owner} needs it"))
            .labels(evidence::origin(value).filter(|origin| !span.contains(origin.span)))
            .help("give it a value, as null is the same as leaving it out");
    } else {
        let wanted = argument_type(owner, name).map_or("a value".to_owned(), |ty| ty.noun());
        cx.report(*span, format!("{owner} needs the argument `{name}`"))
            .help(format!("set `{name}` to {wanted}"));
    }
}
