use crate::diag::wording;
use crate::eval::{Ground, Objection, argument_type};
use crate::rules::{Reporter, evidence};

rule!("missing-argument", Correctness, Error, [Objection(check)]);

fn check(cx: &Reporter, Objection { ground, span, name, owner, .. }: &Objection) {
    if let Ground::Null(value) = ground {
        cx.report(*span, format!("`{name}` is null, but {owner} needs it"))
            .labels(evidence::origin(value).filter(|origin| !span.contains(origin.span)))
            .help("give it a value, as null is the same as leaving it out");
    } else if let Ground::Needs { any_of, because } = ground {
        let needed = match &**any_of {
            [only] => format!("`{only}`"),
            several => format!("one of {}", wording::choices(several)),
        };
        let (reason, otherwise) = because
            .as_ref()
            .map(|it| (format!(" when it has `{it}`"), format!(", or leave out `{it}`")))
            .unwrap_or_default();
        cx.report(*span, format!("{owner} needs {needed}{reason}"))
            .help(format!("set {needed}{otherwise}"));
    } else {
        let wanted = argument_type(owner, name).map_or("a value".to_owned(), |ty| ty.noun());
        cx.report(*span, format!("{owner} needs the argument `{name}`"))
            .help(format!("set `{name}` to {wanted}"));
    }
}
