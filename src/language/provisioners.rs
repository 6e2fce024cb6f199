//! The entries for provisioners and their connections.

use super::ValueType::{Bool, Number, String, StringList, StringMap};
use super::blocks::ESCAPE;
use super::entries::{block, special, typed};
use super::{Argument, BlockType, Others, Place, Takes};

const WHEN: Argument = special("when").takes(Takes::Word(&["create", "destroy"]));
const ON_FAILURE: Argument = special("on_failure").takes(Takes::Word(&["continue", "fail"]));

pub(super) const PROVISIONER: BlockType = BlockType {
    arguments: &[WHEN, ON_FAILURE],
    others: Others::Provided,
    variants: &[LOCAL_EXEC, REMOTE_EXEC, FILE],
    ..provisioner("provisioner")
};

const LOCAL_EXEC: BlockType = BlockType {
    arguments: &[
        typed("command", String).required(),
        typed("environment", StringMap),
        typed("interpreter", StringList),
        typed("quiet", Bool),
        typed("working_dir", String),
        WHEN,
        ON_FAILURE,
    ],
    ..provisioner("local-exec")
};

const REMOTE_EXEC: BlockType = BlockType {
    arguments: &[
        typed("inline", StringList),
        typed("script", String),
        typed("scripts", StringList),
        WHEN,
        ON_FAILURE,
    ],
    exclusive: &["inline", "script", "scripts"],
    needs_one: &["inline", "script", "scripts"],
    ..provisioner("remote-exec")
};

const FILE: BlockType = BlockType {
    arguments: &[
        typed("source", String),
        typed("content", String),
        typed("destination", String).required(),
        WHEN,
        ON_FAILURE,
    ],
    exclusive: &["source", "content"],
    needs_one: &["source", "content"],
    ..provisioner("file")
};

pub(super) const CONNECTION: BlockType = BlockType {
    arguments: &[
        typed("host", String),
        typed("type", String),
        typed("user", String),
        typed("password", String),
        typed("port", Number),
        typed("timeout", String),
        typed("script_path", String),
        typed("private_key", String),
        typed("certificate", String),
        typed("agent", Bool),
        typed("agent_identity", String),
        typed("host_key", String),
        typed("target_platform", String),
        typed("https", Bool),
        typed("insecure", Bool),
        typed("use_ntlm", Bool),
        typed("cacert", String),
        typed("bastion_host", String),
        typed("bastion_host_key", String),
        typed("bastion_port", Number),
        typed("bastion_user", String),
        typed("bastion_password", String),
        typed("bastion_private_key", String),
        typed("bastion_certificate", String),
        typed("proxy_scheme", String),
        typed("proxy_host", String),
        typed("proxy_port", Number),
        typed("proxy_user_name", String),
        typed("proxy_user_password", String),
    ],
    is_single: true,
    ..block("connection", Place::Connection)
};

const fn provisioner(name: &'static str) -> BlockType {
    BlockType {
        labels: &["type"],
        blocks: &[CONNECTION, ESCAPE],
        reserved: &["count", "for_each", "depends_on", "lifecycle"],
        ..block(name, Place::Provisioner)
    }
}
