import numpy as np
import pytest
from hypothesis import given, strategies as st
from pytest import approx
from scipy.linalg import expm

from logic2neuron.core.errors import InputError, UndecidedError
from logic2neuron.models.catalog import load_model, parse_model
from logic2neuron.models.lowering import lower
from logic2neuron.models.model import NOTATIONS
from logic2neuron.models.running import export_model, run_model

DECAY = "step: 0.25\nuntil: 2\nparameter tau = 2 : ms\nstate x = 1\n"
A, B, v = (
    np.array([[1, -2, 3], [0.5, 0, -1]]),
    np.array([[2, 1], [0, -1], [3, 4]]),
    np.array([1, -2, 4]),
)
ARRAYS = f"state A = {A.tolist()}\nstate B = {B.tolist()}\nstate v = {v.tolist()}\n"
ARRAYS += "dA/dt = 0\ndB/dt = 0\ndv/dt = 0\n"
EXPRESSIONS = {
    "A @ v": A @ v,
    "v @ B": v @ B,
    "v @ v": v @ v,
    "A @ B": A @ B,
    f"{A.tolist()} @ B": A @ B,
    "A' * B": A.T * B,
    "A * v - 1": A * v - 1,
    "outer(v, A[1])": np.outer(v, A[1]),
    "[v[-1], 7, sum(A)]": [4, 7, A.sum()],
    "neighbours(v)": [-3, 9, -6],
    "-v^2 + 2^-1 ** 2": -(v**2) + 0.5,
    "v^3 + v^11 / 1e6 + v^-2": v**3 + v**11 / 1e6 + 1 / v**2,
    "abs(v)^0.5 + sqrt(abs(v)) * log(abs(v))": np.sqrt(abs(v)) * (1 + np.log(abs(v))),
    "(v<-1) + 2 * (v >= 0.95) + 4 * (v > 1.5) + 8 * (v <= 1.5)": [10, 9, 6],
    "max(v, 0) - min(v, 2) + mod(v, 3) + floor(v / 3)": [1, 2, 4],
    "sin(v) + cos(v) * tanh(v)": np.sin(v) + np.cos(v) * np.tanh(v),
    "exprel(v - 1)": [1, np.expm1(-3) / -3, np.expm1(3) / 3],
    "sigmoid(v) + exp((v - 4) / 0.001)": 1 / (1 + np.exp(-v)) + [0, 0, 1],
}


@pytest.mark.parametrize("engine", ["scipy", "ngspice"])
@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_expressions_mean_what_they_do_in_numpy(program, engine, expression):
    if engine == "ngspice":
        program(engine)
    expected = np.asarray(EXPRESSIONS[expression], float)
    sizes = "".join(f"[{size}]" for size in expected.shape)
    model = parse_model(f"{ARRAYS}state y{sizes} = 0\ndy/dt = {expression}")
    for written in model, parse_model(model.text()):
        found = run_model(written, until=1, show="y", engine=engine).values[-1]
        assert found == approx(expected.ravel(), rel=1e-4, abs=1e-5)


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_the_pattern_covers_the_jacobian(expression):
    sizes = "".join(f"[{size}]" for size in np.shape(EXPRESSIONS[expression]))
    system = lower(parse_model(f"{ARRAYS}state y{sizes} = 0\ndy/dt = {expression}"))
    slope, start = system.evaluator(np.zeros(0)), system.initial
    moved = [slope(0, start - 0.1 * unit) != slope(0, start) for unit in np.eye(len(start))]
    assert np.any(moved)
    assert system.sparsity(0).toarray()[np.transpose(moved)].all()


def test_a_cable_stays_a_few_vector_steps_with_a_tridiagonal_pattern():
    short, long = (lower(load_model("passive-cable").with_values({"N": n})) for n in (10, 5000))
    assert len(short.steps) == len(long.steps) < 10
    assert long.sparsity(0).nnz == 3 * 5000 - 2


_trees = st.recursive(
    st.sampled_from(["x", "2", "0.5"]),
    lambda inner: (
        st.builds("({}){}({})".format, inner, st.sampled_from([*"+-*<", ">="]), inner)
        | st.builds("-({})".format, inner)
        | st.builds("({})^2".format, inner)
        | st.builds("({})/(2*2)".format, inner)
    ),
    max_leaves=8,
)


