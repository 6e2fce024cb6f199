"""Puts a small project to Terraform or OpenTofu. Nothing is downloaded, and no cloud provider is used."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

PROJECT = Path(__file__).resolve().parents[2]
FIXTURES = PROJECT / "fixtures/language"
NEEDS_DOWNLOAD = "It cannot be told without a download."
STAGES = ["init", "validate", "plan", "test"]

# The text of each file, by its path.
Files: TypeAlias = dict[str, str]

REMOTE_CALL = re.compile(
    r'^module "[^"]*" \{[^{}]*?^\s*source\s*=\s*(?!\s|"\.\.?[/\\])', re.MULTILINE
)
REMOTE_STATE = re.compile(
    r'\b(backend\s+"(azurerm|consul|cos|gcs|http|kubernetes|oci|oss|pg|remote|s3)"|cloud\s*\{)'
)
# A preamble, and what is only for want of a download.
BESIDE_THE_POINT = re.compile(
    r"\w+ encountered problems|Module not installed|not found in any of the search locations"
)


@dataclass
class Verdict:
    # The first command that fails, or "passes".
    stage: str
    says: str = ""


def files_in(folder: Path) -> Files:
    paths = sorted(it for it in folder.rglob("*") if it.is_file())
    return {it.relative_to(folder).as_posix(): it.read_text() for it in paths}


def write(folder: Path, files: Files) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def commands(files: Files, plugins: Path, stages: list[str]) -> list[list[str]]:
    text = "\n".join(files.values())
    if REMOTE_CALL.search(text):
        return [["validate"]]
    is_local = not REMOTE_STATE.search(text)
    every = [["init", f"-plugin-dir={plugins}", f"-backend={is_local}".lower()], ["validate"]]
    if is_local:
        every.append(
            ["test"] if any("test." in name for name in files) else ["plan", "-input=false"]
        )
    return [it for it in every if it[0] in stages]


def errors_in(printed: str) -> list[str]:
    """Of one JSON document, or of one on each line."""
    texts = [printed] if printed.startswith("{\n") else printed.splitlines()
    documents = [json.loads(it) for it in texts if it.startswith("{")]
    found = [it for each in documents for it in each.get("diagnostics", [each.get("diagnostic")])]
    return [f"{it['summary']}\n{it['detail']}" for it in found if it and it["severity"] == "error"]


def judge(tool: str, files: Files, plugins: Path, stages: list[str]) -> Verdict:
    with tempfile.TemporaryDirectory() as home:
        folder = Path(home, "project")
        write(folder, files)
        env = {"PATH": os.environ["PATH"], "HOME": home, "CHECKPOINT_DISABLE": "1"}
        for command in commands(files, plugins, stages):
            done = subprocess.run(
                [tool, *command, "-json", "-no-color"],
                cwd=folder,
                env=env,
                capture_output=True,
                text=True,
                check=False,
                stdin=subprocess.DEVNULL,
            )
            if done.returncode:
                errors = (" ".join(it.split()) for it in errors_in(done.stdout) or [done.stderr])
                said = next((it for it in errors if not BESIDE_THE_POINT.search(it)), None)
                return (
                    Verdict("passes", NEEDS_DOWNLOAD) if said is None else Verdict(command[0], said)
                )
    return Verdict("passes")
