"""Real resource blocks, cut loose from their modules, and the slips that people make in them."""

import copy
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from schema import Block as Schema

HEADER = re.compile(
    r'^(resource|data) "([a-z0-9_]+)" "[^"]+" \{\n(.*?)^\}', re.MULTILINE | re.DOTALL
)
ARGUMENT = re.compile(r"(\w+) *= *(.*)", re.DOTALL)
NESTED = re.compile(r'(?:dynamic +"(\w+)"|(\w+)) *\{(\})?')
LITERAL = re.compile(r'(?:"[^"$%\\\n]*"|-?\d+|true|false|null|\w+ *=|[\s\[\]{},=])*')
TERRAFORMS_OWN = {
    "count",
    "for_each",
    "provider",
    "depends_on",
    "lifecycle",
    "provisioner",
    "connection",
}
UNKNOWN = "var.x"
WRONG_VALUES = [
    '"text"',
    '["text"]',
    '{ key = "text" }',
    '[["text"]]',
    '{ key = ["text"] }',
    "7",
    "null",
]


@dataclass
class Block:
    name: str
    arguments: dict[str, str] = field(default_factory=dict)
    blocks: list["Block"] = field(default_factory=list)
    is_dynamic: bool = False

    def body(self) -> str:
        lines = [f"{name} = {value}\n" for name, value in self.arguments.items()]
        return "".join([*lines, *(inner.text() for inner in self.blocks)])

    def text(self) -> str:
        if self.is_dynamic:
            return (
                f'dynamic "{self.name}" {{\nfor_each = {UNKNOWN}\ncontent {{\n{self.body()}}}\n}}\n'
            )
        return f"{self.name} {{\n{self.body()}}}\n"

    def with_schemas(self, schema: Schema) -> Iterator[tuple["Block", Schema]]:
        yield self, schema
        for inner in self.blocks:
            nested = schema.get("block_types", {}).get(inner.name)
            yield from inner.with_schemas(nested["block"] if nested else {})


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def read_body(name: str, lines: list[str]) -> Block:
    """Relies on the layout of `terraform fmt`, and raises `ValueError` for any other."""
    block = Block(name)
    while lines:
        depth = indentation(lines[0])
        is_inside = [indentation(line) > depth or line.lstrip()[0] in "}])" for line in lines[1:]]
        length = 1 + [*is_inside, False].index(False)
        item, lines = lines[:length], lines[length:]
        if argument := ARGUMENT.fullmatch("\n".join(item).strip()):
            block.arguments[argument[1]] = (
                argument[2] if LITERAL.fullmatch(argument[2]) else UNKNOWN
            )
        elif nested := NESTED.fullmatch(item[0].strip()):
            inner = read_body(nested[1] or nested[2], item[1:-1])
            if nested[1]:
                (content,) = inner.blocks
                inner = Block(inner.name, content.arguments, content.blocks, is_dynamic=True)
            block.blocks.append(inner)
        else:
            raise ValueError(item[0])
    return block


def blocks_in(text: str) -> Iterator[tuple[str, Block]]:
    """Each with its keyword, and named for its type."""
    for keyword, type_name, body in HEADER.findall(text):
        lines = [line for line in body.splitlines() if not re.match(r"\s*(#|//|$)", line)]
        try:
            block = read_body(type_name, lines)
        except ValueError:
            continue
        block.arguments = {k: v for k, v in block.arguments.items() if k not in TERRAFORMS_OWN}
        block.blocks = [inner for inner in block.blocks if inner.name not in TERRAFORMS_OWN]
        yield keyword, block


def misspell(rng: random.Random, name: str) -> str:
    # The start of a type names its provider.
    at = rng.randrange(name.find("_") + 1 if len(name) > 8 else 0, len(name))
    letter = rng.choice("abcdefghijklmnopqrstuvwxyz")
    before, own, after = name[:at], name[at], name[at + 1 :]
    slips = [before + after, before + letter + after, before + own * 2 + after, name + "s"]
    slips.append(before + after[:1] + own + after[1:])
    return rng.choice([slip for slip in slips if slip != name and slip[:1].isalpha()])


def misspell_argument(rng: random.Random, block: Block, _: Schema) -> None:
    name = rng.choice(list(block.arguments))
    block.arguments[misspell(rng, name)] = block.arguments.pop(name)


def misspell_block(rng: random.Random, block: Block, _: Schema) -> None:
    inner = rng.choice(block.blocks)
    inner.name = misspell(rng, inner.name)


