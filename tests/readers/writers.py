"""Seeded and-inverter graphs in every format. Nothing here uses the package."""

import itertools
import random
from typing import NamedTuple


class Graph(NamedTuple):
    """Literals as in AIGER: gate g is variable inputs + 1 + g."""

    inputs: int
    gates: list
    outputs: list
    shuffled: bool = True

    def numbered(self):
        return enumerate(self.gates, self.inputs + 1)

    def rows(self):
        for row in itertools.product((0, 1), repeat=self.inputs):
            values = [0, *row]
            for a, b in self.gates:
                values.append((values[a >> 1] ^ a & 1) & (values[b >> 1] ^ b & 1))
            yield row, tuple(values[lit >> 1] ^ lit & 1 for lit in self.outputs)

    @property
    def input_names(self):
        return [f"n{i + 1}" for i in range(self.inputs)]

    @property
    def output_names(self):
        return [f"y{i}" for i in range(len(self.outputs))]


def random_graph(seed, inputs=4, gates=10, outputs=3):
    rng = random.Random(seed)
    pairs = [
        sorted((rng.randrange(2, 2 * node) for _ in "ab"), reverse=True)
        for node in range(inputs + 1, inputs + gates + 1)
    ]
    last = inputs + gates
    return Graph(inputs, pairs, [2 * (last - i) + rng.randrange(2) for i in range(outputs)])


def _listed(graph, lines):
    if graph.shuffled:
        random.Random(0).shuffle(lines)
    return lines


def _equations(graph, template, negation, conjunction):
    def pin(literal):
        return f"{negation * (literal & 1)}n{literal >> 1}"

    pairs = [(f"n{n}", f"{pin(a)} {conjunction} {pin(b)}") for n, (a, b) in graph.numbered()]
    pairs += zip(graph.output_names, map(pin, graph.outputs), strict=True)
    return _listed(graph, [template.format(*pair) for pair in pairs])


def logic(graph):
    head = [f"inputs {' '.join(graph.input_names)}", f"outputs {' '.join(graph.output_names)}"]
    return head + _equations(graph, "{} = {}", "~", "&")


def eqn(graph):
    inputs, outputs = " ".join(graph.input_names), " ".join(graph.output_names)
    return [
        f"INORDER = {inputs};",
        f"OUTORDER = {outputs};",
        *_equations(graph, "{} = {};", "!", "*"),
    ]


def verilog(graph):
    inputs, outputs = ", ".join(graph.input_names), ", ".join(graph.output_names)
    body = _equations(graph, "assign {} = {};", "~", "&")
    return [f"module m(input {inputs}, output {outputs});", *body, "endmodule"]


def bench(graph):
    body = []
    for n, (a, b) in graph.numbered():
        if a & 1 == b & 1:
            body.append(f"n{n} = {'NOR' if a & 1 else 'AND'}(n{a >> 1}, n{b >> 1})")
        else:
            plain, negated = (b, a) if a & 1 else (a, b)
            body += f"m{n} = NOT(n{negated >> 1})", f"n{n} = AND(n{plain >> 1}, m{n})"
    body += (f"y{i} = {'NOT' if o & 1 else 'BUFF'}(n{o >> 1})" for i, o in enumerate(graph.outputs))
    ports = [f"INPUT({name})" for name in graph.input_names]
    return ports + [f"OUTPUT({name})" for name in graph.output_names] + _listed(graph, body)


def blif(graph):
    body = [
        f".names n{a >> 1} n{b >> 1} n{n}\n{~a & 1}{~b & 1} 1" for n, (a, b) in graph.numbered()
    ]
    body += (f".names n{o >> 1} y{i}\n{o & 1} 0" for i, o in enumerate(graph.outputs))
    ports = [f".inputs {' '.join(graph.input_names)}", f".outputs {' '.join(graph.output_names)}"]
    return [".model m", *ports, *_listed(graph, body), ".end"]


def _aiger_header(word, graph):
    gates = len(graph.gates)
    return f"{word} {graph.inputs + gates} {graph.inputs} 0 {len(graph.outputs)} {gates}"


def aag(graph):
    inputs = range(2, 2 * graph.inputs + 2, 2)
    gates = _listed(graph, [f"{2 * n} {a} {b}" for n, (a, b) in graph.numbered()])
    return [_aiger_header("aag", graph), *map(str, [*inputs, *graph.outputs]), *gates]


def aig(graph):
    codes = []
    for n, (a, b) in graph.numbered():
        for delta in 2 * n - a, a - b:
            while delta > 127:
                codes.append(delta & 127 | 128)
                delta >>= 7
            codes.append(delta)
    gates = bytes(codes).decode("latin-1")
    return [_aiger_header("aig", graph), *map(str, graph.outputs), f"{gates}i0 n1"]


def pla(graph):
    cubes = [" ".join("".join(map(str, half)) for half in row) for row in graph.rows()]
    head = [f".i {graph.inputs}", f".o {len(graph.outputs)}", ".type fr", f".p {len(cubes)}"]
    return [*head, *_listed(graph, cubes), ".e"]


def csv(graph):
    rows = _listed(graph, [",".join(map(str, row + values)) for row, values in graph.rows()])
    return [",".join(graph.input_names + graph.output_names), *rows]


def cnf(graph):
    """The first output alone, as one clause for each false row."""
    clauses = [
        " ".join(str(-i if bit else i) for i, bit in enumerate(row, 1)) + " 0"
        for row, values in graph.rows()
        if not values[0]
    ]
    return [f"p cnf {graph.inputs} {len(clauses)}", *clauses]


WRITERS = {f.__name__: f for f in (logic, cnf, bench, blif, aag, aig, pla, eqn, verilog, csv)}


def written(graph, format):
    return "\n".join([*WRITERS[format](graph), ""]).encode("latin-1")
