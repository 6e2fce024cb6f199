//! The grammar of a policy, and what each kind of one needs and refuses.

use rustc_hash::FxHashSet;

use super::document::{Document, Flaw, Node, is_gap};
use super::{actions, arn, conditions, principals};
use crate::value::Value;

const VERSIONS: [&str; 2] = ["2012-10-17", "2008-10-17"];
const STATEMENT_KEYS: [&str; 9] = [
    "Sid",
    "Effect",
    "Principal",
    "NotPrincipal",
    "Action",
    "NotAction",
    "Resource",
    "NotResource",
    "Condition",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PolicyKind {
    /// It is attached to a user, a group or a role, and may have so many characters.
    Identity(usize),
    Trust,
    Bucket,
    Resource,
    /// Only the grammar is known.
    Other,
}

impl PolicyKind {
    /// Of the policy that an argument takes, if it may take one.
    pub fn of(type_name: &str, argument: &str) -> Option<Self> {
        Some(match (type_name.strip_prefix("aws_")?, argument) {
            ("iam_policy", "policy") => Self::Identity(6_144),
            ("iam_role_policy" | "iam_role", "policy")
            | ("ssoadmin_permission_set_inline_policy", "inline_policy") => Self::Identity(10_240),
            ("iam_group_policy", "policy") => Self::Identity(5_120),
            ("iam_user_policy", "policy") => Self::Identity(2_048),
            ("iam_role", "assume_role_policy") => Self::Trust,
            ("s3_bucket_policy" | "s3_bucket", "policy") => Self::Bucket,
            (
                "kms_key"
                | "kms_key_policy"
                | "sqs_queue"
                | "sqs_queue_policy"
                | "sns_topic"
                | "sns_topic_policy"
                | "ecr_repository_policy"
                | "secretsmanager_secret_policy",
                "policy",
            ) => Self::Resource,
            (
                _,
                "policy" | "policy_document" | "access_policy" | "access_policies"
                | "resource_policy" | "content",
            ) => Self::Other,
            _ => return None,
        })
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Identity(_) => "an identity policy",
            Self::Trust => "a trust policy",
            Self::Bucket => "a bucket policy",
            Self::Resource => "a resource policy",
            Self::Other => "a policy",
        }
    }

    fn max_size(self) -> Option<usize> {
        match self {
            Self::Identity(most) => Some(most),
            Self::Bucket => Some(20_480),
            _ => None,
        }
    }

    /// Whether its statements need `key`, or refuse it. `None` if they do neither.
    fn needs(self, key: &str) -> Option<bool> {
        match (self, key) {
            (Self::Identity(_), "Principal") | (Self::Trust, "Resource") => Some(false),
            (Self::Identity(_) | Self::Bucket, "Resource")
            | (Self::Trust | Self::Bucket | Self::Resource, "Principal") => Some(true),
            (Self::Other, _) => None,
            (_, key) => (key == "Action").then_some(true),
        }
    }
}

pub fn policy_flaws(value: &Value, kind: PolicyKind) -> Vec<Flaw> {
    Document::check(value, |policy| {
        let listed = policy.get("Statement");
        let statements = listed.as_ref().map(Node::items).unwrap_or_default();
        // Other languages have statements too.
        if kind == PolicyKind::Other && statements.iter().all(|it| it.get("Effect").is_none()) {
            return;
        }
        let is_clean = policy.expect_keys("a policy", &["Version", "Id", "Statement"]);
        if let Some(version) = policy
            .get("Version")
            .filter(|it| it.known_text().is_some_and(|it| !VERSIONS.contains(&it)))
        {
            version
                .flag("is not a version of the policy language")
                .help(format!("write `{}`, which is no date to keep current", VERSIONS[0]));
        }
        if let Some(most) = kind.max_size().filter(|most| policy.document.size > *most) {
            let size = policy.document.size;
            policy
                .flag(format!(
                    "has at least {size} characters, but {} here may have {most}",
                    kind.noun()
                ))
                .help("split it, or use wildcards");
        }
        if statements.is_empty()
            && is_clean
            && policy.is_closed()
            && matches!(kind, PolicyKind::Identity(_) | PolicyKind::Trust)
        {
            policy.flag("has no statement");
        }
        let mut sids = FxHashSet::default();
        for statement in &statements {
            check_statement(statement, kind);
            let sid = statement
                .get("Sid")
                .filter(|_| matches!(kind, PolicyKind::Identity(_) | PolicyKind::Trust));
            sid.inspect(|sid| check_sid(sid, &mut sids));
        }
    })
}

/// The actions that do not exist.
pub fn action_flaws(value: &Value) -> Vec<Flaw> {
    Document::check(value, |policy| {
        for statement in policy.get("Statement").iter().flat_map(Node::items) {
            let lists = [statement.get("Action"), statement.get("NotAction")];
            let listed: Vec<_> = lists.iter().flatten().flat_map(Node::items).collect();
            listed.iter().for_each(|action| actions::check(action, &listed));
        }
    })
}

