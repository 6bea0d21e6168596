"""The manual's examples run, its links lead somewhere, and its lists are whole.

A page's blocks run in order, in one folder that has the checkout's `examples/` and `pyproject.toml`:

- A block that begins with a comment such as `# bill.py` is saved as that file.
- `sh` and `python` blocks run, and must succeed. One that is a whole file of `examples/` is left to the
  command that checks that file.
- A `text` block is part of what the last of those printed.
- A `py` block is part of a file of `examples/`.
- A `console` block is not run, since it needs something that the tests lack.
"""

import inspect
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import lemmacheck
from lemmacheck import cli
from lemmacheck.engine.claims import Options

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
EXAMPLES = [file.read_text() for file in ROOT.glob("examples/**/*.py")]
RUNNERS = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}
ONLY_FOR_THE_PROVER = "call drawn_by drawn_float drawn_integer drawn_string"


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def links(page):
    return re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())


def is_excerpt(shown, output):
    """A line of `…` stands for any lines, and `…` within a line for any text, such as a time or a path."""
    patterns = [
        r"(?:.*\n)*?" if line.strip() == "…" else ".*".join(map(re.escape, line.split("…"))) + r" *\n"
        for line in shown.splitlines()
    ]
    return re.search("^" + "".join(patterns), output, re.MULTILINE) is not None


@pytest.fixture(scope="module")
def shell(_warm_command, tmp_path_factory):
    return _warm_command.for_a_shell(tmp_path_factory.mktemp("bin"))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=name_of)
def test_examples_run_and_print_what_the_page_shows(page, tmp_path, shell):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "docs" / "sources").mkdir(parents=True)  # the pages draw their own pictures
    output = ""
    for language, block in blocks(page):
        if file := re.match(r"# (\S+\.(?:py|toml))\n", block):
            (tmp_path / file[1]).write_text(block)
        elif language in RUNNERS and block not in EXAMPLES:
            assert language == "sh" or "Claim(" not in block or "check(" in block, f"nothing checks\n{block}"
            done = subprocess.run(
                [*RUNNERS[language], block], cwd=tmp_path, input="", capture_output=True, text=True, **shell
            )
            output = done.stdout + done.stderr
            assert done.returncode == 0, f"{block}\n{output}"
        elif language == "text":
            assert is_excerpt(block, output), f"the page shows\n{block}\nand the output is\n{output}"
        elif language == "py":
            assert any(block in example for example in EXAMPLES), f"no file of examples/ has\n{block}"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_resolve(page):
    for file, anchor in links(page):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings], anchor


@pytest.mark.parametrize("page", [page for page in PAGES if page.name != "CHANGELOG.md"], ids=name_of)
def test_the_files_that_a_page_names_exist(page):
    folders = "tools|examples|spec|impl|properties|tests/(?:benchmarks|engine|project)"
    for file in re.findall(rf"[` ]((?:{folders})/[a-z_/]+\.py)", page.read_text()):
        assert (ROOT / file).exists(), file


def test_output_that_differs_is_noticed():
    assert is_excerpt("b … s\n…\nd\n", "a\nb 12 s\nc\nd\n")
    assert not is_excerpt("b\nd\n", "b\nc\nd\n")
    assert not is_excerpt("got 1\n", "got 12\n")


def test_every_page_is_reached_from_the_readme():
    reached, waiting = set(), [ROOT / "README.md"]
    while waiting:
        reached.add(page := waiting.pop())
        linked = {(page.parent / file).resolve() for file, _ in links(page) if file.endswith(".md")}
        waiting += linked - reached
    assert set(PAGES) <= reached


def public_functions(namespace, without=""):
    home = getattr(namespace, "__module__", namespace.__name__)
    functions = inspect.getmembers(namespace, lambda it: inspect.isfunction(it) and it.__module__ == home)
    return {name: it for name, it in functions if name[0] != "_" and name not in without.split()}


def test_the_api_page_has_every_public_name_with_its_parameters():
    public = {name: getattr(lemmacheck, name) for name in lemmacheck.__all__}
    for prefix, functions in {
        "plain": public_functions(public.pop("plain")),
        "claim": public_functions(lemmacheck.Claim, without="heading within"),
        "unknown": public_functions(lemmacheck.Unknowns, without=ONLY_FOR_THE_PROVER),
    }.items():
        public |= {f"{prefix}.{name}": function for name, function in functions.items()}
    page = (ROOT / "docs" / "api.md").read_text()
    first_cells = "".join(re.findall(r"^\| (`.*?`) \|", page, re.MULTILINE))
    shown = dict(re.findall(r"`@?([\w.]+)(\(.*?\))?`", first_cells)) | {"Unknowns": ""}
    assert shown.keys() == public.keys()
    for name, parameters in shown.items():
        if parameters:
            real = inspect.signature(public[name].__init__ if inspect.isclass(public[name]) else public[name])
            assert set(re.findall(r"\w+", parameters)) == real.parameters.keys() - {"self", "options"}, name
    assert all(f"`{option}`" in page for option in Options.__annotations__)


def test_the_manual_has_every_command_and_option():
    manual = "".join(page.read_text() for page in PAGES if page.name != "CHANGELOG.md")
    for name, command in typer.main.get_command(cli.app).commands.items():
        assert re.search(rf"^\| (.* \| )?`{name}\b", manual, re.MULTILINE), name
        page = (ROOT / "docs" / "commands.md").read_text() if name == "check" else manual
        for option in (it.opts + it.secondary_opts for it in command.params if it.opts[0][0] == "-"):
            assert any(re.search(rf"{spelling}\b", page) for spelling in option), f"{name} {option}"


def test_the_paper_map_is_current():
    generated = subprocess.check_output([sys.executable, ROOT / "tools" / "paper_map.py"], text=True)
    assert generated == (ROOT / "docs" / "sources" / "paper-map.md").read_text(), (
        "run tools/paper_map.py again"
    )
