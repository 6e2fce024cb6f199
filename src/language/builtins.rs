//! The words that the language gives a meaning of its own, other than blocks and functions.

use super::Since;

/// These mean something else in a `module` block.
pub const RESERVED_VARIABLES: [&str; 10] = [
    "source",
    "version",
    "provider",
    "providers",
    "count",
    "for_each",
    "lifecycle",
    "depends_on",
    "locals",
    "_",
];

pub const BACKENDS: [&str; 13] = [
    "azurerm",
    "consul",
    "cos",
    "gcs",
    "http",
    "inmem",
    "kubernetes",
    "local",
    "oci",
    "oss",
    "pg",
    "remote",
    "s3",
];
/// None of these is left since [`super::features::FEWER_BACKENDS`].
pub const FORMER_BACKENDS: [&str; 8] =
    ["artifactory", "atlas", "azure", "etcd", "etcdv3", "manta", "swift", "terraform-enterprise"];

pub const TYPE_WORDS: [&str; 10] =
    ["string", "number", "bool", "any", "list", "set", "map", "object", "tuple", "optional"];

/// What a file for `-backend-config` commonly sets.
pub const BACKEND_ARGUMENTS: [&str; 26] = [
    "access_key",
    "acl",
    "address",
    "assume_role",
    "bucket",
    "conn_str",
    "container_name",
    "credentials",
    "dynamodb_table",
    "encrypt",
    "endpoint",
    "hostname",
    "impersonate_service_account",
    "key",
    "kms_key_id",
    "organization",
    "path",
    "prefix",
    "profile",
    "region",
    "resource_group_name",
    "role_arn",
    "storage_account_name",
    "use_lockfile",
    "workspace_key_prefix",
    "workspaces",
];

/// An object such as `path`, whose attributes are fixed.
pub struct Builtin {
    pub name: &'static str,
    pub attributes: &'static [&'static str],
    pub since: Since,
}

const BUILTINS: [Builtin; 5] = [
    Builtin { name: "count", attributes: &["index"], since: Since::ALWAYS },
    Builtin { name: "each", attributes: &["key", "value"], since: Since::ALWAYS },
    Builtin { name: "path", attributes: &["module", "root", "cwd"], since: Since::ALWAYS },
    Builtin { name: "terraform", attributes: &["workspace", "applying"], since: Since::ALWAYS },
    Builtin { name: "tofu", attributes: &["workspace", "applying"], since: Since::opentofu(1, 8) },
];

impl Builtin {
    pub fn find(name: &str) -> Option<&'static Self> {
        BUILTINS.iter().find(|builtin| builtin.name == name)
    }

    pub fn attributes_of(name: &str) -> &'static [&'static str] {
        Self::find(name).map_or(&[], |builtin| builtin.attributes)
    }
}

pub const REMOTE_STATE: &str = "terraform_remote_state";
pub const WORKSPACE_OUTPUTS: &str = "tfe_outputs";
/// The data sources that give another stack's outputs.
pub const STACK_READERS: [&str; 2] = [REMOTE_STATE, WORKSPACE_OUTPUTS];

/// The settings of backends that say where states are kept, rather than which one is meant.
pub const STATE_CONTAINERS: [&str; 4] =
    ["bucket", "storage_account_name", "container_name", "organization"];

/// The setting that tells one state of `backend` from another.
pub fn state_name_of(backend: &str) -> Option<&'static str> {
    Some(match backend {
        "s3" | "azurerm" | "oss" | "cos" | "oci" => "key",
        "gcs" => "prefix",
        "consul" => "path",
        "http" => "address",
        "pg" => "schema_name",
        "kubernetes" => "secret_suffix",
        "remote" => "name",
        _ => return None,
    })
}
