"""Each step from the source to the weights is broken in turn, wherever it is called from."""

import sys
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np
import pytest

from logic2neuron import compile, compiler, parse
from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.builder import CircuitBuilder
from logic2neuron.core.circuit import Kind, translate
from logic2neuron.core.errors import FaultError
from logic2neuron.core.options import STYLES, CompileOptions
from logic2neuron.proof import equivalence
from tests.support import truth_table

SOURCE = parse("""
    outputs odd vote most once twice rare rarer wide
    odd = a ^ b ^ c
    vote = [6*a + 4*d + 4*e + 2*f + 3*g >= 10]
    most = atleast(7, a, b, c, d, e, f, g, h)
    once = h & (i | ~j)
    twice = h & i | h & ~j
    rare = a & b & c & d & e & f & g
    rarer = rare & h
    half = ~a & ~b & c & ~d & e & ~f & g
    wide = half & ~h & i & j & k & l & m & n
""")
RIGHT, ROWS = truth_table(SOURCE), counting_rows(len(SOURCE.inputs))
LOWERED, SEARCHED, FLAT = ("threshold", "gates", "literal"), ("threshold",), ("two-level",)


def steady_outputs(network):
    """Where the equations come to rest, by nothing but the network's arrays."""
    signals = list(ROWS.T)
    for neuron, point in zip(network.neurons, network.switch_points, strict=True):
        terms = [w * signals[s] for s, w in zip(neuron.sources, neuron.weights, strict=True)]
        drive = np.prod(terms, axis=0) if neuron.product else sum(terms, np.zeros(len(ROWS)))
        signals.append(drive > point)
    return np.array(signals)[network.output_signals].T


def one_row_wrong(circuit):
    """The first output is also true on the row of zeros. The other nodes keep their numbers."""
    builder = CircuitBuilder(circuit.inputs, share=False)
    image = builder.include(circuit, builder.input_literals)
    first, *rest = translate(circuit.output_literals.tolist(), image)
    zeros = 1
    for literal in builder.input_literals:
        zeros = builder.all_of([zeros, literal ^ 1])
    return builder.finish_like(circuit, [builder.any_of([first, zeros]), *rest])


def result(spoil):
    return lambda step: lambda *given, **named: spoil(step(*given, **named))


def arguments(spoil):
    return lambda step: lambda *given: step(*spoil(*given))


def field(name, spoil):
    return result(lambda found: replace(found, **{name: spoil(getattr(found, name))}))


def first(spoil):
    return result(lambda found: (spoil(found[0]), *found[1:]))


def looser_graph(graph):
    """The neuron behind the first output fires one unit too early."""
    port = graph.nodes[graph.state["first_output"][0]]
    graph.nodes["bound"][graph.edges["literal"][port["first"]] >> 1] -= 1
    return graph


def looser_ands(gates):
    return (gate._replace(bound=gate.bound - (gate.kind is Kind.AND)) for gate in gates)


def ors_for_xors(gates):
    return (gate._replace(kind=Kind.OR) if gate.kind is Kind.XOR else gate for gate in gates)


def lose_an_operand(builder, literals):
    literals = list(literals)
    return builder, literals[: -1 if len(literals) > 6 else None]


def mutant(step, fault, styles=STYLES, **options):
    name = step.partition(":")[2]
    return [pytest.param(step, fault, s, options, id=f"{name}-{s}") for s in styles]


