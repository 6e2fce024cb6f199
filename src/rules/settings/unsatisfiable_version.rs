use crate::diag::Doubt;
use crate::model::{Contradiction, Pin};
use crate::rules::Ctx;

rule!("unsatisfiable-version", Correctness, Error, [Module(check), Module(check_locks)]);

fn subject(pin: &Pin) -> String {
    pin.provider.as_ref().map_or_else(|| "Terraform".to_owned(), |provider| format!("`{provider}`"))
}

fn check(cx: &Ctx) {
    for Contradiction { pins: [first, second], call } in cx.project.contradictions(cx.id) {
        let [one, other] = [&first, &second].map(|pin| cx.code(pin.written));
        let demand = if first.written.is(second.written) {
            one.to_string()
        } else {
            format!("both {one} and {other}")
        };
        let is_apart = first.written.span.file != second.written.span.file;
        cx.report(
            call.unwrap_or(second.written.span),
            format!("no version of {} meets {demand}", subject(&first)),
        )
        .about(subject(&first))
        .doubt(is_apart.then(|| cx.completeness().doubt_of_clash()).flatten())
        .label(first.written.span, "asked for here")
        .label(second.written.span, "asked for here")
        .help("widen a constraint, so that one version meets all");
    }
}

fn check_locks(cx: &Ctx) {
    for (pin, locked, span) in cx.project.outdated_locks(cx.id) {
        cx.report(
            pin.written.span,
            format!(
                "{} is locked at {}, which does not meet {}",
                subject(pin),
                locked.in_full(),
                cx.code(pin.written)
            ),
        )
        .about(cx.path(cx.path_of(span)))
        .doubt_if(!cx.is_root(), Doubt::MayOnlyBeCalled)
        .doubt(cx.doubt_of_settings())
        .doubt_if(cx.inputs.mentions_upgrade(), Doubt::MayBeUpgraded)
        .label(span, "locked here")
        .help("run `terraform init -upgrade`, and commit the lock file");
    }
}
