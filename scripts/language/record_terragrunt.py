#!/usr/bin/env python3
"""Puts the cases in fixtures/terragrunt/cases.txt to terragrunt, and writes down its verdicts.

A line is `VERDICT | CODE`, where CODE is the unit `app`, and the verdict is `fails`, `passes` or `?`.
Only those with `?` are run, unless --all is given. The unit `net` is applied first, and has no resources.
"""

import argparse
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from record import files_of
from tools import PROJECT, Files, Verdict, files_in, write

FIXTURES = PROJECT / "fixtures/terragrunt"


def judge(files: Files) -> Verdict:
    with tempfile.TemporaryDirectory() as home:
        folder = Path(home, "project")
        env = {"PATH": os.environ["PATH"], "HOME": home, "CHECKPOINT_DISABLE": "1"}
        env |= {"TG_TF_PATH": "terraform", "TG_NON_INTERACTIVE": "true", "TG_NO_COLOR": "true"}

        def run(unit: str, *command: str) -> subprocess.CompletedProcess[str]:
            return subprocess.run(
                command,
                cwd=folder / unit,
                env=env,
                capture_output=True,
                text=True,
                check=False,
                stdin=subprocess.DEVNULL,
            )

        write(folder, files_in(FIXTURES / "base"))
        run("", "git", "init")
        run("net", "terragrunt", "apply", "-auto-approve").check_returncode()
        write(folder, files)
        done = run("app", "terragrunt", "plan", "-input=false")
        said = re.sub(
            r"[\d:.]+ ERROR|\s+|" + re.escape(str(folder)), " ", done.stderr.partition("ERROR")[2]
        )
        return Verdict("fails", said[:200]) if done.returncode else Verdict("passes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true")
    args = parser.parse_args()

    def recorded(line: str) -> str:
        head, bar, code = line.partition(" | ")
        if not bar or not (args.all or head == "?"):
            return line
        verdict = judge(files_of(code, "app/terragrunt.hcl"))
        print(f"{verdict.stage} | {code} # {verdict.says}", flush=True)
        return f"{verdict.stage} | {code}"

    path = FIXTURES / "cases.txt"
    with ThreadPoolExecutor(3) as pool:
        lines = list(pool.map(recorded, path.read_text().splitlines()))
    path.write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    main()
