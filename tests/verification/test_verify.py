import pytest

import logic2neuron
from logic2neuron import InputError, compile, load, parse, verify
from logic2neuron.backends import ode
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.network import Network, Neuron
from logic2neuron.proof.outcomes import Unknown
from logic2neuron.runtime.jobs import Interrupted
from logic2neuron.verification.verdicts import Status, Witness
from tests.verification.networks import ADDER, adder

WIDE = " & ".join(f"x{i}" for i in range(30))


def engines_of(verdict):
    return [result.engine for result in verdict.results]


def test_default_engines():
    assert engines_of(verify(ADDER)) == ["proof", "exact", "symbolic"]
    assert engines_of(verify(ADDER, activation="sigmoid")) == ["proof", "exact", "symbolic"]
    assert engines_of(verify(WIDE)) == ["proof", "exact"]


def test_a_sample_never_verifies_but_the_proof_does():
    verdict = verify(WIDE)
    proof, exact = verdict.results
    assert (proof.status, exact.status) == (Status.VERIFIED, Status.UNDECIDED)
    assert "a sample of 65,536 of the 2^30 rows" in exact.detail
    assert verdict
    assert not verify(ADDER, engines="exact", rows=7)
    assert verify(ADDER, engines="exact", rows=8)


def test_a_long_sweep_is_spared_only_where_it_is_neither_needed_nor_asked_for(monkeypatch):
    monkeypatch.setattr(ode, "_QUICK_VISITS", 1 << 20)
    wide = " & ".join(f"x{i}" for i in range(17))

    def swept(**options):
        return verify(wide, **options).results[-1].rows

    assert swept() == 1 << 16
    assert swept(engines=["proof", "exact"]) == swept(rows="all") == 1 << 17
    monkeypatch.setattr("logic2neuron.verification.proving.prove", lambda *_, **__: Unknown("none"))
    assert swept(against=wide) == 1 << 17


def test_a_quick_sweep_covers_every_row_even_after_the_proof():
    verdict = verify(" & ".join(f"x{i}" for i in range(17)))
    assert [result.status for result in verdict.results] == [Status.VERIFIED] * 2


def test_a_time_out_never_verifies(monkeypatch):
    monkeypatch.setattr("logic2neuron.verification.proving.prove", lambda *_, **__: Unknown("SAT"))
    assert verify(WIDE, against=WIDE).exit_status == 3


def test_a_refutation_outweighs_a_clean_sample():
    pattern = " & ".join(f"{'~' * (i % 2)}x{i}" for i in range(40))
    verdict = verify(pattern, against=f"0 & {pattern}")
    assert [result.status for result in verdict.results] == [Status.REFUTED, Status.UNDECIDED]
    assert list(verdict.witness.inputs.values()) == [1, 0] * 20
    assert verdict.exit_status == 1


def test_a_sample_reaches_the_ends_of_a_wide_gate():
    assert verify(WIDE, against=f"0 & {WIDE}", engines="exact").status is Status.REFUTED


def test_rows_all_sweeps_beyond_twenty_inputs():
    (result,) = verify(" | ".join(f"x{i}" for i in range(21)), engines="exact", rows="all").results
    assert (result.status, result.rows) == (Status.VERIFIED, 1 << 21)


def test_the_first_wrong_row_is_reported_on_any_number_of_threads():
    names = [f"x{i}" for i in range(18)]
    for threads in 1, 3:
        arguments = {"against": f"inputs {' '.join(names)}; 0", "threads": threads}
        verdict = verify(f"inputs {' '.join(names)}; x0 & x17", engines="exact", **arguments)
        assert verdict.results[0].rows == (1 << 17) + 2


def test_a_network_alone_is_checked_against_its_weights_and_says_so():
    verdict = verify(adder(carry_weight=-1))
    assert verdict.verified
    assert "its own weights" in verdict.notes[0]


def test_ports_are_matched_by_name():
    source = "inputs a b c; p = a & ~b; q = b | c"
    assert verify(source, against="inputs c a b; q = c | b; p = ~(~a | b)").verified
    wrong = verify(source, against="inputs c a b; q = c | b; p = b & ~a", engines="exact")
    assert wrong.witness == Witness({"a": 0, "b": 1, "c": 0}, "p", expected=1, found=0)