MUTANTS = [
    *mutant("core.circuit:translate", result(lambda found: [x & ~1 for x in found])),
    *mutant("core.circuit:Circuit.gates", result(ors_for_xors)),
    *mutant("core.circuit:Circuit.gates", result(looser_ands), SEARCHED),
    *mutant("core.builder:CircuitBuilder.all_of", arguments(lose_an_operand)),
    *mutant("core.builder:CircuitBuilder.any_of", result(lambda literal: literal ^ 1)),
    *mutant("core.builder:CircuitBuilder.at_least", arguments(lambda b, k, *r: (b, k + 1, *r))),
    *mutant("core.builder:CircuitBuilder.parity", result(lambda literal: literal ^ 1), SEARCHED),
    *mutant(
        "core.builder:CircuitBuilder.finish", field("output_literals", lambda x: np.roll(x, 1))
    ),
    *mutant("proof.duplicates:find_duplicates", field("reduced", one_row_wrong), SEARCHED),
    *mutant(
        "proof.duplicates:_Finder.earliest_equal",
        lambda step: (
            lambda finder, gate: gate.literals[-1] if gate.node == RARER else step(finder, gate)
        ),
        SEARCHED,
    ),
    *mutant("synthesis.lowering:lower", field("narrow", one_row_wrong)),
    *mutant("synthesis.lowering:_Lowering._count", result(lambda bits: bits[::-1])),
    *mutant(
        "synthesis.lowering:_Lowering._shannon",
        result(lambda x: x ^ 1),
        max_fan_in=3,
        styles=LOWERED,
    ),
    *mutant("synthesis.lowering:_Lowering._shannon", result(lambda x: x ^ 1), FLAT),
    *mutant("synthesis.lowering:_Lowering._tree", arguments(lambda s, xs, *r: (s, xs[1:], *r))),
    *mutant(
        "synthesis.lowering:_Lowering._clear_lowest_column",
        result(lambda bound: bound - 1),
        LOWERED,
        max_fan_in=5,
    ),
    *mutant("synthesis.weights:smallest_weights", arguments(lambda w, k: (w, k - 1)), SEARCHED),
    *mutant("synthesis.search.graph:from_circuit", result(looser_graph), SEARCHED),
    *mutant("synthesis.search.graph:Graph.fork", result(looser_graph), SEARCHED),
    *mutant("synthesis.search.graph:Graph.fork", result(looser_graph), SEARCHED, optimize="depth"),
    *mutant("synthesis.search.graph:to_circuit", result(one_row_wrong), SEARCHED),
    *mutant("synthesis.search.schedule:optimize", first(one_row_wrong), SEARCHED),
    *mutant("synthesis.merging:merge_junctions", first(one_row_wrong), SEARCHED),
    *mutant("synthesis.covers:irredundant_cover", result(lambda cubes: cubes and cubes[1:]), FLAT),
    *mutant("synthesis.two_level:_tabulated", result(lambda covers: covers[::-1]), FLAT),
    *mutant("synthesis.two_level:flatten", result(one_row_wrong), FLAT),
    *mutant(
        "synthesis.emission:emit_threshold",
        arguments(lambda c: [one_row_wrong(c)]),
        SEARCHED + FLAT,
    ),
    *mutant("synthesis.emission:emit_gates", arguments(lambda c: [one_row_wrong(c)]), ["gates"]),
    *mutant(
        "synthesis.emission:emit_literal", arguments(lambda c: [one_row_wrong(c)]), ["literal"]
    ),
    *mutant("core.network:Network.of", field("weights", np.abs)),
    *mutant("core.network:Network.of", field("output_signals", np.flip)),
    *mutant("core.gaps:on_grid", arguments(lambda weights, k: (weights, k + 1)), SEARCHED + FLAT),
    *mutant(
        "core.gaps:gap",
        result(lambda ends: (ends[0] + 1, ends[1] + 1)),
        ("threshold", "gates", "two-level"),
    ),
]
RARER = SOURCE.output_literals[SOURCE.outputs.index("rarer")] >> 1


@pytest.fixture(params=[0, 99], ids=["replayed", "unaided"])
def checked(request, monkeypatch):
    """The networks that reach the check."""
    seen, check = [], compiler._check
    monkeypatch.setattr(compiler, "_FEWEST_GATES_WITH_TWINS", 0)
    monkeypatch.setattr(equivalence, "_MOST_INPUTS_WITHOUT_HINTS", request.param)
    monkeypatch.setattr(compiler, "_check", lambda *given: seen.append(given[1]) or check(*given))
    # Neither a right answer from before nor a wrong one from here may be remembered.
    monkeypatch.setattr(
        "logic2neuron.core.network.gap", resolve_name("logic2neuron.core.gaps:gap").__wrapped__
    )
    monkeypatch.setattr("logic2neuron.core.gaps.gap", resolve_name("logic2neuron.core.network:gap"))
    return seen


def break_everywhere(monkeypatch, step, fault):
    path, _, name = f"logic2neuron.{step}".replace(":", ".").rpartition(".")
    owner = resolve_name(path)
    sound = getattr(owner, name)
    modules = [module for key, module in sys.modules.items() if key.startswith("logic2neuron.")]
    for holder in {owner, *(module for module in modules if vars(module).get(name) is sound)}:
        monkeypatch.setattr(holder, name, fault(sound))


