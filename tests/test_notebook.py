"""Runs the example notebook in a Jupyter kernel, and looks at what each cell displays."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parent.parent
# For the last line of a cell: the richest type that it displays, and something in that.
DISPLAYS = {
    'l2n.table(homework, symbols="TF")': ("text/html", ">T</td>"),
    'l2n.verify(homework, against="Y = (A ^ B) | C")': ("text/html", "A=0 B=0 C=1"),
    'l2n.verify(homework, against="Y = (A ^ B) | (A & C)")': ("text/html", "<b>Verified</b>"),
    'l2n.compile(homework, style="gates")': ("text/html", "<img"),
    "network": ("text/html", "<img"),
    "l2n.table(network, neurons=True).to_pandas()": ("text/html", "<th>n1</th>"),
    'l2n.save(network, "neuron.svg", boundary="n1")': ("text/html", "<img"),
    'l2n.equations(network, row={"A": 0, "B": 1, "C": 0})': ("text/latex", r"\begin{align*}"),
    "l2n.simulate(network)": ("text/html", 'alt="Waveforms"'),
    "l2n.verify(network, against=homework).argument": ("text/markdown", "$$\n\\begin{align*}"),
    "l2n.explain(network)": ("text/html", "<img"),
}


def test_the_notebook_goes_from_a_formula_to_a_netlist(program, tmp_path, monkeypatch):
    program("dot")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(ROOT / "examples" / "homework.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    *cells, netlist = (cell for cell in notebook.cells if cell.cell_type == "code")
    shown = {cell.source.splitlines()[-1]: cell.outputs for cell in cells}
    assert shown.keys() == DISPLAYS.keys()
    for line, (kind, part) in DISPLAYS.items():
        (output,) = shown[line]
        assert output.data.keys() == {kind, "text/plain"}, line
        assert part in output.data[kind], line
    assert ".subckt l2n_homework" in "".join(output.text for output in netlist.outputs)
