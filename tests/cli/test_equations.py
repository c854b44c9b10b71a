import pytest

from logic2neuron import equations
from logic2neuron.core.network import Network, Neuron
from tests.verification.networks import adder, nand_chain


def test_differential():
    assert equations(adder()).text == (
        "tau * d(carry)/dt = f(a + b + cin - 1.5) - carry\n"
        "tau * d(sum)/dt = f(a + b + cin - 2*carry - 0.5) - sum\n"
        "f(z) = 1 if z > 0, else 0\n"
    )


def test_literal_networks_print_the_published_equations():
    assert equations(nand_chain(literal=True)).text.splitlines()[:3] == [
        "tau * d(both)/dt = f(a*b) - both",
        "tau * d(nand)/dt = f(1 - both) - nand",
        "out = nand",
    ]


@pytest.mark.parametrize(
    ("notation", "format", "line"),
    [
        ("difference", "text", "x[t+1] = (1 - (L/2))*x[t] + (L/2)*f(a[t] - 0.5)"),
        ("update", "text", "x <- (1 - (L/2))*x + (L/2)*f(a - 0.5)"),
        ("differential", "text", "2*tau * d(x)/dt = f(a - 0.5) - x"),
        ("differential", "text", "x(0) = 0.25"),
        ("differential", "latex", r"  2\,\tau \frac{d\,x}{dt} &= f(a - 0.5) - x \\"),
    ],
)
def test_notations_with_a_time_constant(notation, format, line):
    network = Network.of("a", [Neuron("x", (0,), (1,), 1, tau=2, initial=0.25)], {"x": 1})
    assert line in str(equations(network, notation, format)).splitlines()


def test_a_sigmoid_shows_its_gain(cli):
    text = cli("equations", "y = a & b", "--activation", "sigmoid", "--gain", 12).stdout
    assert "f(12*(a + b - 1.5)) - y\n" in text
    assert "f(z) = 1/(1 + exp(-z))" in text


def test_names_cannot_be_taken_for_numbers_or_symbols():
    network = Network.of(["22", "t"], [Neuron("\\x_1", (0, 1), (1, 1), 2)], {"\\x_1": 2})
    assert 'f("22" + "t" - 1.5)' in equations(network).text
    assert r"- x_{\text{\textbackslash{}x\_1}}" in equations(network).latex


def test_closed_forms():
    assert equations(adder(), row=[1, 1, 0]).text.endswith(
        "carry(t) = 1 - exp(-t/tau)\n"
        "sum(t) =\n"
        "    1 - exp(-t/tau)    from t = 0\n"
        "    3*exp(-t/tau)    from t = tau*log(4)\n"
    )


@pytest.mark.parametrize("row", ["10", "1,0", "b=0,a=1", "a = 1 b = 0"])
def test_ways_to_give_a_row(cli, row):
    assert "y(t) = 1 - exp(-t/tau)" in cli("equations", "y = a & ~b", "--row", row).stdout


@pytest.mark.parametrize("row", ["1", "12", "a=1", "a=1,c=0", "a=1,a=0,b=1", "a=10,b="])
def test_a_bad_row(cli, row):
    result = cli("equations", "a & b", "--row", row)
    assert (result.exit_code, result.stdout) == (2, "")
    assert ("both 0 and 1" if row.count("a=") > 1 else "'a', 'b'") in result.stderr
