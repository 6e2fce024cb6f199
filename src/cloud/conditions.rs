//! The `Condition` of a statement.

use super::arn;
use super::document::{Node, is_gap};
use crate::value::Form;

const OPERATORS: [&str; 27] = [
    "ArnEquals",
    "ArnLike",
    "ArnNotEquals",
    "ArnNotLike",
    "BinaryEquals",
    "Bool",
    "DateEquals",
    "DateGreaterThan",
    "DateGreaterThanEquals",
    "DateLessThan",
    "DateLessThanEquals",
    "DateNotEquals",
    "IpAddress",
    "NotIpAddress",
    "Null",
    "NumericEquals",
    "NumericGreaterThan",
    "NumericGreaterThanEquals",
    "NumericLessThan",
    "NumericLessThanEquals",
    "NumericNotEquals",
    "StringEquals",
    "StringEqualsIgnoreCase",
    "StringLike",
    "StringNotEquals",
    "StringNotEqualsIgnoreCase",
    "StringNotLike",
];

/// What a key holds.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Account,
    Arn,
    Organisation,
}

impl Kind {
    fn of_key(key: &str) -> Option<Self> {
        match key
            .to_lowercase()
            .strip_prefix("aws:")?
            .trim_start_matches("source")
            .trim_start_matches("principal")
            .trim_start_matches("resource")
        {
            "account" => Some(Self::Account),
            "arn" => Some(Self::Arn),
            "orgid" => Some(Self::Organisation),
            _ => None,
        }
    }

    fn of_value(node: &Node) -> Option<Self> {
        let text = node.text()?;
        let first = node.reading_of(text.get(..text.chars().next()?.len_utf8())?);
        match first {
            _ if text.starts_with("arn:") => Some(Self::Arn),
            _ if arn::is_account_id(text) => Some(Self::Account),
            _ if text.starts_with("o-") => Some(Self::Organisation),
            Some(reading) if reading.form == Some(Form::Arn) => Some(Self::Arn),
            Some(reading) if arn::is_account(reading) => Some(Self::Account),
            Some(reading)
                if (&*reading.type_name, &*reading.attribute)
                    == ("aws_organizations_organization", "id") =>
            {
                Some(Self::Organisation)
            }
            _ => None,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Account => "an account ID",
            Self::Arn => "an ARN",
            Self::Organisation => "the ID of an organisation",
        }
    }
}

pub(super) fn check(condition: &Node) {
    for (written, keys) in condition.members() {
        let single = written.trim_start_matches("ForAllValues:").trim_start_matches("ForAnyValue:");
        let operator = single.trim_end_matches("IfExists");
        if !OPERATORS.contains(&operator) {
            let mut flaw = keys.flag_key("is not a condition operator");
            match written.split_once(':').filter(|_| single.contains(':')) {
                Some((qualifier, _)) => flaw.suggest(qualifier, ["ForAllValues", "ForAnyValue"]),
                None => flaw.suggest(operator, OPERATORS),
            }
            continue;
        }
        for (key, values) in keys.members().filter(|_| operator != "Null") {
            values.items().iter().for_each(|value| check_value(operator, key, value));
        }
    }
}

fn check_value(operator: &str, key: &str, value: &Node) {
    let (wanted, found) = (Kind::of_key(key), Kind::of_value(value));
    let is_name = wanted == Some(Kind::Arn) && value.reading().is_some_and(arn::is_other_than_arn);
    let is_pattern = (wanted == Some(Kind::Arn) || key.ends_with(":sub"))
        && value.text().is_some_and(|it| it.contains('*'));
    if let Some(wanted) =
        wanted.filter(|wanted| is_name || found.is_some_and(|found| found != *wanted))
    {
        value.flag(format!("never matches its key, which holds {}", wanted.noun()));
    } else if is_pattern && matches!(operator, "StringEquals" | "StringNotEquals") {
        value
            .flag("has a `*`, which its operator takes literally")
            .help(format!("write `{}`", operator.replace("Equals", "Like")));
    } else if operator == "Bool"
        && value.text().is_some_and(|it| {
            !it.contains(is_gap) && !it.contains("${") && it.to_lowercase().parse::<bool>().is_err()
        })
    {
        value.flag("is neither `true` nor `false`");
    }
}
