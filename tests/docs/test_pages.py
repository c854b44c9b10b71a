"""Runs every example of the README and the docs, and follows every link.

With REFRESH_DOCS=1, as under `make docs`, output that differs is rewritten from the real one.
"""

import doctest
import os
import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.docs.transcripts import Example, blocks, matches, prose, refreshed

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
STATUS = "echo $?"
DATA_LANGUAGES = {"", "text", "csv", "json", "spice", "verilog", "latex"}
SET_UP = re.compile(r"(make|pip install|source|dask scheduler|dask worker) ")
CODE = re.compile(
    r"^\s*(\$ |>>> |(logic2neuron|python3?|ngspice|yosys|berkeley-abc|pip|make|import) "
    r"|from \S+ import |.*\b(l2n|logic2neuron)\.\w+\()",
    re.MULTILINE,
)

each_page = pytest.mark.parametrize(
    "page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix()
)


def lines_of(output):
    """Without the note that only a first run prints."""
    lines = output.rstrip().splitlines()
    return [line.rstrip() for line in lines if not line.startswith("note: compiling the")]


def shell_examples(block, cli, program):
    """A command must succeed, unless the page goes on to show its status."""
    assert block.text.startswith("$ "), block.text
    start, status = block.start, 0
    for step in re.split(r"^\$ ", block.text, flags=re.MULTILINE)[1:]:
        command, *shown = step.splitlines()
        name, *arguments = shlex.split(command)
        if command == STATUS:
            assert shown == [str(status)], block.text
            status, output = 0, str(status)
        elif status:
            break
        elif name == "logic2neuron":
            result = cli(*arguments)
            status, output = result.exit_code, result.output
        else:
            merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            result = subprocess.run([program(name), *arguments], **merged)
            status, output = result.returncode, result.stdout
        yield Example(command, start + 1, shown, lines_of(output))
        start += 1 + len(shown)
    assert not status, f"the status {status} is not shown by `{STATUS}`:\n{output}"


class Recorder(doctest.DocTestRunner):
    """Notes what each statement prints. An exception must be the one that is shown."""

    def __init__(self):
        super().__init__(verbose=False, optionflags=doctest.ELLIPSIS)
        self.examples = []

    def report_failure(self, out, test, example, got):
        assert not example.exc_msg, f"{example.source}{got}"
        start = test.lineno + example.lineno + example.source.count("\n")
        real = [line or doctest.BLANKLINE_MARKER for line in lines_of(got)]
        self.examples.append(Example(example.source, start, example.want.splitlines(), real))

    def report_unexpected_exception(self, out, test, example, exc_info):
        raise exc_info[1]


def python_examples(block, names):
    """Only those whose output differs. The blocks of a page share their `names`."""
    test = doctest.DocTestParser().get_doctest(block.text, names, "page", None, block.start)
    assert test.examples, block.text
    recorder = Recorder()
    recorder.run(test, clear_globs=False)
    names.update(test.globs)
    return recorder.examples


@each_page
def test_examples_print_what_the_page_shows(page, cli, program, tmp_path, monkeypatch, request):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text, names, examples = page.read_text("utf-8"), {}, []
    for block in blocks(text):
        if block.language in ("console", "pycon"):
            if re.search(r"\.nir\b", block.text):
                request.getfixturevalue("nir")
            if "ngspice" in block.text or "cmos" in block.text:
                program("ngspice")
            if re.search(r"(attractors|export|explain) .*\.(svg|png)", block.text):
                program("dot")
        if block.file:
            Path(block.file).write_text(block.text, "utf-8")
        elif block.language == "console":
            examples += shell_examples(block, cli, program)
        elif block.language == "pycon":
            examples += python_examples(block, names)
    stale = [each for each in examples if not matches(each.shown, each.real)]
    if os.environ.get("REFRESH_DOCS"):
        lines = text.split("\n")
        for _, start, shown, real in reversed(stale):
            lines[start : start + len(shown)] = refreshed(shown, real)
        page.write_text("\n".join(lines), "utf-8")
    else:
        for source, start, shown, real in stale:
            assert shown == real, f"{page}:{start}: {source}\n`make docs` rewrites the output"


@each_page
def test_no_example_escapes_being_run(page):
    text = page.read_text("utf-8")
    for block in blocks(text):
        if block.language == "sh":
            assert all(map(SET_UP.match, block.text.splitlines())), block.text
        elif block.language not in ("console", "pycon"):
            assert block.language in DATA_LANGUAGES and not CODE.search(block.text), block.text
    assert not re.search(r"^ *(\$|>>>) ", prose(text), re.MULTILINE)


@each_page
def test_only_names_from_the_top_of_the_package_are_shown(page):
    assert not re.findall(r"(?:from|import) logic2neuron\.\w+", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page.read_text("utf-8")))
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", text):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_links_lead_somewhere(page):
    broken = [
        f"{path}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    assert {page.resolve() for page in PAGES[1:]} <= {path for path, _ in links(PAGES[0])}


def test_the_generated_pages_are_current():
    for path, render in runpy.run_path(ROOT / "docs/reference/generate.py")["PAGES"].items():
        assert path.read_text("utf-8") == render(), "run `make docs`"


@pytest.mark.parametrize(
    ("shown", "is_match", "after"),
    [
        ("", False, "size 2|depth 3|VERIFIED"),
        ("size 2|depth 3", False, "size 2|depth 3|VERIFIED"),
        ("size ...", False, "size ...|depth 3|VERIFIED"),
        ("size 2|gone|depth 3|VERIFIED", False, "size 2|depth 3|VERIFIED"),
        ("...|depth 4|...", False, "...|depth 3|..."),
        ("size ...|...|VERIFIED", True, "size ...|...|VERIFIED"),
    ],
)
def test_gaps_are_compared_and_kept(shown, is_match, after):
    shown, real = shown.split("|") if shown else [], ["size 2", "depth 3", "VERIFIED"]
    assert matches(shown, real) == is_match
    assert refreshed(shown, real) == after.split("|")
