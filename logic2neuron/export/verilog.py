"""Writing a network's Boolean function as structural Verilog."""

import re

from logic2neuron.core.circuit import Kind
from logic2neuron.core.network import Network
from logic2neuron.export.gate_level import PlainGate, gate_level

_OPERATORS = {Kind.AND: " & ", Kind.OR: " | ", Kind.XOR: " ^ "}
# Of Verilog and SystemVerilog, and those that Icarus adds.
_RESERVED = """
accept_on alias always always_comb always_ff always_latch and assert assign assume automatic
before begin bind bins binsof bit bool break buf bufif0 bufif1 byte case casex casez cell
chandle checker class clocking cmos config const constraint context continue cover covergroup
coverpoint cross deassign default defparam design disable dist do edge else end endcase
endchecker endclass endclocking endconfig endfunction endgenerate endgroup endinterface
endmodule endpackage endprimitive endprogram endproperty endsequence endspecify endtable endtask
enum event eventually expect export extends extern final first_match for force foreach forever
fork forkjoin function generate genvar global highz0 highz1 if iff ifnone ignore_bins
illegal_bins implements implies import incdir include initial inout input inside instance int
integer interconnect interface intersect join join_any join_none large let liblist library local
localparam logic longint macromodule matches medium modport module nand negedge nettype new
nexttime nmos nor noshowcancelled not notif0 notif1 null or output package packed parameter pmos
posedge primitive priority program property protected pull0 pull1 pulldown pullup
pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase randsequence rcmos real realtime
ref reg reject_on release repeat restrict return rnmos rpmos rtran rtranif0 rtranif1 s_always
s_eventually s_nexttime s_until s_until_with scalared sequence shortint shortreal showcancelled
signed small soft solve specify specparam static string strong strong0 strong1 struct super
supply0 supply1 sync_accept_on sync_reject_on table tagged task this throughout time
timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef union
unique unique0 unsigned until until_with untyped use uwire var vectored virtual void wait
wait_order wand weak weak0 weak1 while wildcard wire with within wone wor wreal xnor xor
"""
_KEYWORDS = frozenset(_RESERVED.split())
_SIMPLE = re.compile(r"[a-zA-Z_][a-zA-Z0-9_]*")


def render(network: Network) -> str:
    design = gate_level(network, _legal, feedthrough=False)
    inputs = design.inputs + [design.clock] * bool(design.latches)
    ports = ",".join(f"\n  {_identifier(net)}" for net in inputs + design.outputs)
    lines = [f"module {_identifier(design.name)} ({ports}\n);"]
    lines += (f"  input {_identifier(net)};" for net in inputs)
    lines += (f"  output {_identifier(net)};" for net in design.outputs)
    for net, _, initial in design.latches:
        start = "" if initial is None else f" = 1'b{initial}"
        lines.append(f"  reg {_identifier(net)}{start};")
    outputs = set(design.outputs)
    lines += (f"  wire {_identifier(g.net)};" for g in design.gates if g.net not in outputs)
    lines += (f"  assign {_identifier(gate.net)} = {_value(gate)};" for gate in design.gates)
    for net, following, _ in design.latches:
        tick = f"always @(posedge {_identifier(design.clock)})"
        lines.append(f"  {tick} {_identifier(net)} <= {_identifier(following)};")
    return "\n".join([*lines, "endmodule", ""])


def _legal(name: str) -> str:
    """Visible ASCII, without what a preprocessor takes for a macro, a string or a comment."""
    spelled = re.sub(r"[^\0-\x7f]", lambda match: f"u{ord(match[0]):04x}", name)
    return re.sub(r'[^!-~]|[`"\\]|/(?=[/*])|(?<=\()\*|^$', "_", spelled)


def _identifier(name: str) -> str:
    return name if _SIMPLE.fullmatch(name) and name not in _KEYWORDS else f"\\{name} "


def _value(gate: PlainGate) -> str:
    pins = ("~" * negated + _identifier(net) for net, negated in gate.pins)
    return _OPERATORS[gate.kind].join(pins) or f"1'b{int(gate.kind is Kind.AND)}"
