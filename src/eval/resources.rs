//! What is known of each type of resource.

use super::{EvaluatedBlock, Program};
use crate::language::DeclKind;
use crate::model::Decl;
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

const BUILT_IN: &str = "terraform_data";

/// The one lookup for facts about a type of resource.
pub(super) struct Schema<'a> {
    kind: DeclKind,
    type_name: &'a str,
}

impl<'a> Schema<'a> {
    pub fn of(decl: &Decl<'a>) -> Self {
        Self { kind: decl.kind(), type_name: decl.address.type_name }
    }

    /// Whether its readers see the values of its arguments.
    pub fn passes_arguments_on(&self) -> bool {
        self.type_name == BUILT_IN
    }

    fn listed(
        &self,
        table: &[(&str, &'static [&'static str])],
    ) -> impl Iterator<Item = &'static str> + use<> {
        let row = table.iter().find(|(name, _)| *name == self.type_name);
        row.map_or(&[][..], |(_, attributes)| *attributes).iter().copied()
    }

    /// The attributes that have a value only once the resource exists.
    fn generated(&self) -> Vec<&'static str> {
        match self.kind {
            DeclKind::Resource => ["id", "arn"].into_iter().chain(self.listed(GENERATED)).collect(),
            _ => Vec::new(),
        }
    }

    fn sensitive(&self) -> Vec<&'static str> {
        if self.kind == DeclKind::Ephemeral { Vec::new() } else { self.listed(SENSITIVE).collect() }
    }

    /// What a reference to one instance of `decl` gives.
    pub fn instance(
        &self,
        program: &Program<'a>,
        decl: &Decl,
        block: &EvaluatedBlock<'a>,
    ) -> Value {
        let generated = |value: Value| value.awaiting(Some(decl.span));
        let mut fields = Vec::new();
        if self.passes_arguments_on() {
            let input = block
                .argument("input")
                .map(|input| input.value(program))
                .filter(|input| !input.is_failed());
            let output = input.as_ref().map_or_else(Value::anything, |input| {
                generated(Value::anything()).marked(input.deep_marks() & Marks::HIDDEN)
            });
            let input = input.unwrap_or_else(Value::anything);
            fields = vec![
                ("id", generated(Value::some(Type::String))),
                ("output", output),
                ("input", input),
            ];
        } else {
            let unset = self.generated().into_iter().filter(|name| decl.value(name).is_none());
            fields.extend(unset.map(|name| (name, generated(Value::anything()))));
        }
        for name in self.sensitive() {
            let known =
                fields.iter().find(|(other, _)| *other == name).map(|(_, value)| value.clone());
            fields.push((name, known.unwrap_or_else(Value::anything).marked(Marks::SECRET)));
        }
        let fields = fields.into_iter().map(|(name, value)| (name.into(), value)).collect();
        let marks = if self.kind == DeclKind::Ephemeral {
            Marks::EPHEMERAL | Marks::HIDDEN
        } else {
            Marks::empty()
        };
        Value::unknown(Type::Mapping, Facts { fields, ..Facts::never_null() })
            .marked(marks)
            .made_at(decl.span, OriginKind::Resource)
    }
}
