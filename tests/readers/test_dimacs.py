from pathlib import Path

import numpy as np
import pytest

from logic2neuron.readers.formats import load, parse
from tests.readers.support import columns, refusal
from tests.support import truth_table


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("1\n2 0", "0111"),
        ("1 0 -2 0", "0010"),
        ("1 2 0\n%\n0\n", "0111"),
        ("1 0\n0\n", "00"),
        ("p cnf 3 1\n1 0\n", "00001111"),
        ("p cnf 1 0\n", "11"),
        ("p cnf 2 2\n1 2 0\n-1 -2\n", "0110"),
        ("p cnf 3 2\n1 2 0\nx1 2 -3 0\n", "00010110"),
        ("x 1 -1 2 0\nx-1 0\n1 -2 0", "1000"),
        ("c 5 0\np  cnf 2  2 \n 1\t-1 2 0\nc 1 0\n2 2 0\nc end", "0101"),
    ],
)
def test_meaning(text, table):
    assert columns(parse(text, format="cnf")) == {"out": table}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p cnf 2 3\n1 0\n2 0\n", "3:4: the file is cut short: the header promises 3 clauses"),
        ("p cnf 2 1\n1 2", "2:4: the last clause has no closing 0"),
        ("p cnf 2 2\n1 0\nc\n2 -3 0", "4:3: this variable is beyond the header's 2"),
        ("1 - 2 0", "1:3: a sign must start"),
        ("1-2 0", "1:2: a sign must start"),
        ("1 -99999999999999999999 0", "1:3: this variable is beyond"),
        ("p cnf 2 2\n1 0\nc 7 - é\n2 -3 0", "4:3: this variable is beyond the header's 2"),
        ("p cnf 2 1\n1 2 c 0", "2:4: the last clause has no closing 0"),
        ("p wcnf 1 1\n3 1 0", "1:1: unexpected 'p'"),
        ("p cnf 2 1\nx1 2", "2:1: unexpected 'x1'"),
        ("p cnf 2 1\nx1 3 0", "2:4: this variable is beyond"),
        ("1\nx1 2 0\n2 0", "2:1: the clause before this one has no closing 0"),
        ("p cnf 2 3\n1 0\n2\n", "the last clause has no closing 0"),
        ("1 0\n%\n2 0", "3:1: unexpected '2 0'"),
        ("", "no 'p cnf' line"),
    ],
)
def test_refusals(text, message):
    assert message in refusal(text, "cnf")


def test_extra_clauses_are_read_with_a_note(caplog):
    assert columns(parse("p cnf 2 1\n1 0\n2 0", format="cnf")) == {"out": "0001"}
    assert "promises 1 clauses, and there are 2" in caplog.text


def test_model_counts(corpus):
    assert truth_table(load(corpus / "cnf/uf20-01.cnf")).sum() == 8
    assert truth_table(load(corpus / "cnf/uf20-02.cnf")).sum() == 29


def test_the_colouring_example():
    assert truth_table(load(Path(__file__).parents[2] / "examples/colouring.cnf")).sum() == 6


def test_numbers_and_clauses_are_whole_across_the_pieces_of_a_long_file():
    clauses = np.random.default_rng(0).integers(2, 200_000, (20_000, 3))
    text = "\n".join(" ".join(f"{'-' * (x & 1)}{x >> 1}" for x in row) + " 0" for row in clauses)
    assert (parse(text, format="cnf").literals[: clauses.size] == clauses.ravel()).all()
    assert "20001:5: this variable is beyond" in refusal(f"{text}\n1 0 -9999999999 0", "cnf")