@pytest.mark.parametrize("style", STYLES)
def test_the_unbroken_compiler_passes(checked, style):
    assert (steady_outputs(compile(SOURCE, style=style, effort=0)) == RIGHT).all()


@pytest.mark.parametrize(("step", "fault", "style", "options"), MUTANTS)
def test_a_broken_step_is_caught(monkeypatch, checked, step, fault, style, options):
    compile(SOURCE, style=style, effort=0, **options)  # so that nothing is imported while broken
    break_everywhere(monkeypatch, step, fault)
    with pytest.raises(FaultError, match="failed its check"):
        compile(SOURCE, style=style, effort=0, **options)
    assert (steady_outputs(checked[-1]) != RIGHT).any(), "the mutant is harmless"


# It has so many gates that exact synthesis wins even when it is broken.
SMALL = parse("y = a & ~b | ~a & b & c | ~b & d | b & ~c & ~d & a; z = a & b | c & d | a & d")


def looser_fit(fit):
    return fit and fit._replace(bound=fit.bound - 1)


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        ("synthesis.exact:tabulate", result(lambda found: (found[0], [x ^ 1 for x in found[1]]))),
        ("synthesis.exact:tabulate", first(lambda used: used[::-1])),
        ("synthesis.separation:Program.least_whole", result(looser_fit)),
        ("synthesis.exact.search:Search.fit", result(looser_fit)),
        (
            "synthesis.exact.search:Search.lighten",
            result(lambda draft: {table: looser_fit(fit) for table, fit in draft.items()}),
        ),
        ("synthesis.exact:build", result(one_row_wrong)),
        (
            "synthesis.exact:synthesize_small",
            result(lambda found: found._replace(circuit=one_row_wrong(found.circuit))),
        ),
        ("synthesis.emission:emit_threshold", arguments(lambda c: [one_row_wrong(c)])),
    ],
)
def test_a_broken_step_of_exact_synthesis_is_caught(monkeypatch, checked, step, fault):
    compile(SMALL)
    break_everywhere(monkeypatch, step, fault)
    with pytest.raises(FaultError, match="failed its check"):
        compile(SMALL)
    assert (truth_table(checked[-1].to_circuit()) != truth_table(SMALL)).any()


@pytest.mark.parametrize("part", ["inputs", "outputs"])
def test_ports_under_the_wrong_names_are_caught(monkeypatch, part):
    break_everywhere(monkeypatch, "core.network:Network.of", field(part, lambda names: names[::-1]))
    with pytest.raises(FaultError, match=f"its {part} are not"):
        compile(SOURCE, style="gates")


def test_an_overstated_margin_is_caught(monkeypatch):
    wider = result(lambda ends: (ends[0] - 1, ends[1] + 1))
    break_everywhere(monkeypatch, "core.gaps:gap", wider)
    with pytest.raises(FaultError, match="switches in the wrong place"):
        compile("a & b")


# These allocate, count or select nodes, or suggest twins that a solver then judges.
HARMLESS = (
    *("__create_fn__", "freeze", "Circuit.__post_init__", "Circuit.cone", "Circuit.first_gate"),
    *("Circuit.node_count", "Network.targets", "hearing_ctrl_c", "zeroed", "_layout", "kernel."),
    *("Samples.", "varied_rows", "pack_columns", "gate_value"),
)


def functions_run_by(action):
    ran = set()
    sys.setprofile(
        lambda frame, *_: ran.add((frame.f_globals["__name__"], frame.f_code.co_qualname))
    )
    try:
        found = action()
    finally:
        sys.setprofile(None)
    return found, {name for module, name in ran if module.startswith("logic2neuron.")}


@pytest.mark.parametrize("style", STYLES)
def test_the_proof_runs_none_of_the_synthesizers_logic(checked, style):
    options = CompileOptions(style=style, effort=0)
    compile(SOURCE, style=style, effort=0)
    network, making = functions_run_by(lambda: compiler._synthesize_once_each(SOURCE, options))
    _, proving = functions_run_by(lambda: equivalence.prove(SOURCE, network))
    assert "Reread.gates" in proving and "lower" in making
    assert {name for name in making & proving if not name.startswith(HARMLESS)} == set()
