import pytest

from logic2neuron.core.errors import InputError
from logic2neuron.core.units import format_time, in_taus, seconds


@pytest.mark.parametrize("text", ["10ns", "10 NS", "10n", "0.01µs", ".01 us", "1e-8", "1E4ps"])
def test_spellings_of_one_time(text):
    assert seconds(text) == 1e-8


@pytest.mark.parametrize("text", ["", "ns", "-1ns", "nan", "1e999", "10 volts", "3tau", "1min"])
def test_what_is_not_a_time_is_refused(text):
    with pytest.raises(InputError):
        seconds(text)


def test_a_bare_number_is_in_tau_unless_that_is_in_doubt():
    assert in_taus("3", None) == in_taus("3τ", 1e-8) == in_taus("30", 1e-8, "ns") == 3
    with pytest.raises(InputError, match="write 3s or 3tau"):
        in_taus("3", 1e-8)
    with pytest.raises(InputError, match="--tau"):
        in_taus("3ns", None)


def test_times_are_shown_in_a_fitting_unit():
    assert [format_time(150, tau) for tau in (None, 1e-8, 10)] == ["150 tau", "1.5 us", "1500 s"]