def test_ports_can_be_matched_by_position():
    assert verify("y = a & ~b", against="z = p & ~q", match="position").verified
    assert not verify("y = a & ~b", against="inputs b a; y = a & ~b", match="position")


def test_a_bare_expression_matches_a_lone_output():
    assert verify("y = a & b", against="b & a").verified


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"against": "y = a & c"}, "only the source has 'b' and only the other has 'c'; rename"),
        ({"against": "y = c"}, "only the other has 'c'; give both the same inputs"),
        ({"against": "z = a & b"}, "the outputs differ"),
        ({"against": "a", "match": "position"}, "the source has 2 and the other has 1"),
        ({"engines": ["spice"]}, "unknown engine 'spice'"),
        ({"rows": 0}, "rows must be"),
        ({"timeout": 0}, "positive"),
        ({"activation": "relu"}, "relu"),
        ({"activation": "sigmoid", "style": "literal"}, "literal"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises(InputError, match=message):
        verify("y = a & b", **arguments)


def test_a_loop_is_refused():
    with pytest.raises(InputError, match="without loops"):
        verify(Network.of("", [Neuron("x", (0,), (-1,), 0)], {"x": 0}))


def free_where_both_are_set():
    builder = CircuitBuilder("ab")
    both = builder.all_of(builder.input_literals)
    return builder.finish({"out": builder.any_of(builder.input_literals)}, dont_cares={"out": both})


@pytest.mark.parametrize("swapped", [False, True])
def test_dont_cares_on_either_side_are_ignored_and_counted(swapped):
    for formula, right in ("a ^ b", True), ("a | b", True), ("a & b", False):
        pair = [parse(formula), free_where_both_are_set()][:: -1 if swapped else 1]
        verdict = verify(pair[0], against=pair[1])
        assert {result.status is Status.VERIFIED for result in verdict.results} == {right}
        if right:
            assert [result.ignored for result in verdict.results] == [1, 1, 1]
            assert all("don't-cares on 1" in result.detail for result in verdict.results)


def test_a_free_output_does_not_excuse_another():
    builder = CircuitBuilder("a")
    spec = builder.finish({"p": 2, "q": 2}, dont_cares={"p": 1})
    verdict = verify("p = ~a; q = a & 0", against=spec)
    assert {str(result.witness) for result in verdict.results} == {
        "on the row a=1, q should be 1 but is 0"
    }


def test_ctrl_c_says_what_was_covered():
    def press_ctrl_c(label, done, total):
        if 1 << 17 <= done < total:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        verify(WIDE, engines=["exact", "proof"], rows="all", progress=press_ctrl_c)
    (result,) = stop.value.partial.results
    assert (result.status, result.rows) == (Status.UNDECIDED, 1 << 17)
    assert result.detail == "interrupted; the first 131,072 of 1,073,741,824 rows showed no fault"


def test_c499_is_c1355(corpus):
    first, second = (load(corpus / "iscas85" / f"{name}.bench") for name in ("c499", "c1355"))
    assert verify(first, against=second, match="position", rows=256, effort=0).verified


@pytest.mark.parametrize(
    ("source", "against", "status"),
    [
        ("a | a & b", "a", "verified"),
        ("b", "b | a & b", "verified"),
        ("a & b", "a", "refuted"),
        ("b", "a & b", "refuted"),
    ],
)
def test_a_simplification_may_lose_an_input(source, against, status):
    assert verify(source, against=against).status == status


def test_a_compiled_network_keeps_its_quick_proof_against_its_source():
    clauses = "".join(f"{n % 15 + 2} -{n % 15 + 1} 17 0\n" for n in range(20))  # five stand twice
    circuit = parse(clauses, format="cnf")
    verdict = verify(compile(circuit, effort=0), against=circuit, engines="proof")
    assert verdict and "replay" in verdict.results[0].detail


@pytest.mark.parametrize("function", ["compile", "verify", "tolerance", "attractors", "table"])
def test_a_network_refuses_limits_that_it_would_ignore(function):
    with pytest.raises(InputError, match="max-fan-in cannot apply"):
        getattr(logic2neuron, function)(compile("maj(a, b, c)"), max_fan_in=2)
