import pytest

from logic2neuron.readers.formats import parse
from tests.readers.support import columns, refusal

RULES = {"next a": "00110011", "next b": "01011101", "next c": "11111111"}


@pytest.mark.parametrize(
    "text",
    [
        "targets, factors\na, b\nb, a & !b | c\nc, 1\n",
        "\ufeff\r\n\r\nTargets,Functions\r\n# é, a comment\r\na,(b)\r\nb,a&! b|c # more\r\nc,TRUE",
        "targets\tfactors\na\tb\nb\ta && ~b || c\nc\t, 1",
        'targets, factors,\n"a","b",\n,,\nb,"any(a & !b, c)",,\nc,1,1.00',
        "Gene,Rule\na, b\nb, a & !b | c\nc, 1",
        "targets; factors; probabilities\na; b; 1\nb; any(all(a, !b), c); 1\nc; !0; 1.0",
    ],
)
def test_spellings(text):
    circuit = parse(text, format="bnet")
    assert columns(circuit) == RULES
    assert [gene.tau for gene in circuit.latches] == [1, 1, 1]


@pytest.mark.parametrize(
    ("rule", "values"),
    [
        ("maj(a, b, c)", "00010111"),
        ("maj(a, b)", "00000011"),
        ("sumgt(a, b, c, 1)", "00010111"),
        ("sumlt(a, b, c, 2)", "11101000"),
        ("sumlt(a, b, c, 0)", "00000000"),
        ("sumis(a, b, c, 1)", "01101000"),
    ],
)
def test_counting_functions(rule, values):
    assert columns(parse(f"a, {rule}\nb, b\nc, c", format="bnet"))["next a"] == values


def test_a_name_without_a_rule_is_an_input(caplog):
    circuit = parse("NFkB, !NF-kB", format="bnet")
    assert (circuit.inputs, columns(circuit)) == (("NF-kB", "NFkB"), {"next NFkB": "1100"})
    assert "'NF-kB' has no rule; did you mean 'NFkB'?" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a, b\na, !b", "2:1: 'a' is defined twice, first on line 1"),
        ("a, b &\nb, a", "1:7: the line ends too soon"),
        ("a, b, 0.3", "1:7: probabilistic networks are not read"),
        ("a, b, c", "1:7: 'c' stands after the rule"),
        ("a, a\ntargets, factors", "2:1: a header must come before every rule"),
        ("a, b[-2]", "1:5: time delays are not read"),
        ("a, 2", "1:4: a gene is 0 or 1, not '2'"),
        ("a, most(a, b)", "1:4: unknown function 'most'"),
        ("a, sumgt(a, b)", "1:4: the last argument of sumgt must be a whole number"),
        ("1, a", "1:1: '1' is a value"),
        ("a, (b", "the line ends too soon"),
        ("targets, factors", "there is no rule"),
    ],
)
def test_refusals(text, message):
    assert message in refusal(text, "bnet")
