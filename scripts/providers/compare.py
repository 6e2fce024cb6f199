#!/usr/bin/env python3
"""Puts slips into real resource blocks, and compares tfsift with `terraform validate`.

Needs terraform and micromamba. It only ever validates, so it needs no credentials.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import binaries
import slips
from generate import CACHE, PROJECT
from schema import KEYWORDS

RELEASES = ["aws=5.100.0", "azurerm=4.74.0", "google=6.49.2"]
UNPINNED = ">= 3.0"

# What a schema decides. The rest is about particular values, or about arguments that exclude or need
# each other.
SHAPE = re.compile(
    r"Unsupported (argument|block type)|Invalid (resource type|data source)|Incorrect attribute value type"
    r"|Missing required argument: The argument .* is required|(Too many|Insufficient) \w+ blocks"
    r"|Duplicate \w+ block|Invalid or unknown key|Value for unconfigurable attribute|Too many list items"
    r"|Read-Only Attribute|Missing Configuration for Required Attribute|Not enough list items"
    r"|Block \S+ must have a configuration value|list must contain at most 1 elements"
)


@dataclass
class Case:
    slip: str
    text: str
    # "passes", "shape" or "value".
    terraform: str
    says: str = ""


def ask_terraform(
    name: str, version: str, corpus: list[str], rng: random.Random, count: int
) -> list[Case]:
    by_type: dict[tuple[str, str], list[slips.Block]] = defaultdict(list)
    for text in corpus:
        for keyword, block in slips.blocks_in(text):
            by_type[keyword, block.name].append(block)
    with binaries.installed(name, version, CACHE) as provider:
        schema = provider.schema()
        known = {
            (word, ty): each
            for kind, word in KEYWORDS.items()
            for ty, each in schema.get(kind, {}).items()
        }
        types = sorted(by_type.keys() & known.keys())
        cases = []
        # Types are drawn evenly, so that the few common ones do not crowd out the rest.
        for at, (keyword, ty) in enumerate(rng.choices(types, k=count)):
            slip, block = slips.slip(
                rng, rng.choice(by_type[keyword, ty]), known[keyword, ty]["block"]
            )
            cases.append(
                Case(slip, f'{keyword} "{block.name}" "p{at}" {{\n{block.body()}}}\n', "passes")
            )
        for case, errors in zip(
            cases, provider.validate([case.text for case in cases]), strict=True
        ):
            if errors:
                is_shape = any(
                    SHAPE.search(f"{error['summary']}: {error['detail']}") for error in errors
                )
                case.terraform = "shape" if is_shape else "value"
                case.says = binaries.message_of(errors[0])[:200]
    return cases


def ask_tfsift(tfsift: Path, name: str, constraint: str, cases: list[Case]) -> list[set[str]]:
    """The severities of the findings in each case."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "versions.tf").write_text(binaries.requirement(name, constraint))
        for at, case in enumerate(cases):
            Path(folder, f"{at}.tf").write_text(case.text)
        command = [str(tfsift.resolve()), "check", "--format", "json", "--select", "correctness"]
        done = subprocess.run(
            command, cwd=folder, env={"TFSIFT_CACHE_DIR": folder}, capture_output=True, check=False
        )
    found: list[set[str]] = [set() for _ in cases]
    for finding in json.loads(done.stdout)["findings"]:
        found[int(finding["path"].removesuffix(".tf"))].add(finding["severity"])
    return found


def tally(totals: Counter[str], measure: str, is_met: bool, case: Case) -> None:
    totals[measure] += 1
    totals[f"{measure} met"] += is_met
    if not is_met:
        print(f"# not among the {measure}: {case.slip}: {case.says}\n{case.text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+", help="directories of Terraform code")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--release", action="append", metavar="NAME=VERSION")
    parser.add_argument("--tfsift", type=Path, default=PROJECT / "target/release/tfsift")
    parser.add_argument("--record", type=Path, help="write the cases and Terraform's verdicts here")
    args = parser.parse_args()
    files = sorted(path for top in args.corpus for path in top.rglob("*.tf") if path.is_file())
    corpus = [path.read_text(errors="replace") for path in files]
    releases, rng = args.release or RELEASES, random.Random(args.seed)
    totals: Counter[str] = Counter()
    recorded = []
    for at, release in enumerate(releases):
        name, version = release.split("=")
        cases = ask_terraform(name, version, corpus, rng, len(range(at, args.count, len(releases))))
        recorded.append(
            {
                "provider": name,
                "version": version,
                "cases": [{"text": it.text, "terraform": it.terraform} for it in cases],
            }
        )
        pinned, unpinned = (
            ask_tfsift(args.tfsift, name, each, cases) for each in [version, UNPINNED]
        )
        for case, exactly, loosely in zip(cases, pinned, unpinned, strict=True):
            if case.terraform == "passes":
                tally(
                    totals, "passing blocks without an error, pinned", "error" not in exactly, case
                )
                tally(
                    totals,
                    "passing blocks without an error, unpinned",
                    "error" not in loosely,
                    case,
                )
            elif case.terraform == "value":
                tally(totals, "refused values with an error, pinned", "error" in exactly, case)
            else:
                tally(totals, "misshapen blocks with an error, pinned", "error" in exactly, case)
                if case.slip.startswith("misspell"):
                    tally(
                        totals, "misspelt names flagged, unpinned", bool(loosely - {"notice"}), case
                    )
    for measure in sorted(measure for measure in totals if not measure.endswith(" met")):
        print(f"{totals[f'{measure} met']} of {totals[measure]} {measure}")
    if args.record:
        args.record.write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    main()
