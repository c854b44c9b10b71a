import random
import shlex
import subprocess

import pytest

from logic2neuron.core.errors import InputError
from logic2neuron.readers.formats import load, parse
from tests.readers.support import columns, refusal, simulated
from tests.support import truth_table

HALF = "module half(input p, q, output s, c); xor (s, p, q); and #1 g(c, p, q); endmodule\n"


def module(body, ports="input a, b, output y"):
    return f"module m({ports});\n{body}\nendmodule\n"


@pytest.mark.parametrize(
    ("text", "tables"),
    [
        (module("nand g1(t, a, b, a), g2(y, t, t);"), {"y": "0001"}),
        (module("not (t, y, a); // both\n/* c */ (* keep *) wire t;"), {"y": "1100"}),
        ("`timescale 1ns/1ps\n" + module("wire t = a ~^ b; assign y = t & 1'b1;"), {"y": "1001"}),
        (module("supply1 up; and (y, up, b);"), {"y": "0101"}),
        (module("wire gone = 1'bx; assign y = a;"), {"y": "0011"}),
        (HALF + module("half h(a, b, , y);"), {"y": "0001"}),
        (module("half h(.s(y), .q(~b), .p(a), .c());") + HALF, {"y": "1001"}),
        (
            module("input [1:0] a; output [0:1] y; assign y = {a[0], ~a[1]};", "y, a"),
            {"y[0]": "0101", "y[1]": "1100"},
        ),
        (
            module(r"wire \a[0] = ~a[0]; assign \y! = \a[0] ;", r"input [1:0] a, output \y! "),
            {"y!": "1010"},
        ),
        (
            module(
                r"wire [1:0] p = {q, ~q}; assign y = {\p[0] & p[1], p[0]};",
                r"input \p[0] , q, output [1:0] y",
            ),
            {"y[1]": "0001", "y[0]": "1010"},
        ),
        (module("assign y = b[1];", "input a, [1:0] b, output y"), {"y": "00110011"}),
        ("`celldefine " + module("assign y = a;"), {"y": "0011"}),
        (module(f"assign y = {'~(b ^ ' * 3000}a{')' * 3000};"), {"y": "0011"}),
    ],
    ids=range(13),
)
def test_meaning(text, tables):
    assert columns(parse(text, format="verilog")) == tables


def test_an_escaped_port_keeps_its_name():
    text = module(r"wire [1:0] p; assign y = \p[0] ;", r"input \p[0] , output y")
    assert parse(text, format="verilog").inputs == ("p[0]",)


def test_ports_of_another_width_agree_with_icarus(program, tmp_path, caplog):
    path = tmp_path / "m.v"
    pins = ["~a", "a ~^ b", "~{a, b, a}", "a ? ~b : b", "2", "b"]
    body = "\n".join(f"both u{i}({pin}, y[{3 * i + 2}:{3 * i}]);" for i, pin in enumerate(pins))
    inner = "module both(input [1:0] x, output [1:0] y); assign y = x; endmodule\n"
    path.write_text(inner + module(body, "input a, b, output [17:0] y"))
    assert simulated(program, path, "m", [1, 1], [18]) == truth_table(load(path)).tolist()
    assert "the port 'x' has 2 bit(s) and is joined to 1" in caplog.text


def test_the_top_module_is_never_guessed(tmp_path):
    text = HALF + module("assign y = a | b;") + "module lost(output y); gone g(y); endmodule"
    assert "'half', 'm', 'lost' could each be the top module" in refusal(text, "verilog")
    assert "no module 'hlaf'; did you mean 'half'?" in refusal(text, "verilog", top="hlaf")
    (path := tmp_path / "m.v").write_text(text)
    assert columns(load(path)) == {"y": "0111"}
    assert columns(load(path, top="half")) == {"s": "0110", "c": "0001"}


