import pytest

from logic2neuron.core.errors import InputError
from logic2neuron.readers.stimulus import name_finder, parse


@pytest.mark.parametrize(
    "text",
    [
        "time (ns),a,t\n0,0,1\n25,1,1\n",
        "Bench 4\n\nT;A;Time [us]\r\n1;0;0\r\n;TRUE;0,025\r\n",
        "# a comment\ntime a t\n0 low high\n2.5tau 1.0 1\n",
        "time (ns),a,t,#y\n0,0,1,0\n25,1,1,1\n",
        "time_s,a,t,Remarks,\n0,0,1,idle,\n2.5e-8,1,1,\n",
    ],
)
def test_ways_of_writing_one_stimulus(text):
    stimulus = parse(text, ("a", "t"), tau=1e-8)
    assert stimulus.times.tolist() == [0, 2.5]
    assert stimulus.rows.tolist() == [[0, 1], [1, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1,1", "s.csv: no header"),
        ("time,a,cin", "s.csv:1: no row of values"),
        ("time,a,cn\n0,1,1", "s.csv:1: 'cn' is not an input; did you mean 'cin'?"),
        ("time,a\n0,1", "s.csv:1: the input 'cin' has no column"),
        ("time,a,cin,S\n0,1,1,0\n5,1,1,1", "s.csv:1: 'S' is not an input"),
        ("0,0,0\ntime,a,cin\n0,1,1", "s.csv:1: this row of values stands above the header"),
        ("time,a,a\n0,1,1", "s.csv:1: the input 'a' is given twice"),
        ("time,a,cin\n1,1,1", "s.csv:2: the first row must be at time 0"),
        ("time,a,cin\n0,1,", "s.csv:2: the first row needs a value for 'cin'"),
        ("time,a,cin\n0,1,1\n0,0,0", "s.csv:3: times must rise"),
        ("time,a,cin\n0,1,1\n1,0", "s.csv:3: this row has 2 cells"),
        ("time,a,cin\n0,1,1\n1,0,0,1", "s.csv:3: '1' stands in column 4"),
        ("time,a,cin\n0,1,1\n#REF!,0,0", "s.csv:3: '#REF!' is not a time"),
        ("time,a,cin\n0,1,0.5", "s.csv:2: an input is 0 or 1, not '0.5'"),
        ("time;a;cin\n0;1;1\n1,500;0;0", "s.csv:3: the comma in '1,500' is ambiguous"),
    ],
)
def test_errors_give_the_line_and_the_cause(text, message):
    with pytest.raises(InputError) as caught:
        parse(text, ("a", "cin"), file="s.csv")
    assert str(caught.value).startswith(message)


def test_letter_case_decides_only_between_names_that_differ_in_it():
    find = name_finder(["ab", "AB", "c"])
    assert [find("ab"), find("AB"), find("C")] == [0, 1, 2]
    with pytest.raises(InputError, match="'Ab' is not an input"):
        find("Ab")