fn check_sid(sid: &Node, seen: &mut FxHashSet<String>) {
    let text = sid.text().unwrap_or_default();
    let has_arn =
        text.matches(is_gap).filter_map(|gap| sid.reading_of(gap)).any(|it| it.attribute == "arn");
    if has_arn || text.contains(|it: char| !it.is_ascii_alphanumeric() && !is_gap(it)) {
        sid.flag("is no `Sid` for IAM, which takes only letters and digits");
    } else if sid.known_text().is_some_and(|text| !text.is_empty() && !seen.insert(text.to_owned()))
    {
        sid.flag("is the `Sid` of an earlier statement too")
            .help("give each statement its own, or none");
    }
}

fn check_statement(statement: &Node, kind: PolicyKind) {
    if statement.json.is_array() {
        statement
            .flag("is a list within the list of statements")
            .help("join the lists with `concat` or `flatten`");
    }
    // A key that is misspelt would be missing too.
    let is_whole = statement.expect_keys("a statement", &STATEMENT_KEYS) && statement.is_closed();
    match statement.get("Effect") {
        None if is_whole && kind != PolicyKind::Other => {
            statement.flag("has no `Effect`").help("add `Effect = \"Allow\"`, or `\"Deny\"`");
        }
        Some(effect) if effect.known_text().is_some_and(|it| !matches!(it, "Allow" | "Deny")) => {
            effect
                .flag("is neither `Allow` nor `Deny`")
                .suggest(effect.text().unwrap_or_default(), ["Allow", "Deny"]);
        }
        _ => {}
    }
    for (key, negated) in
        [("Action", "NotAction"), ("Resource", "NotResource"), ("Principal", "NotPrincipal")]
    {
        let given: Vec<_> =
            [statement.get(key), statement.get(negated)].into_iter().flatten().collect();
        let sure: Vec<_> =
            given.iter().filter(|it| !it.is_unknown() || it.reading().is_some()).collect();
        match (kind.needs(key), &*sure) {
            (_, [_, second]) => drop(second.flag_key(format!("cannot stand beside `{key}`"))),
            (Some(false), [first]) => {
                first.flag_key(format!("has no place in {}", kind.noun())).help("remove it");
            }
            (Some(true), _) if given.is_empty() && is_whole => {
                drop(statement.flag(format!("has no `{key}`, which {} needs", kind.noun())));
            }
            _ => {}
        }
        for member in &given {
            match key {
                "Action" => member.items().iter().for_each(|action| check_action(action, kind)),
                "Resource" => member.items().iter().for_each(check_resource),
                _ => principals::check(member),
            }
        }
    }
    statement.get("Condition").inspect(conditions::check);
    check_buckets(statement);
}

fn check_action(action: &Node, kind: PolicyKind) {
    let Some(text) = action.known_text().filter(|text| *text != "*") else { return };
    let (service, name) = text.split_once(':').unwrap_or_default();
    let is_of = |own: &str| service.eq_ignore_ascii_case(own);
    match kind {
        _ if !actions::is_well_formed(service, name) => action
            .flag("is not written as an action")
            .help("write `SERVICE:ACTION`, without blanks"),
        PolicyKind::Trust if !is_of("sts") => action
            .flag("is no action for a trust policy, which takes only those of `sts`")
            .help("move it to a policy that is attached to the role"),
        PolicyKind::Bucket
            if !service.to_lowercase().starts_with("s3")
                || actions::applies_to_no_resource(text) =>
        {
            action
                .flag("applies to no bucket, so a bucket policy refuses it")
                .help("move it to an identity policy");
        }
        _ => {}
    }
}

fn check_resource(resource: &Node) {
    // API Gateway has a short form for the API that the policy is on.
    if !resource.text().is_some_and(|text| text == "*" || text.starts_with("execute-api:")) {
        arn::check(resource);
    }
}

/// A statement that pairs actions on objects with buckets, or the reverse, never applies.
fn check_buckets(statement: &Node) {
    let (Some(actions), Some(resources)) = (statement.get("Action"), statement.get("Resource"))
    else {
        return;
    };
    let is_on_objects = |action: &Node| match action.known_text()? {
        "s3:GetObject"
        | "s3:GetObjectVersion"
        | "s3:GetObjectAcl"
        | "s3:PutObject"
        | "s3:PutObjectAcl"
        | "s3:DeleteObject" => Some(true),
        "s3:ListBucket" | "s3:ListBucketVersions" | "s3:GetBucketLocation" | "s3:GetBucketAcl" => {
            Some(false)
        }
        _ => None,
    };
    let names_objects = |resource: &Node| match (resource.reading(), resource.text()?) {
        (Some(reading), _) => (reading.type_name == "aws_s3_bucket").then_some(false),
        (None, text) if text.contains('/') => Some(true),
        (None, text) => {
            (text.contains(":s3:::") && !text.contains(['*', '$']) && !text.contains(is_gap))
                .then_some(false)
        }
    };
    let agreed = |list: &Node, class: &dyn Fn(&Node) -> Option<bool>| {
        list.items().iter().map(class).reduce(|a, b| a.filter(|_| a == b)).flatten()
    };
    match (agreed(&actions, &is_on_objects), agreed(&resources, &names_objects)) {
        (Some(true), Some(false)) => resources
            .flag_key("names buckets, but the statement's actions apply to objects")
            .help("add `/*` to each ARN"),
        (Some(false), Some(true)) => resources
            .flag_key("names objects, but the statement's actions apply to buckets")
            .help("give the ARN of the bucket itself"),
        _ => {}
    }
}
