"""Which mutants a file has, and which of them a run takes."""

import ast
import subprocess

import pytest

from lemmacheck import InputError
from lemmacheck.strength.mutants import scope
from lemmacheck.strength.mutants.generation import mutants_of, source_lines


def written(folder, source, name="code.py"):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(source if isinstance(source, bytes) else source.encode())
    return str(folder / name)


@pytest.mark.parametrize(
    ("statement", "edits"),
    [
        ("y = a < b <= c", ["y = a <= b <= c", "y = a < b < c"]),
        ("y = a * b * c", ["y = a * b + c", "y = (a + b) * c"]),
        ("y = 0 ** x", ["y = 0 * x", "y = 1 ** x", "y = (-1) ** x"]),
        ("y = 'é' + é.strip()", ["y = 'é' - é.strip()", "y = '' + é.strip()", "y = 'é' + é"]),
        ("y = a if not b else c", ["y = a if False else c", "y = a if True else c", "y = a if b else c"]),
        ("x += y", ["x -= y", "pass"]),
        ("return [a for a in b]", ["return []"]),
        ("raise ValueError('too ' + 'big')", ["pass"]),
        ("y: Literal[1] = z", []),
        ("assert a < b", []),
        ("logger.info('%d', 1)", []),
        ("y = a + b  # pragma: no mutate", []),
    ],
)
def test_the_edits_of_a_statement(tmp_path, statement, edits):
    file = written(tmp_path, f'def f():\n    """Text."""\n    {statement}\n')
    assert [mutant.lines()[2].strip() for mutant in mutants_of(file)] == edits


def test_every_mutant_of_real_code_is_python_with_its_lines_in_place(root):
    file = str(root / "lemmacheck/strength/mutants/operators.py")
    mutants = mutants_of(file)
    assert len(mutants) > 50
    for mutant in mutants[::3]:
        assert len(mutant.lines()) == len(source_lines(file))
        assert ast.dump(ast.parse("".join(mutant.lines()))) != ast.dump(
            ast.parse("".join(source_lines(file)))
        )


@pytest.mark.parametrize(
    "source",
    [
        b"\xef\xbb\xbfx = 'a' + b\r\n",
        b"# coding: latin-1\nx = '\xe9' + b",
        b"\x0c\n# \xe2\x80\xa8\nx = ('a'\n  + b)\r",
    ],
)
def test_encodings_and_line_ends(tmp_path, source):
    first, *_ = mutants_of(written(tmp_path, source))
    assert isinstance(ast.parse("".join(first.lines())).body[0].value.op, ast.Sub)


def test_a_table_gets_a_few_mutants(tmp_path):
    assert len(mutants_of(written(tmp_path, f"TABLE = {list(range(500))}"))) == 8


def test_claims_and_strategies_are_not_mutated(tmp_path):
    source = (
        "from hypothesis import strategies as st\nfrom lemmacheck import Claim\n"
        "small = st.integers(0, 9)\nlists = small.map(lambda n: [1] * n)\nclaim = Claim('a', 'b')\n"
        "def double(x): return x + x\n"
        "@claim.search({'x': small})\ndef check(x):\n    return double(x) == 2 * x\n"
    )
    assert {mutant.line for mutant in scope.mutants_in([written(tmp_path, source)], None)} == {6}


def test_a_folder_is_mutated_without_its_tests(tmp_path):
    code, *_ = (written(tmp_path, "", name) for name in ("a.py", "test_a.py", "tests/b.py", ".venv/c.py"))
    assert scope.files_named([str(tmp_path)]) == [code]


def test_since_takes_changed_lines_and_new_files(tmp_path):
    old = written(tmp_path, "a = True\nb = True\nc = True\n")
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@example.org commit -qm first"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    written(tmp_path, "b = True\nc = False\n")
    new = written(tmp_path, "d = True\n", "new.py")
    assert [(it.file, it.line) for it in scope.mutants_in([old, new], "HEAD")] == [(old, 2), (new, 1)]
    for revision in ("no-such-branch", "--output=written"):
        with pytest.raises(InputError, match="--since"):
            scope.mutants_in([old], revision)
