import re
import runpy
import subprocess
import sys
from pathlib import Path

import logic2neuron

SCRIPT = Path(__file__).with_name("user_script.py")


def test_the_users_script_calls_every_verb_and_runs(tmp_path, monkeypatch):
    exported = (getattr(logic2neuron, name) for name in logic2neuron.__all__)
    verbs = {each.__name__ for each in exported if each.__module__.startswith("logic2neuron.api")}
    assert len(verbs) > 15
    assert verbs <= set(re.findall(r"l2n\.(\w+)\(", SCRIPT.read_text()))
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(SCRIPT))


def test_a_type_checker_sees_no_any_and_finds_mistakes(tmp_path):
    mistakes = ['l2n.compile("a", max_fan_in="2")', 'l2n.table("a", colour=1)', "l2n.verfy"]
    (tmp_path / "wrong.py").write_text("\n".join(["import logic2neuron as l2n", *mistakes]))
    strict = "--strict", "--disallow-any-expr", "--follow-imports=silent"
    command = [sys.executable, "-m", "mypy", *strict, SCRIPT, tmp_path / "wrong.py"]
    said = subprocess.run(command, cwd=SCRIPT.parents[2], capture_output=True, text=True).stdout
    faulted = set(re.findall(r"(\w+\.py:\d+): error", said))
    assert faulted == {"wrong.py:2", "wrong.py:3", "wrong.py:4"}, said


def test_importing_the_package_and_asking_for_help_load_nothing_heavy():
    script = (
        "import sys; from logic2neuron.cli.app import main;"
        "main(['--help'], standalone_mode=False); main(['verify', '-h'], standalone_mode=False);"
        "print({'numpy', 'numba', 'lark'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")
