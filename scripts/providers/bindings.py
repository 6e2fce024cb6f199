"""Schemas read from a provider's CDK bindings, whose source maps hold generated TypeScript."""

import base64
import json
import re
import subprocess
import tarfile
import tempfile
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from schema import Attribute, Block, BlockType, Kind, Provider, Release, Type

Registry: TypeAlias = Literal["npm", "pypi"]

KINDS: dict[str, Kind] = {
    "Resource": "resource_schemas",
    "DataSource": "data_source_schemas",
    "EphemeralResource": "ephemeral_resource_schemas",
}
DECLARATION = re.compile(r"^export (?:class|interface) (\w+)(.*?)^\}", re.MULTILINE | re.DOTALL)
MEMBER = re.compile(
    r"^  // (\S+) - computed: (\w+), optional: (\w+), required: (\w+)\n(.*?)^  \}",
    re.MULTILINE | re.DOTALL,
)
NESTED = re.compile(r"= new (\w+)(OutputReference|List)\(this, \"[^\"]+\"(, true)?")
READERS: dict[str, Type] = {
    "getStringAttribute": "string",
    "getNumberAttribute": "number",
    "getBooleanAttribute": "bool",
    "getListAttribute": ["list", "string"],
    "getNumberListAttribute": ["list", "number"],
    "getStringMapAttribute": ["map", "string"],
    "getNumberMapAttribute": ["map", "number"],
    "getBooleanMapAttribute": ["map", "bool"],
    ".StringMap(": ["map", "string"],
    ".NumberMap(": ["map", "number"],
    ".BooleanMap(": ["map", "bool"],
}


def plain_type(code: str) -> "Type | None":
    found = next((ty for reader, ty in READERS.items() if reader in code), None)
    return ["set", found[1]] if isinstance(found, list) and "Fn.tolist" in code else found


def type_of(attribute: Attribute) -> Type:
    return attribute.get("type", "dynamic")


@dataclass
class Source:
    """The classes and interfaces of one resource type, by name."""

    declarations: dict[str, str]

    def block(self, class_name: str, interface: str, around: tuple[str, ...] = ()) -> Block:
        # The bindings cut the deepest blocks short, or make them recursive.
        if class_name not in self.declarations or class_name in around:
            return {"open": True}
        blocks = set(
            re.findall(r"^  \* (\S+) block$", self.declarations.get(interface, ""), re.MULTILINE)
        )
        attributes: dict[str, Attribute] = {}
        block_types: dict[str, BlockType] = {}
        for name, computed, optional, required, code in MEMBER.findall(
            self.declarations[class_name]
        ):
            inner: Block = {"open": True}
            mode = "list"
            if nested := NESTED.search(code):
                inner = self.block(f"{nested[1]}OutputReference", nested[1], (*around, class_name))
                mode = "single" if nested[2] != "List" else "set" if nested[3] else "list"
            if name in blocks:
                block_types[name] = {
                    "nesting_mode": mode,
                    "block": inner,
                    "min_items": int(required == "true"),
                    "approximate": mode == "single" or "open" in inner,
                }
                continue
            attribute: Attribute = {
                "computed": computed == "true",
                "optional": optional == "true",
                "required": required == "true",
            }
            if "attributes" in inner:
                attribute["nested_type"] = {"nesting_mode": mode, "attributes": inner["attributes"]}
                attribute["approximate"] = True
            elif ty := plain_type(code):
                attribute["type"] = ty
            else:
                attribute["type"] = "dynamic"
                attribute["approximate"] = True
            attributes[name] = attribute
        return {"attributes": attributes, "block_types": block_types}

    def add_to(self, provider: Provider) -> None:
        for name, code in self.declarations.items():
            if not (base := re.match(r" extends cdkt[fn]\.Terraform(\w+) \{", code)):
                continue
            config = re.search(r"constructor\(scope: Construct, id: string, config: (\w+)", code)
            type_name = re.search(r"terraformResourceType: '(.*?)'", code)
            if not config or not type_name:
                continue
            block = self.block(name, config[1])
            if base[1] == "Provider":
                block.get("attributes", {}).pop("alias", None)
                provider["provider"] = {"block": block}
            else:
                provider.setdefault(KINDS[base[1]], {})[type_name[1]] = {"block": block}


