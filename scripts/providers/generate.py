#!/usr/bin/env python3
"""Writes src/providers/bundled and src/cloud/bundled, from releases.toml and curated.toml.

usage: scripts/providers/generate.py [PROVIDER...]

Needs terraform, micromamba, npm, pip and the Python package rstr. What each release says is kept in the user's cache, so only
the first run is slow.
"""

import gzip
import json
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypedDict

import aws
import binaries
import bindings
import probes
import values
from descriptions import Packages
from schema import KEYWORDS, Release, numbers
from value_facts import CURATED, Facts

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
BUNDLED = PROJECT / "src/providers/bundled"
CLOUD = PROJECT / "src/cloud/bundled"
CACHE = Path.home() / ".cache/tfsift-providers"


class Samples(TypedDict, total=False):
    binaries: list[str]
    npm: list[str]
    pypi: list[str]
    last: list[str]
    values: list[str]
    # The provider whose binaries tell what the bindings do not.
    details: str


def cached(key: str, make: Callable[[], Release]) -> Release:
    path = CACHE / f"{key}.json.gz"
    if not path.exists():
        print(f"reading {key}", file=sys.stderr)
        path.write_bytes(gzip.compress(json.dumps(make()).encode(), 1))
    release: Release = json.loads(gzip.decompress(path.read_bytes()))
    return release


def from_binary(name: str, version: str) -> Release:
    def make() -> Release:
        with binaries.installed(name, version, CACHE) as provider:
            schema = provider.schema()
            probes.probe(provider, schema)
        package = f"conda-forge's terraform-provider-{name}"
        return {
            "version": version,
            "package": package,
            "licence": provider.licence,
            "schema": schema,
        }

    return cached(f"{name}-{version}", make)


def nearest(version: str, others: list[str]) -> str:
    """Of the same major version if there is one, and then rather an older one."""
    own = numbers(version)

    def distance(other: str) -> tuple[int, bool, int]:
        major, minor, _ = numbers(other)
        return (
            abs(major - own[0]),
            numbers(other) > own,
            minor * (1 if numbers(other) > own else -1),
        )

    return min(others, key=distance)


def releases(name: str, samples: dict[str, Samples]) -> Iterator[Release]:
    built = samples[name].get("binaries", [])
    for version in built:
        yield from_binary(name, version)
    donor = samples[name].get("details", name)
    registries: list[bindings.Registry] = ["npm", "pypi"]
    for registry in registries:
        for version in samples[name].get(registry, []):
            read = partial(bindings.read, name, registry, version)
            release = cached(f"{name}-{registry}-{version}", read)
            if release["version"] in built:
                continue
            real = from_binary(donor, nearest(release["version"], samples[donor]["binaries"]))
            is_older = numbers(real["version"]) <= numbers(release["version"])
            for kind in KEYWORDS:
                known = real["schema"].get(kind, {})
                own = release["schema"].setdefault(kind, {})
                for type_name in own.keys() & known.keys():
                    bindings.add_details(
                        own[type_name]["block"], known[type_name]["block"], is_older
                    )
                # Older bindings leave out ephemeral resources.
                if not own:
                    own.update(known)
            yield release


def correct(name: str, release: Release) -> None:
    """azurerm 4 calls its `features` block optional, and refuses to do without it."""
    if name == "azurerm" and numbers(release["version"])[0] == 4:
        release["schema"]["provider"]["block"]["block_types"]["features"]["min_items"] = 1


def pack(tfsift: Path, name: str, samples: dict[str, Samples]) -> None:
    sources: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as folder:
        for release in releases(name, samples):
            version = release["version"]
            sources[version] = f"{version}\t{release['package']}\t{release['licence']}\n"
            correct(name, release)
            is_last = version in samples[name].get("last", [])
            sample = {"version": version, "is_last": is_last, "schema": release["schema"]}
            Path(folder, f"{version}.json").write_text(json.dumps(sample))
        files = [BUNDLED / f"{name}.facts", *Path(folder).iterdir()]
        subprocess.run([tfsift, "pack-provider", *files], check=True)
    lines = [sources[version] for version in sorted(sources, key=numbers)]
    (BUNDLED / f"{name}.tsv").write_text("".join(["version\tread from\tlicence\n", *lines]))


def pack_values(tfsift: Path, name: str, samples: Samples, packages: Packages) -> None:
    facts = Facts(name)
    for version in samples["values"]:
        schema = from_binary(name, version)["schema"]
        facts.add_release(version, *values.probed(name, version, schema, CACHE))
    facts.add_published(packages)
    releases = [(version, version in samples.get("last", [])) for version in samples["values"]]
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump({"releases": releases, "types": facts.serialised()}, file)
        file.flush()
        subprocess.run([tfsift, "pack-values", BUNDLED / f"{name}.values", file.name], check=True)


def main() -> None:
    samples: dict[str, Samples] = tomllib.loads((HERE / "releases.toml").read_text())
    CACHE.mkdir(parents=True, exist_ok=True)
    subprocess.run(["cargo", "build", "--quiet"], cwd=PROJECT, check=True)
    tfsift, packages = PROJECT / "target/debug/tfsift", Packages.install(CURATED["packages"], CACHE)
    for name in sys.argv[1:] or samples:
        pack(tfsift, name, samples)
        if "values" in samples[name]:
            pack_values(tfsift, name, samples[name], packages)
    for package in CURATED["packages"]:
        (BUNDLED / f"notices/{package}.txt").write_text(packages.notice(package))
    (CLOUD / "actions.tsv").write_text(aws.actions(packages))
    (CLOUD / "container_keys.tsv").write_text(aws.container_keys(packages))


if __name__ == "__main__":
    main()
