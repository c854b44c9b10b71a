import subprocess
import sys

import numpy as np
import pytest

from logic2neuron import table
from logic2neuron.core.network import Network, Neuron
from logic2neuron.export.network_file import render
from tests.verification.networks import ADDER, nand_chain


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((), "a,out\n0,1\n1,0\n"),
        (("--activation", "sigmoid"), "a,out\n0,1\n1,0\n"),
        (("--format", "text"), "a | out\n--+----\n0 |  1\n1 |  0\n"),
        (("--format", "markdown"), "| a | out |\n|:-:|:-:|\n| 0 | 1 |\n| 1 | 0 |\n"),
        (
            ("--format", "latex"),
            "\\begin{tabular}{c|c}\na & out \\\\\n"
            "\\hline\n0 & 1 \\\\\n1 & 0 \\\\\n\\end{tabular}\n",
        ),
    ],
)
def test_formats(cli, arguments, expected):
    assert cli("table", "~a", *arguments).stdout == expected


def test_logic_courses_begin_with_the_true_rows(cli):
    assert (
        cli("table", "p -> q", "--symbols", "TF").stdout == "p,q,out\nT,T,T\nT,F,F\nF,T,T\nF,F,T\n"
    )


def test_a_column_for_each_neuron():
    found = table("y = a ^ b", neurons=True, max_fan_in=2)
    assert set(found.network.names) == set(found.outputs) and found.outputs[-1] == "y"
    frame = found.to_pandas()
    for neuron in found.network.neurons:
        drive = frame[[found.network.signals[s] for s in neuron.sources]] @ neuron.weights
        assert frame[neuron.name].tolist() == (drive >= neuron.threshold).tolist()


def test_a_constant_has_one_row(cli):
    assert cli("table", "1").stdout == "out\n1\n"


def test_csv_reads_back(cli, tmp_path):
    path = tmp_path / "adder.csv"
    assert cli("table", ADDER, "-o", path).exit_code == 0
    assert cli("table", path).stdout == path.read_text() == cli("table", ADDER).stdout
    assert cli("verify", path, "--against", ADDER).exit_code == 0


def test_the_table_is_what_the_equations_do_and_not_what_the_weights_mean(cli, tmp_path):
    (tmp_path / "naive.json").write_text(render(nand_chain(literal=True)))
    assert cli("table", tmp_path / "naive.json").stdout.endswith("1,1,1\n")


def test_an_output_between_the_levels_is_not_rounded(cli, tmp_path):
    arguments = "table", "a & b", "--activation", "sigmoid", "--gain", 2
    result = cli(*arguments)
    assert (result.exit_code, result.stdout) == (3, "a,b,out\n0,0,0\n0,1,?\n1,0,?\n1,1,?\n")
    kept = tmp_path / "kept.csv"
    kept.write_text("before")
    assert cli(*arguments, "-o", kept).exit_code == 3
    assert kept.read_text() == "before"


@pytest.mark.parametrize(
    ("format", "head"),
    [
        ("csv", '\'=1+1,"a|b,c",x_1 \\y\n'),
        ("markdown", "| =1+1 | a\\|b,c | x_1 \\\\y |\n"),
        ("latex", "=1+1 & a\\textbar{}b,c & x\\_1 \\textbackslash{}y \\\\\n"),
    ],
)
def test_names_stay_text(format, head):
    network = Network.of(["=1+1", "a|b,c"], [Neuron("n", (0, 1), (1, 1), 2)], {"x_1 \\y": 2})
    assert head in table(network).text(format)


def test_a_huge_table_is_refused_with_the_way_out(cli):
    formula = " ^ ".join(f"x{i}" for i in range(70))
    refused = cli("table", formula)
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "--rows" in refused.stderr
    sample = cli("table", formula, "--rows", 50)
    cells = np.array([line.split(",") for line in sample.stdout.splitlines()[1:]], int)
    assert cells.shape == (50, 71)
    assert not (cells.sum(axis=1) % 2).any()
    assert "a sample of 50" in sample.stderr


def test_uf20_01_has_eight_true_rows(cli, corpus):
    text = cli("table", corpus / "cnf" / "uf20-01.cnf").stdout
    assert (text.count(",1\n"), text.count(",0\n")) == (8, 2**20 - 8)


def test_a_small_table_imports_no_heavy_library():
    script = (
        "import sys; from logic2neuron.cli.app import main;"
        "main(['table', 'a & b | c'], standalone_mode=False);"
        "print({'sympy', 'matplotlib', 'scipy.optimize', 'scipy.integrate'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")
