//! ARNs as policies write them, with wildcards, variables and gaps.

use super::document::{Node, is_gap};
use crate::diag::Doubt;
use crate::value::{Form, Reading};

const SHAPE: &str =
    "an ARN is `arn:PARTITION:SERVICE:REGION:ACCOUNT:RESOURCE`, where a field may be empty";

/// Whether the attribute is surely no ARN.
pub(super) fn is_other_than_arn(reading: &Reading) -> bool {
    reading.form.is_some_and(|form| form != Form::Arn)
}

pub(super) fn is_account(reading: &Reading) -> bool {
    reading.attribute == "account_id"
}

pub(super) fn is_account_id(text: &str) -> bool {
    text.len() == 12 && text.bytes().all(|it| it.is_ascii_digit())
}

fn is_region(node: &Node, field: &str) -> bool {
    let mut words = field.rsplit('-');
    node.reading_of(field).is_some_and(|reading| reading.type_name == "aws_region")
        || (words.next().is_some_and(|last| last.parse::<u8>().is_ok()) && words.count() >= 2)
}

/// Flags a string that has to be an ARN, and surely is none.
pub(super) fn check(node: &Node) {
    let Some(text) = node.text() else { return };
    let start = text.split(is_gap).next().unwrap_or_default();
    let first =
        text.chars().next().and_then(|first| node.reading_of(first.encode_utf8(&mut [0; 4])));
    if first.is_some_and(is_other_than_arn) {
        node.flag("is not an ARN").help("read `arn` instead");
    } else if text.starts_with("arn:") {
        if let Some(fault) = fault_in_fields(node, text) {
            node.flag(fault).help(SHAPE);
        }
    } else if start == text || !"arn:".starts_with(start) {
        let mut flaw = node.flag("is not an ARN");
        flaw.help(SHAPE);
        flaw.doubt =
            start.starts_with(['_', '<', '{', '$', '%', '#', '@']).then_some(Doubt::ToBeFilledIn);
    }
}

fn fault_in_fields(node: &Node, text: &str) -> Option<&'static str> {
    let readings = text.matches(is_gap).filter_map(|gap| node.reading_of(gap));
    // A few kinds of ARN do hold another.
    let may_nest =
        text.contains(":inspector") || text.contains(":apigateway:") || text.contains(":sso:");
    if !may_nest && readings.into_iter().any(|reading| reading.form == Some(Form::Arn)) {
        return Some("has a whole ARN within another");
    }
    // A policy variable holds colons of its own.
    let fields: Vec<_> = text.split("${").next()?.splitn(6, ':').collect();
    let is_whole = !text.contains("${");
    // So may a gap, unless it is an attribute or has the colons of a field of its own around it.
    let is_plain = |field: &&str| {
        fields.len() == 6 || field.matches(is_gap).all(|gap| node.reading_of(gap).is_some())
    };
    let known: Vec<_> = fields.iter().copied().take_while(is_plain).collect();
    let is_wild = |field: &str| field.contains(['*', '?']) || field.contains(is_gap);
    let (partition, service, region, account) =
        (known.get(1), known.get(2), known.get(3), fields.get(4).filter(|_| known.len() >= 4));
    if partition.is_some_and(|it| !it.starts_with("aws") && !is_wild(it)) && is_whole {
        return Some("has no partition such as `aws`");
    }
    if let Some(region) = region.filter(|it| !it.is_empty()) {
        let is_an_account =
            is_account_id(region) || node.reading_of(region).is_some_and(is_account);
        match () {
            () if is_an_account => return Some("has an account ID in place of the region"),
            () if service == Some(&"iam") && is_region(node, region) => {
                return Some("has a region, which IAM has none of");
            }
            () if region.contains('/')
                || region
                    .matches(is_gap)
                    .filter_map(|gap| node.reading_of(gap))
                    .any(is_account) =>
            {
                return Some("lacks a colon");
            }
            () => {}
        }
    }
    match account {
        Some(account) if is_region(node, account) => {
            Some("has a region in place of the account ID")
        }
        Some(account) if account.contains('/') && !account.starts_with(is_gap) => {
            Some("lacks a colon")
        }
        Some(account)
            if account.bytes().all(|it| it.is_ascii_digit())
                && !matches!(account.len(), 0 | 12) =>
        {
            Some("has an account ID that is not 12 digits long")
        }
        _ if is_whole
            && known.len() == fields.len()
            && fields.len() < 6
            && !fields.last()?.ends_with('*') =>
        {
            Some("lacks a colon")
        }
        _ => None,
    }
}
