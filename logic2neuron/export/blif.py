"""Writing a network's Boolean function as BLIF."""

import re
from itertools import product

from logic2neuron.core.circuit import Kind
from logic2neuron.core.errors import printable
from logic2neuron.core.network import Network
from logic2neuron.export.gate_level import PlainGate, gate_level

_UNKNOWN_START = 3
_NAMES_PER_LINE = 12


def render(network: Network) -> str:
    design = gate_level(network, _legal, feedthrough=True)
    lines = [f".model {design.name}"]
    for command, nets in (".inputs", design.inputs), (".outputs", design.outputs):
        if nets:
            lines.append(_command(command, nets))
    for net, following, initial in design.latches:
        lines.append(f".latch {following} {net} {_UNKNOWN_START if initial is None else initial}")
    for gate in design.gates:
        lines.append(_command(".names", [*(net for net, _ in gate.pins), gate.net]))
        lines += _cover(gate)
    return "\n".join([*lines, ".end", ""])


def _legal(name: str) -> str:
    return re.sub(r"[\s#\\]|^\.|^$", "_", printable(name))


def _command(command: str, nets: list[str]) -> str:
    starts = range(0, len(nets), _NAMES_PER_LINE)
    return f"{command} " + " \\\n  ".join(" ".join(nets[i : i + _NAMES_PER_LINE]) for i in starts)


def _cover(gate: PlainGate) -> list[str]:
    signs = [negated for _, negated in gate.pins]
    if not signs:
        return ["1"] if gate.kind is Kind.AND else []
    if gate.kind is Kind.AND:
        return ["".join("10"[sign] for sign in signs) + " 1"]
    if gate.kind is Kind.OR:
        return ["".join("01"[sign] for sign in signs) + " 0"]
    rows = product("01", repeat=len(signs))  # The XORs of adders have at most three pins.
    return ["".join(row) + " 1" for row in rows if (row.count("1") + sum(signs)) % 2]
