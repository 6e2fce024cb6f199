use crate::eval::{Ground, Objection};
use crate::providers::Test;
use crate::rules::{Reporter, evidence};

rule!("retired-runtime", Suspicious, Warning, [Objection(check)]);

fn check(cx: &Reporter, Objection { ground, span, .. }: &Objection) {
    if let Ground::Refused(value, breach) = ground
        && let [Test::Retired { runtimes }] = &*breach.tests
        && let Some((_, day, successor)) =
            runtimes.iter().find(|(name, ..)| value.as_name() == Some(name))
    {
        cx.report(
            *span,
            format!("Lambda has made no new function with {} since {day}", cx.show(value)),
        )
        .labels(evidence::origin(value).filter(|origin| !span.contains(origin.span)))
        .maybe_help(
            (!successor.is_empty())
                .then(|| format!("move to a later runtime, such as `{successor}`")),
        );
    }
}
