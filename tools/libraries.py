"""Checks released libraries, with and without a fault, and prints the tables of library-faults.md.

./run python tools/libraries.py [--seeds 10] [--right-seeds 3] [NAME ...]

It installs the pinned releases of examples/libraries/releases.toml in a temporary folder. The exit status is
1 unless right code holds and wrong code is refuted on every seed.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples" / "libraries"
UV = ROOT / ".uv" / "bin" / "uv"
VERDICTS = {0: "holds", 1: "refuted", 3: "inconclusive"}
Subject = dict[str, Any]


def install(subject: Subject, folder: Path) -> Path:
    """An environment with just the pinned packages, and the subject's edits. Gives its site-packages."""
    subprocess.run([UV, "venv", "-q", "--python", subject.get("python", sys.executable), folder], check=True)
    pins = ["--no-deps", *subject["install"]]
    subprocess.run([UV, "pip", "install", "-q", "--python", folder, *pins], check=True)
    packages = next(folder.glob("lib/*/site-packages"))
    for edit in subject.get("edits", []):
        path = packages / edit["file"]
        text = path.read_text(encoding="utf-8")
        if text.count(edit["old"]) != 1:
            sys.exit(f"{edit['file']} has {edit['old']!r} {text.count(edit['old'])} times, not once")
        path.unlink()  # it is a hard link into uv's cache
        path.write_text(text.replace(edit["old"], edit["new"]), encoding="utf-8")
    return packages


def verdicts(subject: Subject, seeds: int, *, verbose: bool) -> Counter[str]:
    found = Counter[str]()
    with TemporaryDirectory() as folder:
        packages = install(subject, Path(folder))
        command = [sys.executable, "-m", "lemmacheck", "check", "--jobs", "1", "--json", *subject["check"]]
        if "python" in subject:
            command += ["--python", f"{folder}/bin/python"]
        variables = os.environ if "python" in subject else os.environ | {"PYTHONPATH": str(packages)}
        for seed in range(seeds):
            run = subprocess.run(
                [*command, "--seed", str(seed)], cwd=EXAMPLES, env=variables, capture_output=True, text=True
            )
            if run.returncode not in VERDICTS:
                sys.exit(f"{' '.join(command)} ended with status {run.returncode}:\n{run.stdout}{run.stderr}")
            found[VERDICTS[run.returncode]] += 1
            if verbose:
                for claim in json.loads(run.stdout)["claims"]:
                    fault = claim["counterexample"]["message"] if claim["counterexample"] else ""
                    verdict = f"{claim['id']} {claim['verdict']} after {claim['seconds']:.0f} s"
                    print(f"  seed {seed}: {verdict}. {fault}", file=sys.stderr)
    return found


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> int:
    rows = tomllib.loads((EXAMPLES / "releases.toml").read_text(encoding="utf-8"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(rows)}")
    parser.add_argument("--seeds", type=int, default=1, help="for the wrong code")
    parser.add_argument("--right-seeds", type=int, default=1, help="for the right code, which takes longer")
    parser.add_argument("-v", "--verbose", action="store_true", help="show each verdict and fault")
    options = parser.parse_args()
    if unknown := set(options.names) - set(rows):
        parser.error(f"no row is called {min(unknown)}; choose from {', '.join(rows)}")
    if min(options.seeds, options.right_seeds) < 1:
        parser.error("the number of seeds is at least 1")

    print("| name | right code | holds | wrong code | refuted |\n|---|---|---|---|---|", flush=True)
    sides = ("right", "holds", options.right_seeds), ("wrong", "refuted", options.seeds)
    misses = 0
    for name in options.names or rows:
        cells = [name]
        for side, wanted, seeds in sides:
            subject = rows[name] | rows[name][side]
            found = verdicts(subject, seeds, verbose=options.verbose)
            misses += seeds - found[wanted]
            cells += [subject["is"], f"{found[wanted]} of {seeds}"]
        print(f"| {' | '.join(cells)} |", flush=True)
    print(f"\n{misses} verdicts were not as expected. It took {cpu_seconds():.0f} s.", file=sys.stderr)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