def test_expressions_agree_with_icarus(program, tmp_path):
    rng = random.Random(0)
    leaves = ["a", "b", "c", "a[1]", "a[2:1]", "2'b10", "4'hd", "3'd5", "{b, c}", "{2{b[0]}}"]

    def expression(depth):
        if not depth:
            return rng.choice(leaves)
        x, y, z = (expression(rng.randrange(depth)) for _ in range(3))
        binary = rng.choice(["&", "|", "^", "~^", "^~", "&&", "||", "==", "!="])
        unary = rng.choice(["~", "~", "!", "&", "|", "^", "~&", "~|", "~^"])
        joined = f"{x} {binary} {y}"
        return rng.choice([joined, joined, f"{unary}({x})", f"({x} ? {y} : {z})", f"{{{x}, {y}}}"])

    body = "\n".join(f"assign y[{5 * i + 4}:{5 * i}] = {expression(4)};" for i in range(150))
    path = tmp_path / "m.v"
    path.write_text(module(body, "input [2:0] a, input [0:1] b, input c, output [749:0] y"))
    assert simulated(program, path, "m", [3, 2, 1], [750]) == truth_table(load(path)).tolist()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (module("assign y = a & c;"), "2:16: 'c' is never defined"),
        (module("assign y = a;\nbuf (y, b);"), "3:6: 'y' is defined twice, first on line 2"),
        (module("and (y, a, y);"), "'y' depends on itself"),
        (module("NAND2X1 g(y, a, b);"), "2:1: unknown gate or module 'NAND2X1'"),
        (module("assign y = 1'bz;"), "'an x or z bit' is never defined"),
        (module("wire [1:0] t; assign y = t[2];"), "2:26: this select does not fit 't' [1:0]"),
        (module("wire [4294967295:0] t;"), "2:7: a vector may have at most 65,536 bits"),
        (module(f"assign y = a[{10**30}];"), "2:14: an index has at most 18 digits"),
        (module("assign y = a + b;"), "2:14: '+' is not structural Verilog"),
        (module("always @(*) y = a;"), "2:1: 'always' is not structural Verilog"),
        (module("logic t = a; assign y = t;"), "2:7: only a wire follows the value"),
        (
            module(r"assign \p[0] = 0;", r"input [1:0] p, output \p[0] "),
            "'p[0]' is named like a bit",
        ),
        (module("and (y);"), "and takes its output and then its inputs"),
        (module("half h(.z(a));") + HALF, "'half' has no port 'z'"),
        (module("input a;", "a, y"), "1:13: the port 'y' is declared as neither"),
        (module("assign y = a;")[:-10], "2:14: the text is cut short"),
    ],
)
def test_refusals(text, message):
    assert message in refusal(text, "verilog")


def through_yosys(program, path):
    """The circuit that the command in the refusal of `path` gives."""
    with pytest.raises(InputError) as caught:
        load(path)
    name, *arguments = shlex.split(caught.value.message.partition("with: ")[2])
    subprocess.run([program(name), *arguments], check=True, capture_output=True, timeout=60)
    return load(path.with_suffix(".blif"))


def test_the_yosys_command_keeps_an_asynchronous_reset(program, tmp_path):
    body = "always @(posedge clk or posedge rst) if (rst) q <= 0; else q <= d;"
    (path := tmp_path / "m.v").write_text(module(body, "input clk, rst, d, output reg q"))
    tables = [table[:8] for table in columns(through_yosys(program, path)).values()]
    assert tables == ["01010000", "00110000"]  # q and its next value, over rst, d and the held bit


def test_the_yosys_command_in_the_refusal_works(program, tmp_path):
    path = tmp_path / "my adder.v"
    path.write_text(
        "module add(input a, b, output reg [1:0] s); always @(*) s = a + b; endmodule\n"
        "module top(input clock, a, b, output [1:0] s, output reg q); add u(a, b, s);\n"
        "initial q = 1; always @(posedge clock) if (a) q <= b; endmodule\n"
    )
    circuit = through_yosys(program, path)
    assert (circuit.inputs, circuit.latches[0].initial) == (("clock", "a", "b", "q"), 1)
    tables = {name: table[:8] for name, table in columns(circuit).items()}
    assert tables == {"s[0]": "00111100", "s[1]": "00000011", "q": "01010101", "next q": "01010011"}
