#!/usr/bin/env python3
"""Puts the cases in fixtures/language/*.txt to terraform and tofu, and writes down their verdicts.

A line is `TERRAFORM TOFU | CODE`, where a verdict is the first command that fails, `passes`, or `?`.
Only those with `?` are run, unless --all is given.
"""

import argparse
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import FIXTURES, STAGES, Files, files_in, judge


def files_of(code: str, first: str) -> Files:
    """As tests/language.rs does it."""
    parts = re.split(r"@@(\S+) ", f"@@{first} {code}")[1:]
    texts = (it.replace("; ", "\n").replace("{ ", "{\n").replace(" }", "\n}") for it in parts[1::2])
    return {name: f"{text}\n" for name, text in zip(parts[::2], texts, strict=True)}


def expanded(code: str) -> Files:
    return files_in(FIXTURES / "base") | files_of(code, "case.tf")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugins", type=Path, help="holds the null, random and tls providers")
    parser.add_argument("--all", action="store_true")
    args = parser.parse_args()

    def recorded(line: str) -> str:
        head, bar, code = line.partition(" | ")
        if not bar or not (args.all or "?" in head):
            return line
        ours, theirs = (
            judge(tool, expanded(code), args.plugins, STAGES) for tool in ["terraform", "tofu"]
        )
        print(f"{ours.stage} {theirs.stage} | {code} # {ours.says or theirs.says}", flush=True)
        return " ".join([ours.stage, theirs.stage, *head.split()[2:], "|", code])

    with ThreadPoolExecutor(3) as pool:
        for path in sorted(FIXTURES.glob("*.txt")):
            lines = pool.map(recorded, path.read_text().splitlines())
            path.write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    main()
