"""What `terraform providers schema -json` prints, with the few keys that tfsift adds."""

from typing import Literal, NotRequired, TypeAlias, TypedDict

Type: TypeAlias = "str | list[Type | dict[str, Type]]"
Kind: TypeAlias = Literal["resource_schemas", "data_source_schemas", "ephemeral_resource_schemas"]

KEYWORDS: dict[Kind, str] = {
    "resource_schemas": "resource",
    "data_source_schemas": "data",
    "ephemeral_resource_schemas": "ephemeral",
}


class Nested(TypedDict):
    nesting_mode: str
    attributes: dict[str, "Attribute"]


class Attribute(TypedDict, total=False):
    type: Type
    nested_type: Nested
    required: bool
    optional: bool
    computed: bool
    sensitive: bool
    deprecated: bool
    write_only: bool
    # Added: the type is only roughly known.
    approximate: bool
    # Added: of an attribute that may be written as blocks, the keys that each of those needs.
    required_keys: list[str]


class BlockType(TypedDict):
    nesting_mode: str
    block: "Block"
    min_items: NotRequired[int]
    max_items: NotRequired[int]
    approximate: NotRequired[bool]


class Block(TypedDict, total=False):
    # Added: what it holds is not known.
    open: bool
    attributes: dict[str, Attribute]
    block_types: dict[str, BlockType]
    deprecated: bool


class Schema(TypedDict):
    block: Block


class Provider(TypedDict, total=False):
    provider: Schema
    resource_schemas: dict[str, Schema]
    data_source_schemas: dict[str, Schema]
    ephemeral_resource_schemas: dict[str, Schema]


class Release(TypedDict):
    version: str
    # The package that the facts were read from, and its licence.
    package: str
    licence: str
    schema: Provider


def numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))