@given(_trees)
def test_printing_keeps_the_meaning(expression):
    model = parse_model(parse_model(f"state x = 1.5\nx <- {expression}").text())
    expected = eval(expression.replace("^", "**"), {"x": 1.5})
    assert run_model(model, until=1)["x"][-1] == approx(float(expected))


@pytest.mark.parametrize(
    "equation",
    [
        "dx/dt = -x / tau",
        "tau dx/dt = -x",
        "tau * dx / dt = −x",
        "x[t+1] = (1 - 0.25 / tau) * x[t]",
        "x <- x - x / 8",
        "x←x-x/8",
    ],
)
@pytest.mark.parametrize("notation", NOTATIONS)
def test_three_notations_are_one_system(equation, notation):
    converted = parse_model(parse_model(DECAY + equation).in_notation(notation).text())
    assert converted.notation == notation
    run = run_model(converted)
    exact = np.exp(-run.times / 2) if notation == "differential" else 0.875 ** np.arange(9)
    assert run["x"] == approx(exact, rel=1e-4)


def test_another_step_keeps_the_system():
    run = run_model(parse_model(DECAY + "x <- x - x / 8"), step=0.001)
    assert run["x"][-1] == approx(np.exp(-1), rel=1e-3)


def test_updates_happen_together():
    swap = parse_model("state a = 1\nstate b = 2\na <- b\nb <- a")
    assert run_model(swap, until=1).values.tolist() == [[1, 2], [2, 1]]


def test_a_dense_stiff_system_matches_the_matrix_exponential():
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(80, 80)) / 20 - np.diag(np.logspace(0, 5, 80))
    model = parse_model("parameter M = 0\nstate x[80] = 1\ndx/dt = M @ x")
    found = run_model(model, {"M": matrix}, until=1).values[-1]
    assert found == approx(expm(matrix).sum(axis=1), abs=1e-5)


def test_a_late_pulse_is_not_stepped_over():
    model = parse_model("input I = 0\nstate x = 0\ndx/dt = I")
    assert run_model(model, ["I = (t > 70) * (t < 70.5)"])["x"][-1] == approx(0.5, rel=1e-4)


def test_tiny_states_are_followed():
    assert run_model(parse_model(DECAY + "dx/dt = -x"), {"x": 1e-15})["x"][-1] * 1e15 == approx(
        np.exp(-2), rel=1e-4
    )


def test_untidy_files_read_like_tidy_ones(tmp_path):
    text = (
        "\ufeff\n# title\n  UNTIL : 1 # soon\n\n\tParameter  M = [ # rows\n  [0, 1],  # first\n"
        "  [-1, 0],\n]  : 1/s # unit\nstate x = [1,\n 0]\n  dx/dt = M \\\n @ x  \n\n"
    )
    (tmp_path / "a.MODEL").write_text(text, newline="\r\n")
    assert run_model(tmp_path / "a.MODEL").values[-1] == approx([np.cos(1), -np.sin(1)], rel=1e-4)


def test_includes_are_prefixed_and_overridden(tmp_path):
    (tmp_path / "leak.model").write_text(
        "until: 3\nparameter k = 1\ninput u = 0\nstate x = 1\ndx/dt = u - k * x"
    )
    (tmp_path / "two.model").write_text(
        "parameter k = 5\ninclude leak as a with k = k / 5\n"
        'include "leak.model" as b with u = a.x, x = 0'
    )
    run = run_model(tmp_path / "two.model")
    assert run.names == ("a.x", "b.x")
    assert run["b.x"] == approx(run.times * np.exp(-run.times), abs=1e-5)
    assert run_model(tmp_path / "two.model", {"k": 0})["a.x"][-1] == 1


def test_own_model_may_build_on_its_namesake(tmp_path):
    (tmp_path / "art.model").write_text("include art with vigilance = 0.4")
    assert run_model(load_model("art", [tmp_path]), show="cluster[3]").values[-1] == 1


@pytest.mark.parametrize("name", ["no/such\0file", "x/" + "y" * 5000, "{}/loop.model"], ids=len)
def test_an_include_that_is_no_file(name, tmp_path):
    (tmp_path / "loop.model").symlink_to("loop.model")
    with pytest.raises(InputError, match="there is no file"):
        parse_model(f'include "{name.format(tmp_path)}"', [tmp_path])


