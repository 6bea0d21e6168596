"""What the two wires cost: a `ci` run of each role's built-in code, and a bare call."""

import shlex
import subprocess
import sys

import pytest

from lemmacheck import catalogue, program
from lemmacheck.running.plan import Plan
from lemmacheck.running.worker.loading import load_catalogue
from lemmacheck.wire.programs import remote_code

ROLES = {
    name: it
    for name, it in catalogue.roles_of(load_catalogue(Plan()).claims.values()).items()
    if it.is_public
}


@pytest.mark.parametrize("by", ["lemmacheck", "--python", "--program"])
@pytest.mark.parametrize("role", ROLES)
def test_a_ci_run(timed, root, tmp_path, role, by):
    """The ratio of `--python` must stay under 3. The program is in Python too, so it pays for JSON twice."""
    builtin, target = ROLES[role].builtin, f"{tmp_path}/outside.py:code"
    # Wrapped, since outside code gets some cases that the built-in code itself is spared.
    source = f"from {builtin.__module__} import {builtin.__name__} as f\ncode = lambda *given: f(*given)\n"
    (tmp_path / "outside.py").write_text(source)
    server = shlex.join([sys.executable, str(root / "tests" / "serve_role.py"), target])
    options = {
        "lemmacheck": ["--impl", f"{role}={target}"],
        "--python": ["--impl", f"{role}={target}", "--python", sys.executable],
        "--program": ["--program", f"{role}={server}"],
    }
    command = [sys.executable, "-m", "lemmacheck", "check", "--jobs", "1", *options[by]]
    timed(
        f"`ci` of the role `{role}`",
        lambda: subprocess.run(command, check=True, capture_output=True),
        by=by,
        rounds=1,
        warm_up=by == "lemmacheck",
    )


@pytest.mark.parametrize("by", ["--python", "--program"])
def test_bare_calls(timed, root, by):
    if by == "--python":
        call = remote_code("same", "builtins:abs", sys.executable, [])
    else:
        call = program([sys.executable, root / "tests" / "wire_program.py"], "same")
    with call:
        timed("10,000 calls with one integer", lambda: list(map(call, range(10_000))), by=by)
