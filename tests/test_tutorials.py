"""Runs each `$` command of the README and the tutorials, and looks for the lines under it."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs" / "tutorials").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_print_what_the_page_shows(page, cli, program, tmp_path, monkeypatch, request):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = "".join(re.findall(r"```console\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    steps = [step.splitlines() for step in re.split(r"^\$ ", blocks, flags=re.MULTILINE)[1:]]
    assert steps
    if "ngspice" in blocks:
        program("ngspice")
    if ".nir" in blocks:
        request.getfixturevalue("nir")
    for command, *shown in steps:
        name, *arguments = shlex.split(command)
        if name == "logic2neuron":
            result = cli(*arguments)
            status, said = result.exit_code, result.output
        else:
            result = subprocess.run([program(name), *arguments], capture_output=True, text=True)
            status, said = result.returncode, result.stdout
        assert status == ("REFUTED" in shown), said
        for line in shown:
            assert line in said, command


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.stem
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