def test_includes_cannot_loop(tmp_path):
    (tmp_path / "a.model").write_text("include b")
    (tmp_path / "b.model").write_text("\ninclude a")
    with pytest.raises(InputError, match=r"b\.model:2:1: 'a\.model' includes itself"):
        load_model(tmp_path / "a.model")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("dx/dt = -x / tua", "5:14: 'tua' is never defined; did you mean 'tau'?"),
        ("dx/dt = 2 x", "5:11: unexpected 'x'"),
        ("dx/dt = (x", "the text is cut short"),
        ("dx/dt = __import__(1)", "5:9: '__import__' is not a function"),
        ("dx/dt = exp(x, x)", "exp takes 1 argument, not 2"),
        ("dx/dt = [1, 2]", "'x' is a number, but this is a vector of 2"),
        ("dx/dt = [1, 2] + [1, 2, 3]", "5:16: a vector of 2 and a vector of 3 do not match"),
        ("dx/dt = [1, 2] @ [1]", "@ cannot multiply a vector of 2 by a vector of 1"),
        ("dx/dt = [[1, 2], [3]]", "the rows of a matrix must be equally long"),
        ("dx/dt = [1, 2][2]", "an index must be a constant whole number from -2 to 1"),
        ("dx/dt = 9^9^9^9", "this has no finite value"),
        ("dx/dt = sum(ones(1e12))", "a size must be a constant whole number from 1 to"),
        ("dx/dt = sum(outer(ones(1e6), ones(1e6)))", "is over the limit"),
        ("dx/dt = " + "-" * 5000 + "x", "more than 200 operations deep"),
        ("a = b\nb = a\ndx/dt = a", "5:5: 'a' depends on itself: a -> b -> a"),
        ("parameter p = x\ndx/dt = p", "the parameter 'p' cannot depend on time or on a state"),
        ("", "4:11: the state 'x' has no equation"),
        ("dx/dt = 0\ndy/dt = 0", "6:9: 'y' has an equation but is not a state"),
        ("dx/dt = 0\ndx/dt = 1", "6:1: 'x' already has an equation"),
        ("dx/dt = 0\nstate y = 0\ny <- x", "7:1: differential equations cannot be mixed"),
        ("tau = 3", "5:1: 'tau' is already defined, at <model>:3:17"),
        ("t = 3", "'t' is built in"),
        ("until: 3", "'until' is given twice"),
        ("include hodgkin-huxly", "5:1: there is no model called 'hodgkin-huxly'; did you mean"),
        ("include hodgkin-huxley with gna = 1", "no 'gna'; did you mean 'gNa'?"),
        ("include hodgkin-huxley with am = 1", "'am' is worked out by the model"),
        ("time: s\ndx/dt = 0\ninclude hodgkin-huxley", "has another unit of time"),
    ],
)
def test_errors_name_line_and_cause(lines, message):
    with pytest.raises(InputError) as caught:
        run_model(parse_model(DECAY + lines))
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("equation", "message"),
    [
        ("dx/dt = x^2", "runs away"),
        ("dx/dt = log(x - 2)", "x runs away or has no value at t = 0"),
        ("x <- 1e60 * x", "x runs away or has no value at t = 0.5"),
        ("dx/dt = (x < 0.5) - x", "chatters"),
    ],
)
def test_runs_that_cannot_be_trusted_are_undecided(equation, message):
    with pytest.raises(UndecidedError, match=message):
        run_model(parse_model(DECAY + equation))


def test_a_netlist_that_would_explode_is_refused(tmp_path):
    chain = "".join(f"a{i + 1} = sin(a{i}) * cos(a{i})\n" for i in range(60))
    with pytest.raises(InputError, match="terms"):
        export_model(parse_model(f"{DECAY}a0 = x\n{chain}dx/dt = a60"), tmp_path / "x.cir")


def test_names_and_descriptions_stay_text_in_a_deck(program, tmp_path):
    program("ngspice")
    text = "description: a\x0c.control\\\\\nstate time = 1\nstate V = 2\nstate v = 3\nstate λ = 4\n"
    model = parse_model(text + "dtime/dt = t\ndV/dt = v\ndv/dt = 0\ndλ/dt = V")
    export_model(model, tmp_path / "x.cir")
    assert "\n.control" not in (tmp_path / "x.cir").read_text().replace("\x0c", "\n")
    assert run_model(model, until=1, engine="ngspice").values[-1] == approx([1.5, 5, 3, 7.5], 1e-3)
