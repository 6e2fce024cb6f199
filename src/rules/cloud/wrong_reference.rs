use crate::eval::{Ground, Objection};
use crate::providers::Misreading;
use crate::rules::{Reporter, evidence};
use crate::value::Form;

rule!("wrong-reference", Suspicious, Warning, [Objection(check)]);

fn check(cx: &Reporter, Objection { ground, span, name, owner, .. }: &Objection) {
    let Ground::Misread(value, misreading) = ground else { return };
    let Some(reading) = value.reading() else { return };
    let (source, attribute) = (&reading.type_name, &reading.attribute);
    let (wanted, help) = match misreading {
        Misreading::Kind(kind) => (
            format!("refers to a resource of type `{kind}`"),
            format!("refer to the `{kind}` instead"),
        ),
        Misreading::Attribute(meant) => {
            (format!("takes the `{meant}`"), format!("read `{meant}` instead"))
        }
        Misreading::Form(form) => {
            let meant = match form {
                Form::Arn => "`arn`",
                Form::Id => "`id`",
                Form::Name if source == "aws_db_instance" => "`identifier`",
                Form::Name => "the name",
            };
            (format!("takes {}", form.noun()), format!("read {meant} instead"))
        }
    };
    let form = reading
        .form
        .filter(|_| attribute.ends_with("id") && !matches!(misreading, Misreading::Kind(_)));
    let is =
        form.map(|form| format!(", whose `{attribute}` is {}", form.noun())).unwrap_or_default();
    cx.report(
        *span,
        format!("`{name}` of {owner} {wanted}, but gets the `{attribute}` of `{source}`"),
    )
    .labels(evidence::origin(value).filter(|origin| !span.contains(origin.span)))
    .label(reading.declared, format!("this is the resource{is}"))
    .help(help);
}
