"""Real providers, from conda-forge. They are only ever asked for their schema, and to validate."""

import json
import os
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from schema import Provider

CANCELLED = "Request cancelled"
CRASHES = {"Plugin did not respond", "Plugin error", CANCELLED}
# Terraform's time grows faster than the number of blocks.
BATCH = 5000


class Position(TypedDict):
    line: int


class Place(TypedDict):
    filename: str
    start: Position


class Diagnostic(TypedDict):
    severity: str
    summary: str
    detail: str
    range: Place


def message_of(error: Diagnostic) -> str:
    return ": ".join(filter(None, [error["summary"], error["detail"]]))


@dataclass
class Installed:
    name: str
    version: str
    licence: str
    root: Path
    # How often each type was under way when the provider crashed.
    crashes: Counter[str] = field(default_factory=Counter)

    def terraform(self, *args: str) -> str:
        # Nothing of the caller's environment, where a provider would look for its defaults.
        env = {"PATH": os.environ["PATH"], "HOME": str(self.root), "CHECKPOINT_DISABLE": "1"}
        env["GOGC"] = "400"
        done = subprocess.run(
            ["terraform", *args],
            cwd=self.root,
            env=env,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode and args[0] != "validate":
            raise RuntimeError(done.stderr)
        return done.stdout

    def schema(self) -> Provider:
        printed = json.loads(self.terraform("providers", "schema", "-json"))
        schemas: list[Provider] = list(printed["provider_schemas"].values())
        return schemas[0]

    def validate(self, texts: list[str]) -> list[list[Diagnostic]]:
        """The errors in each text, where `var.x` is unknown."""
        errors = self.validate_once(texts)
        # A text that crashes the provider takes all with it that were still to come.
        lost = [at for at, each in enumerate(errors) if any(e["summary"] in CRASHES for e in each)]
        if len(texts) > 1:
            for part in filter(None, [lost[: len(lost) // 2], lost[len(lost) // 2 :]]):
                for at, again in zip(part, self.validate([texts[at] for at in part]), strict=True):
                    errors[at] = again
        return errors

    def survey(self, texts: list[str]) -> list[list[Diagnostic] | None]:
        """The same for very many. It gives up on a type that is under way in several crashes."""
        answers: list[list[Diagnostic] | None] = [None] * len(texts)
        types = [text.split('"')[1] for text in texts]
        pending = list(range(len(texts)))
        while pending := [at for at in pending if self.crashes[types[at]] < 3]:
            batch, pending = pending[:BATCH], pending[BATCH:]
            suspects = set()
            for at, errors in zip(
                batch, self.validate_once([texts[at] for at in batch]), strict=True
            ):
                failures = CRASHES.intersection(error["summary"] for error in errors)
                if not failures:
                    answers[at] = errors
                    continue
                pending.append(at)
                if failures != {CANCELLED}:
                    suspects.add(types[at])
            self.crashes.update(suspects)
        return answers

    def validate_once(self, texts: list[str]) -> list[list[Diagnostic]]:
        # One file for all would be far slower.
        files = [self.root / f"{index}.tf" for index in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_text(text)
        diagnostics: list[Diagnostic] = json.loads(self.terraform("validate", "-json"))[
            "diagnostics"
        ]
        for file in files:
            file.unlink()
        errors: list[list[Diagnostic]] = [[] for _ in texts]
        for found in diagnostics:
            stem = found["range"]["filename"].removesuffix(".tf") if "range" in found else ""
            if found["severity"] == "error" and stem.isdigit():
                errors[int(stem)].append(found)
        return errors


def requirement(name: str, constraint: str) -> str:
    entry = f'{name} = {{ source = "hashicorp/{name}", version = "{constraint}" }}'
    return f'terraform {{\n  required_providers {{\n    {entry}\n  }}\n}}\nvariable "x" {{}}\n'


@contextmanager
def installed(name: str, version: str, cache: Path) -> Iterator[Installed]:
    """One release, which is removed afterwards: some take more than a gigabyte."""
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        prefix, plugins, root = (Path(scratch, part) for part in ["prefix", "plugins", "root"])
        package = f"terraform-provider-{name}"
        create = ["micromamba", "create", "--yes", "--quiet", "--no-deps", "-c", "conda-forge"]
        places = ["--root-prefix", str(cache / "conda"), "--prefix", str(prefix)]
        subprocess.run([*create, *places, f"{package}=={version}"], check=True)
        record = json.loads(next(prefix.glob("conda-meta/*.json")).read_text())
        extracted = Path(record["extracted_package_dir"])
        try:
            binary = next(path for path in prefix.rglob(f"{package}*") if is_program(path))
            root.mkdir()
            (root / "versions.tf").write_text(requirement(name, version))
            provider = Installed(name, version, record["license"], root)
            plugins.mkdir()
            (plugins / package).hardlink_to(binary.resolve())
            # After `init`, each command would spend seconds on the binary's checksum.
            override = f'dev_overrides {{\n"hashicorp/{name}" = {json.dumps(str(plugins))}\n}}'
            (root / ".terraformrc").write_text(f"provider_installation {{\n{override}\n}}\n")
            yield provider
        finally:
            shutil.rmtree(extracted)
            Path(record["package_tarball_full_path"]).unlink(missing_ok=True)


def is_program(path: Path) -> bool:
    return path.is_file() and os.access(path, os.X_OK)
