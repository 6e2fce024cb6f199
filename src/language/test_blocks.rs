//! The entries for test files and mock files.

use super::blocks::{ALIAS, ASSERT, CONFIGURATIONS, SOURCE, VERSION};
use super::entries::{address, block, constant, flag, labelled, special, value};
use super::{Argument, BlockType, Others, Place, Since, Takes, ValueType};

pub(super) const TEST_FILE: BlockType = BlockType {
    blocks: &[
        RUN,
        VARIABLES,
        labelled("provider"),
        MOCK_PROVIDER,
        OVERRIDE_RESOURCE,
        OVERRIDE_DATA,
        OVERRIDE_MODULE,
        BlockType { since: Since::terraform(1, 13), ..labelled("variable") },
        BlockType {
            arguments: &[PARALLEL],
            is_single: true,
            since: PARALLEL.since,
            ..plain("test")
        },
    ],
    others: Others::Blocks,
    ..plain("")
};

pub(super) const MOCK_FILE: BlockType =
    BlockType { blocks: MOCKS, others: Others::Blocks, ..plain("") };

const RUN: BlockType = BlockType {
    labels: &["name"],
    arguments: &[
        address("command").takes(Takes::Word(&["plan", "apply"])),
        address("expect_failures").takes(Takes::Paths),
        CONFIGURATIONS,
        constant("state_key", ValueType::String).since(Since::terraform(1, 11)),
        PARALLEL,
    ],
    blocks: &[
        ASSERT,
        VARIABLES,
        MODULE,
        PLAN_OPTIONS,
        OVERRIDE_RESOURCE,
        OVERRIDE_DATA,
        OVERRIDE_MODULE,
    ],
    reserved: &["count", "for_each"],
    ..plain("run")
};

const VARIABLES: BlockType =
    BlockType { others: Others::Arguments, is_single: true, ..plain("variables") };

const MODULE: BlockType = BlockType {
    arguments: &[Argument { computed: None, ..SOURCE }, Argument { computed: None, ..VERSION }],
    is_single: true,
    ..plain("module")
};

const PLAN_OPTIONS: BlockType = BlockType {
    arguments: &[
        address("mode").takes(Takes::Word(&["normal", "refresh-only"])),
        flag("refresh"),
        address("replace").takes(Takes::Paths),
        address("target").takes(Takes::Paths),
    ],
    is_single: true,
    ..plain("plan_options")
};

const MOCK_PROVIDER: BlockType = BlockType {
    labels: &["name"],
    arguments: &[
        ALIAS,
        constant("source", ValueType::String).since(Since::terraform(1, 7).and_opentofu(1, 13)),
        special("for_each").since(Since::opentofu(1, 11)),
        OVERRIDE_DURING,
    ],
    blocks: MOCKS,
    ..plain("mock_provider")
};

const MOCKS: &[BlockType] =
    &[mock("mock_resource"), mock("mock_data"), OVERRIDE_RESOURCE, OVERRIDE_DATA];

const OVERRIDE_RESOURCE: BlockType = BlockType {
    arguments: &[TARGET, value("values"), OVERRIDE_DURING],
    ..plain("override_resource")
};
const OVERRIDE_DATA: BlockType = BlockType { name: "override_data", ..OVERRIDE_RESOURCE };
const OVERRIDE_MODULE: BlockType = BlockType {
    arguments: &[TARGET, value("outputs"), OVERRIDE_DURING],
    ..plain("override_module")
};

const TARGET: Argument = address("target").required();
const PARALLEL: Argument = flag("parallel").since(Since::terraform(1, 12));
const OVERRIDE_DURING: Argument = address("override_during")
    .takes(Takes::Word(&["plan", "apply"]))
    .since(Since::terraform(1, 11));

const fn mock(name: &'static str) -> BlockType {
    BlockType {
        labels: &["type"],
        arguments: const { &[value("defaults"), OVERRIDE_DURING] },
        ..plain(name)
    }
}

const fn plain(name: &'static str) -> BlockType {
    block(name, Place::Foreign)
}
