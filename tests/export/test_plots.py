import pytest

from logic2neuron.export.plots import figure_file


@pytest.mark.parametrize(("values", "label"), [([0.005, 2], "0.01"), ([0.25, 0.7], "0.4")])
def test_a_log_axis_has_plain_numbers(tmp_path, values, label):
    with figure_file(tmp_path / "plot.svg") as figure:
        figure.add_subplot().loglog(values, values)
    drawn = (tmp_path / "plot.svg").read_text()
    assert "mathdefault" not in drawn and drawn.count(f"<!-- {label} -->") == 2