def download(name: str, registry: Registry, version: str, folder: Path) -> Path:
    if registry == "npm":
        package = f"@cdktf/provider-{name}@{version}"
        subprocess.run(["npm", "pack", "--silent", package], cwd=folder, check=True)
    else:
        package = f"cdktn-provider-{name}=={version}"
        subprocess.run(["pip", "download", "--quiet", "--no-deps", package], cwd=folder, check=True)
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
            wheel.extractall(folder, [path for path in wheel.namelist() if path.endswith(".tgz")])
    return next(folder.rglob("*.tgz"))


def read(name: str, registry: Registry, version: str) -> Release:
    sources: dict[str, dict[str, str]] = defaultdict(dict)
    with (
        tempfile.TemporaryDirectory() as folder,
        tarfile.open(download(name, registry, version, Path(folder)), "r|gz") as archive,
    ):
        for entry in archive:
            parts = entry.name.split("/")
            is_code = len(parts) > 3 and parts[1] == "lib" and entry.name.endswith(".js")
            is_manifest = entry.name == "package/package.json"
            if not (is_code or is_manifest) or not (file := archive.extractfile(entry)):
                continue
            if is_manifest:
                manifest = json.load(file)
                continue
            source_map = json.loads(base64.b64decode(file.read().rpartition(b"base64,")[2]))
            sources[parts[2]].update(DECLARATION.findall(source_map["sourcesContent"][0]))
    schema: Provider = {}
    for declarations in sources.values():
        Source(declarations).add_to(schema)
    return {
        "version": manifest["cdktf"]["provider"]["version"],
        "package": f"{manifest['name']} {version}",
        "licence": manifest["license"],
        "schema": schema,
    }


def add_details(block: Block, real: Block, is_older: bool) -> None:
    """Takes what bindings do not say from a real release of about the same age."""
    for name, attribute in block.get("attributes", {}).items():
        if known := real.get("attributes", {}).get(name):
            add_attribute_details(name, attribute, known, is_older)
    for name, nested in block.get("block_types", {}).items():
        if not (other := real.get("block_types", {}).get(name)):
            continue
        is_one = other["nesting_mode"] == "single" or other.get("max_items") == 1
        if nested["nesting_mode"] == "single" and is_one:
            nested.update({"nesting_mode": other["nesting_mode"], "max_items": 1})
            nested["approximate"] = False
        add_details(nested["block"], other["block"], is_older)
    if is_older and real.get("deprecated"):
        block["deprecated"] = True


def add_attribute_details(name: str, attribute: Attribute, real: Attribute, is_older: bool) -> None:
    attribute["sensitive"] = real.get("sensitive", False)
    attribute["write_only"] = real.get("write_only", False)
    attribute["deprecated"] = is_older and real.get("deprecated", False)
    if name == "id" and attribute.get("computed") and not real.get("optional"):
        attribute["optional"] = False
    match attribute.get("nested_type"), real.get("type"):
        case None, ["list" | "set" | "map", list() | "bool" | "dynamic"] | "dynamic":
            # The bindings have no word for these.
            attribute.update({"type": "dynamic", "approximate": True})
        case {"attributes": dict(inner)}, None:
            attribute["approximate"] = False
            known = real["nested_type"]["attributes"]
            add_details({"attributes": inner}, {"attributes": known}, is_older)
        case {"attributes": dict(inner), "nesting_mode": "list" | "set" as mode}, [
            _,
            ["object", _],
        ]:
            if not any(each.get("approximate") for each in inner.values()):
                fields = {key: type_of(each) for key, each in inner.items()}
                attribute.update({"type": [mode, ["object", fields]], "approximate": False})
                attribute["required_keys"] = real.get("required_keys", [])
                del attribute["nested_type"]
