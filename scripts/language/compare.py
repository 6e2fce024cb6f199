#!/usr/bin/env python3
"""Puts slips into the blocks of valid projects, and compares tfsift with `terraform validate`.

What validate passes but tfsift gives an error for is planned or tested too. So the projects must have no
cloud provider.
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

from mutations import Mutant, mutate
from tools import NEEDS_DOWNLOAD, PROJECT, STAGES, Files, Verdict, files_in, judge, write


@dataclass
class Case:
    project: str
    path: str
    mutant: Mutant
    files: Files


def draw(rng: random.Random, projects: dict[str, Files], count: int) -> list[Case]:
    """Longer files are drawn more often."""
    files = [
        (name, path)
        for name, each in projects.items()
        for path in each
        if path.endswith((".tf", ".hcl"))
    ]
    weights = [len(projects[name][path]) for name, path in files]
    cases: dict[str, Case] = {}
    while len(cases) < count:
        ((name, path),) = rng.choices(files, weights)
        if mutant := mutate(rng, projects[name][path]):
            changed = projects[name] | {path: mutant.applied_to(projects[name][path])}
            cases[repr((name, path, mutant))] = Case(name, path, mutant, changed)
    return list(cases.values())


def ask_tfsift(tfsift: Path, files: Files) -> dict[str, str]:
    """A message for each severity that it has."""
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), files)
        command = [str(tfsift.resolve()), "check", "--format", "json"]
        done = subprocess.run(
            command, cwd=folder, env={"TFSIFT_CACHE_DIR": folder}, capture_output=True, check=False
        )
    return {it["severity"]: it["message"] for it in json.loads(done.stdout)["findings"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugins", type=Path, help="holds the null, random and tls providers")
    parser.add_argument(
        "projects", type=Path, nargs="+", help="root modules in which nothing is found"
    )
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--tfsift", type=Path, default=PROJECT / "target/release/tfsift")
    parser.add_argument(
        "--record", type=Path, help="write the mutants and Terraform's verdicts here"
    )
    args = parser.parse_args()

    def is_clean(files: Files) -> bool:
        passes = judge("terraform", files, args.plugins, STAGES[:2]) == Verdict("passes")
        return passes and not ask_tfsift(args.tfsift, files).keys() - {"notice"}

    def verdicts(case: Case) -> tuple[Verdict, dict[str, str]]:
        found = ask_tfsift(args.tfsift, case.files)
        return judge(
            "terraform", case.files, args.plugins, STAGES if "error" in found else STAGES[:2]
        ), found

    projects = {path.name: files for path in args.projects if is_clean(files := files_in(path))}
    cases, totals, recorded = (
        draw(random.Random(args.seed), projects, args.count),
        Counter[str](),
        [],
    )
    with ThreadPoolExecutor(3) as pool:
        for case, (verdict, found) in zip(cases, pool.map(verdicts, cases), strict=True):
            ours = next((it for it in ["error", "warning"] if it in found), "nothing")
            theirs = "refused" if verdict.stage in STAGES[:2] else verdict.stage
            theirs = "undecided" if verdict.says == NEEDS_DOWNLOAD else theirs
            totals[f"{theirs}: {ours}"] += 1
            recorded.append(
                {
                    "project": case.project,
                    "path": case.path,
                    **asdict(case.mutant),
                    "terraform": theirs,
                }
            )
            if (theirs, ours) in [("refused", "nothing"), ("passes", "error")]:
                said = verdict.says or found["error"]
                place = f"{case.project}/{case.path}:{case.mutant.start + 1}"
                print(
                    f"{theirs}: {ours}: {place}: {case.mutant.mutation}: {case.mutant.text[:150]!r}: {said[:200]}"
                )
    print(f"{len(cases)} mutants of {len(projects)} projects")
    for outcome, number in sorted(totals.items()):
        print(f"{number:6} {outcome}")
    if args.record:
        args.record.write_text("".join(f"{json.dumps(it)}\n" for it in recorded))


if __name__ == "__main__":
    main()
