//! Every built-in block and argument. A new one is one entry here.

use super::block_type::Argument;
use super::{BlockType, DeclKind, Others, Place, Role, Since, Strings};

pub(super) const FILE: BlockType = BlockType {
    blocks: &[
        RESOURCE, VARIABLE, LOCALS, OUTPUT, DATA, EPHEMERAL, ACTION, MODULE, PROVIDER, CHECK,
        IMPORT, MOVED, REMOVED, TERRAFORM, LANGUAGE,
    ],
    others: Others::Blocks,
    ..block("", Place::Foreign)
};

/// Of a terragrunt file, the blocks that tfsift reads.
pub(super) const UNIT: BlockType = BlockType {
    blocks: &[
        BlockType { blocks: &[labelled("extra_arguments")], ..foreign("terraform") },
        foreign("locals"),
        labelled("include"),
        labelled("dependency"),
        labelled("generate"),
    ],
    ..FOREIGN
};

const VARIABLE: BlockType = BlockType {
    arguments: &[
        address("type"),
        literal("default"),
        literal("description"),
        literal("sensitive").since(Since::both(0, 14)),
        literal("nullable").since(Since::both(1, 1)),
        literal("ephemeral").since(EPHEMERAL.since),
        literal("deprecated").since(Since::terraform(1, 15).and_opentofu(1, 10)),
        literal("const").since(Since::terraform(1, 15).and_opentofu(1, 12)),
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
        literal("description"),
        special("sensitive"),
        special("ephemeral").since(EPHEMERAL.since),
        literal("deprecated").since(Since::terraform(1, 15).and_opentofu(1, 10)),
        DEPENDS_ON,
        address("type").since(Since::terraform(1, 15)),
    ],
    blocks: &[PRECONDITION],
    ..declaration("output", DeclKind::Output, Place::Output, &["name"])
};

const RESOURCE: BlockType = BlockType {
    blocks: &[LIFECYCLE, PROVISIONER, CONNECTION],
    ..resource("resource", DeclKind::Resource)
};
const DATA: BlockType = resource("data", DeclKind::Data);
const EPHEMERAL: BlockType = BlockType {
    since: Since::terraform(1, 10).and_opentofu(1, 11),
    ..resource("ephemeral", DeclKind::Ephemeral)
};
const ACTION: BlockType = BlockType { since: ACTIONS, ..resource("action", DeclKind::Action) };

const MODULE: BlockType = BlockType {
    arguments: &[
        special("source").required(),
        special("version"),
        special("providers"),
        COUNT.since(Since::both(0, 13)),
        FOR_EACH.since(Since::both(0, 13)),
        DEPENDS_ON.since(Since::both(0, 13)),
        value("ignore_nested_deprecations").meta().since(Since::terraform(1, 15)),
    ],
    blocks: &[
        BlockType { name: "_", ..NESTED },
        BlockType { since: Since::opentofu(1, 11), ..LIFECYCLE },
    ],
    others: Others::Arguments,
    conflict: Some([COUNT.name, FOR_EACH.name]),
    ..declaration("module", DeclKind::Module, Place::ModuleCall, &["name"])
};

const PROVIDER: BlockType = BlockType {
    arguments: &[special("alias"), special("version"), FOR_EACH.since(Since::opentofu(1, 9))],
    others: Others::Provided,
    ..declaration("provider", DeclKind::Provider, Place::Provider, &["name"])
};

const CHECK: BlockType = BlockType {
    blocks: &[condition("assert", Since::ALWAYS), DATA],
    since: Since::both(1, 5),
    ..declaration("check", DeclKind::Check, Place::Check, &["name"])
};

const IMPORT: BlockType = BlockType {
    arguments: &[
        address("to").required(),
        value("id"),
        value("identity").since(Since::both(1, 12)),
        address("provider"),
        FOR_EACH.since(Since::both(1, 7)),
    ],
    conflict: Some(["id", "identity"]),
    since: Since::both(1, 5),
    ..declaration("import", DeclKind::Import, Place::Import, &[])
};

const MOVED: BlockType = BlockType {
    arguments: &[address("from").required(), address("to").required()],
    since: Since::both(1, 1),
    ..declaration("moved", DeclKind::Moved, Place::Foreign, &[])
};

const REMOVED: BlockType = BlockType {
    arguments: &[address("from").required()],
    blocks: &[LIFECYCLE, PROVISIONER, CONNECTION],
    since: Since::both(1, 7),
    ..declaration("removed", DeclKind::Removed, Place::Removed, &[])
};

