//! Every built-in block and argument of a module. A new one is one entry here.

use super::entries::{
    address, block, condition, constant, declaration, dependency, flag, foreign, labelled, literal,
    special, typed, value,
};
use super::provisioners::{CONNECTION, PROVISIONER};
use super::{
    Argument, BlockType, DeclKind, Others, Place, Role, Since, Strings, Takes, ValueType, features,
};

pub(super) const FILE: BlockType = BlockType {
    blocks: &[
        RESOURCE, VARIABLE, LOCALS, OUTPUT, DATA, EPHEMERAL, ACTION, MODULE, PROVIDER, CHECK,
        IMPORT, MOVED, REMOVED, TERRAFORM, LANGUAGE,
    ],
    others: Others::Blocks,
    ..block("", Place::Foreign)
};

const VARIABLE: BlockType = BlockType {
    arguments: &[
        address("type"),
        literal("default"),
        DESCRIPTION,
        flag("sensitive").since(Since::both(0, 14)),
        flag("nullable").since(Since::both(1, 1)),
        flag("ephemeral").since(EPHEMERAL.since),
        DEPRECATED,
        flag("const").since(Since::terraform(1, 15).and_opentofu(1, 12)),
    ],
    blocks: &[condition("validation", Since::both(0, 13))],
    strings: Strings::Literal,
    ..declaration("variable", DeclKind::Variable, Place::Variable, &["name"])
};

const LOCALS: BlockType = BlockType {
    others: Others::Arguments,
    ..declaration("locals", DeclKind::Local, Place::Foreign, &[])
};

const OUTPUT: BlockType = BlockType {
    arguments: &[
        value("value").required(),
        DESCRIPTION,
        flag("sensitive"),
        flag("ephemeral").since(EPHEMERAL.since),
        DEPRECATED,
        DEPENDS_ON,
        address("type").since(Since::terraform(1, 15)),
    ],
    blocks: &[PRECONDITION],
    reserved: &["count", "for_each", "postcondition"],
    ..declaration("output", DeclKind::Output, Place::Output, &["name"])
};

const RESOURCE: BlockType = BlockType {
    blocks: &[LIFECYCLE, PROVISIONER, CONNECTION, ESCAPE],
    ..resource("resource", DeclKind::Resource)
};
const DATA: BlockType = resource("data", DeclKind::Data);
const EPHEMERAL: BlockType = BlockType {
    since: Since::terraform(1, 10).and_opentofu(1, 11),
    ..resource("ephemeral", DeclKind::Ephemeral)
};
const ACTION: BlockType = BlockType {
    arguments: &[COUNT, FOR_EACH, CONFIGURATION],
    blocks: &[BlockType { name: "config", is_single: true, ..NESTED }],
    others: Others::Nothing,
    since: ACTIONS,
    ..resource("action", DeclKind::Action)
};

const MODULE: BlockType = BlockType {
    arguments: &[
        SOURCE,
        VERSION,
        CONFIGURATIONS,
        COUNT.since(Since::both(0, 13)),
        FOR_EACH.since(Since::both(0, 13)),
        DEPENDS_ON.since(Since::both(0, 13)),
        flag("ignore_nested_deprecations").since(Since::terraform(1, 15)),
    ],
    blocks: &[ESCAPE, BlockType { since: ENABLED.since, blocks: &[], ..READ_LIFECYCLE }],
    others: Others::Arguments,
    exclusive: &[COUNT.name, FOR_EACH.name],
    ..declaration("module", DeclKind::Module, Place::ModuleCall, &["name"])
};

const PROVIDER: BlockType = BlockType {
    arguments: &[
        ALIAS,
        constant("version", ValueType::String).or_null(),
        FOR_EACH.since(Since::opentofu(1, 9)),
    ],
    blocks: &[ESCAPE],
    reserved: &["count", "depends_on", "source", "lifecycle", "locals"],
    others: Others::Provided,
    ..declaration("provider", DeclKind::Provider, Place::Provider, &["name"])
};

const CHECK: BlockType = BlockType {
    blocks: &[
        ASSERT,
        BlockType { is_single: true, reserved: &["count", "for_each", "lifecycle"], ..DATA },
    ],
    needs_one: &[ASSERT.name],
    is_final: true,
    since: Since::both(1, 5),
    ..declaration("check", DeclKind::Check, Place::Check, &["name"])
};

const IMPORT: BlockType = BlockType {
    arguments: &[
        address("to").required(),
        typed("id", ValueType::String),
        value("identity").since(Since::both(1, 12)),
        CONFIGURATION,
        FOR_EACH.since(Since::both(1, 7)),
    ],
    exclusive: &["id", "identity"],
    needs_one: &["id", "identity"],
    reserved: &["count"],
    is_final: true,
    since: Since::both(1, 5),
    ..declaration("import", DeclKind::Import, Place::Import, &[])
};

const MOVED: BlockType = BlockType {
    arguments: &[address("from").required(), address("to").required()],
    reserved: &["count", "for_each"],
    is_final: true,
    since: Since::both(1, 1),
    ..declaration("moved", DeclKind::Moved, Place::Foreign, &[])
};

const REMOVED: BlockType = BlockType {
    arguments: &[address("from").required()],
    blocks: &[
        BlockType {
            arguments: &[flag("destroy")],
            blocks: &[],
            is_single: false,
            ..READ_LIFECYCLE
        },
        BlockType { since: Since::terraform(1, 9).and_opentofu(1, 10), ..PROVISIONER },
        BlockType { since: Since::terraform(1, 9), ..CONNECTION },
    ],
    reserved: &["count", "for_each", "destroy"],
    since: Since::both(1, 7),
    ..declaration("removed", DeclKind::Removed, Place::Removed, &[])
};

