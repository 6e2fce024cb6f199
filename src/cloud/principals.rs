//! Whom a statement is about.

use super::arn;
use super::document::{Node, is_gap};
use crate::diag::wording::{did_you_mean, nearest};

const KINDS: [&str; 4] = ["AWS", "Service", "Federated", "CanonicalUser"];
const DOMAIN: &str = "amazonaws.com";

pub(super) fn check(principal: &Node) {
    if principal.known_text().is_some_and(|text| text != "*") || principal.json.is_array() {
        principal
            .flag("is neither `*` nor an object")
            .help("write it as in `{ AWS = ARN }` or `{ Service = NAME }`");
    }
    principal.expect_keys("a principal", &KINDS);
    principal.get("AWS").iter().flat_map(Node::items).for_each(|it| check_account(&it));
    principal.get("Service").iter().flat_map(Node::items).for_each(|it| check_service(&it));
}

fn check_account(node: &Node) {
    let Some(text) = node.text() else { return };
    // IAM shows the unique ID of a role or a user that is gone.
    let is_unique_id = text.starts_with(['A'])
        && text.chars().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit());
    let is_group = text.contains(":group/")
        || node.reading().is_some_and(|it| it.type_name == "aws_iam_group");
    match () {
        () if text == "*" || arn::is_account_id(text) || is_unique_id => {}
        () if node.reading().is_some_and(|it| it.type_name.starts_with("aws_organizations")) => {}
        () if text.ends_with(DOMAIN) && !text.starts_with("arn:") => {
            node.flag("is a service").help("put it under `Service`");
        }
        () if is_group => {
            node.flag("is a group, which cannot be a principal").help("name its users, or a role");
        }
        () if text.contains('*') => node
            .flag("has a wildcard, which a principal cannot have")
            .help("name the account, and narrow it with a condition on `aws:PrincipalArn`"),
        () => arn::check(node),
    }
}

fn check_service(node: &Node) {
    let Some(text) = node.text() else { return };
    if text.starts_with("arn:")
        || arn::is_account_id(text)
        || node.reading().is_some_and(|it| it.attribute == "arn")
    {
        node.flag("is not a service").help("put it under `AWS`");
    } else if !text.contains(is_gap) && !text.contains(DOMAIN) {
        let (name, domain) = text.split_once('.').unwrap_or((text, ""));
        if domain.is_empty() || nearest(domain, [DOMAIN]).is_some_and(|_| domain != "amazon.com") {
            node.flag("is not the name of a service")
                .help(did_you_mean(format!("{name}.{DOMAIN}")));
        }
    }
}
