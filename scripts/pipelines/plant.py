#!/usr/bin/env python3
"""Plants one slip at a time in the pipelines of real repositories, and counts those that tfsift reports.

The slips are found by patterns, without asking tfsift. Each repository is copied first.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

RUNS = re.compile(
    r"\b(terraform|tofu)( -chdir=\S+( \S+ }}\S*)?)? (plan|apply)\b"
    r"|dflook/terraform-(plan|apply)|command: ['\"]?(plan|apply)"
)
VARIABLE = re.compile(r'^variable\s+"?([\w-]+)"?\s*\{(?:\s*\}|(.*?)^\})', re.MULTILINE | re.DOTALL)
SETTING = re.compile(r"^\s*(?:export )?TF_VAR_(\w+)[:=].*\n", re.MULTILINE)
FLAG = re.compile(r"-var[ =]['\"]?(\w+)=")
PATH = r"['\"]?((?:\$\{\{.*?\}\}|[^\s'\"])+)"
FILE = re.compile(rf"(?:-var-file[ =]|var_file: ){PATH}")
DIRECTORY = re.compile(rf"(?:-chdir=|working-directory: |workingDirectory: ){PATH}")
COMPUTED = re.compile(r"\$\{\{.*?\}\}|\$\(.*?\)|\$\{.*?\}|\$\w+|\.tfvars|\.json")


@dataclass(frozen=True)
class Slip:
    kind: str
    path: Path
    start: int
    end: int
    text: str


def misspelt(word: str) -> str:
    middle = len(word) // 2
    return word[:middle] + word[middle + 1 :] if len(word) > 4 else word + "x"


def step_around(text: str, at: int) -> str:
    starts = [found.start() for found in re.finditer(r"^\s*- \w[\w-]*:", text, re.MULTILINE)]
    start = max((place for place in starts if place <= at), default=0)
    return text[start : min((place for place in starts if place > at), default=len(text))]


def slips_in(path: Path, declared: dict[str, bool]) -> Iterator[Slip]:
    """`declared` says of each variable of the repository whether it is required everywhere."""
    text = re.sub(r"(?m)^\s*#.*", lambda line: re.sub(r".", " ", line[0]), path.read_text())
    is_started = "runs-on:" not in text or path.parent.name == "workflows"
    if not (RUNS.search(text) and is_started):
        return

    def reaches_a_run(at: int) -> bool:
        step = step_around(text, at)
        own_line = text[text.rfind("\n", 0, at) + 1 :]
        is_outside = len(own_line) - len(own_line.lstrip()) <= len(step) - len(step.lstrip("\n "))
        return bool(RUNS.search(step)) or is_outside or not step.lstrip().startswith("- ")

    for found in [*SETTING.finditer(text), *FLAG.finditer(text)]:
        if found[1] in declared and reaches_a_run(found.start(1)):
            yield Slip("misspelt variable", path, *found.span(1), misspelt(found[1]))
            if declared[found[1]] and found.re is SETTING:
                yield Slip("dropped variable", path, *found.span(), "")
    for kind, pattern in [("wrong file", FILE), ("wrong directory", DIRECTORY)]:
        for found in pattern.finditer(text):
            literal = COMPUTED.sub(lambda part: " " * len(part[0]), found[1])
            words = list(re.finditer(r"[A-Za-z]{2,}", literal))
            if words and RUNS.search(step_around(text, found.start())):
                start, end = (found.start(1) + offset for offset in words[-1].span())
                yield Slip(kind, path, start, end, misspelt(words[-1][0]))


def declarations(top: Path) -> dict[str, bool]:
    declared: dict[str, bool] = {}
    for path in (path for path in top.rglob("*.tf") if path.is_file()):
        for name, body in VARIABLE.findall(path.read_text(errors="replace")):
            is_required = not re.search(r"^\s*default\s*=", body, re.MULTILINE)
            declared[name] = declared.get(name, True) and is_required
    return declared


def findings(tfsift: Path, top: Path) -> Counter[tuple[str, str, str]]:
    command = [str(tfsift), "check", "--no-env", "--format=json"]
    found = json.loads(subprocess.run(command, cwd=top, capture_output=True, check=False).stdout)
    serious = (finding for finding in found["findings"] if finding["severity"] != "notice")
    return Counter((finding["rule"], finding["path"], finding["message"]) for finding in serious)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--tfsift", type=Path, default=Path("target/release/tfsift"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=4, help="slips of each kind in a repository")
    args = parser.parse_args()

    planted, reported = Counter[str](), Counter[str]()
    for repository in args.repositories:
        with tempfile.TemporaryDirectory() as scratch:
            top = Path(scratch, repository.resolve().name)
            shutil.copytree(repository, top, symlinks=True)
            declared, before = declarations(top), findings(args.tfsift.resolve(), top)
            files = sorted(path for path in top.rglob("*.y*ml") if path.is_file())
            slips = [slip for path in files for slip in slips_in(path, declared)]
            random.Random(args.seed).shuffle(slips)
            taken = Counter[str]()
            for slip in slips:
                taken[slip.kind] += 1
                if taken[slip.kind] > args.count:
                    continue
                text = slip.path.read_text()
                slip.path.write_text(text[: slip.start] + slip.text + text[slip.end :])
                is_reported = bool(findings(args.tfsift.resolve(), top) - before)
                slip.path.write_text(text)
                planted[slip.kind] += 1
                reported[slip.kind] += is_reported
                if not is_reported:
                    place = (
                        f"{slip.path.relative_to(top)}:{text.count(chr(10), 0, slip.end - 1) + 1}"
                    )
                    print(f"missed, {slip.kind}: {repository}/{place}")
    for kind in sorted(planted):
        print(f"{reported[kind]:4} of {planted[kind]:4} {kind}")
    print(f"{reported.total():4} of {planted.total():4} in all")


if __name__ == "__main__":
    main()
