"""Truth tables and errors as text, and what Icarus Verilog makes of a module."""

import subprocess

import pytest

from logic2neuron.core.arrays import counting_rows
from logic2neuron.core.circuit import Circuit
from logic2neuron.core.errors import InputError
from logic2neuron.core.evaluation import evaluate
from logic2neuron.readers.formats import parse


def columns(logic, free=False):
    """Each output's values on counting rows; with `free`, a don't-care shows as -."""
    circuit = logic if isinstance(logic, Circuit) else logic.to_circuit()
    rows = counting_rows(len(circuit.inputs))
    values = evaluate(circuit, rows)
    if free:
        values[evaluate(circuit, rows, circuit.dont_cares) == 1] = 2
    texts = ("".join("01-"[value] for value in column) for column in values.T)
    return dict(zip(circuit.outputs, texts, strict=True))


def refusal(text, format="logic", **options):
    """The first line of the error, without the name of the source."""
    with pytest.raises(InputError) as caught:
        parse(text, format=format, **options)
    return str(caught.value).splitlines()[0].partition(":")[2].lstrip()


def icarus(program, path, bench):
    """The lines that a test bench prints."""
    path.with_name("bench.v").write_text(f"module bench;\n{bench}\nendmodule\n")
    for name, *arguments in ("iverilog", "-o", "run", "bench.v", path.name), ("vvp", "run"):
        command = [program(name), *arguments]
        done = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
    return done.stdout.split()


def simulated(program, path, module, inputs, outputs):
    """The truth table of a module whose ports have these widths."""
    pins = []
    for vector, widths in ("x", inputs), ("y", outputs):
        pins += (f"{vector}[{sum(widths[:i])}+:{width}]" for i, width in enumerate(widths))
    bench = f"""
        reg [0:{sum(inputs) - 1}] x; wire [0:{sum(outputs) - 1}] y; integer row;
        {module} tested({", ".join(pins)});
        initial for (row = 0; row < {1 << sum(inputs)}; row = row + 1) begin
            x = row; #1 $display("%b", y);
        end"""
    return [list(map(int, line)) for line in icarus(program, path, bench)]
