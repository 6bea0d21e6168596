"""Whether `strength` agrees with making each edit in the file and running `check`.

    cd PROJECT; python PATH/TO/strength_agreement.py --sample 100 --code src/hpack -- --tests tests

The edits are made in a copy. What follows `--` selects the claims, for both commands.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

PYTHONPATH = os.environ.get("PYTHONPATH", "")


def lemmacheck(*arguments):
    command = [sys.executable, "-m", "lemmacheck", *arguments, "--jobs=1"]
    return subprocess.run(command, capture_output=True, text=True)


def check_fails_on(mutant, selection):
    file = Path(mutant["file"])
    source = file.read_text()
    lines = source.split("\n")
    before, rest = (
        "".join(f"{line}\n" for line in lines[: mutant["line"] - 1]),
        "\n".join(lines[mutant["line"] - 1 :]),
    )
    file.write_text(before + mutant["after"] + rest.removeprefix(mutant["before"]))
    try:
        # If the claim that noticed it fails, so does the whole run.
        patterns = [[mutant["claim"]], []] if "claim" in mutant else [[]]
        return any(
            lemmacheck("check", *it, *selection, "--no-remember", "--timeout=20").returncode
            for it in patterns
        )
    finally:
        file.write_text(source)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--code", required=True)
    parser.add_argument("--sample", default="100")
    parser.add_argument("--unreached", type=int, default=100, help="the most such mutants to edit in")
    parser.add_argument("selection", nargs="*")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(
            shutil.copytree(".", Path(folder, "project"), ignore=shutil.ignore_patterns(".*", "__pycache__"))
        )
        os.environ["PYTHONPATH"] = f"{Path('src' if Path('src').is_dir() else '.').resolve()}:{PYTHONPATH}"
        done = lemmacheck(
            "strength", "--code", options.code, "--sample", options.sample, "--json", *options.selection
        )
        if done.returncode:
            raise SystemExit(done.stderr)
        counts = Counter()
        for mutant in json.loads(done.stdout)["mutants"]:
            if mutant["outcome"] == "unreached" and counts["unreached", "agrees"] >= options.unreached:
                continue
            # Bytecode that was cached in the same second would hide an edit of the same length.
            for cached in Path(mutant["file"]).parent.glob("__pycache__/*"):
                cached.unlink()
            agrees = check_fails_on(mutant, options.selection) == (mutant["outcome"] == "refuted")
            counts[mutant["outcome"], "agrees" if agrees else "DIFFERS"] += 1
            if not agrees:
                print(json.dumps(mutant, ensure_ascii=False), flush=True)
            for cached in Path(mutant["file"]).parent.glob("__pycache__/*"):
                cached.unlink()
    print(dict(counts))


if __name__ == "__main__":
    main()
