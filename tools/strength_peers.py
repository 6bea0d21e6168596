"""Processor time for one mutant: `lemmacheck strength --tests` beside mutmut and Cosmic Ray. Linux only.

    ./run --group bench python tools/strength_peers.py PROJECT --code src/hpack/hpack.py --tests tests

PROJECT is an unpacked source distribution, whose tests must run in this environment. Each tool works on
a copy, with one process, on the project's Hypothesis tests. Ours judges all its mutants, and a peer a
random sample of its own. The time for a mutant leaves out each tool's start; ours is printed apart.
"""

import argparse
import json
import os
import random
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

PYTHONPATH = os.environ.get("PYTHONPATH", "")

# mutmut runs a test twice in one process. Hypothesis then fails every test in a class, as if it had killed.
PLUGIN_FOR_MUTMUT = """
from hypothesis import HealthCheck, core
fail = core.fail_health_check
core.fail_health_check = lambda *it: it[2] is HealthCheck.differing_executors or fail(*it)
"""


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_so_far(pid):
    """Of a running process, with the children that it has waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def run(*command, check=True):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=check).stdout


def lemmacheck(options):
    arguments = [f"--code={file}" for file in options.code]
    before = cpu_of_children()
    output = run(
        sys.executable,
        "-m",
        "lemmacheck",
        "strength",
        *arguments,
        "--tests",
        options.tests,
        "--jobs=1",
        "--json",
    )
    report = json.loads(output)
    print(f"lemmacheck starts in {report['seconds_to_start']} s, which is one `check` and a trace")
    seconds = cpu_of_children() - before - report["seconds_to_start"]
    return seconds, [mutant["outcome"] for mutant in report["mutants"]]


def mutmut(options):
    settings = {
        "source_paths": sorted({Path(file).parts[0] for file in options.code}),
        "only_mutate": options.code,
        "pytest_add_cli_args_test_selection": [options.tests, "-m", "hypothesis"],
        "pytest_add_cli_args": ["-p", "no:lemmacheck", "-p", "for_mutmut"],
    }
    Path("../for_mutmut.py").write_text(PLUGIN_FOR_MUTMUT)
    os.environ["PYTHONPATH"] += f":{Path.cwd().parent}"
    with Path("pyproject.toml").open("a") as file:
        file.write(
            "\n[tool.mutmut]\n" + "".join(f"{key} = {json.dumps(it)}\n" for key, it in settings.items())
        )

    def exit_codes():
        files = (json.loads(meta.read_text()) for meta in sorted(Path("mutants").rglob("*.meta")))
        return {name: code for file in files for name, code in file["exit_code_by_key"].items()}

    command = [
        sys.executable,
        "-u",
        "-c",
        "from mutmut.__main__ import cli; cli()",
        "run",
        "--max-children=1",
    ]
    subprocess.run([*command, "no_such_mutant"], capture_output=True)  # it only makes the mutants
    names = sorted(exit_codes())
    sample = random.Random(0).sample(names, min(options.sample, len(names)))
    before, start = cpu_of_children(), None
    with subprocess.Popen([*command, *sample], stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            if "Running mutation testing" in line:
                start = cpu_so_far(process.pid)
    if start is None:
        raise SystemExit("mutmut could not run these tests")
    outcomes = {0: "survived", 33: "no tests"}
    codes = exit_codes()
    return cpu_of_children() - before - start, [outcomes.get(codes[name], "killed") for name in sample]


def cosmic_ray(options):
    from cosmic_ray.work_db import use_db
    from cosmic_ray.work_item import WorkerOutcome, WorkResult

    tests = shlex.join(
        [sys.executable, "-m", "pytest", "-xq", "-pno:lemmacheck", "-m", "hypothesis", options.tests]
    )
    Path("ray.toml").write_text(
        f"[cosmic-ray]\nmodule-path = {json.dumps(options.code)}\ntimeout = 60.0\n"
        f'test-command = {json.dumps(tests)}\n[cosmic-ray.distributor]\nname = "local"\n'
    )
    command = [sys.executable, "-m", "cosmic_ray.cli"]
    run(*command, "init", "ray.toml", "ray.sqlite")
    with use_db("ray.sqlite") as database:
        jobs = sorted(database.work_items, key=lambda item: str(item.mutations))
        sample = {item.job_id for item in random.Random(0).sample(jobs, max(options.sample // 5, 1))}
        others = [item.job_id for item in jobs if item.job_id not in sample]
        database.set_multiple_results(others, WorkResult(worker_outcome=WorkerOutcome.SKIPPED))
    before = cpu_of_children()
    run(*command, "exec", "ray.toml", "ray.sqlite")
    middle = cpu_of_children()
    run(*command, "exec", "ray.toml", "ray.sqlite")  # nothing is left to do, so this is its start
    seconds = (middle - before) - (cpu_of_children() - middle)
    with use_db("ray.sqlite") as database:
        return seconds, [result.test_outcome.value for job, result in database.results if job in sample]


def main():
    tools = {tool.__name__: tool for tool in (lemmacheck, mutmut, cosmic_ray)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("project", type=Path)
    parser.add_argument("--code", nargs="+", required=True, help="files, relative to the project")
    parser.add_argument("--tests", default="tests")
    parser.add_argument("--sample", type=int, default=50, help="of mutmut's; Cosmic Ray gets a fifth")
    parser.add_argument("--tools", nargs="+", choices=tools, default=list(tools))
    options = parser.parse_args()
    project = options.project.resolve()
    for name in options.tools:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(
                shutil.copytree(
                    project, Path(folder, "project"), ignore=shutil.ignore_patterns(".hypothesis")
                )
            )
            os.environ["PYTHONPATH"] = (
                f"{Path('src' if Path('src').is_dir() else '.').resolve()}:{PYTHONPATH}"
            )
            seconds, outcomes = tools[name](options)
            os.chdir(project)
        print(f"{name}: {seconds / len(outcomes):.3f} s a mutant; {dict(Counter(outcomes))}", flush=True)


if __name__ == "__main__":
    main()
