"""Puts together all that is known of values, as src/providers/values/constraints.rs reads it."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path as FilePath

import aws
import published
import references
from constraints import Inquiry, Limit
from descriptions import Field, Packages, squeezed
from members import Members, Path
from questions import Argument
from relations import Related, Relation
from schema import numbers
from value_tests import Format, Length, Pattern, Words, serialised

CURATED = tomllib.loads(FilePath(__file__).with_name("curated.toml").read_text())
# What the aws provider puts after a `name_prefix`.
SUFFIX = 26


@dataclass
class Node:
    """A type, a block or an argument. Each number has a bit for each release."""

    members: dict[str, "Node"] = field(default_factory=lambda: defaultdict(Node))
    probed: int = 0
    limits: dict[Limit, int] = field(default_factory=lambda: defaultdict(int))
    relations: dict[Relation, int] = field(default_factory=lambda: defaultdict(int))
    published: list[Limit] = field(default_factory=list)
    refers_to: tuple[str, str] | None = None
    wants: str | dict[str, str | tuple[str, str]] | None = None
    id: tuple[int, str] | None = None
    is_referred_to: bool = False
    unique_name: str | None = None

    def at(self, path: Path) -> "Node":
        return self.members[path[0]].at(path[1:]) if path else self

    def newest_limits(self) -> list[Limit]:
        return [
            it
            for it, releases in self.limits.items()
            if releases.bit_length() == self.probed.bit_length()
        ]

    def serialised(self) -> dict[str, object] | None:
        """`None` if it says nothing."""

        def limit(it: Limit) -> dict[str, object]:
            return {"any_of": list(map(serialised, it.any_of)), "exceptions": it.exceptions}

        members = {
            name: own for name, it in sorted(self.members.items()) if (own := it.serialised())
        }
        facts: dict[str, object] = vars(self) | {
            "members": members,
            "probed": 0,
            "limits": [(releases, limit(it)) for it, releases in self.limits.items()],
            "relations": [
                (releases, it._asdict()) for it, releases in sorted(self.relations.items())
            ],
            "published": list(map(limit, self.published)),
        }
        return facts | {"probed": self.probed} if any(facts.values()) else None


class Facts:
    def __init__(self, provider: str) -> None:
        self.provider = provider
        self.versions: list[str] = []
        # The arguments on whose characters the provider has a view of its own.
        self.spelt: set[tuple[str, Path]] = set()
        self.types: dict[tuple[str, str], Node] = defaultdict(Node)
        # Of the newest release that has each type.
        self.members: dict[tuple[str, str], Members] = {}

    def add_release(self, version: str, types: list[Related], arguments: list[Argument]) -> None:
        bit = 1 << len(self.versions)
        self.versions.append(version)
        for related in types:
            key = related.members.keyword, related.members.name
            self.members[key] = related.members
            for path in related.members:
                self.types[key].at(path).probed |= bit
            for relation in related.relations:
                anchor, local = anchored(relation)
                self.types[key].at(anchor).relations[local] |= bit
        for argument in arguments:
            members = argument.owner.members
            inquiry = Inquiry(argument)
            if inquiry.is_spelt_in_prose():
                self.spelt.add((members.name, argument.path))
            for limit in inquiry.limits():
                self.types[members.keyword, members.name].at(argument.path).limits[limit] |= bit

    def add_published(self, packages: Packages) -> None:
        things = {
            "aws": lambda: [packages.aws_operations(), packages.aws_resources()],
            "google": lambda: [packages.google_resources()],
        }.get(self.provider, list)()
        catalogues = list(map(published.Catalogue, things))
        resources = {name for keyword, name in self.members if keyword == "resource"}
        referable = resources - set(CURATED["not_referred_to"])
        for name in resources:
            self.add_id(name)
            self.types["resource", name].unique_name = CURATED["unique_names"].get(name)
        for (keyword, name), members in self.members.items():
            described: dict[Path, list[Field]] = defaultdict(list)
            for thing in (
                it
                for each in catalogues
                if keyword == "resource"
                for it in each.find(CURATED["joins"].get(name, name))
            ):
                for path, found in published.fields(members, thing).items():
                    described[path].append(found)
                self.add_unique_name(members, thing.noun, thing.identifier)
            for path in members.probed:
                if members[path].type in [
                    "string",
                    "number",
                    ["list", "string"],
                    ["set", "string"],
                ]:
                    self.add_argument(members, path, described[path], referable)
            if keyword == "data" and name in CURATED["id_prefixes"]:
                self.types[keyword, name].at(("id",)).published.append(id_of(name))
        self.add_curated()
        if self.provider == "aws":
            self.add_aws(packages)

    def add_id(self, name: str) -> None:
        forms = (form for form, names in CURATED["ids"].items() if name in names)
        has_id = name in CURATED["id_prefixes"] or self.provider == "azurerm"
        if form := "Id" if has_id else next(forms, None):
            since = CURATED["ids_since"].get(name, 0)
            releases = sum(
                1 << at for at, it in enumerate(self.versions) if numbers(it)[0] >= since
            )
            for keyword in ["resource"] if since else ["resource", "data"]:
                if (keyword, name) in self.members:
                    self.types[keyword, name].id = releases, form

    def add_unique_name(self, members: Members, noun: str, identifier: str | None) -> None:
        spellings = [squeezed(identifier or ""), squeezed(identifier or "").removeprefix(noun)]
        for (name,) in members[()].inner:
            is_name = name.endswith("name") or name == noun
            if is_name and (squeezed(name) in spellings or f"{name}name" == spellings[0]):
                is_own = name in ["name", noun] or noun.endswith(
                    squeezed(name.removesuffix("name"))
                )
                if is_own:
                    self.types["resource", members.name].unique_name = name

    def add_argument(
        self, members: Members, path: Path, described: list[Field], resources: set[str]
    ) -> None:
        node, name = self.types[members.keyword, members.name].at(path), path[-1]
        is_number = members[path].type == "number"
        # The provider knows better what it sends.
        own = {
            type(test)
            for limit in node.newest_limits()
            for test in limit.any_of
            if test != Length(min=1)
        }
        own |= {Pattern} if (members.name, path) in self.spelt else set()
        found = published.limits(described, is_number) if not own & {Words, Format} else []
        node.published += [it for it in found if type(it.any_of[0]) not in own]
        if is_number or Words in own:
            return
        kind = references.referred_type(members.name, name, resources, CURATED["nouns"])
        referred = kind[0] if kind else ""
        if referred and referred != members.name:
            node.refers_to = kind
            for keyword in ["resource", "data"]:
                self.types[keyword, referred].is_referred_to = True
        if self.provider != "google":
            node.wants = references.wanted_form(
                name,
                node.newest_limits() + node.published,
                described,
                referred if node.refers_to else None,
                CURATED["id_prefixes"],
            )
        if node.wants == "Id" and referred in CURATED["id_prefixes"] and not node.published:
            node.published.append(id_of(referred))

    def resource_node(self, written: str) -> Node | None:
        name, *path = written.split(".")
        return (
            self.types["resource", name].at(tuple(path))
            if ("resource", name) in self.members
            else None
        )

    def add_curated(self) -> None:
        for written, rule in CURATED["names"].items():
            if node := self.resource_node(written):
                length, pattern = Length(0, rule["max"]), Pattern(rule["regex"])
                node.published = [Limit((length,)), Limit((pattern,), ("",))]
        for node in filter(None, map(self.resource_node, CURATED["schedules"])):
            node.published.append(Limit((Format("Schedule"),), ("",)))
        for node in filter(None, map(self.resource_node, CURATED["too_strict"])):
            node.published = []
        for written, source in CURATED["named"].items():
            if node := self.resource_node(written):
                node.refers_to, node.wants = None, {"NameOf": source}
        for written, taken in CURATED["attributes"].items():
            if node := self.resource_node(written):
                source, attribute = taken.split(".")
                node.refers_to, node.wants = None, {"Attribute": (source, attribute)}

    def add_aws(self, packages: Packages) -> None:
        catalogues = list(aws.catalogues(packages))
        for (keyword, name), members in self.members.items():
            for path in members.probed if keyword == "resource" else []:
                node = self.types[keyword, name].at(path)
                for arguments, test in catalogues:
                    if re.fullmatch(arguments, ".".join([name, *path])):
                        node.published = [Limit((test,), ("",))]
                if (
                    len(path) == 1
                    and (whole := path[0].removesuffix("_prefix"),) in members
                    and whole != path[0]
                ):
                    leave_room(node, self.types[keyword, name].at((whole,)))

    def serialised(self) -> list[tuple[str, str, dict[str, object]]]:
        every = (
            (keyword.title(), name, node.serialised())
            for (keyword, name), node in self.types.items()
        )
        return [(kind, name, facts) for kind, name, facts in every if facts]


def id_of(type_name: str) -> Limit:
    prefix = CURATED["id_prefixes"][type_name]
    return Limit((Pattern(f"^{prefix}", f"an ID that starts with {prefix}"),), ("",))


def leave_room(prefix: Node, whole: Node) -> None:
    """The name that is made from a prefix is held to the limits of a whole one."""

    def longest(node: Node) -> int | None:
        tests = (
            it.any_of[0] for it in node.newest_limits() + node.published if len(it.any_of) == 1
        )
        return min((it.max for it in tests if isinstance(it, Length) and it.max), default=None)

    most = longest(whole)
    if most and most > SUFFIX and (longest(prefix) or most) > most - SUFFIX:
        prefix.published.append(Limit((Length(0, most - SUFFIX, SUFFIX),)))


def anchored(relation: Relation) -> tuple[Path, Relation]:
    """The innermost block that holds all of it, and the relation as seen from there."""
    blocks = [path[:-1] for path in relation.members] + [relation.when] * bool(relation.when)
    anchor = blocks[0]
    while any(path[: len(anchor)] != anchor for path in blocks):
        anchor = anchor[:-1]
    members = tuple(path[len(anchor) :] for path in relation.members)
    return anchor, Relation(relation.when[len(anchor) :], relation.kind, members)
