"""What a provider refuses in `validate` though its schema allows it."""

import re
from collections.abc import Iterator

from binaries import Installed
from schema import KEYWORDS, Attribute, Block, BlockType, Provider

# How deep blocks are probed.
DEPTH = 4

NEEDED_KEY = re.compile(r'The argument "(\w+)\.\d+\.(\w+)" is required')
AT_MOST = re.compile(r"(?:Attribute|Block) (\S+) list must contain .*at most (\d+) elements")
NEEDED_BLOCK = re.compile(
    r"(?:Attribute|Block) (\S+) (?:must have a configuration value|list must contain at least 1)"
)


def body(block: Block, depth: int = 0) -> str:
    """All that is required, and down to `depth` each nested block, both bare and filled."""
    attributes = block.get("attributes", {})
    lines = [f"{name} = var.x" for name, each in attributes.items() if each.get("required")]
    for name, nested in block.get("block_types", {}).items():
        depths = [0] * nested.get("min_items", 0)
        if depth:
            depths = [depth - 1] + [0] * (nested["nesting_mode"] != "single")
        lines += [f"{name} {{\n{body(nested['block'], each)}}}" for each in depths]
    return "".join(f"{line}\n" for line in lines)


def has_implicit_id(block: Block) -> bool:
    """The older plugin SDK gives each type an optional `id`, and puts limits in the schema."""
    return block.get("attributes", {}).get("id", {}).get("optional", False)


def takes_blocks(attribute: Attribute) -> bool:
    match attribute.get("type"):
        case ["list" | "set", ["object", _]]:
            return attribute.get("optional", False) or attribute.get("required", False)
    return False


def states_limits(block: Block) -> bool:
    nested = block.get("block_types", {}).values()
    return any(
        "max_items" in it or "min_items" in it or states_limits(it["block"]) for it in nested
    )


def nested_at(block: Block, path: str) -> BlockType | None:
    nested = None
    for name in re.sub(r"\[.*?\]", "", path).split("."):
        nested = block.get("block_types", {}).get(name)
        if nested is None:
            return None
        block = nested["block"]
    return nested


def probes(block: Block) -> Iterator[str]:
    if has_implicit_id(block):
        attributes = block.get("attributes", {})
        as_blocks = [name for name, each in attributes.items() if takes_blocks(each)]
        others = {name: each for name, each in attributes.items() if name not in as_blocks}
        bare = body({"attributes": others, "block_types": block.get("block_types", {})})
        yield bare + 'id = "x"\n' + "".join(f"{name} {{}}\n" for name in as_blocks)
    elif block.get("block_types") and not states_limits(block):
        yield body(block)
        yield body(block, DEPTH)


def learn(block: Block, message: str) -> None:
    attributes = block.get("attributes", {})
    if "invalid or unknown key" in message.lower():
        attributes["id"]["optional"] = False
    elif (found := NEEDED_KEY.search(message)) and takes_blocks(attributes.get(found[1], {})):
        attributes[found[1]].setdefault("required_keys", []).append(found[2])
    elif (found := AT_MOST.search(message)) and (nested := nested_at(block, found[1])):
        nested["max_items"] = int(found[2])
    elif (found := NEEDED_BLOCK.search(message)) and (nested := nested_at(block, found[1])):
        nested["min_items"] = 1


def probe(provider: Installed, schema: Provider) -> None:
    """Writes the answers into `schema`."""
    blocks: list[Block] = []
    texts: list[str] = []
    for kind, keyword in KEYWORDS.items():
        for name, each in schema.get(kind, {}).items():
            for text in probes(each["block"]):
                blocks.append(each["block"])
                texts.append(f'{keyword} "{name}" "p{len(texts)}" {{\n{text}}}\n')
    for block, errors in zip(blocks, provider.validate(texts), strict=True):
        for error in errors:
            learn(block, f"{error['summary']}: {error['detail']}")