const TERRAFORM: BlockType = BlockType {
    arguments: &[literal("required_version"), literal("experiments"), literal("language")],
    blocks: &[
        BlockType { labels: &["type"], strings: Strings::Literal, ..foreign("backend") },
        BlockType { since: Since::both(1, 1), ..foreign("cloud") },
        BlockType { strings: Strings::Literal, ..foreign("required_providers") },
        labelled("provider_meta"),
        BlockType { since: Since::opentofu(1, 7), ..foreign("encryption") },
        BlockType { labels: &["type"], strings: Strings::Literal, ..foreign("state_store") },
    ],
    strings: Strings::Literal,
    ..declaration("terraform", DeclKind::Settings, Place::Foreign, &[])
};

const LANGUAGE: BlockType = BlockType {
    declares: Some(DeclKind::Settings),
    since: Since::opentofu(1, 12),
    ..foreign("language")
};

const LIFECYCLE: BlockType = BlockType {
    arguments: &[
        special("create_before_destroy"),
        special("prevent_destroy"),
        address("ignore_changes"),
        dependency("replace_triggered_by").since(Since::both(1, 2)),
        value("enabled").since(Since::opentofu(1, 11)),
        special("destroy"),
    ],
    blocks: &[PRECONDITION, condition("postcondition", PRECONDITION.since), ACTION_TRIGGER],
    is_single: true,
    ..block("lifecycle", Place::Lifecycle)
};

const ACTION_TRIGGER: BlockType = BlockType {
    arguments: &[address("events"), dependency("actions"), value("condition")],
    others: Others::Unjudged(Role::Special),
    since: ACTIONS,
    ..block("action_trigger", Place::ActionTrigger)
};

const PROVISIONER: BlockType = BlockType {
    labels: &["type"],
    arguments: &[
        Argument { words: &["create", "destroy"], ..special("when") },
        Argument { words: &["continue", "fail"], ..special("on_failure") },
    ],
    blocks: &[CONNECTION],
    others: Others::Provided,
    ..block("provisioner", Place::Provisioner)
};

const CONNECTION: BlockType =
    BlockType { others: Others::Unjudged(Role::Value), ..block("connection", Place::Connection) };
const PRECONDITION: BlockType = condition("precondition", Since::both(1, 2));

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

const ACTIONS: Since = Since::terraform(1, 14);
const COUNT: Argument = value("count").meta();
const FOR_EACH: Argument = value("for_each").meta();
const DEPENDS_ON: Argument = dependency("depends_on");

const fn block(name: &'static str, place: Place) -> BlockType {
    BlockType {
        name,
        place,
        declares: None,
        labels: &[],
        arguments: &[],
        blocks: &[],
        others: Others::Nothing,
        strings: Strings::Templates,
        conflict: None,
        is_single: false,
        since: Since::ALWAYS,
    }
}

const fn declaration(
    name: &'static str,
    kind: DeclKind,
    place: Place,
    labels: &'static [&'static str],
) -> BlockType {
    BlockType { declares: Some(kind), labels, ..block(name, place) }
}

const fn resource(name: &'static str, kind: DeclKind) -> BlockType {
    BlockType {
        arguments: const { &[COUNT, FOR_EACH, address("provider"), DEPENDS_ON] },
        blocks: &[LIFECYCLE],
        others: Others::Provided,
        conflict: Some([COUNT.name, FOR_EACH.name]),
        ..declaration(name, kind, Place::Resource, &["type", "name"])
    }
}

const fn condition(name: &'static str, since: Since) -> BlockType {
    BlockType {
        arguments: const { &[value("condition").required(), value("error_message").required()] },
        since,
        ..block(name, Place::Condition)
    }
}

const fn foreign(name: &'static str) -> BlockType {
    BlockType { others: Others::Unjudged(Role::Special), ..block(name, Place::Foreign) }
}

const fn labelled(name: &'static str) -> BlockType {
    BlockType { labels: &["name"], ..foreign(name) }
}

const fn value(name: &'static str) -> Argument {
    Argument {
        name,
        role: Role::Value,
        strings: Strings::Templates,
        is_required: false,
        is_meta: false,
        words: &[],
        since: Since::ALWAYS,
    }
}

const fn special(name: &'static str) -> Argument {
    Argument { role: Role::Special, ..value(name).meta() }
}

const fn literal(name: &'static str) -> Argument {
    Argument { strings: Strings::Literal, ..special(name) }
}

/// It is read by its form, as a type or a path is.
const fn address(name: &'static str) -> Argument {
    Argument { strings: Strings::Expressions, ..special(name) }
}

const fn dependency(name: &'static str) -> Argument {
    Argument { role: Role::Address, ..address(name) }
}

impl Argument {
    const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    const fn meta(self) -> Self {
        Self { is_meta: true, ..self }
    }

    const fn since(self, since: Since) -> Self {
        Self { since, ..self }
    }
}
