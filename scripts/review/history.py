#!/usr/bin/env python3
"""Holds the review of changes to the histories of real repositories.

`moved` takes the commits that add `moved` blocks. It reviews each as it is, and again without those
blocks, and compares what tfsift proposes with what the authors wrote. `others` reviews random
commits that add none, and prints the findings for reading. The repositories are only read.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RULES = "missing-moved-block,shifted-instances,guarded-resource-removed,breaking-interface-change"
MOVED = re.compile(r"^moved\s*\{.*?^\}\n?", re.MULTILINE | re.DOTALL)
HEADER = re.compile(r'^(?:resource\s+"([^"]+)"|(module))\s+"([^"]+)"', re.MULTILINE)


@dataclass(frozen=True)
class Move:
    directory: str
    source: str
    target: str

    def without_keys(self) -> "Move":
        source, target = (re.sub(r"\[.*?\]", "", end) for end in (self.source, self.target))
        return Move(self.directory, source, target)


def move_of(directory: str, block: str) -> Move | None:
    source, target = (
        re.search(rf'^\s*{end}\s*=\s*((?:"[^"]*"|[^\s#])+)', block, re.MULTILINE)
        for end in ("from", "to")
    )
    if not (source and target):
        return None
    return Move(directory, *(re.sub(r"\.(\d+)\b", r"[\1]", end[1]) for end in (source, target)))


class Checkout:
    """A work tree that borrows the objects of a repository."""

    def __init__(self, repository: Path, top: Path, tfsift: Path) -> None:
        self.top, self.tfsift = top, tfsift
        self.git("init", "--quiet")
        store = Path(self.git("-C", str(repository), "rev-parse", "--absolute-git-dir").strip())
        (top / ".git/objects/info/alternates").write_text(f"{store / 'objects'}\n")
        if (store / "shallow").exists():
            (top / ".git/shallow").write_text((store / "shallow").read_text())
        self.head = self.git("-C", str(repository), "rev-parse", "HEAD").strip()

    def git(self, *args: str) -> str:
        done = subprocess.run(["git", *args], cwd=self.top, capture_output=True, check=False)
        return done.stdout.decode(errors="replace")

    def commits(self, *filters: str) -> list[str]:
        flags = ["--format=%H", "--min-parents=1", "--max-parents=1", "--no-renames"]
        return self.git("log", *flags, *filters, self.head, "--", "*.tf").split()

    def enter(self, commit: str) -> None:
        # Unlike `checkout`, this carries on past a blob that the repository lacks.
        self.git("update-ref", "--no-deref", "HEAD", commit)
        self.git("read-tree", "--reset", commit)
        self.git("clean", "--force", "-dxq")
        self.git("checkout-index", "--all", "--force", "--index")

    def text(self, commit: str, directory: str) -> str:
        names = self.git("ls-tree", "-z", "--name-only", commit, f"{directory}/").split("\0")
        blobs = [f"{commit}:{name}" for name in names if name.endswith(".tf")]
        return self.git("show", *blobs) if blobs else ""

    def review(self, commit: str, rules: str) -> list[dict[str, Any]]:
        flags = ["--no-env", "--format=json", "--select", rules, "--changed-since", f"{commit}^"]
        command = [str(self.tfsift), "check", *flags]
        done = subprocess.run(command, cwd=self.top, capture_output=True, check=False)
        if done.stderr:
            print(f"{commit[:8]}: {done.stderr.decode().strip()}")
        findings: list[dict[str, Any]] = json.loads(done.stdout)["findings"] if done.stdout else []
        return findings

    def proposals(self, commit: str) -> set[Move]:
        found: set[Move | None] = set()
        for finding in self.review(commit, "missing-moved-block"):
            directory = str(Path(finding["path"]).parent)
            edits = finding["fix"]["edits"] if finding.get("fix") else []
            blocks = MOVED.findall("\n".join(edit["text"] for edit in edits))
            found.update(move_of(directory, block) for block in blocks)
            if not blocks and (ends := re.search(r"from = (\S+), to = (\S+)", finding["help"])):
                found.add(Move(directory, ends[1], ends[2]))
        return {move for move in found if move}

    def take_out(self, commit: str) -> tuple[set[Move], set[Move]]:
        """Removes the moves that `commit` adds, and returns them and the plain renames among them."""
        added: set[Move] = set()
        plain: set[Move] = set()
        changed = self.git("diff", "--name-only", "-z", f"{commit}^", commit, "--", "*.tf")
        for directory in {str(Path(name).parent) for name in changed.split("\0") if name}:
            if "\nmoved" not in "\n" + (now := self.text(commit, directory)):
                continue
            before = self.text(f"{commit}^", directory)
            old, new = (
                {move for block in MOVED.findall(text) if (move := move_of(directory, block))}
                for text in (before, now)
            )
            was, has = (
                {f"{kind or call}.{name}" for kind, call, name in HEADER.findall(text)}
                for text in (before, now)
            )
            added |= new - old
            plain |= {
                move
                for move in new - old
                if move.source in was - has
                and move.target in has - was
                and move.source.split(".")[0] == move.target.split(".")[0]
            }
            for path in (self.top / directory).glob("*.tf"):
                if not path.is_symlink():
                    text = path.read_text(errors="replace")
                    for block in MOVED.findall(text):
                        if move_of(directory, block) in added:
                            text = text.replace(block, "")
                    path.write_text(text)
        return added, plain


def judge(checkout: Checkout, commit: str, name: str) -> Counter[str]:
    checkout.enter(commit)
    beside = checkout.proposals(commit)
    added, plain = checkout.take_out(commit)
    if not added:
        return Counter()
    proposed = checkout.proposals(commit)
    written = {move.without_keys() for move in added}
    ends = {(move.directory, end) for move in added for end in (move.source, move.target)}
    same = {move for move in proposed if move.without_keys() in written}
    kinds = {
        "plain rename, proposed": {m for m in plain if m in {p.without_keys() for p in proposed}},
        "plain rename, missed": plain - {move.without_keys() for move in proposed},
        "other move, proposed": (added - plain) & proposed,
        "other move, not proposed": added - plain - proposed,
        "same blocks, other keys": same - added,
        "other pair": {
            move
            for move in proposed - same
            if {(move.directory, move.source), (move.directory, move.target)} & ends
        },
        "asked for though written": beside & added,
        "asked for beside those written": beside - added,
    }
    for kind, moves in kinds.items():
        for move in sorted(moves, key=str) if not kind.endswith(", proposed") else []:
            print(f"{kind}: {name} {commit[:8]} {move.directory}: {move.source} -> {move.target}")
    return Counter({"commits": 1} | {kind: len(moves) for kind, moves in kinds.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["moved", "others"])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--tfsift", type=Path, default=Path("target/release/tfsift"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, help="commits of each repository, at most")
    args = parser.parse_args()

    totals: Counter[str] = Counter()
    for repository in (path.resolve() for path in args.repositories):
        with tempfile.TemporaryDirectory() as top:
            checkout = Checkout(repository, Path(top), args.tfsift.resolve())
            commits = checkout.commits(r"-G^moved\s*\{", "--since=2021-10-01")
            if args.mode == "others":
                moving = set(commits)
                commits = [it for it in checkout.commits("--since=2021-10-01") if it not in moving]
            count = min(args.count or len(commits), len(commits))
            chosen = set(random.Random(args.seed).sample(commits, count))
            for commit in (it for it in commits if it in chosen):
                if args.mode == "moved":
                    totals += judge(checkout, commit, str(repository))
                    continue
                checkout.enter(commit)
                totals["commits"] += 1
                for finding in checkout.review(commit, RULES):
                    totals[finding["rule"]] += 1
                    print(f"{repository} {commit[:8]} {finding['path']}: {finding['message']}")
    for kind, number in sorted(totals.items()):
        print(f"{number:6} {kind}")


if __name__ == "__main__":
    main()
