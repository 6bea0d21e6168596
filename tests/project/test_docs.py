"""The manual's examples run, its links lead somewhere, and its generated page is current."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def is_excerpt(shown, output):
    """A line of `…` stands for any lines, and `…` within a line for any text, such as a time or a path."""
    patterns = [
        r"(?:.*\n)*?" if line.strip() == "…" else ".*".join(map(re.escape, line.split("…"))) + r" *\n"
        for line in shown.splitlines()
    ]
    return re.search("^" + "".join(patterns), output, re.MULTILINE) is not None


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_print_what_the_page_shows(page, tmp_path):
    """A `text` block is output of the last `sh` or `python` block. A `console` block is not run."""
    for folder in ("examples", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    runners, output = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}, ""
    for language, block in blocks(page):
        if language in runners:
            command = [*runners[language], block]
            done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
            output = done.stdout + done.stderr
            assert done.returncode == 0, f"{block}\n{output}"
        elif language == "text":
            assert is_excerpt(block, output), f"the page shows\n{block}\nand the output is\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings], anchor


def test_output_that_differs_is_noticed():
    assert is_excerpt("b … s\n…\nd\n", "a\nb 12 s\nc\nd\n")
    assert not is_excerpt("b\nd\n", "b\nc\nd\n")
    assert not is_excerpt("got 1\n", "got 12\n")


@pytest.mark.parametrize(
    ("page", "example"), [("README.md", "shuffle.py"), ("docs/write-a-claim.md", "misra_gries.py")]
)
def test_a_page_shows_its_example_as_it_is(page, example):
    assert ("python", (ROOT / "examples" / example).read_text()) in blocks(ROOT / page)


def test_the_paper_map_is_current():
    generated = subprocess.check_output([sys.executable, ROOT / "tools" / "paper_map.py"], text=True)
    assert generated == (ROOT / "docs" / "sources" / "paper-map.md").read_text(), (
        "run tools/paper_map.py again"
    )