const TERRAFORM: BlockType = BlockType {
    arguments: &[
        constant("required_version", ValueType::String).or_null(),
        literal("experiments"),
        address("language").takes(Takes::Word(&["TF2021"])),
    ],
    blocks: &[
        BlockType {
            labels: &["type"],
            strings: Strings::Literal,
            is_single: true,
            variants: &[LOCAL_BACKEND],
            ..foreign("backend")
        },
        BlockType {
            since: Since::both(1, 1),
            is_single: true,
            strings: Strings::Literal,
            ..foreign("cloud")
        },
        BlockType { strings: Strings::Literal, is_single: true, ..foreign("required_providers") },
        labelled("provider_meta"),
        BlockType { since: Since::opentofu(1, 7), is_single: true, ..foreign("encryption") },
        BlockType { labels: &["type"], strings: Strings::Literal, ..foreign("state_store") },
    ],
    strings: Strings::Literal,
    ..declaration("terraform", DeclKind::Settings, Place::Foreign, &[])
};

const LOCAL_BACKEND: BlockType = BlockType {
    arguments: &[
        constant("path", ValueType::String).or_null(),
        constant("workspace_dir", ValueType::String).or_null(),
    ],
    ..block("local", Place::Foreign)
};

const LANGUAGE: BlockType = BlockType {
    declares: Some(DeclKind::Settings),
    since: Since::opentofu(1, 12),
    ..foreign("language")
};

const LIFECYCLE: BlockType = BlockType {
    arguments: &[
        flag("create_before_destroy"),
        special("prevent_destroy")
            .takes(Takes::Constant(ValueType::Bool))
            .computed(Since::opentofu(1, 12)),
        address("ignore_changes").takes(Takes::AttributePaths),
        dependency("replace_triggered_by").takes(Takes::Triggers).since(Since::both(1, 2)),
        ENABLED,
        special("destroy").since(Since::terraform(1, 16).and_opentofu(1, 12)),
    ],
    blocks: &[PRECONDITION, POSTCONDITION, ACTION_TRIGGER],
    reserved: &["count", "for_each", "depends_on"],
    ..READ_LIFECYCLE
};

/// Of what Terraform reads, but does not manage.
const READ_LIFECYCLE: BlockType = BlockType {
    arguments: &[ENABLED],
    blocks: &[PRECONDITION, POSTCONDITION],
    reserved: &[
        "create_before_destroy",
        "prevent_destroy",
        "ignore_changes",
        "replace_triggered_by",
    ],
    is_single: true,
    ..block("lifecycle", Place::Lifecycle)
};

const ACTION_TRIGGER: BlockType = BlockType {
    arguments: &[
        address("events").takes(Takes::Paths).required(),
        dependency("actions").required(),
        typed("condition", ValueType::Bool),
    ],
    others: Others::Unjudged(Role::Special),
    since: ACTIONS,
    ..block("action_trigger", Place::ActionTrigger)
};

const PRECONDITION: BlockType = condition("precondition", Since::both(1, 2));
const POSTCONDITION: BlockType = condition("postcondition", PRECONDITION.since);
pub(super) const ASSERT: BlockType = condition("assert", Since::ALWAYS);

pub(super) const DYNAMIC: BlockType = BlockType {
    labels: &["type"],
    arguments: &[value("for_each"), address("iterator"), value("labels")],
    blocks: &[BlockType { name: "content", ..NESTED }],
    // Its shape has a rule of its own.
    others: Others::Unjudged(Role::Value),
    ..block("dynamic", Place::Dynamic)
};
pub(super) const NESTED: BlockType =
    BlockType { others: Others::Provided, ..block("", Place::Nested) };
pub(super) const FOREIGN: BlockType = foreign("");

/// It holds arguments whose names would otherwise be Terraform's own.
pub(super) const ESCAPE: BlockType = BlockType { name: "_", is_single: true, ..NESTED };

const ACTIONS: Since = Since::terraform(1, 14);
const COUNT: Argument = value("count").meta();
const FOR_EACH: Argument = value("for_each").meta();
const ENABLED: Argument = typed("enabled", ValueType::Bool).since(Since::opentofu(1, 11));
const DEPENDS_ON: Argument = dependency("depends_on").takes(Takes::Dependencies);
const DESCRIPTION: Argument = constant("description", ValueType::String);
const DEPRECATED: Argument =
    constant("deprecated", ValueType::String).since(Since::terraform(1, 15).and_opentofu(1, 10));
const CONFIGURATION: Argument = address("provider").takes(Takes::Configuration);
pub(super) const CONFIGURATIONS: Argument = address("providers").takes(Takes::Configurations);
pub(super) const SOURCE: Argument =
    Argument { is_required: true, takes_null: false, name: "source", ..VERSION };
pub(super) const VERSION: Argument = special("version")
    .takes(Takes::Constant(ValueType::String))
    .computed(features::COMPUTED_SOURCE)
    .or_null();
pub(super) const ALIAS: Argument = constant("alias", ValueType::String);

const fn resource(name: &'static str, kind: DeclKind) -> BlockType {
    BlockType {
        arguments: const { &[COUNT, FOR_EACH, CONFIGURATION, DEPENDS_ON] },
        blocks: &[READ_LIFECYCLE, ESCAPE],
        others: Others::Provided,
        exclusive: &[COUNT.name, FOR_EACH.name],
        ..declaration(name, kind, Place::Resource, &["type", "name"])
    }
}
