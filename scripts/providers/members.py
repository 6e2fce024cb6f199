"""The arguments and blocks of one type, and configurations that set some of them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from probes import takes_blocks
from schema import Attribute, Block, Type

# From the type itself, which is the empty one.
Path: TypeAlias = tuple[str, ...]

# How deep blocks are probed, unless that makes for too many members.
DEPTH = 4
MAX_MEMBERS = 700
FILLER = "filler"


@dataclass
class Member:
    # `None` for a block.
    type: "Type | None"
    # How many times it must be there.
    needed: int
    # Whether Terraform puts an error in it on another line, as in a set or three blocks deep.
    is_elusive: bool
    is_probed: bool
    inner: list[Path] = field(default_factory=list)


@dataclass
class Text:
    text: str
    # What starts on each line, from the first.
    lines: list[Path]


def filler(ty: Type) -> str:
    match ty:
        case "number":
            return "1"
        case "bool":
            return "true"
        case ["list" | "set", str() | list() as element]:
            return f"[{filler(element)}]"
        case ["map", str() | list() as element]:
            return f"{{ key = {filler(element)} }}"
        case ["object", dict() as fields]:
            return "{ " + ", ".join(f"{name} = null" for name in fields) + " }"
    return json.dumps(FILLER)


def as_block(attribute: Attribute) -> Block | None:
    match attribute.get("type"):
        case [_, ["object", dict() as fields]] if takes_blocks(attribute):
            needed = attribute.get("required_keys", [])
            return {
                "attributes": {
                    name: {"type": ty, "optional": True, "required": name in needed}
                    for name, ty in fields.items()
                }
            }
    return None


def prefixes(path: Path) -> Iterator[Path]:
    return (path[:length] for length in range(1, len(path) + 1))


class Members(dict[Path, Member]):
    def __init__(self, keyword: str, name: str, block: Block) -> None:
        self.keyword, self.name = keyword, name
        for depth in range(DEPTH, 0, -1):
            self.clear()
            self[()] = Member(None, 1, is_elusive=False, is_probed=False)
            self.add((), block, depth)
            if len(self) <= MAX_MEMBERS:
                break
        self.probed = [path for path, member in self.items() if member.is_probed]

    def add(self, at: Path, block: Block, depth: int) -> None:
        def add(
            name: str, ty: "Type | None", needed: int, is_set: bool, inner: Block | None
        ) -> None:
            is_probed = depth >= bool(inner is not None) and (*at, name) not in [
                ("id",),
                ("timeouts",),
            ]
            if is_probed or needed:
                self[at].inner.append((*at, name))
                self[*at, name] = Member(
                    ty, needed, self[at].is_elusive or is_set or len(at) >= 3, is_probed
                )
                if inner is not None:
                    self.add((*at, name), inner, depth - 1)

        for name, each in block.get("attributes", {}).items():
            needed = int(each.get("required", False))
            if (inner := as_block(each)) is not None and not at:
                add(name, None, needed, True, inner)
            elif needed or (each.get("optional") and "type" in each):
                add(name, each.get("type", "dynamic"), needed, False, None)
        for name, nested in block.get("block_types", {}).items():
            is_set = nested["nesting_mode"] == "set"
            add(name, None, nested.get("min_items", 0), is_set, nested["block"])

    def write(self, label: int, values: dict[Path, str | None]) -> Text:
        """With `values`, and all that is required. `None` stands for any value."""
        present = {prefix for path in values for prefix in prefixes(path)}
        lines: list[tuple[Path, str]] = [((), f'{self.keyword} "{self.name}" "p{label}" {{')]

        def body(at: Path) -> None:
            for path in self[at].inner:
                member = self[path]
                if member.type is None:
                    for _ in range(max(member.needed, path in present)):
                        lines.append((path, f"{path[-1]} {{"))
                        body(path)
                elif member.needed or path in present:
                    # A provider passes over a block that holds anything unknown.
                    other = filler(member.type) if at or path in present else "var.x"
                    lines.append((path, f"{path[-1]} = {values.get(path) or other}"))
            lines.append((at, "}"))

        body(())
        return Text("".join(f"{line}\n" for _, line in lines), [path for path, _ in lines])