def invent_argument(rng: random.Random, block: Block, _: Schema) -> None:
    block.arguments[rng.choice(["colour", "tags", "location", "enabled", "labels"])] = UNKNOWN


def drop_argument(rng: random.Random, block: Block, _: Schema) -> None:
    del block.arguments[rng.choice(list(block.arguments))]


def drop_block(rng: random.Random, block: Block, _: Schema) -> None:
    block.blocks.remove(rng.choice(block.blocks))


def repeat_block(rng: random.Random, block: Block, _: Schema) -> None:
    block.blocks.append(copy.deepcopy(rng.choice(block.blocks)))


def change_value(rng: random.Random, block: Block, _: Schema) -> None:
    block.arguments[rng.choice(list(block.arguments))] = rng.choice(WRONG_VALUES)


def argument_as_block(rng: random.Random, block: Block, _: Schema) -> None:
    name = rng.choice(list(block.arguments))
    del block.arguments[name]
    block.blocks.append(Block(name))


def block_as_argument(rng: random.Random, block: Block, _: Schema) -> None:
    inner = rng.choice(block.blocks)
    block.blocks.remove(inner)
    items = ", ".join(f"{name} = {value}" for name, value in inner.arguments.items())
    block.arguments[inner.name] = rng.choice([f"{{ {items} }}", f"[{{ {items} }}]"])


def set_computed(rng: random.Random, block: Block, schema: Schema) -> None:
    computed = [name for name, each in schema.get("attributes", {}).items() if each.get("computed")]
    block.arguments[rng.choice(computed)] = '"text"'


def literal(rng: random.Random, block: Block, regex: str) -> tuple[str, re.Match[str]]:
    """An argument that has a match, and that match."""
    matches = ((name, re.search(regex, value)) for name, value in block.arguments.items())
    return rng.choice([(name, found) for name, found in matches if found])


def spoil_string(rng: random.Random, block: Block, _: Schema) -> None:
    name, found = literal(rng, block, r'(?<=")[^"]+(?="\]?$)')
    text, at = found[0], rng.randrange(len(found[0]))
    spoilt = [
        text.swapcase(),
        text[:at] + text[at + 1 :],
        text[:at] + rng.choice(" _-./!A") + text[at:],
        text * rng.choice([3, 10, 100]),
        "",
    ]
    block.arguments[name] = found.string.replace(text, rng.choice(spoilt))


def spoil_number(rng: random.Random, block: Block, _: Schema) -> None:
    name, found = literal(rng, block, r"^\d+$")
    number = int(found[0])
    block.arguments[name] = str(rng.choice([0, -number, number + 1, number * 1000, number + 0.5]))


def set_optional(rng: random.Random, block: Block, schema: Schema) -> None:
    guesses = {
        "string": ['"example"', '"Not valid!"', '"10.0.0.0"', f'"{"name-" * 60}"'],
        "number": ["0", "1", "100000"],
        "bool": ["true", "false"],
    }
    choices = [
        (name, guesses[str(each.get("type"))])
        for name, each in schema.get("attributes", {}).items()
        if str(each.get("type")) in guesses and (each.get("optional") or each.get("required"))
    ]
    name, values = rng.choice(choices)
    block.arguments[name] = rng.choice(values)


Slip: TypeAlias = Callable[[random.Random, Block, Schema], None]

SLIPS: list[Slip] = [
    misspell_argument,
    misspell_argument,
    misspell_block,
    invent_argument,
    drop_argument,
    drop_block,
    repeat_block,
    change_value,
    change_value,
    argument_as_block,
    block_as_argument,
    set_computed,
]
VALUE_SLIPS: list[Slip] = [spoil_string, spoil_string, spoil_number, set_optional, set_optional]


def slip(rng: random.Random, original: Block, schema: Schema) -> tuple[str, Block]:
    """A copy with one slip, or now and then with none, and the name of that."""
    block = copy.deepcopy(original)
    chance = rng.random()
    if chance < 0.15:
        return "none", block
    if chance < 0.2:
        provider, _, rest = block.name.partition("_")
        block.name = f"{provider}_{misspell(rng, rest)}"
        return "misspell_type", block
    for _ in range(100):
        make = rng.choice(SLIPS if chance < 0.6 else VALUE_SLIPS)
        try:
            make(rng, *rng.choice(list(block.with_schemas(schema))))
        except IndexError:
            # That block has nothing to make this slip in.
            continue
        return make.__name__, block
    return "none", block
