//! What is known of a resource without its provider's schema.

use crate::model::{Decl, DeclKind};
use crate::value::{Facts, Marks, OriginKind, Type, Value};

/// Attributes that providers mark sensitive, by resource or data source type.
const SENSITIVE: &[(&str, &[&str])] = &[
    ("aws_ecr_authorization_token", &["authorization_token", "password"]),
    ("aws_eks_cluster_auth", &["token"]),
    ("aws_iam_access_key", &["secret", "ses_smtp_password_v4"]),
    ("aws_secretsmanager_secret_version", &["secret_string"]),
    ("aws_ssm_parameter", &["value"]),
    ("azurerm_key_vault_secret", &["value"]),
    ("google_client_config", &["access_token"]),
    ("google_secret_manager_secret_version", &["secret_data"]),
    ("google_service_account_key", &["private_key"]),
    ("random_password", &["result"]),
    ("tls_private_key", &["private_key_openssh", "private_key_pem", "private_key_pem_pkcs8"]),
];

/// Attributes that a managed resource has only once it exists, besides `id` and `arn`.
const GENERATED: &[(&str, &[&str])] = &[
    ("random_id", &["b64_std", "b64_url", "dec", "hex"]),
    ("random_integer", &["result"]),
    ("random_password", &["result"]),
    ("random_string", &["result"]),
    ("random_uuid", &["result"]),
];

fn listed(table: &[(&str, &'static [&'static str])], type_name: &str) -> &'static [&'static str] {
    table.iter().find(|row| row.0 == type_name).map_or(&[], |row| row.1)
}

/// One instance of `decl`, given the values of its arguments.
pub(super) fn instance(decl: &Decl, arguments: &[(&str, Value)]) -> Value {
    let type_name = decl.address.type_name;
    let generated = |value: Value| value.awaiting(Some(decl.span));
    let mut fields = Vec::new();
    if type_name == "terraform_data" {
        let argument = |name| {
            arguments
                .iter()
                .find(|it| it.0 == name)
                .map(|it| it.1.clone())
                .filter(|it| !it.is_failed())
        };
        let input = argument("input");
        let hidden = input.as_ref().map_or(Marks::empty(), |it| it.deep_marks() & Marks::HIDDEN);
        fields.push(("id", generated(Value::some(Type::String))));
        fields.push((
            "output",
            Value::anything().awaiting(input.as_ref().map(|_| decl.span)).marked(hidden),
        ));
        fields.push(("input", input.unwrap_or_else(Value::anything)));
    } else if decl.kind() == DeclKind::Resource {
        let names = ["id", "arn"].iter().chain(listed(GENERATED, type_name));
        fields.extend(
            names
                .filter(|name| decl.value(name).is_none())
                .map(|name| (*name, generated(Value::anything()))),
        );
    }
    let sensitive =
        listed(SENSITIVE, type_name).iter().filter(|_| decl.kind() != DeclKind::Ephemeral);
    for name in sensitive {
        let value =
            fields.iter().find(|it| it.0 == *name).map_or_else(Value::anything, |it| it.1.clone());
        fields.push((name, value.marked(Marks::SECRET)));
    }
    let fields = fields.into_iter().map(|(name, value)| (name.into(), value)).collect();
    let marks = if decl.kind() == DeclKind::Ephemeral {
        Marks::EPHEMERAL | Marks::HIDDEN
    } else {
        Marks::empty()
    };
    Value::unknown(Type::Mapping, Facts { fields, ..Facts::never_null() })
        .marked(marks)
        .made_at(decl.span, OriginKind::Resource)
}
