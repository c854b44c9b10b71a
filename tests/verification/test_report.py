import re
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.circuits import array_multiplier
from logic2neuron import verify
from logic2neuron.reports.verdict_page import write_report
from tests.export.samples import FEED_FORWARD, FULL_ADDER


@pytest.fixture
def report(program, tmp_path):
    program("dot")

    def written(*source, **options):
        write_report(verify(*source, **options), tmp_path / "report.html")
        return (tmp_path / "report.html").read_text()

    return written


def table_of(page):
    rows = re.findall(r'<tr( class="refuting")?>((?:<td class.*?</td>)+)</tr>', page)
    return ["".join(re.findall(r">(.)<", cells)) + "!" * bool(mark) for mark, cells in rows]


def test_the_page_has_every_part_and_stands_alone(report):
    page = report("y = a | b & c")
    titles = ["Read as", "Network", "Equations", "Truth table", "Waveforms"]
    assert re.findall("<h2>(.*)</h2>", page) == titles
    assert "<b>Verified</b>" in page
    assert "(b &amp; c)" in page
    assert table_of(page) == ["0000", "0010", "0100", "0111", "1001", "1011", "1101", "1111"]
    assert re.findall(r'(?:src|href)="(.{18})', page) == ["data:image/svg+xml"] * 2


def test_a_refutation_is_marked(report):
    page = report("y = a & b", against="y = b & (a | !a)")
    assert "<b>Refuted</b>: on the row a=0 b=1, y should be 1 but is 0." in page
    assert "The refuting row comes first." in page


def test_the_refuting_row_follows_the_networks_ports(report):
    by_name = report("y = a & b", against="y = b & (a | !a)")
    by_position = report("y = a & b", against="z = (p | !p) & q", match="position")
    assert table_of(by_name) == table_of(by_position) == ["000", "010!", "100", "111"]


def test_a_large_network_is_abridged_and_a_sample_is_undecided(report):
    page = report(array_multiplier(9), engines=["exact"], rows=10)
    assert "<b>Undecided</b>" in page
    assert "Too many for this page" in page
    assert "16 of 36 ports" in page
    assert len(table_of(page)) == 32


@pytest.mark.parametrize(
    ("source", "options"),
    [
        *((network, {}) for network in FEED_FORWARD.values()),
        ("a ^ b", {"style": "literal"}),
        (FULL_ADDER, {"activation": "sigmoid", "gain": 2}),
    ],
)
def test_every_kind_of_network_gets_its_pictures(report, source, options):
    assert report(source, engines=["exact"], **options).count("<img") == 2


def test_a_verdict_displays_in_jupyter():
    wrong = replace(FULL_ADDER, thresholds=np.array([3.0, 1.0]))
    html = verify(wrong, against=FULL_ADDER, engines=["exact"])._repr_html_()
    assert "<b>Refuted</b>" in html
    assert ">exact</td>" in html


def test_the_command_writes_it(cli, tmp_path):
    assert cli("verify", "a ^ b", "--report", tmp_path / "x.html").exit_code == 0
    assert "<b>Verified</b>" in (tmp_path / "x.html").read_text()
