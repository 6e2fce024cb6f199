"""The clouds' own descriptions of their APIs, from PyPI, in one form."""

import gzip
import json
import re
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Field:
    """A value, or the element of a list."""

    type: str
    words: list[str] = field(default_factory=list)
    min: float | None = None
    max: float | None = None
    regex: str | None = None
    text: str = ""
    # By name. They are made on demand, as some hold themselves.
    members: dict[str, Callable[[], "Field"]] = field(default_factory=dict)
    is_list: bool = False
    # Whether `regex` is for all of a value even without anchors.
    is_regex_whole: bool = True


@dataclass
class Described:
    """What it takes to make one kind of thing."""

    services: set[str]
    noun: str
    body: Callable[[], Field]
    # The member that alone tells one from another.
    identifier: str | None = None


def squeezed(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


@dataclass
class Packages:
    root: Path

    @staticmethod
    def install(versions: dict[str, str], cache: Path) -> "Packages":
        pins = [f"{name}=={version}" for name, version in versions.items()]
        root = cache / "+".join(pins)
        if not root.exists():
            subprocess.run(
                ["pip", "install", "--quiet", "--no-deps", "--target", root, *pins], check=True
            )
        return Packages(root)

    def notice(self, package: str) -> str:
        (folder,) = self.root.glob(f"{package.replace('-', '_')}-*.dist-info")
        files = sorted(it for it in folder.rglob("*") if it.name.startswith(("LICENSE", "NOTICE")))
        return "\n".join([f"{folder.stem}\n", *(file.read_text() for file in files)])

    def load(self, path: str | Path) -> Json:
        data = (self.root / path).read_bytes()
        loaded: Json = json.loads(gzip.decompress(data) if str(path).endswith(".gz") else data)
        return loaded

    def api(self, service: str) -> Json:
        return self.load(max(self.root.glob(f"botocore/data/{service}/*/service-2.json.gz")))

    def aws_operations(self) -> Iterator[Described]:
        for folder in sorted(filter(Path.is_dir, (self.root / "botocore/data").iterdir())):
            api = self.api(folder.name)
            names = [api["metadata"].get(key, "") for key in ["serviceId", "endpointPrefix"]]
            services = set(map(squeezed, filter(None, [folder.name, *names])))
            for name, operation in api["operations"].items():
                found = re.fullmatch(r"(Create|Put|Register|Request|Attach)(\w+)", name)
                if found and "input" in operation:
                    noun = found[2] + "Attachment" * (found[1] == "Attach")
                    yield Described(
                        services,
                        squeezed(noun),
                        partial(of_shape, api["shapes"], operation["input"]),
                    )

    def aws_resources(self) -> Iterator[Described]:
        for name, digest in self.load("cfnlint/data/schemas/providers/us-east-1.json").items():
            if name.startswith("AWS::"):
                schema = self.load(f"cfnlint/data/schemas/resources/{digest}.json")
                _, service, noun = name.split("::")
                primary = [
                    it.removeprefix("/properties/") for it in schema.get("primaryIdentifier", [])
                ]
                body = partial(of_json_schema, schema.get("definitions", {}), False, schema)
                yield Described(
                    {squeezed(service)},
                    squeezed(noun),
                    body,
                    primary[0] if len(primary) == 1 else None,
                )

    def google_resources(self) -> Iterator[Described]:
        for path in sorted(
            self.root.glob("googleapiclient/discovery_cache/documents/*.v[0-9].json")
        ):
            api = self.load(path)
            for name, schema in api.get("schemas", {}).items():
                noun = squeezed(re.sub(r"^Google\w+V\d", "", name))
                yield Described(
                    {squeezed(api["name"])},
                    noun,
                    partial(of_json_schema, api["schemas"], True, schema),
                )


def of_shape(shapes: Json, reference: Json) -> Field:
    shape = shapes[reference["shape"]]
    text = reference.get("documentation", "")
    if shape["type"] == "list":
        element = of_shape(shapes, shape["member"])
        element.text, element.is_list = text, True
        return element
    members = {name: partial(of_shape, shapes, it) for name, it in shape.get("members", {}).items()}
    ty = "number" if shape["type"] in ["integer", "long", "float", "double"] else shape["type"]
    return Field(
        ty,
        shape.get("enum", []),
        shape.get("min"),
        shape.get("max"),
        shape.get("pattern"),
        text,
        dict(members),
    )


def of_json_schema(definitions: Json, is_whole: bool, schema: Json) -> Field:
    if "$ref" in schema:
        schema = definitions.get(schema["$ref"].rpartition("/")[2], {}) | schema
    if schema.get("type") == "array" and isinstance(schema.get("items"), dict):
        return of_json_schema(definitions, is_whole, schema["items"])
    members = {
        name: partial(of_json_schema, definitions, is_whole, it)
        for name, it in schema.get("properties", {}).items()
    }
    ty = "number" if schema.get("type") in ["integer", "number"] else str(schema.get("type"))
    low, high = ("minimum", "maximum") if ty == "number" else ("minLength", "maxLength")
    low_value, high_value = (float(schema[key]) if key in schema else None for key in [low, high])
    words = [it for it in schema.get("enum", []) if isinstance(it, str)]
    return Field(
        ty,
        words,
        low_value,
        high_value,
        schema.get("pattern"),
        schema.get("description", ""),
        dict(members),
        is_regex_whole=is_whole,
    )
