//! Words for a value that fails its tests.

use crate::diag::Doubt;
use crate::diag::wording::{abridge, choices, count, did_you_mean, nearest, slip_for};
use crate::diag::{Label, Remedy};
use crate::eval::{Ground, Objection};
use crate::providers::{Test, Text};
use crate::rules::{Reporter, evidence};
use crate::source::{Name, Span};

const PATTERN_WIDTH: usize = 90;

pub fn report_refusal(cx: &Reporter, Objection { ground, span, name, owner, .. }: &Objection) {
    let Ground::Refused(value, breach) = ground else { return };
    let Some(text) = Text::of(value) else { return };
    let judge = if breach.is_published { "the cloud" } else { "the provider" };

    // What is wrong with a secret would give part of it away.
    let only = breach
        .tests
        .first()
        .filter(|_| (breach.tests.len() == 1 || breach.is_published) && !cx.is_secret(value));
    let wanted = match only {
        Some(Test::Characters(refused)) => {
            refused.complaint(&text).map(|(place, it)| format!("no {}{place}", character(it)))
        }
        // Two descriptions say much the same.
        _ if breach.is_published => breach.tests.first().map(wanted),
        _ => None,
    };
    let wanted = wanted
        .unwrap_or_else(|| breach.tests.iter().map(self::wanted).collect::<Vec<_>>().join(", or "));
    let shown = match &text {
        Text::Whole(_) if !cx.is_secret(value) => cx.show(value),
        _ => "this value".to_owned(),
    };
    let written =
        value.origin().map(|origin| origin.span).filter(|it| span.contains(*it)).unwrap_or(*span);
    cx.report(*span, format!("{judge} refuses {shown} for `{name}` of {owner}: it takes {wanted}"))
        .labels(
            only.and_then(|test| {
                Some(Label { span: written, message: evidence_for(test, &text)? })
            }),
        )
        .labels(evidence::origin(value).filter(|origin| !span.contains(origin.span)))
        .doubt_if(
            breach.is_published && cx.is_in_example() && matches!(only, Some(Test::Pattern(_))),
            Doubt::Illustration,
        )
        .remedy(only.and_then(|test| remedy(cx, test, text.whole()?, written)));
}

fn wanted(test: &Test) -> String {
    let between = |min: usize, max: Option<usize>, noun| match max {
        None => format!("at least {}", count(min, noun)),
        Some(max) if max == min => count(max, noun),
        Some(max) if min <= 1 => {
            format!("{} {}", if min == 0 { "at most" } else { "1 to" }, count(max, noun))
        }
        Some(max) => format!("{min} to {}", count(max, noun)),
    };
    match test {
        Test::Words { words, .. } if words.iter().all(Name::is_empty) => {
            "an empty string".to_owned()
        }
        Test::Words { words, .. } => choices(words.iter().filter(|word| !word.is_empty())),
        Test::Numbers { numbers } => choices(numbers),
        Test::Length { min, max, suffix: 0 } => between(*min, *max, "character"),
        Test::Length { min, max, suffix } => {
            format!("{}, as {suffix} more are added", between(*min, *max, "character"))
        }
        Test::Items { min, max } => between(*min, *max, "element"),
        Test::Range { min: Some(min), max: Some(max) } => format!("{min} to {max}"),
        Test::Range { min: Some(min), .. } => format!("at least {min}"),
        Test::Range { max, .. } => format!("at most {}", max.unwrap_or_default()),
        Test::MultipleOf { step: 1 } => "a whole number".to_owned(),
        Test::MultipleOf { step } => format!("a multiple of {step}"),
        Test::Pattern(pattern) => pattern.noun.as_ref().map_or_else(
            || {
                format!(
                    "what matches `{}`",
                    abridge(
                        &pattern.regex.escape_default().to_string().replace(r"\\", r"\"),
                        PATTERN_WIDTH
                    )
                )
            },
            Name::to_string,
        ),
        Test::Characters(_) => "only some characters".to_owned(),
        Test::Format(format) => format.noun().to_owned(),
        Test::AzureId(id) => format!("an ID of the form `{}`", id.shape),
        Test::InstanceTypes(_) => "an instance type that exists".to_owned(),
        Test::Retired { .. } => "a runtime that is not retired".to_owned(),
    }
}

fn character(character: char) -> String {
    if character == ' ' { "space".to_owned() } else { format!("`{}`", character.escape_debug()) }
}

fn evidence_for(test: &Test, text: &Text) -> Option<String> {
    let length = || {
        let least = if text.whole().is_some() { "" } else { "at least " };
        format!("this has {least}{}", count(text.chars().count(), "character"))
    };

    match test {
        Test::Length { .. } => Some(length()),

        Test::Pattern(pattern) if pattern.noun.is_none() => match pattern.stray(text) {
            Some(it) => Some(format!("it takes no {}", character(it))),
            None => pattern
                .longest()
                .filter(|most| text.chars().count() > *most)
                .map(|most| format!("{}, of at most {most}", length())),
        },
        _ => None,
    }
}

fn remedy(cx: &Reporter, test: &Test, text: &str, written: Span) -> Option<Remedy> {
    let suggest = |words: &[Name]| {
        let words = || words.iter().map(Name::as_str);
        let is_literal = cx.expr_at(written).is_some_and(|expr| expr.as_text() == Some(text));
        let fix = slip_for(text, words())
            .filter(|_| is_literal)
            .and_then(|meant| cx.rename(written, text, meant));
        Some(Remedy::new(did_you_mean(nearest(text, words())?), fix))
    };
    match test {
        Test::Words { words, .. } => suggest(words),
        Test::InstanceTypes(types) => suggest(&types.names),
        Test::Length { max: Some(max), .. } => {
            let excess = text.chars().count().checked_sub(*max).filter(|excess| *excess > 0)?;
            Some(Remedy::advice(format!("shorten it by {}", count(excess, "character"))))
        }
        Test::Format(format) => format.advice(text).map(Remedy::advice),
        _ => None,
    }
}
