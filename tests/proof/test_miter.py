"""The miter's form of a gate does not depend on how far it was simplified before."""

from hypothesis import example, given, strategies as st

from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.proof.miter import Miter
from tests.support import truth_table


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(1, 4)), max_size=8), st.integers(0, 12))
@example([(0, 1), (3, 1), (4, 1), (6, 1)], 2)
@example([(2, 1), (3, 2), (4, 1), (6, 1)], 3)
def test_a_gate_with_constants_and_repeats_is_the_same_node_as_its_simplified_form(terms, bound):
    literals, weights = [x for x, _ in terms], [w for _, w in terms]
    builder, miter = CircuitBuilder("abcde"), Miter("abcde")
    simplified = builder.finish({"out": builder.at_least(bound, literals, weights)})
    assert miter.add_outputs(simplified) == [miter.at_least(bound, literals, weights)]


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(-3, 3)), max_size=6), st.integers(-6, 6))
def test_gates_match_arithmetic(terms, bound):
    literals, weights, miter = [x for x, _ in terms], [w for _, w in terms], Miter("abcd")
    gates = [join(literals) for join in (miter.all_of, miter.any_of, miter.parity)]
    circuit = miter.circuit(tuple("wxyz"), [*gates, miter.at_least(bound, literals, weights)])
    for row, found in zip(counting_rows(4).tolist(), truth_table(circuit).tolist(), strict=True):
        bits = [[0, *row][x >> 1] ^ (x & 1) for x in literals]
        drive = sum(bit * weight for bit, weight in zip(bits, weights, strict=True))
        assert found == [all(bits), any(bits), sum(bits) % 2, drive >= bound]
